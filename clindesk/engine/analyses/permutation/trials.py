"""What each shuffle of the outcome goes through."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from itertools import product
from typing import ClassVar

import numpy as np

from clindesk.engine.analyses.permutation.shuffles import Shuffler
from clindesk.engine.data.outcomes import Outcomes
from clindesk.engine.fitting.cost import Cost, candidates_cost, censoring_cost, fold_cost
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.fitting.nested_choice import simplest_within_margin
from clindesk.engine.fitting.sigmoid import fit_sigmoid
from clindesk.engine.fitting.tuning import as_ranks, judge, ranks_suffice, tune
from clindesk.engine.models.parameters import Settings
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.splits import Fold
from clindesk.engine.resampling.validation import draw_splits
from clindesk.engine.spec.plan import BEST_OF_ALL, SELECTION
from clindesk.engine.spec.search import candidates

Scores = dict[str, np.ndarray]  # by key: one for each outcome vector

_LOOSER = 100  # times C
_ROWS_TO_LOOSEN = (10, 200)  # for each predictor


@dataclass(frozen=True)
class Trial(ABC):
    """One cross-validation, on the first repeat's folds."""

    keys: tuple[str, ...]  # classifiers
    metric: str
    threshold: float
    new_folds: bool
    families: int = 1  # see `Permutation.families`

    stop_at: ClassVar[int] = 0  # see `Permutation.stop_at`
    together: ClassVar[int] = 1  # shuffles that are worth a longer task, to share their work

    @abstractmethod
    def fold_cost(self, fitter: Fitter, key: str, vectors: int) -> Cost: ...

    @abstractmethod
    def cross_validate(self, fitter: Fitter, outcomes: Outcomes, real_first: bool) -> Scores:
        """The scores of each outcome vector. `outcomes` is vectors × rows."""

    def cost(self, fitter: Fitter, vectors: int) -> Cost:
        batches, batch = (vectors, 1) if self.new_folds else (1, vectors)
        one_fold = sum((self.fold_cost(fitter, key, batch) for key in self.keys), Cost())
        if not all(CLASSIFIERS[key].traits.learns_from_times for key in self.keys):
            one_fold += censoring_cost(fitter) * batch
        return one_fold * (fitter.splits.count * batches)

    def _score(self, fitter: Fitter, outcomes: Outcomes, risks: list[np.ndarray]) -> np.ndarray:
        """The metric, from each fold's risks: (…, vectors, test rows, classes)."""
        rows = np.concatenate([fold.test for fold in _folds(fitter)])
        return fitter.score(
            self.metric,
            outcomes.take(rows),
            np.concatenate(risks, axis=-2),
            fitter.splits.folds[0, rows],
            threshold=self.threshold,
            pooled=fitter.splits.pooled,
        )


@dataclass(frozen=True)
class BestOfAll(Trial):
    """Could the best of all the candidates be luck? Westfall and Young's single step, on AUC.

    A shuffle keeps its best score. The real outcomes get that of the one candidate named here.
    """

    named: tuple[str, int] = ("", 0)  # a classifier, and a position among its candidates

    stop_at = 10
    together = 10

    def _candidates(self, fitter: Fitter, key: str) -> list[Settings]:
        return [one for each in candidates(fitter.plan, key) for one in _fixed(fitter, key, each)]

    def fold_cost(self, fitter: Fitter, key: str, vectors: int) -> Cost:
        return candidates_cost(fitter, key, vectors, among=self._candidates(fitter, key))

    def cross_validate(self, fitter: Fitter, outcomes: Outcomes, real_first: bool) -> Scores:
        options = {key: self._candidates(fitter, key) for key in self.keys}
        tested: dict[str, list[np.ndarray]] = {key: [] for key in self.keys}
        # Fold by fold, so that the classifiers find its censoring weights still remembered.
        for fold, key in product(_folds(fitter), self.keys):
            scores = fitter.scores(key, options[key], fold.train, fold.test, outcomes)
            tested[key].append(scores if CLASSIFIERS[key].traits.gives_risks else as_ranks(scores))
        aucs = {key: self._score(fitter, outcomes, each) for key, each in tested.items()}
        best = np.fmax.reduce(np.concatenate(list(aucs.values())))
        if real_first:
            key, position = self.named
            own = _fixed(fitter, key, candidates(fitter.plan, key)[position])
            best[0] = np.fmax.reduce(aucs[key][[one in own for one in options[key]], 0])
        return {BEST_OF_ALL: best}


@dataclass(frozen=True)
class WholeProcedure(Trial):
    """Each classifier with its search and calibration and, if asked, the nested choice."""

    selection: bool = False

    def _calibrates(self, fitter: Fitter, key: str) -> bool:
        by_ranks = ranks_suffice(fitter, self.metric) and not fitter.splits.pooled
        return not (CLASSIFIERS[key].traits.gives_risks or by_ranks)

    def fold_cost(self, fitter: Fitter, key: str, vectors: int) -> Cost:
        return fold_cost(fitter, key, self.selection or self._calibrates(fitter, key), vectors)

    def cross_validate(self, fitter: Fitter, outcomes: Outcomes, real_first: bool) -> Scores:
        parts: dict[str, list[np.ndarray]] = {}
        for fold in _folds(fitter):
            tested = [self._test_fold(fitter, key, fold, outcomes) for key in self.keys]
            for key, (risks, _) in zip(self.keys, tested, strict=True):
                parts.setdefault(key, []).append(risks)
            if self.selection:
                stacked, inner = map(np.array, zip(*tested, strict=True))
                winners = simplest_within_margin(fitter.plan, inner)
                parts.setdefault(SELECTION, []).append(stacked[winners, np.arange(len(outcomes))])
        return {key: self._score(fitter, outcomes, risks) for key, risks in parts.items()}

    def _test_fold(
        self, fitter: Fitter, key: str, fold: Fold, outcomes: Outcomes
    ) -> tuple[np.ndarray, np.ndarray]:
        """A fold's risks (vectors × test rows × classes) and, for a selection, inner metrics."""
        options, calibrate = candidates(fitter.plan, key), self._calibrates(fitter, key)
        margins = not CLASSIFIERS[key].traits.gives_risks
        if not (calibrate or self.selection or len(options) > 1):
            risks = fitter.scores(key, options, fold.train, fold.test, outcomes)[0]
            return as_ranks(risks) if margins else risks, np.empty(0)

        tuned = tune(fitter, key, options, fold, outcomes)
        risks = np.empty((len(outcomes), len(fold.test), len(fitter.target.classes)))
        for winner in np.unique(tuned.chosen):
            won, chosen = tuned.chosen == winner, [options[winner]]
            risks[won] = fitter.scores(key, chosen, fold.train, fold.test, outcomes[won])[0]
        if calibrate:
            trained = outcomes.take(fold.train)
            risks = fit_sigmoid(tuned.scores, trained.classes, fitter.weights(key, trained)).risks(
                risks
            )
        elif margins:
            risks = as_ranks(risks)
        if not self.selection:
            return risks, np.empty(0)
        return risks, judge(fitter, key, fitter.plan.metric, fold, outcomes, tuned.scores)


def _fixed(fitter: Fitter, key: str, settings: Settings) -> list[Settings]:
    """What stands for these settings, on the real outcomes and the shuffles alike.

    A regression's starting penalty all but flattens a bend, so a looser one is tried too: unless
    there are too few rows to afford it, or so many that the penalty hardly matters.
    """
    predictors = len(fitter.dataset.predictors)
    fixed, (fewest, most) = CLASSIFIERS[key].for_shuffles(settings, predictors), _ROWS_TO_LOOSEN
    if fixed == settings or not fewest <= len(fitter.dataset) / predictors <= most:
        return [fixed]
    return [fixed, {**fixed, "C": _LOOSER * float(fixed["C"] or 0)}]


def score_shuffles(fitter: Fitter, trial: Trial, start: int, stop: int) -> Scores:
    """The metric under shuffles `start` to `stop`, of which number 0 is the real outcome."""
    validation = replace(fitter.plan.validation, scheme=fitter.plan.validation.scheme.once())
    shuffler = Shuffler(fitter.dataset, fitter.splits, validation.seed, free=trial.new_folds)
    outcomes = shuffler.outcomes(start, stop)
    if not trial.new_folds:
        return trial.cross_validate(fitter, outcomes, start == 0)
    each = []
    for number, outcome in enumerate(outcomes, start):
        dataset = fitter.dataset.with_outcomes(outcome)
        redrawn = Fitter(dataset, fitter.plan, draw_splits(dataset, validation, stream=number))
        each.append(trial.cross_validate(redrawn, outcome[None], number == 0))
    return {key: np.concatenate([scores[key] for scores in each]) for key in each[0]}


def _folds(fitter: Fitter) -> list[Fold]:
    splits = fitter.splits
    return [splits.fold(0, number, fitter.target.outcome) for number in range(splits.count)]

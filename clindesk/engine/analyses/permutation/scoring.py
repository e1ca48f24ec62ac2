"""The permutation test: the whole procedure, run again on shuffled outcomes."""

from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.analyses.permutation.shuffles import Shuffler
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.fitting.sigmoid import fit_sigmoid
from clindesk.engine.fitting.tuning import as_ranks, judge, merit, ranks_suffice, tune
from clindesk.engine.metrics.registry import score
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.splits import Fold
from clindesk.engine.resampling.validation import draw_splits
from clindesk.engine.spec.plan import SELECTION
from clindesk.engine.spec.search import candidates


@dataclass(frozen=True)
class Trial:
    """What every shuffle of one test goes through."""

    keys: tuple[str, ...]  # classifiers
    selection: bool  # whether the nested choice among them is scored too
    metric: str
    threshold: float
    new_folds: bool


def score_shuffles(fitter: Fitter, trial: Trial, start: int, stop: int) -> dict[str, np.ndarray]:
    """The metric under shuffles `start` to `stop`, of which number 0 is the real outcome."""
    validation = replace(fitter.plan.validation, scheme=fitter.plan.validation.scheme.once())
    shuffler = Shuffler(fitter.dataset, fitter.splits, validation.seed, free=trial.new_folds)
    outcomes = shuffler.outcomes(start, stop)
    if not trial.new_folds:
        return _cross_validate(fitter, trial, outcomes)
    each = []
    for number, outcome in enumerate(outcomes, start):
        dataset = fitter.dataset.with_outcome(outcome)
        redrawn = Fitter(dataset, fitter.plan, draw_splits(dataset, validation, stream=number))
        each.append(_cross_validate(redrawn, trial, outcome[None]))
    return {key: np.concatenate([scores[key] for scores in each]) for key in each[0]}


def _cross_validate(fitter: Fitter, trial: Trial, outcomes: np.ndarray) -> dict[str, np.ndarray]:
    dataset, splits = fitter.dataset, fitter.splits
    folds = [splits.fold(0, number, dataset.target.outcome) for number in range(splits.count)]
    parts: dict[str, list[np.ndarray]] = {}
    for fold in folds:
        tested = [_test_fold(fitter, trial, key, fold, outcomes) for key in trial.keys]
        for key, (risks, _) in zip(trial.keys, tested, strict=True):
            parts.setdefault(key, []).append(risks)
        if trial.selection:
            winners = merit(fitter.plan.metric, np.array([inner for _, inner in tested])).argmax(0)
            stacked = np.array([risks for risks, _ in tested])
            parts.setdefault(SELECTION, []).append(stacked[winners, np.arange(len(outcomes))])

    rows = np.concatenate([fold.test for fold in folds])
    return {
        key: score(
            trial.metric,
            outcomes.take(rows, axis=1),
            np.concatenate(risks, axis=1),
            splits.folds[0, rows],
            positive=dataset.target.positive,
            threshold=trial.threshold,
            pooled=splits.pooled,
        )
        for key, risks in parts.items()
    }


def _test_fold(
    fitter: Fitter, trial: Trial, key: str, fold: Fold, outcomes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Vectors × test rows × classes, and each vector's inner metric where there is a selection."""
    options = candidates(fitter.plan, key)
    margins = not CLASSIFIERS[key].traits.gives_risks
    calibrate = margins and (fitter.splits.pooled or not ranks_suffice(fitter, trial.metric))
    if not (calibrate or trial.selection or len(options) > 1):
        risks = fitter.scores(key, options, fold.train, fold.test, outcomes)[0]
        return as_ranks(risks) if margins else risks, np.empty(0)

    tuned = tune(fitter, key, options, fold, outcomes)
    risks = np.empty((len(outcomes), len(fold.test), len(fitter.target.classes)))
    for winner in np.unique(tuned.chosen):
        won = tuned.chosen == winner
        risks[won] = fitter.scores(key, [options[winner]], fold.train, fold.test, outcomes[won])[0]
    if calibrate:
        trained = outcomes.take(fold.train, axis=1)
        risks = fit_sigmoid(tuned.scores, trained, fitter.weights(key, trained)).risks(risks)
    elif margins:
        risks = as_ranks(risks)
    inner = judge(fitter, key, fold, outcomes, tuned.scores) if trial.selection else np.empty(0)
    return risks, inner

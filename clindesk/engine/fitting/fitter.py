"""Fits classifiers to parts of one dataset, preparing each part once. Lives in the workers."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.outcomes import Outcomes
from clindesk.engine.features.preparation import (
    Preparation,
    prepare,
    restricted,
    strongest,
    with_components,
)
from clindesk.engine.fitting.model import Model, widened
from clindesk.engine.fitting.short.shortener import Shortener, digest, full_regression
from clindesk.engine.fitting.term_groups import term_groups
from clindesk.engine.metrics.registry import score
from clindesk.engine.models.classifier import Arrays, Training
from clindesk.engine.models.distinct_rows import distinct
from clindesk.engine.models.parameters import AUTO, SHAPES, Settings
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.splits import Splits
from clindesk.engine.spec.plan import Plan

PREPARATION_SETTINGS = ("select", "pca")
_CACHE_BYTES = 96 << 20
_MOST_FOLLOWED = 500_000  # rows, over all training sets


@dataclass(frozen=True, eq=False)
class Prepared:
    preparation: Preparation
    train: np.ndarray
    test: np.ndarray
    full: dict[bytes, Arrays] = field(default_factory=dict)  # the last fit of the full regression


class Fitter:
    """Fits and scores in folds. Sent to each worker once a job, it takes complete settings."""

    def __init__(self, dataset: Dataset, plan: Plan, splits: Splits) -> None:
        self.dataset, self.plan, self.splits = dataset, plan, splits
        self.target = dataset.target
        self._cache: OrderedDict[object, Prepared] = OrderedDict()
        self._cached_bytes = 0
        self._followed: dict[bytes, Outcomes] = {}
        self._shortener = Shortener(dataset, plan.options, self._in_full)
        self._full = full_regression(dataset)
        self._any_curve = any(each.curved or each.modifiers for each in dataset.predictors)

    def prepared(
        self, key: str, train: np.ndarray, test: np.ndarray, outcome: Outcomes, settings: Settings
    ) -> Prepared:
        """A fold's features. `outcome`, of all rows, matters only if predictors are selected."""
        select, pca = settings["select"], settings["pca"]
        traits = CLASSIFIERS[key].traits
        # Components mix every term, so they are made of straight ones.
        shaped = settings.get(SHAPES.name) == AUTO and not pca
        coding = (traits.takes_curves and self._any_curve, traits.sparse, shaped)
        if not select:
            return self._cached(train, test, coding, int(pca or 0))
        plain = self._cached(train, test, coding, 0)
        if self.plan.options.select_as_short:
            chosen = set(self._shortener.chosen(int(select), train, test, outcome))
            kept = np.flatnonzero(
                [chosen.issuperset(t.predictors) for t in plain.preparation.terms]
            )
        else:
            own = outcome.take(train)
            kept = strongest(plain.preparation, plain.train, own.classes, int(select), own.weights)
        selected = Prepared(
            restricted(plain.preparation, kept),
            plain.train.take(kept, axis=1),
            plain.test.take(kept, axis=1),
        )
        return self._projected(selected, train, test, int(pca)) if pca else selected

    @cached_property
    def real(self) -> Outcomes:
        """The real outcomes, as one vector."""
        return self.target.outcomes[None]

    def _trained(self, outcomes: Outcomes, train: np.ndarray) -> Outcomes:
        """Those rows of each vector. Real follow-up is kept, for the weights that it holds."""
        if outcomes is not self.real or outcomes.follow_up is None:
            return outcomes.take(train)
        if (key := train.tobytes()) not in self._followed:
            if len(self._followed) * len(train) > _MOST_FOLLOWED:
                self._followed.clear()
            self._followed[key] = outcomes.take(train)
        return self._followed[key]

    def training(self, key: str, part: Prepared, train: np.ndarray, outcomes: Outcomes) -> Training:
        """What a classifier learns from. `outcomes` is vectors × rows; one if a class is absent."""
        patients = None
        if self.dataset.grouped:
            patients = np.unique(self.dataset.patients[train], return_inverse=True)[1]
        labels = outcomes.for_learning
        if len(labels) == 1:
            labels = _renumbered(labels[0])[1][None]
        classes, seed = int(labels[0].max()) + 1, self.plan.validation.seed
        weights = self.weights(key, outcomes)
        mirrors: tuple[int, ...] = ()
        groups = None
        if CLASSIFIERS[key].traits.tunes_itself:
            groups = term_groups(part.preparation, self.dataset.missing)
        else:
            mirrors = part.preparation.mirrors(self.dataset.predictors)
        return Training(
            part.train,
            labels,
            classes,
            seed,
            weights,
            patients,
            outcomes.follow_up,
            mirrors,
            groups,
        )

    def censoring_weights(self, outcomes: Outcomes) -> np.ndarray | None:
        """Vectors × rows, averaging 1 where the class is known, so a penalty sees only those."""
        weights = outcomes.weights
        return None if weights is None else weights * (weights > 0).mean(axis=1, keepdims=True)

    def weights(self, key: str, outcomes: Outcomes) -> np.ndarray | None:
        """Row weights for censoring and for balancing, which gives each class the same total."""
        weights = self.censoring_weights(outcomes)
        if not self.plan.balances(key):
            return weights
        own = np.ones(outcomes.classes.shape) if weights is None else weights
        pairs = zip(outcomes.classes, own, strict=True)
        counts = np.array([np.bincount(*pair, len(self.target.classes)) for pair in pairs])
        classes = (counts > 0).sum(axis=1, keepdims=True)
        held = np.take_along_axis(counts, outcomes.for_learning, axis=1)
        return own * own.sum(axis=1, keepdims=True) / (classes * held)

    def score(
        self,
        metric: str,
        outcomes: Outcomes,
        risks: np.ndarray,
        folds: np.ndarray | None = None,
        *,
        pooled: bool = False,
        threshold: float | None = None,
        weights: np.ndarray | None = None,
    ) -> np.ndarray:
        """A metric, as `registry.score`: by default of one model, with the plan's threshold."""
        return score(
            metric,
            outcomes.classes,
            risks,
            np.zeros(risks.shape[-2], dtype=int) if folds is None else folds,
            positive=self.target.positive,
            threshold=self.plan.threshold if threshold is None else threshold,
            pooled=pooled or folds is None,
            weights=outcomes.weights if weights is None else weights,
            follow_up=outcomes.follow_up,
        )

    def fit(
        self, key: str, settings: Settings, train: np.ndarray, test: np.ndarray
    ) -> tuple[Model, Prepared]:
        """A model of the real outcome, not yet calibrated."""
        return self._fit(key, settings, train, test, self.target.outcomes)

    def _in_full(
        self, key: str, settings: Settings, train: np.ndarray, test: np.ndarray, outcomes: Outcomes
    ) -> tuple[Model, np.ndarray]:
        model, part = self._fit(key, settings, train, test, outcomes)
        return model, part.train

    def _fit(
        self, key: str, settings: Settings, train: np.ndarray, test: np.ndarray, outcomes: Outcomes
    ) -> tuple[Model, Prepared]:
        dataset = self.dataset
        if CLASSIFIERS[key].traits.shortens:
            model = self._shortener.model(key, settings, train, test, outcomes)
            return model, self._applied(model.preparation, train, test)
        part = self.prepared(key, train, test, outcomes, settings)
        outcome = outcomes.take(train)[None]
        learnt = _renumbered(outcome.for_learning[0])[0]
        arrays = {}
        if len(learnt) > 1 and part.train.shape[1]:
            arrays = dict(self._arrays(key, settings, part, train, outcome))
        # Only the final model, which has no test rows, meets single patients.
        if arrays and not len(test):
            training = self.training(key, part, train, outcome)
            spread = CLASSIFIERS[key].spread(training, own_settings(settings), arrays)
            arrays |= {} if spread is None else {"spread": spread}
        model = Model(
            key,
            settings,
            dataset.predictors,
            dataset.target.classes,
            part.preparation,
            arrays,
            learnt,
            timing=dataset.target.timing,
        )
        return model, part

    def _arrays(
        self, key: str, settings: Settings, part: Prepared, train: np.ndarray, outcome: Outcomes
    ) -> Arrays:
        """A fit to one vector. The full regression's is kept, since short models start from it."""
        name = digest(train, outcome) if (key, settings) == self._full else None
        if name in part.full:
            return part.full[name]
        training = self.training(key, part, train, outcome)
        arrays = CLASSIFIERS[key].fit(training, own_settings(settings))
        if name:
            part.full.clear()
            part.full[name] = arrays
        return arrays

    def scores(
        self,
        key: str,
        candidates: Sequence[Settings],
        train: np.ndarray,
        test: np.ndarray,
        outcomes: Outcomes,
    ) -> np.ndarray:
        """Candidates × vectors × test rows × classes, for `outcomes` of vectors × all rows."""
        if CLASSIFIERS[key].traits.shortens:
            fits = ([self._fit(key, c, train, test, one) for c in candidates] for one in outcomes)
            risks = [[model.risks_of_features(part.test) for model, part in own] for own in fits]
            return np.swapaxes(risks, 0, 1)
        alike: dict[object, list[int]] = {}
        for position, settings in enumerate(candidates):
            alike.setdefault(
                tuple(map(settings.get, (*PREPARATION_SETTINGS, SHAPES.name))), []
            ).append(position)
        if len(alike) == 1:
            return self._scores_alike(key, candidates, train, test, outcomes)
        scores = np.empty((len(candidates), len(outcomes), len(test), len(self.target.classes)))
        for positions in alike.values():
            batch = [candidates[position] for position in positions]
            scores[positions] = self._scores_alike(key, batch, train, test, outcomes)
        return scores

    def _scores_alike(
        self,
        key: str,
        candidates: Sequence[Settings],
        train: np.ndarray,
        test: np.ndarray,
        outcomes: Outcomes,
    ) -> np.ndarray:
        classes = len(self.target.classes)
        learnt, trained = tuple(range(classes)), self._trained(outcomes, train)
        if CLASSIFIERS[key].traits.learns_from_times and len(outcomes) > 1:
            trained = trained.pooled  # spares each shuffle a model of censoring, never to be used
        complete = self._all_classes(trained.for_learning)
        if len(outcomes) > 1 and (candidates[0]["select"] or not complete):
            each = [self._scores_alike(key, candidates, train, test, one[None]) for one in outcomes]
            return np.concatenate(each, axis=1)
        if not complete:
            learnt = _renumbered(trained.for_learning[0])[0]
        part = self.prepared(key, train, test, outcomes[0], candidates[0])
        scores = None
        learns = len(learnt) > 1 and part.train.shape[1]
        if learns and len(outcomes) == len(candidates) == 1 and (key, candidates[0]) == self._full:
            arrays = self._arrays(key, candidates[0], part, train, trained)
            rows, place = distinct(part.test)  # identical rows must tie exactly
            scores = CLASSIFIERS[key].score(arrays, rows)[place]
        elif learns:
            training = self.training(key, part, train, trained)
            own = [own_settings(settings) for settings in candidates]
            scores = CLASSIFIERS[key].score_many(training, own, part.test)
        shape = (len(candidates), len(outcomes), len(test), classes)
        return np.broadcast_to(widened(scores, learnt, len(test), classes, key), shape)

    def _all_classes(self, outcomes: np.ndarray) -> bool:
        labels = range(len(self.target.classes))
        # The first rows nearly always settle it.
        return any(
            all((rows == label).any(axis=1).all() for label in labels)
            for rows in (outcomes[:, :128], outcomes)
        )

    def _cached(
        self, train: np.ndarray, test: np.ndarray, coding: tuple[bool, bool, bool], pca: int
    ) -> Prepared:
        key = (train.tobytes(), test.tobytes(), coding, pca)
        if key in self._cache:
            self._cache.move_to_end(key)
            return self._cache[key]
        if pca:
            part = self._projected(self._cached(train, test, coding, 0), train, test, pca)
        else:
            dataset, count = self.dataset, len(train)
            rows = dataset.x.take(np.concatenate([train, test]), axis=0)
            preparation, features = prepare(
                rows, count, dataset.predictors, dataset.missing, *coding
            )
            part = Prepared(preparation, features[:count], features[count:])
        self._cache[key] = part
        self._cached_bytes += _size(part)
        while self._cached_bytes > _CACHE_BYTES and len(self._cache) > 1:
            self._cached_bytes -= _size(self._cache.popitem(last=False)[1])
        return part

    def _projected(self, part: Prepared, train: np.ndarray, test: np.ndarray, pca: int) -> Prepared:
        if not part.train.shape[1]:
            return part
        return self._applied(with_components(part.preparation, part.train, pca), train, test)

    def _applied(self, preparation: Preparation, train: np.ndarray, test: np.ndarray) -> Prepared:
        x = self.dataset.x
        return Prepared(preparation, preparation.apply(x[train]), preparation.apply(x[test]))


def own_settings(settings: Settings) -> Settings:
    """The settings that belong to the classifier itself."""
    return {name: value for name, value in settings.items() if name not in PREPARATION_SETTINGS}


def _renumbered(outcome: np.ndarray) -> tuple[tuple[int, ...], np.ndarray]:
    if (counts := np.bincount(outcome)).all():
        return tuple(range(len(counts))), outcome
    present = counts > 0
    return tuple(np.flatnonzero(present).tolist()), (np.cumsum(present) - 1)[outcome]


def _size(part: Prepared) -> int:
    key_bytes = 8 * (len(part.train) + len(part.test))
    return part.train.nbytes + part.test.nbytes + key_bytes

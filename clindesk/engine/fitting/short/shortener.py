"""Short models of one dataset's training sets, from a full regression that is fitted once each."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.outcomes import Outcomes
from clindesk.engine.features.preparation import restricted
from clindesk.engine.fitting.adjustment import offset_risks
from clindesk.engine.fitting.model import Model
from clindesk.engine.fitting.offsets import matching_offsets
from clindesk.engine.fitting.short.points import in_points
from clindesk.engine.fitting.short.projection import fitted_to, forward_order
from clindesk.engine.models.linear.cox import Cox
from clindesk.engine.models.linear.logistic import Logistic
from clindesk.engine.models.parameters import Settings
from clindesk.engine.models.short import PREDICTORS, Points
from clindesk.engine.spec.plan import Options

_RISKS_KEPT = 4_000_000
_MOST_KEPT = 400  # training sets

# From a classifier, its settings, the training and test rows and the outcomes of all rows, to the
# model and its features in the training rows.
Fit = Callable[[str, Settings, np.ndarray, np.ndarray, Outcomes], tuple[Model, np.ndarray]]


@dataclass(frozen=True, eq=False)
class _Path:
    order: list[int]  # the predictors, as they were added
    asked: int  # how many were wanted
    model: Model  # the full one, with only their terms and no arrays
    risks: np.ndarray  # training rows × classes learnt: the full model's


def full_regression(dataset: Dataset) -> tuple[str, Settings]:
    """The classifier that short models are made from, and its settings."""
    classifier = Cox() if dataset.target.timing else Logistic()
    return classifier.key, {**classifier.defaults(), "select": None, "pca": None}


def digest(rows: np.ndarray, own: Outcomes) -> bytes:
    """A name for these rows with these outcomes."""
    arrays = [rows, own.classes]
    arrays += [own.follow_up.time, own.follow_up.status] if own.follow_up else []
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).digest()


class Shortener:
    """Fits short models, learning whatever it does from a training set's rows alone."""

    def __init__(self, dataset: Dataset, options: Options, fit: Fit) -> None:
        self._dataset, self._options, self._fit = dataset, options, fit
        positions = {predictor.name: at for at, predictor in enumerate(dataset.predictors)}
        self._required = [positions[name] for name in options.required if name in positions]
        self._forbidden = {positions[name] for name in options.forbidden if name in positions}
        self._paths: OrderedDict[object, _Path] = OrderedDict()

    def chosen(
        self, count: int, train: np.ndarray, test: np.ndarray, outcomes: Outcomes
    ) -> list[int]:
        """The predictors that a short model of that size keeps."""
        return self._first(self._path(count, None, train, test, outcomes), count)

    def model(
        self, key: str, settings: Settings, train: np.ndarray, test: np.ndarray, outcomes: Outcomes
    ) -> Model:
        """The short model or points score. `outcomes` is for all rows."""
        count, select = int(settings[PREDICTORS.name] or 0), int(settings["select"] or 0) or None
        if self._options.select_as_short:
            count, select = min(count, select or count), None
        path = self._path(count, select, train, test, outcomes)
        model = _with_only(
            replace(path.model, key=key, settings=settings), self._first(path, count)
        )
        if not (model.preparation.terms and path.risks.size):
            return model
        x = self._dataset.x[train]
        model = replace(model, arrays=fitted_to(path.risks, model.preparation.apply(x)))
        if key != Points.key:
            return model
        return in_points(model, x, self._dataset.patients[train], path.risks, self._required)

    def _first(self, path: _Path, count: int) -> list[int]:
        return path.order[: max(count, len(self._required))]

    def _path(
        self,
        count: int,
        select: int | None,
        train: np.ndarray,
        test: np.ndarray,
        outcomes: Outcomes,
    ) -> _Path:
        own = outcomes.take(train)
        name = (digest(train, own), select)
        if name not in self._paths or self._paths[name].asked < count:
            key, settings = full_regression(self._dataset)
            full, features = self._fit(key, {**settings, "select": select}, train, test, outcomes)
            self._paths[name] = self._projected(full, features, own, count)
            while len(self._paths) > np.clip(_RISKS_KEPT // len(train), 1, _MOST_KEPT):
                self._paths.popitem(last=False)
        return self._paths[name]

    def _projected(self, full: Model, features: np.ndarray, own: Outcomes, count: int) -> _Path:
        prepared = replace(full.preparation, imputation=None)  # which would read every predictor
        bare = replace(full, preparation=restricted(prepared, np.flatnonzero(full.weighted)))
        order, risks = self._required, np.empty((0, 0))
        if full.arrays:
            risks = full.risks_of_features(features)
            if own.follow_up:  # unlike logistic regression's, Cox's mean risk is not exact
                risks = offset_risks(risks, matching_offsets(risks, own.classes, own.weights))
            risks = risks[:, list(full.learnt)]
            alone = full.weighted & [len(term.predictors) == 1 for term in prepared.terms]
            x, source = features[:, alone], prepared.source[alone]
            order = forward_order(x, source, risks, count, self._required, self._forbidden)
        return _Path(order, count, _with_only(replace(bare, arrays={}), order), risks)


def _with_only(model: Model, predictors: list[int]) -> Model:
    kept = set(predictors)
    terms = np.flatnonzero([kept.issuperset(term.predictors) for term in model.preparation.terms])
    return replace(model, preparation=restricted(model.preparation, terms))

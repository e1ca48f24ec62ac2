"""A fitted model: plain arrays, from the raw predictors to the risks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from clindesk.engine.data.background import Background
from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.timing import Timing, by_horizon
from clindesk.engine.features.preparation import Preparation
from clindesk.engine.features.terms import Category
from clindesk.engine.fitting.adjustment import Adjustment, offset_risks
from clindesk.engine.fitting.sigmoid import Sigmoid
from clindesk.engine.models.classifier import Classifier
from clindesk.engine.models.horizons import at_horizon, horizons_of, one_horizon
from clindesk.engine.models.parameters import AUTO, Value
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.text import tr


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted classifier with its preparation. Scoring it needs no scikit-learn."""

    key: str
    settings: Mapping[str, Value]  # `select` and `pca` among them
    predictors: tuple[Predictor, ...]
    classes: tuple[str, ...]
    preparation: Preparation
    arrays: Mapping[str, np.ndarray]
    learnt: tuple[int, ...]  # the classes among its training rows: all, in a final model
    sigmoid: Sigmoid | None = None
    adjustment: Adjustment | None = None  # from a recalibration
    timing: Timing | None = None  # if its risks are those by a horizon
    background: Background | None = None  # of a final model: what its risks are explained against
    offsets: np.ndarray | None = None  # classes: added to the log odds; see `with_offsets`

    @property
    def classifier(self) -> Classifier:
        return CLASSIFIERS[self.key]

    @property
    def has_equation(self) -> bool:
        return self.classifier.traits.has_equation and self.adjustment is self.offsets is None

    @property
    def tuned_itself(self) -> bool:
        """Whether it learnt a penalty for each effect."""
        return self.settings.get("C") == AUTO

    def risk_name(self, name: str) -> str:
        """The heading of that class's risk, such as "Risk of “relapse” by 5 years"."""
        return by_horizon(tr("Risk of “{name}”", name=name), self.timing)

    def at(self, horizon: float) -> "Model":
        """The same fit as a model of that horizon alone."""
        arrays = one_horizon(at_horizon(self.arrays, horizon))
        timing = self.timing and self.timing.at(horizon)
        return replace(self, arrays=arrays, timing=timing, background=None)

    @cached_property
    def by_horizon(self) -> dict[float, "Model"]:
        """A model for each of its horizons, rising. Empty unless it has several."""
        return {horizon: self.at(horizon) for horizon in horizons_of(self.arrays)}

    @property
    def each_horizon(self) -> list["Model"]:
        """The models of `by_horizon`, or else this one."""
        return list(self.by_horizon.values()) or [self]

    def further_risks(self, x: np.ndarray, usable: np.ndarray) -> dict[float, np.ndarray]:
        """`risks` by each horizon but the main one, with NaN outside the `usable` rows."""
        main, found = self.timing and self.timing.horizon, {}
        for horizon in (each for each in self.by_horizon if each != main):
            found[horizon] = np.full((len(x), len(self.classes)), np.nan)
            found[horizon][usable] = self.by_horizon[horizon].risks(x[usable])
        return found

    @property
    def converged(self) -> bool:
        return bool(np.all(self.arrays.get("converged", True)))

    @cached_property
    def weighted(self) -> np.ndarray:
        """Whether each term counts: not where a model that drops terms gave it no weight."""
        drops = self.classifier.traits.sparse or self.tuned_itself
        if not (drops and self.arrays):
            return np.ones(len(self.preparation.terms), dtype=bool)
        kept = self.arrays["coef"].any(axis=0)
        components = self.preparation.components
        return np.asarray(kept if components is None else components[kept].any(axis=0))

    @property
    def kept(self) -> np.ndarray:
        """Predictors: whether it has a term with a weight."""
        return self.preparation.read_by(self.weighted)

    @cached_property
    def used(self) -> tuple[int, ...]:
        """Positions of the predictors that can move a risk, if only by filling another's gaps."""
        prepared = self.preparation
        read = prepared.imputation.source if prepared.imputation else np.flatnonzero(self.kept)
        # A model that kept nothing still needs columns by which to know a table.
        return tuple(np.unique(read if len(read) else prepared.source).tolist())

    def reference(self, predictor: int) -> int:
        """The category that others are set against: the user's if it occurs, or the commonest."""
        chosen, prepared = self.predictors[predictor].reference, self.preparation
        usual = int(prepared.fill[predictor])
        if chosen is None:
            return usual
        # A sparse model has no term for its reference, and one for every other level that occurs.
        if self.classifier.traits.sparse:
            return chosen if Category(predictor, usual) in prepared.terms else usual
        return chosen if Category(predictor, chosen) in prepared.terms else usual

    def risks(self, x: np.ndarray) -> np.ndarray:
        """Rows × classes, from rows × predictors. An unseen category is any negative number."""
        return self.risks_of_features(self.preparation.apply(x))

    def risks_of_features(self, features: np.ndarray) -> np.ndarray:
        scores = self.classifier.score(self.arrays, features) if self.arrays else None
        classes = len(self.classes)
        return self.risks_of_scores(widened(scores, self.learnt, len(features), classes, self.key))

    def risks_of_scores(self, scores: np.ndarray) -> np.ndarray:
        risks = scores if self.sigmoid is None else self.sigmoid.risks(scores)
        risks = risks if self.offsets is None else offset_risks(risks, self.offsets)
        return risks if self.adjustment is None else self.adjustment.risks(risks)


def widened(
    scores: np.ndarray | None, learnt: tuple[int, ...], rows: int, classes: int, key: str
) -> np.ndarray:
    """Scores for every class, from those for the classes learnt. None means nothing was learnt."""
    if scores is not None and len(learnt) == classes:
        return scores
    never = 0.0 if CLASSIFIERS[key].traits.gives_risks else -1.0
    wide = np.full((*(scores.shape[:-1] if scores is not None else (rows,)), classes), never)
    wide[..., list(learnt)] = 1 / len(learnt) if scores is None else scores
    return wide

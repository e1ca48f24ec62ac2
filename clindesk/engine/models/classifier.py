"""What every classifier provides. Importing this loads neither scikit-learn nor numba."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from clindesk.engine.models.links import Link, Logit, Softmax
from clindesk.engine.models.parameters import Parameter, Settings, Space, Value
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.text import tr

Arrays = Mapping[str, np.ndarray]
FEW_VECTORS = 8  # below this, solving a regression's together gains nothing


@dataclass(frozen=True, eq=False)
class TermGroups:
    """Which features belong together. Each array runs over the features."""

    effect: np.ndarray  # from 0: those that share a penalty, such as a predictor's categories
    family: np.ndarray  # from 0: effects that are expected to be alike in size, such as all bends
    optional: np.ndarray  # whether its effect may be dropped
    predictors: int  # how many they come from

    @classmethod
    def apart(cls, features: int) -> "TermGroups":
        """The groups of features that are each a predictor of their own."""
        return cls(np.arange(features), np.zeros(features, int), np.zeros(features, bool), features)


@dataclass(frozen=True, eq=False)
class Training:
    """Prepared rows with one or more outcome vectors, each of which holds every class."""

    x: np.ndarray  # rows × features, float64, C order, no NaN
    outcomes: np.ndarray  # vectors × rows, integers from 0 to classes - 1
    classes: int  # two or more
    seed: int
    weights: np.ndarray | None = None  # vectors × rows; 0 for a censored row
    patients: np.ndarray | None = None  # rows, integers from 0 with no gaps
    follow_up: FollowUp | None = None  # vectors × rows
    mirrors: tuple[int, ...] = ()  # features that are 1 minus the one before, in every patient
    groups: TermGroups | None = None  # for a classifier that tunes itself

    @property
    def term_groups(self) -> TermGroups:
        return self.groups or TermGroups.apart(self.x.shape[1])

    def only(self, vector: int) -> "Training":
        if len(self.outcomes) == 1:
            return self
        chosen = slice(vector, vector + 1)
        weights = None if self.weights is None else self.weights[chosen]
        follow_up = self.follow_up and self.follow_up[chosen]
        return replace(self, outcomes=self.outcomes[chosen], weights=weights, follow_up=follow_up)

    def weighed_rows(self) -> "Training":
        """The first vector, without the rows that weigh nothing."""
        assert self.weights is not None
        kept, patients = self.weights[0] > 0, self.patients
        if patients is not None:
            patients = np.unique(patients[kept], return_inverse=True)[1]
        outcomes, weights = self.outcomes[:1, kept], self.weights[:1, kept]
        kept_rows = Training(self.x[kept], outcomes, self.classes, self.seed, weights, patients)
        return replace(kept_rows, mirrors=self.mirrors, groups=self.groups)


@dataclass(frozen=True)
class Traits:
    """What the rest of the program may ask about a classifier."""

    gives_risks: bool = True  # otherwise decision values, which the engine calibrates
    takes_weights: bool = True
    learns_from_times: bool = False  # so it needs follow-up, and no censoring weights
    keeps_rows: bool = False  # a fitted model holds patients' rows, in its array `support`
    has_equation: bool = False  # its scores are `intercept` plus `coef` times the features
    takes_curves: bool = False  # gets the logarithms, splines and interactions that were chosen
    sparse: bool = False  # drops terms, so they are coded against reference levels, all alike
    tunes_itself: bool = False  # is told its terms' groups, and has the setting `shapes`
    shortens: bool = False  # keeps a few predictors; the `Fitter` makes it from the full regression
    always_tuned: bool = False  # over its grid, even when the plan has no search
    max_rows: int | None = None  # beyond this it is out of reach


class FastPath(ABC):
    """A quicker route to the answers of one scikit-learn estimator."""

    settings: ClassVar[tuple[str, ...]]  # the hyper-parameters that it honours
    takes_censored_rows: ClassVar[bool] = False  # else it is given none that weighs nothing

    def covers(self, training: Training) -> bool:
        """Whether it can fit these rows. Whatever it cannot goes to scikit-learn."""
        return True

    def suits(self, settings: Any) -> bool:
        """Whether it can fit with these values of the settings that it honours."""
        return True

    @abstractmethod
    def fit(self, training: Training, settings: Any) -> Arrays: ...

    def score_many(
        self, training: Training, candidates: Sequence[Any], x: np.ndarray
    ) -> np.ndarray | None:
        """Scores as in `Classifier.score_many`, or None if it cannot share work among fits."""
        return None


class Classifier(ABC):
    """A scikit-learn estimator, with all that is needed to tune, store and describe it."""

    key: ClassVar[str]
    name: ClassVar[str]
    description: ClassVar[str]
    parameters: ClassVar[tuple[Parameter, ...]]
    traits: ClassVar[Traits] = Traits()
    fast_path: ClassVar[FastPath | None] = None
    by_default: ClassVar[bool] = False
    colour: ClassVar[int | None] = None  # its place in the palette; None takes a spare one

    def __init_subclass__(cls) -> None:
        # An inherited fast path would go on fitting the estimator that it was written for.
        if "estimator" in vars(cls) and "fast_path" not in vars(cls):
            cls.fast_path = None

    def defaults(self) -> dict[str, Value]:
        return {parameter.name: parameter.default for parameter in self.parameters}

    def objection(self, timed: bool) -> str:
        """Why it cannot learn an outcome with follow-up times, or one without. Empty if it can."""
        if self.traits.learns_from_times:
            return "" if timed else tr("It needs a follow-up time.")
        if timed and not self.traits.takes_weights:
            return tr("It cannot weight patients, so it cannot allow for those who are censored.")
        return ""

    @abstractmethod
    def space(self, features: int) -> Space:
        """The default search space."""

    @abstractmethod
    def complexity(self, features: int) -> Space:
        """Hyper-parameters for validation curves, each with values from simple to complex."""

    @abstractmethod
    def estimator(self, settings: Settings, seed: int) -> Any:
        """The scikit-learn estimator that defines this classifier."""

    @abstractmethod
    def extract(self, fitted: Any) -> Arrays:
        """A fitted estimator as plain arrays. `converged`, if present, holds one boolean."""

    @abstractmethod
    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        """Rows × classes: risks, or decision values (-d and d for two classes)."""

    @abstractmethod
    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Settings], vectors: int
    ) -> float:
        """Roughly how long `score_many` takes on one core of a typical machine."""

    def link(self, arrays: Arrays) -> Link:
        """The link from its equation's scores to risks, if it has an equation."""
        return Logit() if len(arrays["coef"]) == 1 else Softmax()

    def spread(self, training: Training, settings: Settings, arrays: Arrays) -> np.ndarray | None:
        """Directions × scores × (features, then the intercept), if its risks have intervals.

        The covariance of the fitted weights is the sum of each direction's outer product.
        """
        return None

    def for_shuffles(self, settings: Settings, predictors: int) -> Settings:
        """The nearest settings under which `score_many` can share its work among many outcomes."""
        return settings

    def warm_up(self) -> None:
        """Load or compile what fitting and scoring need, by doing both on a toy table."""
        x = np.arange(80.0).reshape(40, 2) % 7
        training = Training(x, np.arange(40)[None] % 2, classes=2, seed=0)
        self.score(self.fit(training, self.defaults()), x)

    def _fast_path_for(self, training: Training) -> FastPath | None:
        path = self.fast_path
        honoured = path and all(each.name in path.settings for each in self.parameters)
        return path if path and honoured and path.covers(training) else None

    def _must_drop_rows(self, training: Training) -> bool:
        if training.weights is None or training.weights.all():
            return False
        path = self._fast_path_for(training)
        return not (path and path.takes_censored_rows)

    def fit(self, training: Training, settings: Settings) -> Arrays:
        """Fit to the first outcome vector. `settings` names every parameter."""
        if self._must_drop_rows(training):
            training = training.weighed_rows()
        if (path := self._fast_path_for(training)) and path.suits(settings):
            return path.fit(training, settings)
        weights = {} if training.weights is None else {"sample_weight": training.weights[0]}
        estimator = self.estimator(settings, training.seed)
        with warnings.catch_warnings(action="ignore"):  # `converged` carries the one that matters
            estimator.fit(training.x, training.outcomes[0], **weights)
        return self.extract(estimator)

    def score_many(
        self, training: Training, candidates: Sequence[Settings], x: np.ndarray
    ) -> np.ndarray:
        """Candidates × vectors × rows × classes: `score` of `x` after each possible `fit`."""
        if self._must_drop_rows(training):
            each = (training.only(at).weighed_rows() for at in range(len(training.outcomes)))
            return np.concatenate([self.score_many(one, candidates, x) for one in each], axis=1)
        path = self._fast_path_for(training)
        if path and all(map(path.suits, candidates)):
            scores = path.score_many(training, candidates, x)
            if scores is not None:
                return scores
        return self._score_each(training, candidates, x)

    def _score_each(
        self, training: Training, candidates: Sequence[Settings], x: np.ndarray
    ) -> np.ndarray:
        singles = [training.only(vector) for vector in range(len(training.outcomes))]
        return np.array(
            [[self.score(self.fit(one, settings), x) for one in singles] for settings in candidates]
        )

"""What every classifier provides. Importing this loads neither scikit-learn nor numba."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from clindesk.engine.models.parameters import Parameter, Settings, Space, Value

Arrays = Mapping[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Training:
    """Prepared rows with one or more outcome vectors, each of which holds every class."""

    x: np.ndarray  # rows × features, float64, C order, no NaN
    outcomes: np.ndarray  # vectors × rows, integers from 0 to classes - 1
    classes: int  # two or more
    seed: int
    weights: np.ndarray | None = None  # vectors × rows, positive, the same within a class
    patients: np.ndarray | None = None  # rows, integers from 0 with no gaps

    def only(self, vector: int) -> "Training":
        chosen = slice(vector, vector + 1)
        weights = None if self.weights is None else self.weights[chosen]
        return replace(self, outcomes=self.outcomes[chosen], weights=weights)


class Classifier(ABC):
    key: ClassVar[str]
    name: ClassVar[str]
    description: ClassVar[str]
    parameters: ClassVar[tuple[Parameter, ...]]
    rank: ClassVar[int]  # from simplest to most complex; also fixes its colour
    by_default: ClassVar[bool] = True
    gives_risks: ClassVar[bool] = True  # otherwise decision values, which the engine calibrates
    holds_rows: ClassVar[bool] = False  # whether a fitted model contains patients' rows
    max_rows: ClassVar[int | None] = None  # beyond this it is out of reach

    def defaults(self) -> dict[str, Value]:
        return {parameter.name: parameter.default for parameter in self.parameters}

    @abstractmethod
    def space(self, features: int) -> Space:
        """The default search space."""

    @abstractmethod
    def complexity(self, features: int) -> Space:
        """For validation curves: hyper-parameters, each with values from simple to complex."""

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
        """Roughly how long `score_many` takes on one core, before `time_factor` corrects it."""

    def warm_up(self) -> None:
        """Load or compile what fitting and scoring need, by doing both on a toy table."""
        x = np.arange(80.0).reshape(40, 2) % 7
        training = Training(x, np.arange(40)[None] % 2, classes=2, seed=0)
        self.score(self.fit(training, self.defaults()), x)

    def fit(self, training: Training, settings: Settings) -> Arrays:
        """Fit to the first outcome vector. `settings` names every parameter."""
        weights = None if training.weights is None else training.weights[0]
        estimator = self.estimator(settings, training.seed)
        with warnings.catch_warnings(action="ignore"):  # `converged` carries the one that matters
            estimator.fit(training.x, training.outcomes[0], sample_weight=weights)
        return self.extract(estimator)

    def score_many(
        self, training: Training, candidates: Sequence[Settings], x: np.ndarray
    ) -> np.ndarray:
        """Candidates × vectors × rows × classes: `score` of `x` after each possible `fit`."""
        singles = [training.only(vector) for vector in range(len(training.outcomes))]
        return np.array(
            [[self.score(self.fit(one, settings), x) for one in singles] for settings in candidates]
        )

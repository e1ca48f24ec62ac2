"""What a regression needs to know of an outcome, and how any likelihood is maximised."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple, Self

import numpy as np

_MOST_STEPS = 200
_MOST_HALVINGS = 40
_LONGEST_STEP = 5.0  # in a coefficient of a standardised term
_SETTLED = 1e-7  # a step that is this short ends the search
_FLAT = 1e-12  # information for each row, at which a coefficient is on its way to infinity


class Point(NamedTuple):
    """A log-likelihood and its derivatives, at some coefficients."""

    coefficients: np.ndarray  # parameters: the terms', then any intercept
    value: float
    gradient: np.ndarray  # parameters
    information: np.ndarray  # parameters × parameters


class Likelihood(ABC):
    """Of one outcome, given standardised terms."""

    x: np.ndarray  # rows × parameters

    @abstractmethod
    def at(self, coefficients: np.ndarray) -> Point: ...

    @abstractmethod
    def row_scores(self, coefficients: np.ndarray) -> np.ndarray:
        """Rows × parameters, which add up to the gradient."""


class Wording(NamedTuple):
    """What a report calls one kind of regression. Texts are marked for translation."""

    title: str  # such as "Odds ratios"
    ratio: str  # one of them, to head an axis
    short: str  # its abbreviation
    model: str  # inside a sentence
    meaning: str  # a sentence on how to read a ratio, with a place for {target}


class Response(ABC):
    """An outcome, as a regression sees it. Each kind of outcome has one."""

    wording: ClassVar[Wording]

    @abstractmethod
    def take(self, rows: np.ndarray) -> Self: ...

    @abstractmethod
    def likelihood(self, x: np.ndarray) -> Likelihood:
        """From rows × terms."""

    @abstractmethod
    def firth(self, x: np.ndarray, patients: np.ndarray) -> Likelihood:
        """The same with Firth's penalty, whose maximum is always finite."""

    @abstractmethod
    def events(self, patients: np.ndarray) -> int:
        """The number of patients that limits how many parameters can be estimated."""

    @abstractmethod
    def for_imputation(self) -> np.ndarray:
        """Rows × columns: the outcome, as it helps to predict an empty cell."""


def maximise(
    likelihood: Likelihood,
    start: np.ndarray | None = None,
    held: Sequence[int] = (),
    settled: float = _SETTLED,
) -> Point | None:
    """By Newton's method, with the coefficients at `held` left as they start.

    None where there is no finite maximum, as under separation.
    """
    rows, parameters = likelihood.x.shape
    free = ~np.isin(np.arange(parameters), held)
    point = likelihood.at(np.zeros(parameters) if start is None else start)
    for _ in range(_MOST_STEPS):
        if not math.isfinite(point.value):
            return None
        curvatures, directions = np.linalg.eigh(point.information[np.ix_(free, free)])
        if curvatures.min(initial=math.inf) < _FLAT * rows:
            return None
        step = np.zeros(parameters)
        step[free] = directions @ (point.gradient[free] @ directions / curvatures)
        length = np.abs(step).max(initial=0)
        if length < settled * (1 + np.abs(point.coefficients).max(initial=0)):
            return point._replace(coefficients=point.coefficients + step)
        step *= min(1, max(_LONGEST_STEP, np.abs(point.coefficients).max()) / length)
        point = _uphill(likelihood, point, step)
    return None


def _uphill(likelihood: Likelihood, point: Point, step: np.ndarray) -> Point:
    rounding = 1e-13 * (1 + abs(point.value))
    for _ in range(_MOST_HALVINGS):
        reached = likelihood.at(point.coefficients + step)
        if reached.value >= point.value - rounding:
            break
        step = step / 2
    return reached


def by_patient(values: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """Patients × columns: the sums of rows × columns."""
    distinct, numbers = np.unique(patients, return_inverse=True)
    sums = np.zeros((len(distinct), values.shape[1]))
    np.add.at(sums, numbers, values)
    return sums

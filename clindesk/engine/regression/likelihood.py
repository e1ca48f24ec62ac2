"""What a regression needs to know of an outcome, and how any likelihood is maximised."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
import scipy

_MOST_STEPS = 200
_MOST_HALVINGS = 40
_LONGEST_STEP = 5.0  # in a coefficient of a standardised term
SETTLED = 1e-7  # a step that is this short ends the search
_LEAST_GAIN = 1e-10  # in a penalised log-likelihood, whose rounding errors are nearly as large
_REMEMBERED = 5  # steps, from which a penalty's own curvature is learnt
_FLAT = 1e-12  # information for each row, at which a coefficient is on its way to infinity


CentreMethod = Literal["term", "conditional", "strata"]


class Point(NamedTuple):
    """A log-likelihood and its derivatives, at some coefficients."""

    coefficients: np.ndarray  # parameters: the terms', then any intercepts
    value: float
    gradient: np.ndarray  # parameters
    information: np.ndarray  # parameters × parameters


class Likelihood(ABC):
    """Of one outcome, given standardised terms."""

    x: np.ndarray  # rows × parameters
    penalised = False  # by Firth's method: the maximum is finite, and `information` approximate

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
    def within(self, centres: np.ndarray) -> Self:
        """The same, with patients compared only within their centre. Each must be informative."""

    @abstractmethod
    def informative(self, centres: np.ndarray) -> np.ndarray:
        """Rows: whether their centre's outcomes allow any comparison within it."""

    @property
    @abstractmethod
    def centre_method(self) -> CentreMethod | None:
        """How centres are allowed for, if they are."""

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
    settled: float = SETTLED,
) -> Point | None:
    """By Newton's method, with the coefficients at `held` left as they start.

    None where there is no finite maximum, as under separation.
    """
    rows, parameters = likelihood.x.shape
    free = ~np.isin(np.arange(parameters), held)
    point = likelihood.at(np.zeros(parameters) if start is None else start)
    bends: list[tuple[np.ndarray, np.ndarray]] = []
    for _ in range(_MOST_STEPS):
        if not math.isfinite(point.value):
            return None
        root = inverse_root(point.information[np.ix_(free, free)])
        if root is None or (root**2).sum() * _FLAT * rows > 1:
            return None
        step, inverse = np.zeros(parameters), _corrected(root.T @ root, bends[-_REMEMBERED:])
        step[free] = inverse @ point.gradient[free]
        if likelihood.penalised and step @ point.gradient < _LEAST_GAIN:
            return point
        length = np.abs(step).max(initial=0)
        if length < settled * (1 + np.abs(point.coefficients).max(initial=0)):
            return point._replace(coefficients=point.coefficients + step)
        step *= min(1, max(_LONGEST_STEP, np.abs(point.coefficients).max()) / length)
        before, point = point, _uphill(likelihood, point, step)
        if likelihood.penalised:
            moved = point.coefficients - before.coefficients
            bends.append((moved[free], (before.gradient - point.gradient)[free]))
    return None


def inverse_root(information: np.ndarray) -> np.ndarray | None:
    """The inverse of its Cholesky factor, or None if it is not positive definite."""
    try:
        factor = np.linalg.cholesky(information)
    except np.linalg.LinAlgError:
        return None
    return scipy.linalg.lapack.dtrtri(factor, lower=True)[0] if len(factor) else factor


def _corrected(inverse: np.ndarray, bends: Sequence[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """The inverse curvature after BFGS updates, from steps and the gradient's fall along each."""
    for moved, fall in bends:
        if (along := moved @ fall) > 0:
            turned = inverse @ fall / along
            half = np.outer(moved, moved * (1 + fall @ turned) / (2 * along) - turned)
            inverse = inverse + half + half.T
    return inverse


def with_firths_penalty(
    plain: Point, skew: Callable[[np.ndarray], np.ndarray], weight: float
) -> Point:
    """`weight` times a log-likelihood, plus half the log-determinant of its information.

    `skew` gives that log-determinant's gradient, from the information's inverse.
    """
    root = inverse_root(plain.information)
    if root is None or (root**2).sum() * _FLAT > 1:
        return plain._replace(value=-math.inf)
    return Point(
        plain.coefficients,
        weight * plain.value - float(np.log(root.diagonal()).sum()),
        weight * plain.gradient + skew(root.T @ root) / 2,
        weight * plain.information,
    )


def _uphill(likelihood: Likelihood, point: Point, step: np.ndarray) -> Point:
    rounding = _LEAST_GAIN * likelihood.penalised + 1e-13 * (1 + abs(point.value))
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

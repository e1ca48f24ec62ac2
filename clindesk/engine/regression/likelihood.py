"""What a regression needs to know of an outcome, and how any likelihood is maximised."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np

from clindesk.engine.newton import SETTLED, Point, climb
from clindesk.engine.regression.firth import Secants

_FLAT = 1e-12  # information for each row, at which a coefficient is on its way to infinity

CentreMethod = Literal["term", "conditional", "strata"]


class Likelihood(ABC):
    """The likelihood of one outcome, given standardised terms."""

    x: np.ndarray  # rows × parameters
    penalised = False  # by Firth's method: the maximum is finite, and `information` approximate

    @abstractmethod
    def at(self, coefficients: np.ndarray) -> Point: ...

    @abstractmethod
    def row_scores(self, coefficients: np.ndarray) -> np.ndarray:
        """Each row's part of the gradient, rows × parameters."""


class RatioWording(NamedTuple):
    """What a report calls one kind of regression. Texts are marked for translation."""

    title: str  # such as "Odds ratios"
    ratio: str  # one of them, to head an axis
    short: str  # its abbreviation
    model: str  # inside a sentence
    meaning: str  # a sentence on how to read a ratio, with a place for {target}


class Response(ABC):
    """An outcome, as a regression sees it. Each kind of outcome has one."""

    wording: ClassVar[RatioWording]

    @abstractmethod
    def take(self, rows: np.ndarray) -> Self: ...

    @abstractmethod
    def within(self, centres: np.ndarray) -> Self:
        """This outcome, with patients compared only within their centres, each one informative."""

    @abstractmethod
    def informative(self, centres: np.ndarray) -> np.ndarray:
        """Rows: whether their centre's outcomes allow any comparison within it."""

    @property
    @abstractmethod
    def centre_method(self) -> CentreMethod | None:
        """How centres are allowed for, if they are."""

    @abstractmethod
    def likelihood(self, x: np.ndarray) -> Likelihood:
        """The likelihood, from rows × terms."""

    @abstractmethod
    def firth(self, x: np.ndarray, patients: np.ndarray) -> Likelihood:
        """The likelihood with Firth's penalty, whose maximum is always finite."""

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
    """The maximum by Newton's method, with the coefficients at `held` left as they start.

    None where there is no finite maximum, as under separation.
    """
    rows, parameters = likelihood.x.shape
    start = np.zeros(parameters) if start is None else start
    if not likelihood.penalised:
        point, reached = climb(likelihood.at, start, held, settled, _FLAT * rows)
        return point if reached else None
    secants = Secants(likelihood.at, held)
    point, reached = climb(secants.at, start, held, settled)
    return secants.points[-1]._replace(coefficients=point.coefficients) if reached else None


def by_patient(values: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """Patients × columns: the sums of rows × columns."""
    distinct, numbers = np.unique(patients, return_inverse=True)
    sums = np.zeros((len(distinct), values.shape[1]))
    np.add.at(sums, numbers, values)
    return sums

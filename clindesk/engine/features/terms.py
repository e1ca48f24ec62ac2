"""Terms: the columns that a predictor becomes before a classifier sees it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.features.splines import basis_column, place_knots
from clindesk.text import compact, tr


@dataclass(frozen=True)
class Term(ABC):
    """One column, worked out from one predictor."""

    predictor: int  # its position
    standardised: ClassVar[bool] = True
    sees_gaps: ClassVar[bool] = False  # is given the values before empty cells are filled

    @classmethod
    @abstractmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        """Rows × terms, from each one's own predictor. A kind's terms go together, for speed."""

    def of(self, values: np.ndarray) -> np.ndarray:
        """This term alone, at these values of its predictor."""
        return self.transform([self], values[:, None])[:, 0].astype(float)

    @abstractmethod
    def describe(self, predictor: Predictor) -> tuple[str, str]:
        """Its name in an equation, and its category if it stands for one."""


@dataclass(frozen=True)
class Number(Term):
    """A measurement as it stands."""

    @classmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        return values

    def describe(self, predictor: Predictor) -> tuple[str, str]:
        if predictor.two_values == (0, 1):  # its weight is added or not, like a category's
            return predictor.title, predictor.value_text(1)
        if predictor.two_values:
            low, high = (compact(value, 12) for value in predictor.two_values)
            return tr("{name}, {low} or {high}", name=predictor.title, low=low, high=high), ""
        return predictor.title, ""


@dataclass(frozen=True)
class Category(Term):
    """1 for the rows in one category, and 0 for the others."""

    level: int
    standardised = False

    @classmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        return values == [term.level for term in terms]

    def describe(self, predictor: Predictor) -> tuple[str, str]:
        return predictor.title, predictor.levels[self.level]


@dataclass(frozen=True)
class Log(Term):
    """The natural logarithm of a measurement."""

    lowest: float  # of the training rows; stands in for a later value that has no logarithm

    @classmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        return np.log(np.where(values > 0, values, [term.lowest for term in terms]))

    def describe(self, predictor: Predictor) -> tuple[str, str]:
        return f"ln({predictor.shown_name})", ""


@dataclass(frozen=True)
class Spline(Term):
    """One of the bends that a restricted cubic spline adds to a straight term."""

    base: Number | Log  # that term, on whose scale the knots lie
    knots: tuple[float, ...]
    index: int  # from 0 to len(knots) − 3

    @classmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        columns = (
            basis_column(term.base.of(own), term.knots, term.index)
            for term, own in zip(terms, values.T, strict=True)
        )
        return np.column_stack(list(columns))

    def describe(self, predictor: Predictor) -> tuple[str, str]:
        return f"S{self.index + 1}({predictor.shown_name})", ""


@dataclass(frozen=True)
class Empty(Term):
    """1 where the predictor's cell is empty, and 0 elsewhere."""

    standardised = False
    sees_gaps = True

    @classmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        return np.isnan(values)

    def describe(self, predictor: Predictor) -> tuple[str, str]:
        return predictor.title, tr("not known")


def measurement_terms(position: int, predictor: Predictor, values: np.ndarray) -> list[Term]:
    """What a regression makes of a number: its straight or logarithmic term, then any bends.

    `values` are those of the training rows, with no gaps and, for a logarithm, above 0.
    """
    base = Log(position, float(values.min())) if predictor.log else Number(position)
    knots = place_knots(base.of(values), predictor.knots) if predictor.knots else ()
    return [base, *(Spline(position, base, knots, index) for index in range(len(knots) - 2))]

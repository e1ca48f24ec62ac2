"""Terms: the columns that a predictor becomes before a classifier sees it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from clindesk.engine.data.dataset import Predictor
from clindesk.text import compact, tr


@dataclass(frozen=True)
class Term(ABC):
    """One column, worked out from one predictor."""

    predictor: int  # its position
    standardised: ClassVar[bool] = True

    @classmethod
    @abstractmethod
    def transform(cls, terms: Sequence[Self], values: np.ndarray) -> np.ndarray:
        """Rows × terms, from each one's own predictor. A kind's terms go together, for speed."""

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

"""Links: how the scores of an equation become risks, in code, in words and in a spreadsheet.

The printed equation, the nomogram and the calculator know a model's risks through this alone.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clindesk.text import tr


class Link(ABC):
    """With a single score, the risk of the second class rises with it."""

    @abstractmethod
    def risks(self, scores: np.ndarray) -> np.ndarray:
        """Rows × classes, from rows × scores."""

    @abstractmethod
    def formulas(self, cells: Sequence[str]) -> list[str]:
        """For a spreadsheet with the scores in these cells: each class's risk.

        With two classes, only that of the second.
        """

    @abstractmethod
    def describe(self, classes: Sequence[str]) -> str:
        """The instruction to a reader who has the scores."""

    def score_names(self, classes: Sequence[str]) -> Sequence[str]:
        """What each score is of, where there are several."""
        return classes


@dataclass(frozen=True)
class Logit(Link):
    """The score is the log odds of the second class."""

    def risks(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(-np.logaddexp(0, scores * [1, -1]))

    def formulas(self, cells: Sequence[str]) -> list[str]:
        return [f"1/(1+EXP(MIN(-{cells[0]},700)))"]

    def describe(self, classes: Sequence[str]) -> str:
        return tr("Risk of “{name}” = 1 / (1 + exp(−score))", name=classes[1])


@dataclass(frozen=True)
class Softmax(Link):
    """There is a score for each class."""

    def risks(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(scores - np.logaddexp.reduce(scores, axis=-1, keepdims=True))

    def formulas(self, cells: Sequence[str]) -> list[str]:
        odds = ("+".join(f"EXP(MIN({other}-{own},700))" for other in cells) for own in cells)
        return [f"1/({each})" for each in odds]

    def describe(self, classes: Sequence[str]) -> str:
        return tr(
            "Work out one score for each class, from its own column. The risk of a class is "
            "exp(its score) divided by the sum of exp(score) over all classes."
        )

"""Links: how the scores of an equation become risks, in code, in words and in a spreadsheet.

The printed equation, the nomogram and the calculator know a model's risks through this alone.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clindesk.engine.survival.cox import absolute_risk
from clindesk.text import compact, percent, tr


class Link(ABC):
    """Turns scores into risks. With a single score, the second class's risk rises with it."""

    @abstractmethod
    def risks(self, scores: np.ndarray) -> np.ndarray:
        """Rows × classes, from rows × scores."""

    @abstractmethod
    def formulas(self, cells: Sequence[str]) -> list[str]:
        """Each class's risk, as a formula for a spreadsheet with the scores in these cells.

        With two classes, only that of the second.
        """

    @abstractmethod
    def describe(self, risk: str) -> str:
        """The instruction to a reader who has the scores. `risk` names that of the second class."""

    def baseline_rows(self) -> list[tuple[str, list[float]]]:
        """What the instruction needs beside the weights: names, with a figure for each score."""
        return []

    def score_names(self, classes: Sequence[str]) -> Sequence[str]:
        """What each score is of, where there are several."""
        return classes


@dataclass(frozen=True)
class Logit(Link):
    """The link for one score, the log odds of the second class."""

    def risks(self, scores: np.ndarray) -> np.ndarray:
        # In place, since Shapley values need millions.
        against = np.concatenate([scores, -scores], axis=-1, dtype=np.result_type(scores, 1.0))
        np.exp(np.minimum(against, 700, out=against), out=against)
        against += 1
        return np.reciprocal(against, out=against)

    def formulas(self, cells: Sequence[str]) -> list[str]:
        return [f"1/(1+EXP(MIN(-{cells[0]},700)))"]

    def describe(self, risk: str) -> str:
        return tr("{risk} = 1 / (1 + exp(−score))", risk=risk)


@dataclass(frozen=True)
class Softmax(Link):
    """The link for a score in each class."""

    def risks(self, scores: np.ndarray) -> np.ndarray:
        odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=-1, keepdims=True))

    def formulas(self, cells: Sequence[str]) -> list[str]:
        odds = ("+".join(f"EXP(MIN({other}-{own},700))" for other in cells) for own in cells)
        return [f"1/({each})" for each in odds]

    def describe(self, risk: str) -> str:
        return tr(
            "Work out one score for each class, from its own column. The risk of a class is "
            "exp(its score) divided by the sum of exp(score) over all classes."
        )


@dataclass(frozen=True, eq=False)
class Hazards(Link):
    """The link for log relative hazards: the event's, and then any competing events'."""

    baseline: np.ndarray  # causes × spans of time: the hazard's rises, at a score of 0

    def risks(self, scores: np.ndarray) -> np.ndarray:
        risk = absolute_risk(scores, self.baseline)
        return np.column_stack([1 - risk, risk])

    def formulas(self, cells: Sequence[str]) -> list[str]:
        relative = [f"EXP(MAX(MIN({cell},300),-300))" for cell in cells]
        if len(cells) == 1:
            return [f"1-EXP(-{float(self.baseline.sum())!r}*{relative[0]})"]

        def hazard(rises: np.ndarray) -> str:
            """A formula for each span's hazard, from the first cause's rises or both's."""
            lists = (",".join(f"{rise:.12E}" for rise in own) for own in rises)
            return "+".join(f"{{{own}}}*{r}" for own, r in zip(lists, relative, strict=False))

        before = np.hstack([np.zeros((2, 1)), self.baseline.cumsum(axis=1)[:, :-1]])
        own, both = hazard(self.baseline[:1]), hazard(self.baseline)
        return [f"SUMPRODUCT({own}/({both})*EXP(-({hazard(before)}))*(1-EXP(-({both}))))"]

    def describe(self, risk: str) -> str:
        if len(self.baseline) > 1:
            return tr(
                "{risk}: work out both scores. For each period in turn, A is the event's baseline "
                "hazard times exp(its score), B is the same for the competing events, and H is "
                "the sum of A and B over all earlier periods. The risk is the sum, over the "
                "periods, of exp(−H) × (1 − exp(−A − B)) × A / (A + B).",
                risk=risk,
            )
        hazard = float(self.baseline.sum())
        return tr(
            "{risk} = 1 − exp(−{hazard} × exp(score)). At a score of 0, the baseline risk is "
            "{baseline}, and the baseline survival {survival}.",
            risk=risk,
            hazard=compact(hazard, 6),
            baseline=percent(-math.expm1(-hazard), 2),
            survival=compact(math.exp(-hazard), 6),
        )

    def baseline_rows(self) -> list[tuple[str, list[float]]]:
        if len(self.baseline) == 1:
            return [(tr("Baseline hazard"), [float(self.baseline.sum())])]
        periods = enumerate(self.baseline.T.tolist(), 1)
        return [(tr("Baseline hazard, period {n}", n=at), rises) for at, rises in periods]

    def score_names(self, classes: Sequence[str]) -> Sequence[str]:
        return classes[1], tr("Competing events")

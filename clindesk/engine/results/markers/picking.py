"""Picking a cut-off. `cases` and `others` hold the weight at each of a marker's values, rising."""

import math
from typing import Literal

import numpy as np

Rule = Literal["typed", "youden", "rule-out", "rule-in"]
PICKED: tuple[Rule, ...] = ("youden", "rule-out", "rule-in")
AIM = 0.95  # the sensitivity of ruling out, and the specificity of ruling in
_ROUNDING = 1e-9


class Picker:
    """Gives positions among the values. One past the last flags nobody."""

    def __init__(self, cases: np.ndarray, others: np.ndarray, usable: np.ndarray) -> None:
        """`usable` marks the values that may be picked. The first place always flags everybody."""
        held = np.flatnonzero(cases + others)
        first = held[:1] * usable[held[:1]]
        self._places = np.concatenate([first, held[1:][usable[held[1:]]], [len(cases)]])
        below = (np.append(0, side.cumsum())[self._places] for side in (cases, others))
        self._missed, self._cleared = (side / (side[-1] or 1) for side in below)

    def youden(self) -> int:
        """The greatest sensitivity plus specificity; of equals, the lowest."""
        index = self._cleared - self._missed
        return int(self._places[np.argmax(index >= index.max() - _ROUNDING)])

    def rule_out(self, aim: float = AIM) -> int:
        """The best specificity at that sensitivity or more; of equals, the most sensitive."""
        highest = np.searchsorted(self._missed, 1 - aim + _ROUNDING) - 1
        return int(self._places[np.searchsorted(self._cleared, self._cleared[highest])])

    def rule_in(self, aim: float = AIM) -> int:
        """The best sensitivity at that specificity or more; of equals, the most specific."""
        lowest = min(int(np.searchsorted(self._cleared, aim - _ROUNDING)), len(self._places) - 1)
        return int(self._places[np.searchsorted(self._missed, self._missed[lowest], "right") - 1])


def aim_in_training(rows: int, training: int) -> float:
    """The aim at which so many training rows of a class pick as all its rows do.

    A cut-off that errs on k of n rows errs on about (k + 1) / (n + 1) of new ones. At a fixed aim,
    20 cases may miss one and 18 none, so the folds would test a much stricter rule.
    """
    errors = math.floor((1 - AIM) * rows + _ROUNDING)
    allowed = max(round((errors + 1) * (training + 1) / (rows + 1)) - 1, 0)
    return 1 - allowed / max(training, 1)

"""One model's risks for rows that it was not fitted to."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True, eq=False)
class Predictions:
    outcome: np.ndarray  # rows; class numbers
    risks: np.ndarray  # repeats × rows × classes; each row adds up to 1
    folds: np.ndarray  # repeats × rows; the fold that tested the row, from 0
    patients: np.ndarray  # rows; without a patient column each row has its own number
    positive: int  # the class to detect
    fixed: bool = False  # one fixed model: a hold-out set or an external table
    pooled: bool = False  # most folds hold one class, so ranks are taken across folds
    # For an existing score, rows: its own values, which rank better than risks pooled from folds.
    ranking: np.ndarray | None = None

    @property
    def classes(self) -> int:
        return self.risks.shape[-1]

    def against_rest(self, detected: int) -> "Predictions":
        """Two classes: the rest (0) and `detected` (1)."""
        risk = self.risks[..., detected]
        return replace(
            self,
            outcome=(self.outcome == detected).astype(int),
            risks=np.stack([1 - risk, risk], axis=-1),
            positive=1,
        )

"""Leave-one-out cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.resampling.scheme import Scheme, dealt_into, in_turn
from clindesk.engine.resampling.splits import Splits
from clindesk.text import mark, tr


@dataclass(frozen=True)
class LeaveOneOut(Scheme):
    """Makes each patient, with all their rows, a fold."""

    key = "loo"
    name = mark("Leave-one-out")
    help = mark(
        "Each patient in turn is tested by a model that learnt from all the others. Slow, and no "
        "more reliable than repeated k-fold."
    )

    def deal(self, dataset: Dataset, inner_folds: int, random: np.random.RandomState) -> np.ndarray:
        turn = in_turn(dataset.strata, random)[dataset.patients]
        return dealt_into(dataset.patient_count, turn, inner_folds)[None]

    def describe(self, dataset: Dataset, splits: Splits, rows: Callable[[int], str]) -> str:
        if dataset.grouped:
            return tr("leave-one-patient-out cross-validation")
        return tr("leave-one-out cross-validation")

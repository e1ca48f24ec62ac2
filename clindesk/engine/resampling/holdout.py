"""One stratified test set."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.resampling.scheme import Scheme, in_turn
from clindesk.engine.resampling.splits import Splits
from clindesk.text import mark, percent, tr
from clindesk.text.ranges import check_range


@dataclass(frozen=True)
class Holdout(Scheme):
    """Tests on one share of the patients. Every class keeps at least one on each side."""

    test_share: float = 0.25

    key = "holdout"
    name = mark("Hold-out")
    help = mark(
        "One part of the patients is set aside and tested once. Quick, but only precise with "
        "thousands of patients."
    )
    one_test_set = True

    def check(self) -> None:
        check_range(tr("Share held out"), self.test_share, 0.05, 0.95)

    def deal(self, dataset: Dataset, inner_folds: int, random: np.random.RandomState) -> np.ndarray:
        testing = np.concatenate(
            [
                np.arange(size) < min(max(round(self.test_share * size), 1), size - 1)
                for size in np.bincount(dataset.strata)
            ]
        )
        # The test rows have blocks of their own, spread over the final model's inner folds.
        own = inner_folds + np.cumsum(testing) % inner_folds
        blocks = np.where(testing, own, np.cumsum(~testing) % inner_folds)
        turn = in_turn(dataset.strata, random)
        return np.array([[np.where(testing, 0, -1), blocks]])[..., turn[dataset.patients]]

    def describe(self, dataset: Dataset, splits: Splits, rows: Callable[[int], str]) -> str:
        return tr(
            "a stratified hold-out set of {rows} ({share})",
            rows=rows(len(splits.tested)),
            share=percent(len(splits.tested) / len(dataset)),
        )

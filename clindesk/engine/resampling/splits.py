"""Which rows train and which test. Drawn once from the seed, and shared by every classifier."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

UNUSED = -2  # as a fold: the row is neither tested nor learnt from


@dataclass(frozen=True, eq=False)
class Fold:
    """A fold's row numbers. `inner` gives each training row's inner fold."""

    train: np.ndarray
    test: np.ndarray
    inner: np.ndarray


@dataclass(frozen=True, eq=False)
class Splits:
    """The folds as dealt. Patients go into blocks, of which outer and inner folds are unions.

    Shuffling outcomes inside blocks therefore leaves every fold as balanced as it was, which is
    what makes the permutation test exact with stratified and nested folds.
    """

    folds: np.ndarray  # repeats × rows: the fold that tests the row; if none does, -1 or UNUSED
    blocks: np.ndarray  # repeats × rows
    inner_folds: int
    # Most folds hold one class, so scores are pooled. Leaving a case out would then lower its own
    # risk; training sets are trimmed to `quota` rows of each class so that all are alike.
    quota: np.ndarray | None
    priority: np.ndarray  # rows: the order in which training rows are kept
    patients: np.ndarray | None = None  # rows; given if several folds test rows of one patient

    @property
    def pooled(self) -> bool:
        return self.quota is not None

    @property
    def repeats(self) -> int:
        return len(self.folds)

    @cached_property
    def count(self) -> int:
        return int(self.folds.max()) + 1

    @cached_property
    def tested(self) -> np.ndarray:
        return np.flatnonzero(self.folds[0] >= 0)

    def positions(self) -> list[tuple[int, int]]:
        """Every outer fold, as (repeat, fold), in the order in which results list them."""
        return [(repeat, fold) for repeat in range(self.repeats) for fold in range(self.count)]

    def fold(self, repeat: int, number: int, outcome: np.ndarray) -> Fold:
        testing = self.folds[repeat] == number
        barred = testing | (self.folds[repeat] == UNUSED)
        if self.patients is not None:
            barred |= np.isin(self.patients, self.patients[testing])
        train = np.flatnonzero(~barred)
        if self.quota is not None:
            train = self._trimmed(train, outcome, self.quota)
        return Fold(train, np.flatnonzero(testing), self._inner(repeat, train))

    def whole(self) -> Fold:
        """The fold of all rows, for the final model."""
        rows = np.arange(self.folds.shape[1])
        return Fold(rows, rows[:0], self._inner(0, rows))

    def _inner(self, repeat: int, train: np.ndarray) -> np.ndarray:
        blocks = self.blocks[repeat, train]
        rank = np.cumsum(np.bincount(blocks) > 0) - 1
        return rank[blocks] % self.inner_folds

    def _trimmed(self, train: np.ndarray, outcome: np.ndarray, quota: np.ndarray) -> np.ndarray:
        ordered = train[np.argsort(self.priority[train])]
        kept = [ordered[outcome[ordered] == label][:most] for label, most in enumerate(quota)]
        return np.sort(np.concatenate(kept))

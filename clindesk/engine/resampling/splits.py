"""Which rows train and which test. Drawn once from the seed, and shared by every classifier."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clindesk.engine.data.dataset import Dataset, classes_held
from clindesk.engine.resampling.validation import DEFAULT_FOLDS, Validation
from clindesk.text import InputError, mark


@dataclass(frozen=True, eq=False)
class Fold:
    """Row numbers. `inner` gives each training row's fold in the inner cross-validation."""

    train: np.ndarray
    test: np.ndarray
    inner: np.ndarray


@dataclass(frozen=True, eq=False)
class Splits:
    """Patients are dealt into blocks, and both outer and inner folds are unions of blocks.

    Shuffling outcomes inside blocks therefore leaves every fold as balanced as it was, which is
    what makes the permutation test exact with stratified and nested folds.
    """

    folds: np.ndarray  # repeats × rows: the fold that tests the row; -1 if none does
    blocks: np.ndarray  # repeats × rows
    inner_folds: int
    # Most folds hold one class, so scores are pooled. Leaving a case out would then lower its own
    # risk; training sets are trimmed to `quota` rows of each class so that all are alike.
    quota: np.ndarray | None
    priority: np.ndarray  # rows: the order in which training rows are kept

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
        train = np.flatnonzero(~testing)
        if self.quota is not None:
            train = self._trimmed(train, outcome, self.quota)
        return Fold(train, np.flatnonzero(testing), self._inner(repeat, train))

    def whole(self) -> Fold:
        """All rows, for the final model."""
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


class LoneClass(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(
            mark(
                "Only one patient is in the class “{name}”, so it cannot be both learnt and "
                "tested. Merge it with another class, leave that patient out, or add patients."
            ),
            name=name,
        )
        self.name = name


def fold_count(dataset: Dataset, validation: Validation) -> int:
    """The number of folds that these patients allow."""
    sizes = classes_held(dataset.outcome, dataset.patients).sum(axis=0)
    if sizes.min() < 2:
        raise LoneClass(dataset.classes[int(sizes.argmin())])
    if validation.scheme == "loo":
        return dataset.patient_count
    if validation.scheme == "holdout":
        return 1
    # The default is nobody's mistake: on a tiny table it is lowered like any other.
    if validation.folds > dataset.patient_count and validation.folds != DEFAULT_FOLDS:
        raise InputError(
            mark(
                "There are more folds ({folds}) than patients ({patients}). Choose at most "
                "{most} folds, or leave-one-out."
            ),
            folds=validation.folds,
            patients=dataset.patient_count,
            most=int(sizes.min()),
        )
    return min(validation.folds, int(sizes.min()))


def draw_splits(dataset: Dataset, validation: Validation, stream: int = 0) -> Splits:
    """`stream` gives other splits from the same seed."""
    count = fold_count(dataset, validation)
    # RandomState's stream is frozen, so a seed gives the same folds under every numpy.
    random = np.random.RandomState([validation.seed, stream])
    priority = random.permutation(len(dataset))
    strata = _strata(dataset) * (validation.scheme != "kfold")
    repeats = validation.repeats if validation.scheme in ("stratified", "kfold") else 1
    dealt = np.array([_deal(strata, count, validation, random) for _ in range(repeats)])
    folds, blocks = dealt[:, 0, dataset.patients], dealt[:, 1, dataset.patients]
    return Splits(folds, blocks, validation.inner_folds, _quota(dataset, folds, count), priority)


def _strata(dataset: Dataset) -> np.ndarray:
    """Each patient's class; where the outcome varies, the rarest class that the patient has."""
    held = classes_held(dataset.outcome, dataset.patients)
    return np.where(held, held.sum(axis=0), np.inf).argmin(axis=1)


def _deal(
    strata: np.ndarray, count: int, validation: Validation, random: np.random.RandomState
) -> np.ndarray:
    """2 × patients: fold and block. Patients go round like cards, one stratum after another."""
    order = random.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    turn, inner = np.arange(len(order)), validation.inner_folds
    if validation.scheme == "holdout":
        testing = _held_out(np.bincount(strata), validation.test_share)
        folds = np.where(testing, 0, -1)
        blocks = np.where(testing, inner, np.cumsum(~testing) % inner)
        # The test rows have blocks of their own, spread over the final model's inner folds.
        blocks += testing * (np.cumsum(testing) % inner)
    else:
        folds = blocks = turn % count
        if (count - 1) % inner and count - 1 < 2 * inner:  # too few folds to share out evenly
            blocks = folds * inner + (turn // count + folds) % inner
    dealt = np.empty((2, len(order)), dtype=int)
    dealt[:, order] = folds, blocks
    return dealt


def _held_out(sizes: np.ndarray, share: float) -> np.ndarray:
    tested = [min(max(round(share * size), 1), size - 1) for size in sizes]
    return np.concatenate(
        [np.arange(size) < most for size, most in zip(sizes, tested, strict=True)]
    )


def _quota(dataset: Dataset, folds: np.ndarray, count: int) -> np.ndarray | None:
    if count == 1:
        return None
    cells = np.zeros((len(folds), count, len(dataset.classes)), dtype=int)
    np.add.at(cells, (np.arange(len(folds))[:, None], folds, dataset.outcome), 1)
    if ((cells > 0).sum(axis=2) > 1).mean() >= 0.5:
        return None
    return np.maximum(dataset.class_counts - cells.max(axis=(0, 1)), 1)

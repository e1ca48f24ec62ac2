"""Finds rows that were entered more than once."""

import math

import numpy as np

from clindesk.tables.table import Column, Table

_BEYOND_CHANCE = 100  # times as many equal rows as chance would give, however few they are
_MOSTLY_COPIES = 2  # times as many, where they are too many for luck
_CELLS_AT_ONCE = 100_000  # so that the working arrays stay in the processor's cache
_LUCK = 5  # standard deviations
_COARSE = 0.02  # of the rows: so many with one set of values are a kind of patient, and no copies


def originals(table: Table, rows: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """For each row, the first that is alike in all but identifiers, unless chance explains it."""
    columns = [column for column in table.columns if column.kind != "identifier"]
    cells = _scrambled(columns, rows)
    _, first, which = np.unique(cells.sum(axis=0), return_index=True, return_inverse=True)
    copy = patients != patients[first[which]]  # a patient's own copies share a fold already
    if copy.any() and not _far_beyond_chance(cells, int(copy.sum())):
        # So each patient's own copies count once.
        once = np.unique(patients * len(first) + which, return_index=True)[1]
        sizes = np.bincount(which[once])
        is_fine = sizes.max() <= max(4, _COARSE * len(once))
        copy &= is_fine and (_outnumber_near_misses(cells[:, once]) or _come_in_twos(sizes))
    return np.where(copy, first[which], np.arange(len(rows)))


def _equal_pairs(values: np.ndarray) -> float:
    sizes = np.unique(values, return_counts=True)[1]
    return float(sizes @ (sizes - 1) / 2)


def _far_beyond_chance(cells: np.ndarray, copies: int) -> bool:
    """Whether the columns tell patients apart so well that hardly two should be alike."""
    coincidence = 1.0
    for column in cells:
        shares = np.unique(column, return_counts=True)[1] / len(column)
        # Symptoms and grades go together, so each tells patients apart less than it seems to.
        coincidence *= float(shares @ shares) ** (0.5 if len(shares) <= 5 else 1)
    return copies > _BEYOND_CHANCE * coincidence * cells.shape[1] ** 2 / 2


def _outnumber_near_misses(cells: np.ndarray) -> bool:
    """Whether equal rows are too many beside those that differ in one column.

    Chance makes both, in a ratio that the column's own ties give. Copying makes only the first.
    """
    prints, pairs = cells.sum(axis=0), math.comb(cells.shape[1], 2)
    equal, near, odds = _equal_pairs(prints), [], []
    for column in cells:
        if 0 < (ties := _equal_pairs(column)) < pairs:
            near.append(_equal_pairs(prints - column) - equal + 1)
            odds.append(ties / (pairs - ties))
    if not near:
        return False
    # Columns that go together agree more often, so the middle estimate and the finest both count.
    estimates = np.multiply(near, odds)
    by_chance = max(np.quantile(estimates, 0.75), estimates[np.argmin(odds)])
    return bool(equal > _MOSTLY_COPIES * by_chance + _LUCK * math.sqrt(by_chance + 1))


def _come_in_twos(sizes: np.ndarray) -> bool:
    """Whether few rows are alone, as in a table that was pasted twice.

    However coarse the columns, sampling gives f2² ≤ 1.5 × f1 × f3 (by Cauchy and Schwarz), where
    f1, f2 and f3 count the sets of values that one, two and three rows have.
    """
    alone, twos, threes = np.bincount(sizes, minlength=4)[1:4].tolist()
    alone, threes = (n + _LUCK * math.sqrt(n + 1) for n in (alone, threes))
    return bool(twos**2 > _MOSTLY_COPIES * 1.5 * alone * threes)


def _scrambled(columns: list[Column], rows: np.ndarray) -> np.ndarray:
    """Columns × rows: numbers whose sum only rows with the same values share."""
    salt = np.random.RandomState(0).randint(1, 2**62, (len(columns), 1), dtype=np.int64)
    cells = np.empty((len(columns), len(rows)), np.uint64)
    step = max(1, _CELLS_AT_ONCE // max(len(rows), 1))
    for start in range(0, len(columns), step):
        values = np.array([column.values[rows] for column in columns[start : start + step]])
        values[np.isnan(values)] = np.inf
        mixed = (values + 0.0).view(np.uint64)
        mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
        own = salt[start : start + step].astype(np.uint64)
        cells[start : start + step] = (mixed ^ (mixed >> np.uint64(32))) * own
    return cells


def with_copies_as_one(table: Table, rows: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """The patients' numbers, where those who share a copied row count as one."""
    twins = patients[originals(table, rows, patients)]
    lowest = np.arange(patients.max() + 1)
    while (lowest[patients] != lowest[twins]).any():
        both = np.minimum(lowest[patients], lowest[twins])
        np.minimum.at(lowest, patients, both)
        np.minimum.at(lowest, twins, both)
    return np.unique(lowest[patients], return_inverse=True)[1]

"""Finds rows that were entered more than once."""

import numpy as np

from clindesk.tables.table import Column, Table

_BEYOND_CHANCE = 100  # times as many equal rows as chance would give
_CELLS_AT_ONCE = 100_000  # so that the working arrays stay in the processor's cache


def originals(table: Table, rows: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """For each row, the first that is alike in all but identifiers, unless chance explains it."""
    columns = [column for column in table.columns if column.kind != "identifier"]
    prints = _fingerprints(columns, rows)
    _, first, which = np.unique(prints, return_index=True, return_inverse=True)
    copy = patients != patients[first[which]]  # a patient's own copies share a fold already
    if not copy.any():
        return np.arange(len(prints))
    coincidence = 1.0
    for column in columns:
        shares = np.unique(column.values[rows], return_counts=True)[1] / len(rows)
        # Symptoms and grades go together, so each tells patients apart less than it seems to.
        coincidence *= float(shares @ shares) ** (0.5 if len(shares) <= 5 else 1)
    by_chance = coincidence * len(prints) ** 2 / 2
    copy &= copy.sum() > _BEYOND_CHANCE * by_chance
    return np.where(copy, first[which], np.arange(len(prints)))


def _fingerprints(columns: list[Column], rows: np.ndarray) -> np.ndarray:
    """For each row, a number that only rows with the same values share."""
    salt = np.random.RandomState(0).randint(1, 2**62, (len(columns), 1), dtype=np.int64)
    prints, step = np.zeros(len(rows), np.uint64), max(1, _CELLS_AT_ONCE // max(len(rows), 1))
    for start in range(0, len(columns), step):
        values = np.array([column.values[rows] for column in columns[start : start + step]])
        values[np.isnan(values)] = np.inf
        mixed = (values + 0.0).view(np.uint64)
        mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
        own = salt[start : start + step].astype(np.uint64)
        prints += ((mixed ^ (mixed >> np.uint64(32))) * own).sum(axis=0)
    return prints


def with_copies_as_one(table: Table, rows: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """The patients' numbers, where those who share a copied row count as one."""
    twins = patients[originals(table, rows, patients)]
    lowest = np.arange(patients.max() + 1)
    while (lowest[patients] != lowest[twins]).any():
        both = np.minimum(lowest[patients], lowest[twins])
        np.minimum.at(lowest, patients, both)
        np.minimum.at(lowest, twins, both)
    return np.unique(lowest[patients], return_inverse=True)[1]

"""Patients of a second table who were in the training table too."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from clindesk.engine.applying.applied import Flag
from clindesk.engine.applying.checks import Notice
from clindesk.engine.applying.cohort import Cohort
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.proposals.patients import grouping_columns, identifiers, patient_columns
from clindesk.engine.results.result import Result
from clindesk.findings import Finding, about_applying
from clindesk.tables.parsing.words import level_key
from clindesk.tables.table import Table

_TELLING = 0.05  # with fewer twins than this among training patients, any match is worth a look
_ALIKE = 0.4  # a rank correlation that two visits of the same patients would reach


def seen_before(
    shared: SharedModel, training: Result, table: Table, x: np.ndarray
) -> Iterator[Notice]:
    rows, beyond_chance = _same_values(shared, training, x)
    if len(rows):
        what = about_applying.SEEN_PATIENTS if beyond_chance else about_applying.EQUAL_VALUES
        finding = what.found(details={"rows": len(rows)})
        yield finding, [Flag(about_applying.SEEN_PATIENTS.code, "", rows)]
    codes = [column.name for column in identifiers(training.table)]
    patients = patient_columns(training.table)
    # Names come last where they are known to be shared by strangers.
    surer = [*grouping_columns(training.table), *(name for name in codes if name not in patients)]
    for name in dict.fromkeys([shared.group, *surer, *patients]):
        if not name:
            continue
        namesakes = _namesakes(training, table, name)
        coded = np.setdiff1d(np.flatnonzero(namesakes >= 0), rows)
        if not len(coded):
            continue
        if _are_strangers(training.dataset.x[namesakes[coded]], x[coded]):
            yield about_applying.OWN_NUMBERING.found((name,), {"rows": len(coded)}), ()
        else:
            finding = about_applying.SEEN_CODES.found((name,), {"rows": len(coded)})
            yield finding, [Flag(finding.code, name, coded)]
        return


def same_in_summary(shared: SharedModel, new: Cohort) -> Iterator[Finding]:
    """A finding on whether the cohorts look alike: all that a model without its study can tell."""
    old = shared.cohort
    if not any(new.class_counts):
        return
    alike = all(
        old.level_counts[at] == new.level_counts[at]
        and np.isclose(old.mean[at], new.mean[at], equal_nan=True)
        for at in shared.used
    )
    if alike and old.class_counts == new.class_counts:
        yield about_applying.SAME_COHORT.found()
    else:
        yield about_applying.OVERLAP_UNCHECKED.found()


def _namesakes(training: Result, table: Table, name: str) -> np.ndarray:
    """For each row of the table, a training row with the same code, or -1."""
    old, new = training.table.column(name), table.find(name)
    if new is None:
        return np.full(len(table), -1)
    values, first = np.unique(old.values[training.dataset.rows], return_index=True)
    known = {level_key(old.label(value)): row for value, row in zip(values, first, strict=True)}
    labels, codes = new.as_classes()
    return np.array([*(known.get(level_key(label), -1) for label in labels), -1])[codes]


def _are_strangers(old: np.ndarray, new: np.ndarray) -> bool:
    """Whether pairs of rows are clearly unalike in their predictors, as one patient's never are.

    Tables that are sorted alike give namesakes one predictor in common, so it takes two.
    """
    bounds = []
    for pair in np.stack([old.T, new.T], axis=1):
        pair = pair[:, ~np.isnan(pair).any(axis=0)]
        if pair.size and np.ptp(pair, axis=1).all():
            ranks = [np.searchsorted(np.sort(side), side) for side in pair]
            bounds.append(np.corrcoef(ranks)[0, 1] + 3 / math.sqrt(pair.shape[1]))
    return len(bounds) > 2 and sorted(bounds)[-2] < _ALIKE


def _row_keys(values: np.ndarray) -> list[bytes]:
    """A key for each row, in single precision, since a spreadsheet loses digits."""
    rounded = np.nan_to_num(values, nan=np.inf).clip(-1e38, 1e38).astype(np.float32) + 0
    return [row.tobytes() for row in rounded]


def _chance_by_predictors(old: np.ndarray) -> float:
    """The chance that a new row equals one of these, from how often each predictor agrees.

    Twins are too few to count on: a table may well have none where three rows in 100 match.
    """
    pairs = len(old) * (len(old) - 1)
    counts = (np.unique(values, return_counts=True)[1] for values in old.T)
    return -math.expm1(-len(old) * math.prod(each @ (each - 1) / pairs for each in counts))


def _same_values(shared: SharedModel, training: Result, x: np.ndarray) -> tuple[np.ndarray, bool]:
    """The rows worth flagging, and whether they are too many to be coincidences."""
    dataset = training.dataset
    compared = [at for at in shared.used if not np.isnan(x[:, at]).all()]
    old, new = dataset.x[:, compared], x[:, compared]
    if not compared:
        return np.empty(0, int), False
    if np.array_equal(old, new, equal_nan=True):
        return np.arange(len(new)), True
    holders: dict[bytes, set[int]] = defaultdict(set)
    keys = _row_keys(old)
    for key, patient in zip(keys, dataset.patients.tolist(), strict=True):
        holders[key].add(patient)
    filled = 2 * np.isnan(new).sum(axis=1) <= len(compared)
    rows = np.flatnonzero(filled & np.array([key in holders for key in _row_keys(new)]))
    # With a few coarse predictors, different patients have equal values all the time.
    chance = np.mean([len(holders[key]) > 1 for key in keys])
    expected = max(float(chance), _chance_by_predictors(old))
    spread = math.sqrt(expected * (1 - expected) * (1 / len(new) + 2 / len(old)))
    # A rate of coincidences under one in the training table's size would have left no twins there.
    beyond_chance = bool(len(rows) / len(new) > max(expected + 4 * spread, 1 / len(old)))
    # Nor can a row or two among hundreds be told from a coincidence, or flatter the results.
    beyond_chance &= len(rows) > min(2, len(new) / 100)
    return (rows if beyond_chance or chance < _TELLING else rows[:0]), beyond_chance

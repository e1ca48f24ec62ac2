"""Patients of a second table who were in the training table too."""

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from clindesk.engine.applying.applied import Flag
from clindesk.engine.applying.checks import Notice
from clindesk.engine.applying.cohort import Cohort
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.patients import patient_columns
from clindesk.engine.results.result import Result
from clindesk.findings import Finding, about_applying
from clindesk.tables.parsing.words import level_key
from clindesk.tables.table import Table

_TELLING = 0.05  # with fewer twins than this among training patients, any match is worth a look


def seen_before(
    shared: SharedModel, training: Result, table: Table, x: np.ndarray
) -> Iterator[Notice]:
    rows, beyond_chance = _same_values(shared, training, x)
    if len(rows):
        what = about_applying.SEEN_PATIENTS if beyond_chance else about_applying.EQUAL_VALUES
        finding = what.found(details={"rows": len(rows)})
        yield finding, [Flag(about_applying.SEEN_PATIENTS.code, "", rows)]
    identifiers = [column.name for column in training.table.columns if column.kind == "identifier"]
    for name in dict.fromkeys([shared.group, *patient_columns(training.table), *identifiers]):
        coded = np.setdiff1d(_same_codes(training, table, name), rows) if name else rows[:0]
        if name and len(coded):
            finding = about_applying.SEEN_CODES.found((name,), {"rows": len(coded)})
            yield finding, [Flag(finding.code, name, coded)]
            return


def same_in_summary(shared: SharedModel, new: Cohort) -> Iterator[Finding]:
    """All that can be told from a model without its study."""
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


def _same_codes(training: Result, table: Table, name: str) -> np.ndarray:
    old, new = training.table.column(name), table.find(name)
    if new is None:
        return np.empty(0, int)
    known = {level_key(old.label(value)) for value in np.unique(old.values[training.dataset.rows])}
    labels, codes = new.as_classes()
    return np.flatnonzero(
        np.array([*(level_key(label) in known for label in labels), False])[codes]
    )


def _row_keys(values: np.ndarray) -> list[bytes]:
    """To single precision, as a table loses digits on its way through a spreadsheet."""
    rounded = np.nan_to_num(values, nan=np.inf).clip(-1e38, 1e38).astype(np.float32) + 0
    return [row.tobytes() for row in rounded]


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
    spread = math.sqrt(chance * (1 - chance) * (1 / len(new) + 2 / len(old)))
    beyond_chance = bool(len(rows) / len(new) > chance + 3 * spread)
    return (rows if beyond_chance or chance < _TELLING else rows[:0]), beyond_chance

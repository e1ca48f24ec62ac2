"""Finds the columns that say which rows belong to one patient."""

from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from clindesk.tables.parsing.words import MEASURE_WORDS, name_words
from clindesk.tables.table import Column, Table

_PERSON = frozenset(
    "patient paziente subject soggetto participant person persona pt pid patid patientid subjid "
    "usubjid mrn".split()
)
_NUMBERING = frozenset("id no nr n num number numero code codice cod".split())
# These repeat because many patients share them.
_SHARED = frozenset(
    "centre center centro site sito sede hospital ospedale clinic ward reparto surgeon chirurgo "
    "doctor medico operator operatore region regione batch lotto icd icd9 icd10 drg atc".split()
)
_MOST_VISITS = 20
_SCREENED_COLUMNS, _COMPARED_COLUMNS, _SCREENED_ROWS = 40, 10, 2000

_known: WeakKeyDictionary[Table, list[str]] = WeakKeyDictionary()


def patient_columns(table: Table) -> list[str]:
    """Columns that repeat and, by their name or by how alike their rows are, code a patient."""
    if table not in _known:
        named = [column.name for column in table.columns if _is_named_code(column)]
        _known[table] = named or _found_by_likeness(table)
    return _known[table]


def _repetition(column: Column) -> tuple[int, float]:
    """How many codes there are and the rows for each, or zeros if it cannot hold repeated codes."""
    values = column.values[~np.isnan(column.values)]
    if (
        column.kind in ("date", "empty")
        or len(values) < len(column.values) / 2
        or (values % 1).any()
    ):
        return 0, 0
    codes = len(np.unique(values))
    return (codes, len(values) / codes) if 4 <= codes < len(values) else (0, 0)


def _is_named_code(column: Column) -> bool:
    named = name_words(column.name)
    if named & _PERSON and named <= _PERSON | _NUMBERING:
        return _repetition(column)[0] > 0
    own_code = column.kind == "identifier" and not named & _SHARED
    return own_code and 0 < _repetition(column)[1] <= _MOST_VISITS


def _found_by_likeness(table: Table) -> list[str]:
    """A patient's age also comes back on all their rows, so only the finest such column counts."""
    screened = table.columns[:_SCREENED_COLUMNS]
    # A copied row repeats every value in it, which says nothing about patients.
    originals = cache(lambda: _without_copies(screened))
    usable = [column for column in screened if column.kind in ("number", "category")]
    found = []
    for column in screened:
        codes, visits = _repetition(column)
        if (
            codes >= 10
            and 1.5 <= visits <= _MOST_VISITS
            and not name_words(column.name) & MEASURE_WORDS
        ):
            others = [other for other in usable if other is not column][:_COMPARED_COLUMNS]
            if len(others) >= 2 and _rows_are_alike(column, others, originals()):
                found.append((codes, column.name))
    return [max(found)[1]] if found else []


def _without_copies(columns: tuple[Column, ...]) -> np.ndarray:
    """The first of each set of rows that are the same in all but their identifiers."""
    weights = np.random.default_rng(0).random(len(columns))
    prints = np.zeros(len(columns[0].values))
    for column, weight in zip(columns, weights, strict=True):
        if column.kind != "identifier" or _repetition(column)[0]:
            prints += weight * np.nan_to_num(column.values, nan=np.pi)
    return np.sort(np.unique(prints, return_index=True)[1])


def _rows_are_alike(column: Column, others: list[Column], rows: np.ndarray) -> bool:
    """Whether the code explains over half the variance of half the other columns.

    What its order alone explains is not counted: a measurement can do as much.
    """
    rows = rows[~np.isnan(column.values[rows])]
    rows = rows[np.argsort(column.values[rows])][:_SCREENED_ROWS]
    starts = np.flatnonzero(np.diff(column.values[rows], prepend=-np.inf))
    if len(rows) - len(starts) < max(5, len(starts) / 2):
        return False
    x = np.array([other.values[rows] for other in others])
    present = ~np.isnan(x)
    mean = np.nansum(x, axis=1, keepdims=True) / np.maximum(present.sum(axis=1, keepdims=True), 1)
    x = np.where(present, x - mean, 0)
    total = (x**2).sum(axis=1) + 1e-12
    between = (np.add.reduceat(x, starts, axis=1) ** 2 / np.diff(starts, append=len(rows))).sum(
        axis=1
    )
    explained = 1 - (1 - between / total) * (len(rows) - 1) / (len(rows) - len(starts))
    order = np.arange(len(rows)) - (len(rows) - 1) / 2
    by_order = (x @ order) ** 2 / (order @ order) / total
    return bool((explained - by_order > 0.5).sum() >= max(2, len(others) / 2))

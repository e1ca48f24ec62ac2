"""Finds the columns that say which rows belong to one patient."""

from weakref import WeakKeyDictionary

import numpy as np

from clindesk.tables.table import Column, Table
from clindesk.tables.words import name_words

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
        usable = [c for c in table.columns[:_SCREENED_COLUMNS] if c.kind in ("number", "category")]
        _known[table] = [
            column.name
            for position, column in enumerate(table.columns)
            if _codes_patients(column, usable if position < _SCREENED_COLUMNS else [])
        ]
    return _known[table]


def _codes_patients(column: Column, usable: list[Column]) -> bool:
    named = name_words(column.name)
    personal = bool(named & _PERSON) and named <= _PERSON | _NUMBERING
    if column.kind in ("date", "empty") or not (personal or usable or column.kind == "identifier"):
        return False
    values = column.values[~np.isnan(column.values)]
    if (values % 1).any() or len(values) < len(column.values) / 2:
        return False
    patients = len(np.unique(values))
    if not 4 <= patients < len(values):
        return False
    if personal:
        return True
    if (
        column.kind == "identifier"
        and not named & _SHARED
        and len(values) <= _MOST_VISITS * patients
    ):
        return True
    others = [other for other in usable if other is not column][:_COMPARED_COLUMNS]
    few_visits = 1.5 * patients <= len(values) <= _MOST_VISITS * patients
    return patients >= 10 and few_visits and len(others) >= 2 and _rows_are_alike(column, others)


def _rows_are_alike(column: Column, others: list[Column]) -> bool:
    """Whether the code explains over half the variance of half the other columns.

    What its order alone explains is not counted: a measurement can do as much.
    """
    rows = np.argsort(column.values)[: min(len(column.values) - column.missing, _SCREENED_ROWS)]
    starts = np.flatnonzero(np.diff(column.values[rows], prepend=-np.inf))
    if len(rows) - len(starts) < 5:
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

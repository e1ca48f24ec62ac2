"""Finds the columns that say which rows belong to one patient."""

import re
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from clindesk.engine.data.centres import holds_places
from clindesk.tables.parsing import words
from clindesk.tables.parsing.words import MEASURE_WORDS, name_words
from clindesk.tables.table import Column, Table, folded

_PERSON = frozenset(
    "patient paziente subject soggetto participant person persona pt pid patid patientid subjid "
    "usubjid mrn".split()
)
_NAME = frozenset("name surname lastname initials nome cognome nominativo iniziali".split())
_NUMBERING = frozenset("id no nr n num number numero code codice cod".split())
# These repeat because many patients share them.
_SHARED = frozenset(
    "centre center centro site sito sede hospital ospedale clinic ward reparto surgeon chirurgo "
    "doctor medico operator operatore region regione batch lotto icd icd9 icd10 drg atc".split()
)
_MOST_VISITS = 20
_FEW_CATEGORIES = 10  # a ward's or a centre's code has no more
_FEW_ROWS = 5  # for each label: too thin for a list of diagnoses or of places
_NAMESAKE_ROWS = 1.5  # for each name: more than chance gives
_YEARS_BETWEEN_VISITS = 5
_NAME_PARTS = re.compile(r"[\s,.'’\-]+")
_SCREENED_COLUMNS, _COMPARED_COLUMNS, _SCREENED_ROWS = 40, 10, 2000

_known: WeakKeyDictionary[Table, list[str]] = WeakKeyDictionary()


def patient_columns(table: Table) -> list[str]:
    """Columns that repeat and, by header, labels or the likeness of rows, code a patient."""
    if table not in _known:
        named = [column.name for column in table.columns if _is_named_code(column)]
        labelled = [column.name for column in table.columns if _labels_people(column, table)]
        _known[table] = list(dict.fromkeys([*named, *labelled])) or _found_by_likeness(table)
    return _known[table]


def grouping_columns(table: Table) -> list[str]:
    """The patient columns, less any whose repeats are different people of one name."""
    found = patient_columns(table)
    return [name for name in found if not _holds_namesakes(table.column(name), table)]


def naming_columns(table: Table, group: str | None) -> set[str]:
    """The folded names of the columns whose values may say who a patient is."""
    named = {folded(name) for name in (*patient_columns(table), group or "")}
    named |= {folded(column.name) for column in table.columns if _names_patients(column)}
    return named - {""}


def identifiers(table: Table) -> list[Column]:
    """The columns of codes, but for those of hospitals."""
    return [each for each in table.columns if each.kind == "identifier" and not holds_places(each)]


def _names_patients(column: Column) -> bool:
    if column.kind in ("identifier", "text"):
        return not holds_places(column)
    filled = len(column.values) - column.missing
    if len(column.levels) > max(_FEW_CATEGORIES, 0.9 * filled) and column.kind == "category":
        return True
    name = words.name_words(column.name)
    personal = name & words.ID_WORDS or (
        name & words.PERSON_WORDS and name <= words.PERSON_WORDS | words.NUMBERING_WORDS
    )
    return bool(personal) and len(column.as_classes()[0]) > _FEW_CATEGORIES


def _repetition(column: Column) -> tuple[int, float]:
    """How many codes there are and the rows for each, or zeros if it cannot hold repeated codes."""
    values = column.present
    if (
        column.kind in ("date", "empty")
        or len(values) < len(column.values) / 2
        or (values % 1).any()
    ):
        return 0, 0
    codes = len(np.unique(values))
    return (codes, len(values) / codes) if 4 <= codes < len(values) else (0, 0)


def _is_headed_as_patient(column: Column) -> bool:
    named = name_words(column.name)
    return bool(named & _PERSON) and named <= _PERSON | _NUMBERING


def _is_named_code(column: Column) -> bool:
    if _is_headed_as_patient(column):
        return _repetition(column)[0] > 0
    own_code = column.kind == "identifier" and not name_words(column.name) & _SHARED
    return own_code and 0 < _repetition(column)[1] <= _MOST_VISITS


def _labels_people(column: Column, table: Table) -> bool:
    """Whether it is repeated text written like names, or that fixes something like an age."""
    if not column.levels or column.lineage != {column.name} or name_words(column.name) & _SHARED:
        return False
    codes, visits = _repetition(column)
    counts = np.unique(column.present, return_counts=True)[1]
    # Among diagnoses or drugs a few are common, and many are rare.
    if not codes or counts.max() > max(0.1, 2.5 / codes) * counts.sum():
        return False
    like_names, many = _holds_names(column), codes > _FEW_CATEGORIES
    if like_names and many and visits < _FEW_ROWS:
        return True
    if not (like_names or (many and 1.5 <= visits <= _MOST_VISITS)):
        return False
    return _fixes_something(column, table)


def _holds_namesakes(column: Column, table: Table) -> bool:
    """Whether names repeat with another patient's code, birthday or age."""
    if not (name_words(column.name) & _NAME or _holds_names(column)):
        return False
    signs = {_sign_of_strangers(column, o) for o in table.columns if o is not column} - {""}
    # Visits too can each have a code, or be years apart, so frequent repeats need more.
    enough = 1 if _repetition(column)[1] < _NAMESAKE_ROWS or "birth" in signs else 2
    return len(signs) >= enough and not _fixes_something(column, table)


def _sign_of_strangers(column: Column, other: Column) -> str:
    """What the other column holds, if by it most rows that share a label are different people."""
    named = name_words(other.name)
    if _is_headed_as_patient(other):
        sign, slack = "code", 0
    elif other.kind == "date" and named & words.BIRTH_WORDS:
        sign, slack = "birth", 0
    elif other.kind == "number" and named & words.AGE_WORDS:
        sign, slack = "age", _YEARS_BETWEEN_VISITS
    else:
        return ""
    same, steps = _neighbours(column, other)
    return sign if same.any() and (steps[same] > slack).mean() > 0.5 else ""


def _fixes_something(column: Column, table: Table) -> bool:
    others = (each for each in table.columns[:_SCREENED_COLUMNS] if each.kind in ("number", "date"))
    return any(_is_fixed_by(column, other) for other in others if other is not column)


def _holds_names(column: Column) -> bool:
    sample = column.levels[:: len(column.levels) // 200 + 1]
    return bool(sample and np.mean([*map(_is_like_a_name, sample)]) >= 0.8)


def _is_like_a_name(text: str) -> bool:
    """Whether it is two to five words without digits, capitalised but for such as "de" or "van"."""
    parts = [part for part in _NAME_PARTS.split(text) if part]
    if not all(part[0].isalpha() and not any(map(str.isdigit, part)) for part in parts):
        return False
    if text.upper() == text.lower():  # a script without capitals, and perhaps without spaces
        return 0 < len(parts) <= 5
    main = [part for part in parts if not (part.islower() and len(part) <= 3)]
    return 2 <= len(main) <= 5 and all(part[0].isupper() for part in main)


def _neighbours(column: Column, other: Column) -> tuple[np.ndarray, np.ndarray]:
    """Down the rows sorted by label: whether the label stays, and how far the other moves."""
    rows = np.flatnonzero(~np.isnan(column.values + other.values))
    rows = rows[np.argsort(column.values[rows], kind="stable")]
    return np.diff(column.values[rows]) == 0, np.abs(np.diff(other.values[rows]))


def _is_fixed_by(column: Column, other: Column) -> bool:
    """Whether the other keeps its value, or nearly, within a label, and seldom between labels."""
    same, steps = _neighbours(column, other)
    if same.sum() < 10 or (~same).sum() < 3:
        return False
    slack = other.kind == "number" and bool(name_words(other.name) & MEASURE_WORDS)  # a birthday
    return bool((steps[same] <= slack).mean() >= 0.9 and (steps[~same] > slack).mean() >= 0.7)


def _found_by_likeness(table: Table) -> list[str]:
    """The finest column whose rows are alike, since an age also comes back on a patient's rows."""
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

"""The values that may identify a patient, and copies of things in which they are replaced.

Whatever is shared is made from such a copy, so the code that words or draws it never sees them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from clindesk.engine.data.dataset import Predictor, patient_numbers
from clindesk.engine.data.proposals.patients import patient_columns
from clindesk.engine.data.rewriting import rewritten
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.small_counts import common_values
from clindesk.tables.cleaning import recipe as steps
from clindesk.tables.parsing.words import MISSING, SYNONYMS, level_key
from clindesk.tables.table import Column, Table, folded
from clindesk.text import tr

T = TypeVar("T")

_STOCK_ANSWERS = MISSING.union(*SYNONYMS)
_SCALE_STEPS, _SCALE_LETTERS = 10, 3
# Such as 2, T1a, ++, B or IIb. Other short texts may be initials, or a rare diagnosis.
_SCALE_STEP = re.compile(r".*\d.*|\W*|.\W*|[IVX]+[a-d]?", re.IGNORECASE)

# For each kind of thing, the fields that hold values of its column.
_QUOTING_FIELDS: dict[type, tuple[str, ...]] = {
    Column: ("levels", "reference"),
    Predictor: ("levels",),
    steps.DeclareMissing: ("codes",),
    steps.KeepAsCategory: ("codes",),
    steps.FillEmpty: ("value",),
    steps.MergeLevels: ("levels", "into"),
    steps.NameLevels: ("names", "reference"),
    steps.OutcomeByClasses: ("classes",),
    steps.KeepRows: ("levels",),
}


@dataclass(frozen=True)
class Personal:
    """A value that may identify someone. It has no tag in the store, so no file can hold one."""

    column: str
    value: str
    stand_in: str


def is_impersonal(value: str, distinct: int) -> bool:
    """Whether it is a stock answer, or a step of a short scale of `distinct` values."""
    is_short = distinct <= _SCALE_STEPS and len(value) <= _SCALE_LETTERS
    return (is_short and bool(_SCALE_STEP.fullmatch(value))) or level_key(value) in _STOCK_ANSWERS


def personal_levels(table: Table, roles: Roles, rows: np.ndarray) -> tuple[Personal, ...]:
    """The categories that say who a patient is, or that too few of the patients in `rows` share."""
    codes, patients = _patients(table, roles.group, rows)
    # Tables of groups pool the small ones themselves, if the run knows whose rows are whose.
    named = filter(
        None, (*roles.predictors, roles.centre, *(s.column for s in roles.existing_scores))
    )
    listed = table.columns if codes and not roles.group else map(table.column, named)
    found = {
        column.name: column.levels if column.name in codes else _rare(column, rows, patients)
        for column in listed
        if column.name != roles.outcome and column.lineage == {column.name}
    }
    status = table.column(roles.outcome)
    if len(status.levels) > 2:  # why one patient left is no class of the outcome
        found[status.name] = roles.censoring_among(tuple(_rare(status, rows, patients)))
    return with_stand_ins(found)


def rare_levels(table: Table, names: Iterable[str], group: str | None) -> tuple[Personal, ...]:
    """The categories of these columns that too few of the table's patients share."""
    rows, patients = np.arange(len(table)), patients_in(table, group)
    return with_stand_ins({name: _rare(table.column(name), rows, patients) for name in names})


def patients_in(table: Table, group: str | None) -> np.ndarray:
    """Each row's patient, by the patient column or else by one that looks like it."""
    return _patients(table, group, np.arange(len(table)))[1]


def quotable(column: Column, table: Table | None = None) -> list[str]:
    """The values that a refusal may list. Without the table, each row counts as a patient."""
    patients = patients_in(table, None) if table else np.arange(len(column.values))
    common = set(map(column.label, common_values(column.values, patients)[0]))
    labels = column.as_classes()[0]
    shown = [label for label in labels if label in common or is_impersonal(label, len(labels))]
    return shown + [tr("(withheld)")] * (len(shown) < len(labels))


def _patients(table: Table, group: str | None, rows: np.ndarray) -> tuple[list[str], np.ndarray]:
    codes = [*filter(None, [group]), *patient_columns(table)]
    return codes, patient_numbers(table, codes[0] if codes else None, rows)


def with_stand_ins(found: Mapping[str, Iterable[str]]) -> tuple[Personal, ...]:
    """These values, by column, each with a numbered stand-in."""
    return tuple(
        Personal(name, level, tr("(rare category {n})", n=n))
        for name, levels in found.items()
        for n, level in enumerate(levels, 1)
    )


def _rare(column: Column, rows: np.ndarray, patients: np.ndarray) -> Iterator[str]:
    common = set(common_values(column.values[rows], patients)[0].tolist()) if column.levels else ()
    for at, level in enumerate(column.levels):
        safe = at in common or level in column.given_names
        if not (safe or is_impersonal(level, len(column.levels))):
            yield level


def quoted_values(step: steps.Step) -> list[str]:
    """The values of its column that a cleaning step spells out."""

    def texts(part: Any) -> list[str]:
        if isinstance(part, str):
            return [part] if part else []
        inside = part.values() if isinstance(part, Mapping) else part
        return [text for each in inside for text in texts(each)]

    return texts(getattr(step, name) for name in _QUOTING_FIELDS.get(type(step), ()))


def redacted(thing: T, personal: Iterable[Personal]) -> T:
    """A copy with the stand-ins in every column, predictor and step that it holds, at any depth.

    Of two entries for one value the first holds. Parts that do not change are not copied.
    """
    stand_ins: dict[str, dict[str, str]] = defaultdict(dict)
    for one in personal:
        stand_ins[folded(one.column)].setdefault(one.value, one.stand_in)

    def change(part: Any) -> Any:
        if type(part) not in _QUOTING_FIELDS:
            return None
        swaps = stand_ins.get(folded(getattr(part, "column", None) or part.name), {})
        old = {name: getattr(part, name) for name in _QUOTING_FIELDS[type(part)] if swaps}
        new = rewritten(old, lambda value: swaps.get(value) if isinstance(value, str) else None)
        return part if new is old else replace(part, **new)

    return rewritten(thing, change) if stand_ins else thing

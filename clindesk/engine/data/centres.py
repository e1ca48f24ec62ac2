"""The centre that saw each row, and the columns that evidently say so."""

from dataclasses import dataclass

import numpy as np

from clindesk.tables.parsing.words import name_words
from clindesk.tables.table import Column, Table

_PLACES = frozenset(
    "centre center centro site sede hospital hosp ospedale presidio clinic institution istituto "
    "facility centreid centerid siteid hospid hospitalid".split()
)
_QUALIFIERS = frozenset(
    "id no nr n num number numero code codice cod name nome of di del study trial clinical clinico "
    "recruiting enrolling enrolment enrollment treating participating partecipante "
    "arruolamento".split()
)
_LEAST_ROWS = 10  # in the average centre


@dataclass(frozen=True, eq=False)
class Centres:
    """The centres that have rows, in the column's order."""

    column: str
    names: tuple[str, ...]
    of_rows: np.ndarray  # rows: positions in `names`; -1 where it was not recorded
    caption: str = ""  # the column's label

    def __len__(self) -> int:
        return len(self.names)

    def homes(self, patients: np.ndarray) -> np.ndarray:
        """Patients: the first centre that saw each, or -1."""
        homes = np.full(patients.max() + 1, -1)
        known = np.flatnonzero(self.of_rows >= 0)
        seen, first = np.unique(patients[known], return_index=True)
        homes[seen] = self.of_rows[known[first]]
        return homes


def read_centres(column: Column, rows: np.ndarray) -> Centres:
    values = column.values[rows]
    known = ~np.isnan(values)
    distinct, positions = np.unique(values[known], return_inverse=True)
    of_rows = np.full(len(rows), -1)
    of_rows[known] = positions
    return Centres(column.name, tuple(map(column.label, distinct)), of_rows, column.caption)


def names_a_place(name: str) -> bool:
    """Whether the whole name is a centre's, as `tumour_site` and `days_in_hospital` are not."""
    words = name_words(name)
    return bool(words & _PLACES) and words <= _PLACES | _QUALIFIERS


def centre_columns(table: Table) -> list[str]:
    """The columns of places that have two or more."""
    return [column.name for column in table.columns if holds_places(column) and column.distinct > 1]


def holds_places(column: Column) -> bool:
    """Whether it is named like a centre, and many rows share each code: those are no patient's."""
    if not names_a_place(column.name):
        return False
    values = column.present
    if column.kind in ("date", "empty") or (values % 1).any() or column.two_values == (0, 1):
        return False
    return column.distinct <= len(values) / _LEAST_ROWS

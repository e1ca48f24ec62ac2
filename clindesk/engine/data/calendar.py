"""When each row was seen: a date, or a number such as the year."""

import re
from dataclasses import dataclass

import numpy as np

from clindesk.tables.parsing.dates import iso_date
from clindesk.tables.parsing.numbers import typed_value
from clindesk.tables.parsing.words import name_words
from clindesk.tables.table import Column, Table, number_label
from clindesk.text import InputError, mark

_YEAR = re.compile(r"(19|20)\d\d")
_OF_ENTRY = frozenset(
    "admission admitted enrolment enrollment enrolled entry inclusion baseline index diagnosis "
    "visit surgery randomisation randomization ricovero arruolamento diagnosi visita "
    "intervento".split()
)
_NOT_OF_ENTRY = frozenset(
    "birth dob born nascita death died decesso morte last end follow fu discharge dimissione "
    "relapse recurrence event ultimo fine recidiva evento".split()
)
_LATER_SHARE = 0.3
_FAIR_SHARES = (0.15, 0.5)


@dataclass(frozen=True, eq=False)
class Calendar:
    """Each row's place in time."""

    column: str
    times: np.ndarray  # rows: the number itself, or days from 1970; NaN where missing
    is_date: bool

    def moment(self, typed: str) -> float:
        """A typed date, month, year or number as a time. Raises `InputError` if it is none."""
        if not self.is_date:
            return typed_value(typed, self.column, example=2020)
        return _day(typed.strip() if _YEAR.fullmatch(typed.strip()) else iso_date(typed))

    def labels(self, times: np.ndarray, unit: str) -> list[str]:
        """The times as text, with dates cut to `unit`: numpy's Y, M or D."""
        if not self.is_date:
            return list(map(number_label, times))
        days = times.astype(np.int64).astype("datetime64[D]")
        return days.astype(f"datetime64[{unit}]").astype(str).tolist()

    def usual_split(self) -> str:
        """The roundest moment that leaves about the last three in ten rows to be tested."""
        times = np.sort(self.times[~np.isnan(self.times)])
        chosen = ""
        for unit in "YMD":
            labels, first = np.unique(self.labels(times, unit), return_index=True)
            later = 1 - first[first > 0] / len(times)
            if len(later):
                best = np.abs(later - _LATER_SHARE).argmin()
                chosen = str(labels[first > 0][best])
                if _FAIR_SHARES[0] <= later[best] <= _FAIR_SHARES[1]:
                    break
        return chosen


def _day(iso: str) -> float:
    return float(np.datetime64(iso[:10]).astype("datetime64[D]").astype(np.int64))


def _holds_years(column: Column) -> bool:
    if column.kind != "number":
        return bool(column.levels) and all(map(_YEAR.fullmatch, column.levels))
    values = column.present
    return bool(((values >= 1900) & (values < 2100) & (values % 1 == 0)).all())


def can_date(column: Column) -> bool:
    """Whether the column can put patients in order of time."""
    return column.kind in ("date", "number") or _holds_years(column)


def read_calendar(column: Column, rows: np.ndarray) -> Calendar:
    """When each of these rows was seen."""
    if not can_date(column):
        raise InputError(
            mark("“{column}” holds neither dates nor numbers. Choose a column of dates or years."),
            column=column.name,
        )
    times = column.values[rows]
    if column.kind != "number":
        each = [(_day if column.kind == "date" else float)(level) for level in column.levels]
        times = np.array([*each, np.nan])[np.nan_to_num(times, nan=-1).astype(int)]
    return Calendar(column.name, times, column.kind == "date")


def says_when(column: Column) -> bool:
    """Whether it may say when a patient was seen, as a date of birth or of death does not."""
    is_moment = column.kind == "date" or _holds_years(column)
    return is_moment and not name_words(column.name) & _NOT_OF_ENTRY


def date_columns(table: Table) -> list[str]:
    """The columns that may say when a patient was seen, the likeliest first."""
    found = [column.name for column in table.columns if column.distinct > 1 and says_when(column)]
    return sorted(found, key=lambda name: not name_words(name) & _OF_ENTRY)

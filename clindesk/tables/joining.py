"""Gives each row of a table the cells of one row of a second sheet, found by the patient's code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from clindesk.findings import Finding, about_joins
from clindesk.findings.about_layout import OTHER_SHEETS
from clindesk.tables.cleaning.derivations import days_of
from clindesk.tables.cleaning.recipe import Join, Recipe
from clindesk.tables.parsing.columns import Settings
from clindesk.tables.parsing.dates import parse_date
from clindesk.tables.parsing.words import BIRTH_WORDS, MISSING, level_key, name_words
from clindesk.tables.sheet import SheetColumn
from clindesk.tables.sources import Source, Sources, sources_of
from clindesk.tables.table import folded, number_label
from clindesk.text import InputError, mark, quoted_list

NO_ROW = -1

# What a spreadsheet takes from a code or adds to it, once it has read it as a number.
_PADDING = re.compile(r"(?<=\0)0+(?=\d+(?:\.0+)?\0)")
_NO_DECIMALS = re.compile(r"(?<=\0)(\d+)\.0+(?=\0)")
_DAYS = 1 << 20  # more than lie between any two dates
_SAMPLE = 200  # cells, to tell a column of dates


def patient_numbers(own: SheetColumn, other: SheetColumn) -> tuple[np.ndarray, np.ndarray]:
    """For each row of either column, a number that equal codes share. Empty cells have `NO_ROW`.

    Capitals do not count. Nor do leading zeros, unless one column has both 7 and 007.
    """
    keys = [_keys(own), _keys(other)]
    bare = [_PADDING.sub("", text) if "\x000" in text else text for text in keys]
    pairs = [(a.split("\0"), b.split("\0")) for a, b in zip(keys, bare, strict=True) if a != b]
    if all(len(set(padded)) == len(set(unpadded)) for padded, unpadded in pairs):
        keys = bare
    known, fresh = dict.fromkeys(("", *MISSING), NO_ROW), count()
    first, second = (
        np.fromiter(map(known.setdefault, text[1:-1].split("\0"), fresh), np.int64)[column.codes]
        for text, column in zip(keys, (own, other), strict=True)
    )
    return first, second


def _keys(column: SheetColumn) -> str:
    """Its entries as they are compared, each between two NULs."""
    text, numbers = column.joined_texts, column.numbers
    text = text.lower() if text.isascii() else "\0".join(map(level_key, column.texts()))
    whole = not (numbers % 1).any() and (abs(numbers) < 1e18).all()
    labels = map(str, numbers.astype(np.int64).tolist()) if whole else map(number_label, numbers)
    text = "\0".join(("", text, *labels, ""))
    return _NO_DECIMALS.sub(r"\1", text) if ".0" in text else text


def date_columns(sources: Sources) -> list[str]:
    """The names of those that hold dates, other than of birth."""

    def holds_dates(source: Source) -> bool:
        rows = sources.layout.rows
        cells = source.cells.cells(rows[source.cells.codes[rows] > 0][:_SAMPLE])
        return 2 * sum(any(parse_date(cell)) for cell in cells) > len(cells)

    dated = filter(holds_dates, sources.columns.values())
    return [source.name for source in dated if not name_words(source.name) & BIRTH_WORDS]


@dataclass(frozen=True, eq=False)
class _Rows:
    """The rows of one side of a join."""

    sources: Sources
    code: SheetColumn
    patients: np.ndarray  # from `patient_numbers`
    days: np.ndarray | None  # of the start, or of each row of the second sheet

    def named(self, mask: np.ndarray) -> dict[str, object]:
        """The details of a finding about these rows, in which a patient counts once."""
        at = np.flatnonzero(mask)
        patients = np.where(self.patients[at] == NO_ROW, -1 - at, self.patients[at])
        rows = self.sources.layout.rows[at[np.sort(np.unique(patients, return_index=True)[1])]]
        numbers = self.sources.sheet.row_numbers[rows].tolist()
        return {"count": len(rows), "rows": numbers, "codes": self.code.cells(rows)}


def join(table: Sources, step: Join, settings: dict[str, Settings]) -> None:
    """Adds the second sheet's columns and the findings to `table`."""
    code, other = source_named(table, step.column).cells, sources_of(step.sheet, Recipe())
    other_code = source_named(other, step.other_column)
    names = _new_names(table, other, other_code, step.title)
    own_patients, other_patients = patient_numbers(code, other_code.cells)
    dates = starts = None
    if step.date:
        date = source_named(other, step.date)
        dates = _days(other, date, settings[folded(names.get(date.name, ""))])
    if step.start and step.date:
        starts = _days(table, source_named(table, step.start), settings[folded(step.start)])
    left = _Rows(table, code, own_patients[table.layout.rows], starts)
    right = _Rows(other, other_code.cells, other_patients[other.layout.rows], dates)
    chosen = _chosen(left, right, step.take == "last")
    table.findings += _findings(step, left, right, chosen)
    _without_joined_sheet(table, step)

    found, rows = chosen != NO_ROW, other.layout.rows[chosen]
    file_rows = np.where(found, other_code.file_rows[chosen], 0)
    for old, name in names.items():
        source, codes = other.columns[folded(old)], np.zeros(len(table.sheet), np.int32)
        codes[table.layout.rows] = source.cells.codes[rows] * found
        cells = replace(source.cells, codes=codes)
        table.columns[folded(name)] = replace(source, name=name, cells=cells, file_rows=file_rows)


def source_named(sources: Sources, name: str) -> Source:
    """The column of that name. Raises `InputError` if there is none."""
    if folded(name) not in sources.columns:
        raise InputError(
            mark("“{sheet}” has no column “{name}” to join by. Choose among {columns}."),
            sheet=sources.sheet.title,
            name=name,
            columns=quoted_list((each.name for each in sources.columns.values()), 20),
        )
    return sources.columns[folded(name)]


def _new_names(table: Sources, other: Sources, code: Source, title: str) -> dict[str, str]:
    """What each column is called once joined: a name that is taken gains the sheet's."""
    names, taken = {}, set(table.columns)
    for source in other.columns.values():
        if source is not code:
            name = source.name
            while folded(name) in taken:
                name = f"{name} ({title})"
            taken.add(folded(name))
            names[source.name] = name
    return names


def _days(sources: Sources, source: Source, settings: Settings) -> np.ndarray:
    dates = source.reader(sources.layout.rows, replace(settings, kind="date")).read()
    if dates.missing == len(dates.values):
        raise InputError(
            mark("“{column}” holds no dates, so it cannot say which row comes first."),
            column=source.name,
        )
    return days_of(dates)


def _chosen(left: _Rows, right: _Rows, last: bool) -> np.ndarray:
    """For each row of the table, a position among the second sheet's rows, or `NO_ROW`."""
    days = np.zeros(len(right.patients)) if right.days is None else right.days
    usable = right.patients != NO_ROW
    if left.days is not None:
        usable &= ~np.isnan(days)
    # A row with no date is taken only if the patient has no other.
    days = np.nan_to_num(days, nan=-_DAYS / 4 if last else _DAYS / 4)
    order = np.flatnonzero(usable)
    order = order[np.lexsort((days[order], right.patients[order]))]
    moments = right.patients[order] * _DAYS + np.floor(days[order])
    until = _DAYS / 3 if left.days is None else np.floor(np.nan_to_num(left.days, nan=-_DAYS / 3))
    begin = np.searchsorted(moments, left.patients * _DAYS - _DAYS / 3)
    end = np.searchsorted(moments, left.patients * _DAYS + until, "right")
    return np.append(order, NO_ROW)[np.where(begin < end, end - 1 if last else begin, -1)]


def _repeated(right: _Rows) -> np.ndarray:
    """Its rows: whether the patient has an earlier one that is not a mere copy."""
    _, first, which = np.unique(right.patients, return_index=True, return_inverse=True)
    rows = right.sources.layout.rows
    later = np.flatnonzero((first[which] != np.arange(len(rows))) & (right.patients != NO_ROW))
    differs = np.zeros(len(rows), bool)
    for source in right.sources.columns.values():
        codes = source.cells.codes
        differs[later] |= codes[rows[later]] != codes[rows[first[which[later]]]]
    return differs


def _findings(step: Join, left: _Rows, right: _Rows, chosen: np.ndarray) -> Iterator[Finding]:
    matched = np.isin(left.patients, right.patients) & (left.patients != NO_ROW)
    used = np.isin(right.patients, left.patients[matched])
    if not matched.any():
        raise InputError(
            mark(
                "No code of “{column}” is found in “{other}” of “{sheet}”. Choose the columns that "
                "hold the patient's code, and check that it is written alike in both."
            ),
            column=step.column,
            other=step.other_column,
            sheet=step.title,
        )
    about: dict[str, object] = {"sheet": step.title}
    repeated, too_late = _repeated(right) & used, matched & (chosen == NO_ROW)
    seen = [
        (about_joins.UNMATCHED, left, ~matched),
        (about_joins.UNUSED, right, ~used),
        (about_joins.ONLY_LATER, left, too_late),
    ]
    if step.take:
        seen.append((about_joins.REPEATED, right, repeated))
    elif repeated.any() or too_late.any():
        choices = {
            "dates": [step.date] if step.date else date_columns(right.sources),
            "starts": [step.start] if step.start else date_columns(left.sources),
        }
        who = right.named(repeated) if repeated.any() else left.named(too_late)
        details = about | choices | who | {"repeated": bool(repeated.any())}
        yield about_joins.WHICH_ROW.found((step.column,), details)
    for definition, side, rows in seen:
        if rows.any():
            yield definition.found((step.column,), about | side.named(rows))
    if step.take == "last" and not step.start and repeated.any():
        yield about_joins.LATER_ROWS.found((step.column,), about)
    layout = right.sources.layout
    skipped = np.delete(step.sheet.row_numbers, layout.rows)
    if rows_left_out := skipped[skipped > max(layout.header_row, layout.units_row)].tolist():
        yield about_joins.NOT_PATIENTS.found((step.column,), about | {"rows": rows_left_out})


def _without_joined_sheet(table: Sources, step: Join) -> None:
    """Takes the joined sheet out of the finding that other sheets were not read."""
    for finding in (
        OTHER_SHEETS.among(table.findings) if step.sheet.name == table.sheet.name else ()
    ):
        table.findings.remove(finding)
        if unread := [name for name in finding.details["sheets"] if name != step.sheet.sheet_name]:
            table.findings.append(replace(finding, details={**finding.details, "sheets": unread}))

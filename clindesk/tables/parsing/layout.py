"""Which rows of a sheet hold the names, the units and the patients."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice, pairwise

import numpy as np

from clindesk.findings import Finding
from clindesk.findings.about_layout import DATA_ABOVE_HEADER, NO_HEADER, SECOND_HEADER, TITLE_ROWS
from clindesk.tables.parsing import words
from clindesk.tables.parsing.dates import parse_date
from clindesk.tables.parsing.numbers import HAS_DIGIT, parse_number
from clindesk.tables.sheet import Sheet
from clindesk.text import InputError, mark

_SAMPLE_ROWS = 40
_SAMPLE_COLUMNS = 60
_MOST_FURTHER_HEADERS = 3
_ANSWERS = words.SYNONYMS[0] | words.SYNONYMS[1] | {"m", "f"}
_BRACKETED = re.compile(r"[(\[](.*)[)\]]")


def is_value(cell: str) -> bool:
    """A number or a date."""
    if cell.replace(".", "", 1).isdecimal():
        return True
    return bool(HAS_DIGIT(cell)) and (bool(parse_number(cell)) or any(parse_date(cell)))


def is_word(cell: str) -> bool:
    return bool(cell) and not is_value(cell) and not words.says_missing(cell.lower())


def bare_unit(cell: str) -> str:
    inside = _BRACKETED.fullmatch(cell)
    unit = inside[1] if inside else cell
    return "" if unit.lower() in words.MISSING else unit


class RowSample:
    """The sheet's first rows, in enough columns to tell a header from a patient."""

    def __init__(self, sheet: Sheet, start: int = 0) -> None:
        filled = [at for at, c in enumerate(sheet.columns) if c.joined_texts or len(c.numbers)]
        half = _SAMPLE_COLUMNS // 2
        self.positions = filled[:half] + filled[half:][-half:]
        top = slice(start, start + _SAMPLE_ROWS)
        columns = [sheet.columns[at].cells(top) for at in self.positions]
        self.rows = list(zip(*columns, strict=True))
        self.row_numbers = sheet.row_numbers[top].tolist()
        self.tallies = [Counter(cells) for cells in columns]
        self.widest = max(len(row) - row.count("") for row in self.rows)
        self.numeric = [self._is_numeric(cells) for cells in columns]

    @staticmethod
    def _is_numeric(cells: list[str]) -> bool:
        filled = (cell for cell in cells[:0:-1] if cell and not words.says_missing(cell.lower()))
        last = list(islice(filled, max(2, min(5, len(cells) // 2))))
        values = sum(map(is_value, last))
        return values > 0 and 2 * values >= len(last)

    def is_wide(self, row: tuple[str, ...]) -> bool:
        return 2 * (len(row) - row.count("")) > self.widest

    def is_data(self, row: tuple[str, ...]) -> bool:
        """Whether the row is wide, and mostly numbers where the columns hold numbers."""
        cells = [cell for cell, numeric in zip(row, self.numeric, strict=True) if numeric and cell]
        return self.is_wide(row) and 2 * sum(map(is_value, cells)) > len(cells)

    def misfits(self, row: tuple[str, ...]) -> set[str]:
        """Words above numbers, and words that a column of repeated categories never repeats."""
        return {
            cell
            for cell, numeric, tally in zip(row, self.numeric, self.tallies, strict=True)
            if (numeric or tally[cell] == 1 < len(self.rows) / len(tally)) and is_word(cell)
        }

    def repeats_a_category(self, row: tuple[str, ...]) -> bool:
        return any(
            not numeric and tally[cell] > 1 and is_word(cell)
            for cell, numeric, tally in zip(row, self.numeric, self.tallies, strict=True)
        )

    def is_units(self, row: tuple[str, ...]) -> bool:
        if words.DASHES.issuperset(filter(None, row)):
            return True
        if self.repeats_a_category(row):
            return False
        pairs = list(zip(row, self.numeric, strict=True))
        above_numbers = [cell for cell, numeric in pairs if numeric and bare_unit(cell)]
        units = sum(bool(words.unit_key(bare_unit(cell))) for cell in above_numbers)
        units += sum(bool(_BRACKETED.fullmatch(cell)) for cell in row)
        return 2 * units >= max(1, len(above_numbers)) and all(
            words.unit_key(cell) or not is_value(cell) for cell in above_numbers
        )

    def is_remark(self, row: tuple[str, ...]) -> bool:
        first = next(filter(None, row), "")
        return first.endswith(":") and len(row) - row.count("") <= 2

    def header(self) -> int | None:
        """The position of the row that best names the columns, if any does."""
        best, best_merit, data_rows, met_data = 0, -1.0, 0, False
        for at, row in enumerate(self.rows[: max(1, len(self.rows) - 1)]):
            under_best = 0 < at - best <= 2 and all(map(self.is_wide, self.rows[best:at]))
            about_columns = under_best and (self.is_units(row) or self._is_machine_made(row))
            merit = self._merit(at) / (4 if about_columns else 1)
            if not any(self.numeric):
                # Where all is text, a patient must do clearly better than the row already found.
                is_patient = self.is_wide(self.rows[best]) and self.repeats_a_category(row)
                margin = self.widest / 2 if is_patient else 0
            else:
                # Of equals, the one just above the data wins over a list of export details.
                tops_data = at > best + 1 and not met_data and self.continues_header(row)
                margin = -0.1 if tops_data and self.is_data(self.rows[at + 1]) else 0
            if merit > best_merit + margin:
                best, best_merit = at, merit
            data_rows = data_rows + 1 if self.is_data(row) and not self.is_remark(row) else 0
            met_data = met_data or data_rows > 0
            if data_rows == 3:
                break
        row = self.rows[best]
        if self.is_among_categories(row):
            return None
        return None if self.is_data(row) and not self._names_with_numbers(row) else best

    def is_among_categories(self, row: tuple[str, ...]) -> bool:
        """Whether its words are those that the patients hold in the same columns."""
        if any(is_word(cell) for cell, numeric in zip(row, self.numeric, strict=True) if numeric):
            return False
        # A header may be repeated whole on every page, but it is not half of the rows.
        copies = self.rows.count(row)
        if copies > max(2, len(self.rows) / 5):
            return True
        pairs = zip(row, self.tallies, strict=True)
        held = [cell for cell, tally in pairs if is_word(cell) and tally[cell] > copies]
        # One name may be a category too, as "smoker" is; no column is called "yes".
        answers = any(words.level_key(cell) in _ANSWERS for cell in held)
        pairs = zip(row, self.tallies, strict=True)
        lone = sum(
            tally[cell] == copies and 2 * len(tally) < len(self.rows) for cell, tally in pairs
        )
        return len(held) + answers > max(1, 2 * lone)

    def _is_machine_made(self, row: tuple[str, ...]) -> bool:
        """Whether the row is like the {"ImportId": …} that a survey tool writes under questions."""
        return all(cell.startswith("{") for cell in row if cell)

    def _merit(self, at: int) -> float:
        row = self.rows[at]
        merit = len(row) - row.count("") + len(self.misfits(row))
        names_groups = any(cell and cell == beside for cell, beside in pairwise(row))
        stands_apart = self.row_numbers[at + 1 : at + 2] != [self.row_numbers[at] + 1]
        return (
            merit / (4 if self.is_remark(row) else 1)
            - 0.25 * (names_groups and not self.is_data(row))
            - 0.5 * stands_apart
        )

    def _names_with_numbers(self, row: tuple[str, ...]) -> bool:
        """Whether numbers are names, such as years, beside a word or rising evenly."""
        if self.misfits(row) and not self.repeats_a_category(row):
            return True
        numbers = [float(cell) for cell in row if cell.isdecimal()]
        return len(numbers) > 4 and len(set(np.diff(numbers))) == 1 and numbers[1] > numbers[0]

    def continues_header(self, row: tuple[str, ...]) -> bool:
        """A second row of names, such as the questions under a survey's short names."""
        above_numbers = [cell for cell, n in zip(row, self.numeric, strict=True) if n and cell]
        only_words = bool(above_numbers) and all(map(is_word, above_numbers))
        return only_words and not self.repeats_a_category(row)

    def marks_columns(self, row: tuple[str, ...]) -> bool:
        """Whether a row has only words that their columns never hold, such as "class"."""
        filled = set(filter(None, row[1:]))
        return not row[0] and filled <= self.misfits(row)


@dataclass
class Layout:
    names: list[str]  # as written, one for each column of the sheet
    units: list[str]
    rows: np.ndarray  # the patients' positions in the sheet
    header_row: int = 0
    units_row: int = 0
    findings: list[Finding] = field(default_factory=list)


def row_cells(sheet: Sheet, at: int) -> list[str]:
    return [column.cells(slice(at, at + 1))[0] for column in sheet.columns]


def find_layout(
    sheet: Sheet, header_row: int | None, included: set[int]
) -> tuple[Layout, RowSample]:
    blank = [""] * len(sheet.columns)
    if header_row is None:
        start, sample = 0, RowSample(sheet)
        header = sample.header()
    else:
        start = _position(sheet, header_row) if header_row else 0
        sample, header = RowSample(sheet, start), start if header_row else None
    if header is None:
        layout = Layout(blank, blank, np.arange(len(sheet)))
        if header_row is None:
            layout.findings.append(NO_HEADER.found())
    else:
        layout = _below_header(sheet, sample, header, header - start, included)
        if header_row is None:
            _look_above_header(sheet, sample, header, layout)
        if header and not DATA_ABOVE_HEADER.among(layout.findings):
            rows = sheet.row_numbers[:header].tolist()
            layout.findings.append(TITLE_ROWS.found(details={"rows": rows}))
    return layout, sample


def _position(sheet: Sheet, row_number: int) -> int:
    found = (sheet.row_numbers == row_number).nonzero()[0]
    if not len(found):
        raise InputError(
            mark("Row {row} is empty. Choose the row that holds the column names."), row=row_number
        )
    return int(found[0])


def _below_header(
    sheet: Sheet, sample: RowSample, header: int, in_sample: int, included: set[int]
) -> Layout:
    names = row_cells(sheet, header)
    rows = np.arange(header + 1, len(sheet))
    layout = Layout(names, [""] * len(names), rows, int(sheet.row_numbers[header]))
    further: list[int] = []
    for down, at in enumerate(rows[:-1][:_MOST_FURTHER_HEADERS].tolist(), 1):
        row, number = sample.rows[in_sample + down], int(sheet.row_numbers[at])
        if number in included:
            break
        if not layout.units_row and sample.is_units(row):
            layout.units = [bare_unit(cell) for cell in row_cells(sheet, at)]
            layout.units_row = number
        elif sample.continues_header(row):
            below = row_cells(sheet, at)
            layout.names = [name or lower for name, lower in zip(layout.names, below, strict=True)]
        elif not (further and sample.marks_columns(row)):
            break
        further.append(number)
    if further:
        layout.rows = rows[len(further) :]
        layout.findings.append(SECOND_HEADER.found(details={"rows": further}))
    return layout


def _look_above_header(sheet: Sheet, sample: RowSample, header: int, layout: Layout) -> None:
    above = sample.rows[:header]
    like_data = [
        sample.row_numbers[at]
        for at, row in enumerate(above)
        if sample.is_wide(row)
        and not sample.is_remark(row)
        and (sample.is_data(row) or sample.repeats_a_category(row))
    ]
    if like_data:
        details = {"rows": like_data, "header_row": layout.header_row}
        layout.findings.append(DATA_ABOVE_HEADER.found(details=details))
    elif above and len(above[-1]) - above[-1].count("") > 1 and "" in layout.names:
        # In a header of two rows, some columns are named in the upper one only.
        upper = row_cells(sheet, header - 1)
        if sample.row_numbers[header - 1] == layout.header_row - 1:
            layout.names = [name or top for name, top in zip(layout.names, upper, strict=True)]

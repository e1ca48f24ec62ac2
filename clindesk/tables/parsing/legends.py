"""A key to the codes, or any other block of words, written under the table."""

import re
from collections.abc import Iterator
from itertools import compress, islice
from statistics import median

import numpy as np

from clindesk.tables.parsing.layout import RowSample, is_value, is_word
from clindesk.tables.parsing.words import level_key
from clindesk.tables.sheet import Sheet

_MOST_ROWS, _KNOWN_ROWS, _LEAST_PATIENTS = 200, 40, 3
_EXPLAINS_A_CODE = re.compile(r"\w ?= ?\w|^\w{1,3} ?: ?[^\W\d]|^\d\d? ?[-–)] ?[^\W\d]")
_DIGITS = re.compile(r"\d+")


class _Habit:
    """What the first patients hold in one column."""

    def __init__(self, cells: list[str]) -> None:
        filled = [cell for cell in cells if cell]
        self.seen = set(map(level_key, filled))
        self.numeric = 2 * sum(map(is_value, filled)) > len(filled)
        self.repeats = 2 * len(self.seen) <= len(filled) or not filled
        self.explains = any(map(_EXPLAINS_A_CODE.search, filled))

    def fits(self, cell: str) -> bool:
        return level_key(cell) in self.seen or (self.numeric and is_value(cell))

    def is_explanation(self, cell: str) -> bool:
        return not self.explains and bool(_EXPLAINS_A_CODE.search(cell))

    def is_foreign(self, cell: str) -> bool:
        """A word where no patient has one like it. In names and notes, any word may be."""
        judged = self.numeric or self.repeats or self.is_explanation(cell)
        return judged and is_word(cell) and not self.fits(cell)


def legend_rows(sheet: Sheet, sample: RowSample, rows: np.ndarray) -> list[int]:
    """The last rows, if none is like a patient and they stand apart or explain codes."""
    first = rows[: min(_KNOWN_ROWS, len(rows) // 2)]
    if len(first) < _LEAST_PATIENTS or len(sample.positions) < 2:
        return []
    final = (
        sheet.columns[at].cells(rows[-1:])[0] for at in compress(sample.positions, sample.numeric)
    )
    if _has_numbers(final, sum(sample.numeric)):
        return []
    habits = [_Habit(sheet.columns[at].cells(first)) for at in sample.positions]
    block = list(_unlike_patients(sheet, sample, rows, len(first), habits))[::-1]
    foreign = [any(map(_Habit.is_foreign, habits, row)) for _, row in block]
    for start, (at, first_row) in enumerate(block):
        apart = sheet.row_numbers[at] > sheet.row_numbers[at - 1] + 1
        explains = any(any(map(_Habit.is_explanation, habits, row)) for _, row in block[start:])
        worded = np.mean(foreign[start:])
        headed = start < len(block) - 1 and len(set(filter(None, first_row))) == 1
        if (apart and worded >= 0.5) or (worded == 1 and (explains or headed)):
            return [at for at, _ in block[start:]]
    return []


def _has_numbers(cells: Iterator[str], count: int) -> bool:
    """The quick answer for most tables: the last row has numbers in most columns of numbers."""
    enough = max(1, count // 2) + 1
    return len(list(islice(filter(is_value, cells), enough))) == enough


def _unlike_patients(
    sheet: Sheet, sample: RowSample, rows: np.ndarray, known: int, habits: list[_Habit]
) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each row's position and cells, from the last row upwards until a patient is met."""

    def cells(positions: np.ndarray) -> list[tuple[str, ...]]:
        return list(
            zip(*(sheet.columns[at].cells(positions) for at in sample.positions), strict=True)
        )

    def fitting(row: tuple[str, ...]) -> int:
        pairs = zip(habits, row, strict=True)
        return sum(habit.fits(cell) for habit, cell in pairs if habit.numeric or habit.repeats)

    patients, last = cells(rows[:known]), rows[_LEAST_PATIENTS:][-_MOST_ROWS:]
    usual, codes = median(map(fitting, patients)), [row[0] for row in patients]
    for at, row in zip(last[::-1].tolist(), cells(last)[::-1], strict=True):
        fits, foreign = fitting(row), sum(map(_Habit.is_foreign, habits, row))
        if (2 * fits > usual and fits > foreign) or _is_next_code(row[0], codes):
            return
        yield at, row


def _is_next_code(cell: str, codes: list[str]) -> bool:
    """Whether it carries on a first column of patients' codes, as 41 or P041 does."""
    shapes = {_DIGITS.sub("#", code) for code in codes}
    if len(set(codes)) < len(codes) or len(shapes) > 1 or _DIGITS.sub("#", cell) not in shapes:
        return False
    return not cell.isdecimal() or len(cell) > 2 or int(cell) > min(9, len(codes))

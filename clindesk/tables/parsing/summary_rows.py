"""Counts, shares and means that were worked out below the table and given no known label."""

import re
from collections.abc import Iterable
from itertools import takewhile

import numpy as np

from clindesk.tables.parsing.layout import RowSample, is_value, is_word
from clindesk.tables.parsing.numbers import parse_number
from clindesk.tables.sheet import Sheet

_MOST_ROWS, _LEAST_CELLS = 10, 8
_CODES = frozenset("012345")
_CODE_FOR_MISSING = re.compile(r"9+|88+|77+")


def unlabelled_summaries(sheet: Sheet, sample: RowSample, rows: np.ndarray) -> list[int]:
    """The last rows, if they hold numbers that no patient could have in those columns."""
    last = rows[len(rows) - min(_MOST_ROWS, len(rows) // 4) :]
    cells = list(zip(*(sheet.columns[at].cells(last) for at in sample.positions), strict=True))
    count = len([*takewhile(lambda row: not any(map(is_word, row[1:])), reversed(cells))])
    last, cells = last[len(last) - count :], cells[len(cells) - count :]
    if not len(last):
        return []
    above = rows[rows < last[0]]
    oddness = np.zeros(len(last), int)
    for at, foot in zip(sample.positions, zip(*cells, strict=True), strict=True):
        # The first rows usually settle it, without reading a long column.
        if any(_oddness(foot, sheet.columns[at].cells(above[:40]))):
            oddness += _oddness(foot, sheet.columns[at].cells(above))
    after_gaps = np.flatnonzero(sheet.row_numbers[last] > sheet.row_numbers[last - 1] + 1)
    # One odd cell may be a slip, unless an empty row also sets it apart from the patients.
    starts = [int(at) for at in after_gaps if oddness[at] or np.mean(oddness[at:] > 0) >= 0.5]
    starts += [at for at in range(len(last)) if (oddness[at:] > 1).all()]
    return last[min(starts) :].tolist() if starts else []


def _oddness(foot: Iterable[str], above: list[str]) -> list[int]:
    """1 for a number among categories or far from a few codes; 2 if it is also a fraction."""
    filled = list(filter(None, above))
    held = set(filled)
    are_codes = held <= _CODES
    if len(filled) < _LEAST_CELLS or not (are_codes or len(held) <= len(filled) / 4):
        return [0 for _ in foot]
    if not are_codes and any(map(is_value, held)):
        return [0 for _ in foot]

    def rated(cell: str) -> int:
        number = parse_number(cell)
        if number is None or _CODE_FOR_MISSING.fullmatch(cell):
            return 0
        if number.value % 1:  # a grade of 2.5 is a patient's
            return 2 if not are_codes or held <= {"0", "1"} or number.value % 0.5 else 0
        return int(not are_codes or number.value > 10)

    return list(map(rated, foot))

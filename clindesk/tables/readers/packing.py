"""Rows from any reader become a Sheet, a block at a time so that memory stays in proportion."""

import datetime
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count, islice, zip_longest
from typing import Any

import numpy as np

from clindesk.tables.parsing.durations import minutes_text
from clindesk.tables.readers.limits import check_extent
from clindesk.tables.sheet import Progress, Sheet, SheetColumn
from clindesk.text import InputError, mark

BLOCK_CELLS = 500_000

_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff\ufffe\uffff]"
)
_ROWS_AT_ONCE = 64
_LARGEST_SINGLE = float(np.finfo(np.float32).max)


def tidied(texts: list[str]) -> list[str]:
    """The texts without differences that nobody sees: spacing, control marks, composed accents."""
    joined = " ".join(texts)
    if joined.isascii() and joined.isprintable() and "  " not in f" {joined} ":
        return texts
    return [
        " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split()) for text in texts
    ]


def _text_or_number(cell: Any) -> str | float:
    """A typed cell as a CSV file would spell it, except that numbers stay numbers."""
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, int | float):
        return float(cell) if math.isfinite(cell) else "" if math.isnan(cell) else str(cell)
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(cell, datetime.timedelta):
        return minutes_text(cell.total_seconds() / 60)
    return str(cell)


def _as_entered(numbers: np.ndarray) -> np.ndarray:
    """The numbers as typed: Stata keeps 5.7 in single precision, and exports 5.69999980926514."""
    fractions = numbers % 1 != 0
    if not fractions.any() or abs(numbers).max() > _LARGEST_SINGLE:
        return numbers
    single = numbers.astype(np.float32)
    if not np.allclose(single.astype(float), numbers, rtol=1e-14, atol=0):
        return numbers
    return np.where(fractions, single.astype(str).astype(float), numbers)


class ColumnPacker:
    """Collects one column. Until `column`, numbers have negative codes."""

    def __init__(self, empty_rows: int = 0) -> None:
        self._texts = [""]
        self._text_count = 1
        self._numbers: list[np.ndarray] = []
        self._number_count = 0
        self._codes = [np.zeros(empty_rows, np.int32)]

    def add_texts(self, cells: Sequence[str]) -> None:
        self._codes.append(self._text_codes(cells))

    def add_typed(self, cells: Sequence[Any]) -> None:
        plain = [
            cell if type(cell) is float and cell - cell == 0 else _text_or_number(cell)
            for cell in cells
        ]
        is_number = np.array([type(cell) is float for cell in plain], bool)
        values = np.array(plain, object)
        distinct, positions = np.unique(values[is_number].astype(float), return_inverse=True)
        codes = np.empty(len(plain), np.int32)
        codes[is_number] = -1 - self._number_count - positions
        codes[~is_number] = self._text_codes(values[~is_number].tolist())
        self._numbers.append(distinct)
        self._number_count += len(distinct)
        self._codes.append(codes)

    def _text_codes(self, cells: Sequence[str]) -> np.ndarray:
        code_of = defaultdict(count(self._text_count).__next__, {"": 0})
        codes = np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))
        texts = tidied(list(code_of)[1:])
        if not all(texts):
            is_kept = np.array(list(map(bool, texts)))
            renumbered = np.where(is_kept, self._text_count + is_kept.cumsum() - 1, 0)
            codes[codes > 0] = renumbered[codes[codes > 0] - self._text_count]
            texts = list(filter(None, texts))
        if texts:
            self._texts.append("\0".join(texts))
            self._text_count += len(texts)
        return codes

    def column(self, labelled: bool = False) -> SheetColumn:
        codes = np.concatenate(self._codes)
        if self._number_count:
            codes = np.where(codes < 0, self._text_count - 1 - codes, codes).astype(np.int32)
        numbers = _as_entered(np.concatenate(self._numbers)) if self._number_count else np.empty(0)
        return SheetColumn("\0".join(self._texts), numbers, codes, labelled)


def _blocks(rows: Iterator[Sequence[Any]], widths: list[int]) -> Iterator[list[Sequence[Any]]]:
    """Rows in blocks of bounded size, within the limits. Their widths are added to `widths`."""
    block: list[Sequence[Any]] = []
    widest = 1
    while few := list(islice(rows, _ROWS_AT_ONCE)):
        block += few
        widths += map(len, few)
        widest = max(widest, *widths[-len(few) :])
        check_extent(len(widths), widest)
        if len(block) * (widest + 2) >= BLOCK_CELLS:
            yield block
            block = []
    yield block


def pack_rows(
    rows: Iterator[Sequence[Any]], typed: bool, expected_rows: int, progress: Progress
) -> tuple[list[SheetColumn], np.ndarray]:
    """The columns, and each row's width."""
    add = ColumnPacker.add_typed if typed else ColumnPacker.add_texts
    packers: list[ColumnPacker] = []
    widths: list[int] = []
    for block in _blocks(rows, widths):
        columns = list(zip_longest(*block, fillvalue=""))
        packers += [ColumnPacker(len(widths) - len(block)) for _ in columns[len(packers) :]]
        columns += [("",) * len(block)] * (len(packers) - len(columns))
        for packer, cells in zip(packers, columns, strict=True):
            add(packer, cells)
        progress(min(1.0, len(widths) / max(1, expected_rows)))
    return [packer.column() for packer in packers], np.array(widths, np.int32)


def make_sheet(name: str, columns: list[SheetColumn], widths: np.ndarray, **about: Any) -> Sheet:
    """A Sheet of the rows that hold something. `about` fills its other fields."""
    filled = np.zeros(len(widths), bool)
    for column in columns:
        filled |= column.codes != 0
    if not filled.any():
        raise InputError(
            mark("“{name}” is empty. Choose a file or sheet that holds a table."), name=name
        )
    if not filled.all():
        columns = [replace(column, codes=column.codes[filled]) for column in columns]
    row_numbers = np.flatnonzero(filled).astype(np.int32) + 1
    return Sheet(name, tuple(columns), row_numbers, widths[filled], **about)

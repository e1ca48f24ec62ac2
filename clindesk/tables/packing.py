"""Rows from any reader become a Sheet, a block at a time so that memory stays in proportion."""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np

from clindesk.tables.limits import check_extent
from clindesk.tables.sheet import Progress, Sheet, SheetColumn
from clindesk.text import InputError, mark

BLOCK_CELLS = 500_000

_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x01-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u2060\ufeff]"
)
_UNTIDY = re.compile("[\x01-\x1f\x7f]| [ \0]|\0 ")


def _tidied(texts: list[str]) -> list[str]:
    """Without the differences that nobody can see: spacing, control marks, composed accents."""
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        texts = [text.replace("\0", "") for text in texts]
    elif joined.isascii() and not _UNTIDY.search(f"\0{joined}\0"):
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
    return str(cell)


class ColumnPacker:
    """Collects one column. Until `column`, numbers have negative codes."""

    def __init__(self, empty_rows: int = 0) -> None:
        self._texts = [""]
        self._text_count = 1
        self._numbers: list[np.ndarray] = [np.empty(0)]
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
        distinct = list(dict.fromkeys(cells))
        tidy = _tidied(distinct)
        kept = list(filter(None, tidy))
        fresh = iter(range(self._text_count, self._text_count + len(kept)))
        code_of = dict(zip(distinct, [next(fresh) if text else 0 for text in tidy], strict=True))
        if kept:
            self._texts.append("\0".join(kept))
            self._text_count += len(kept)
        return np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))

    def column(self, labelled: bool = False) -> SheetColumn:
        codes = np.concatenate(self._codes)
        if self._number_count:
            codes = np.where(codes < 0, self._text_count - 1 - codes, codes).astype(np.int32)
        return SheetColumn("\0".join(self._texts), np.concatenate(self._numbers), codes, labelled)


def pack_rows(
    rows: Iterable[Sequence[Any]], typed: bool, expected_rows: int, progress: Progress
) -> tuple[list[SheetColumn], np.ndarray]:
    """The columns, and each row's width."""
    packers: list[ColumnPacker] = []
    widths: list[int] = []
    block: list[Sequence[Any]] = []
    widest = 1

    def pack_block() -> None:
        check_extent(len(widths), widest)
        packers.extend(ColumnPacker(len(widths) - len(block)) for _ in range(widest - len(packers)))
        columns = zip_longest(*block, fillvalue="")
        for packer, cells in zip_longest(packers, columns, fillvalue=("",) * len(block)):
            (ColumnPacker.add_typed if typed else ColumnPacker.add_texts)(packer, cells)  # type: ignore[arg-type]
        block.clear()
        progress(min(1.0, len(widths) / max(1, expected_rows)))

    for row in rows:
        block.append(row)
        widths.append(len(row))
        if len(row) > widest:
            widest = len(row)
        if len(block) * (widest + 2) >= BLOCK_CELLS:
            pack_block()
    pack_block()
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
        columns = [
            SheetColumn(column.joined_texts, column.numbers, column.codes[filled], column.labelled)
            for column in columns
        ]
    row_numbers = np.flatnonzero(filled).astype(np.int32) + 1
    return Sheet(name, tuple(columns), row_numbers, widths[filled], **about)

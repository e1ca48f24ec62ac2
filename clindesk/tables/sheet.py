"""A file's cells before any interpretation, held compactly by column."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from clindesk.findings import Finding
from clindesk.tables.table import number_label
from clindesk.text import InputError, mark

Progress = Callable[[float], None]

_HEADER_ROWS = 100
EXCEL_DAY_ONE = "1900-01-01"

# What the user may choose in place of the automatic setting. Show the names through `tr`.
ENCODINGS = {
    "utf_8": mark("UTF-8"),
    "utf_16": mark("UTF-16"),
    "cp1252": mark("Western European (Windows-1252)"),
    "cp1250": mark("Central European (Windows-1250)"),
    "cp1251": mark("Cyrillic (Windows-1251)"),
    "mac_roman": mark("Western European (Mac)"),
}
SEPARATORS = {
    "\t": mark("tab"),
    ";": mark("semicolon"),
    "|": mark("vertical bar"),
    ",": mark("comma"),
    " ": mark("space"),
}


@dataclass(frozen=True)
class ReadOptions:
    """The user's choices for reading a file. None is automatic."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None


@dataclass(frozen=True)
class Origin:
    """The file that a sheet was read from, so that it can be read again."""

    path: str
    options: ReadOptions
    digest: str  # SHA-256 of its bytes at the time


@dataclass(frozen=True)
class ReadChoices:
    """What there is to choose about one file."""

    sheets: tuple[str, ...] = ()
    sheet: str = ""  # the one that was read
    encoding: bool = False
    separator: bool = False
    header_rows: tuple[int, ...] = ()


class Refusal(InputError):
    """The file was not read, but other reading options may succeed."""

    choices = ReadChoices()


@contextmanager
def offering(choices: ReadChoices) -> Iterator[None]:
    """An `InputError` within becomes a `Refusal` with these choices."""
    try:
        yield
    except InputError as error:
        refusal = Refusal(error.args[0], **error.values)
        refusal.choices = choices
        raise refusal from None


@dataclass(frozen=True, eq=False)
class SheetColumn:
    """A column's cells as codes: positions among the texts or, past their end, the numbers.

    Code 0 is the empty cell. A text or number may be listed more than once.
    """

    joined_texts: str  # separated by NUL, since one long string is small and quick to copy
    numbers: np.ndarray  # float64: the cells that the file itself stores as numbers
    codes: np.ndarray  # int32, one for each row
    labelled: bool = False  # the texts are SPSS or Stata value labels
    caption: str = ""  # SPSS's or Stata's variable label
    level_order: tuple[str, ...] = ()  # of value labels: as their codes run

    def texts(self) -> list[str]:
        return self.joined_texts.split("\0")

    def cells(self, rows: slice | np.ndarray) -> list[str]:
        """Those rows' cells as text."""
        codes = self.codes[rows].tolist()
        texts = self.joined_texts.split("\0", max(codes, default=0) + 1)
        if not len(self.numbers):
            return list(map(texts.__getitem__, codes))
        return [
            texts[code] if code < len(texts) else number_label(self.numbers[code - len(texts)])
            for code in codes
        ]


@dataclass(frozen=True, eq=False)
class Sheet:
    """The rows of a file that are not empty. Spaces in cells are tidied; nothing else is."""

    name: str  # the file's name, without its folder
    columns: tuple[SheetColumn, ...]
    row_numbers: np.ndarray  # int32, as a spreadsheet shows them
    row_widths: np.ndarray  # int32: how many cells each row was written with
    column_names: tuple[str, ...] = ()  # only where the format keeps them apart: SPSS, Stata
    sheet_names: tuple[str, ...] = ()
    sheet_name: str = ""
    encoding: str = ""
    separator: str = ""
    findings: tuple[Finding, ...] = ()
    origin: Origin | None = None
    day_one: str = EXCEL_DAY_ONE  # the date that the number 1 is shown as

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def title(self) -> str:
        """Its name in a workbook of several sheets, or else its file's."""
        return self.sheet_name if len(self.sheet_names) > 1 else self.name

    @property
    def choices(self) -> ReadChoices:
        rows = () if self.column_names else tuple(self.row_numbers[:_HEADER_ROWS].tolist())
        is_workbook, is_text = bool(self.sheet_names), bool(self.separator)
        return ReadChoices(self.sheet_names, self.sheet_name, not is_workbook, is_text, rows)


def column_letters(position: int) -> str:
    """A spreadsheet's name for the column at this position, counted from 0."""
    before, last = divmod(position, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)

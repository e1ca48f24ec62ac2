"""Quotation marks that quote nothing, such as ditto marks, and would swallow the rows below."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from clindesk.text import InputError, mark

if TYPE_CHECKING:
    from _csv import Reader

_SAMPLE_LINES = 200


def csv_rows(lines: Iterable[str], separator: str, strict: bool = False) -> "Reader":
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


class CarefulRows:
    """A text's rows, read one by one. `strays` gains those whose marks were taken as written."""

    def __init__(self, lines: Sequence[str], separator: str) -> None:
        self._lines, self._separator = lines, separator
        sign = re.escape(separator)
        self._cell = re.compile(rf'{sign} *(?:"((?:[^"]|"")*)"(?={sign}|$)|([^{sign}]*))')
        widths = Counter(
            len(self._as_written(line)) for line in lines[:_SAMPLE_LINES] if line.strip()
        )
        self._width = max(widths, key=widths.__getitem__, default=0)
        self.strays: list[int] = []

    def __iter__(self) -> Iterator[list[str]]:
        at = number = 0
        while at < len(self._lines):
            number += 1
            row, span = self._row_at(at, number)
            yield row
            at += span

    def _row_at(self, at: int, number: int) -> tuple[list[str], int]:
        """The row that starts on this line, and how many lines it takes."""
        lines = self._lines
        reader = csv_rows(map(lines.__getitem__, range(at, len(lines))), self._separator, True)
        try:
            row = next(reader)
            if reader.line_num == 1 or not self._are_rows(lines[at : at + reader.line_num]):
                return row, reader.line_num
        except csv.Error:
            if loose := self._within_its_line(lines[at]):
                return loose, 1
            if '"' not in self._as_written(lines[at]):
                raise InputError(
                    mark(
                        "Row {row} has a quotation mark that is never closed, or a cell too long "
                        "to read. Correct that row, or save the table as xlsx."
                    ),
                    row=number,
                ) from None
        self.strays.append(number)
        return self._as_written(lines[at]), 1

    def _within_its_line(self, line: str) -> list[str]:
        """The cells of an untidy line such as `"big" mass`. Empty if a mark is left open."""
        try:
            row = next(csv_rows([line.rstrip("\r\n") + "\n"], self._separator))
        except csv.Error:
            return []
        return [] if row[-1].endswith("\n") else row

    def _as_written(self, line: str) -> list[str]:
        cells = self._cell.findall(self._separator + line.rstrip("\r\n"))
        return [quoted.replace('""', '"') or bare for quoted, bare in cells]

    def _are_rows(self, lines: Sequence[str]) -> bool:
        """Whether the lines that one cell runs over are rows of the table, not a long note."""
        rows = [self._as_written(line) for line in lines if line.strip()]
        fitting = [row for row in rows if len(row) == self._width]
        if len(fitting) < max(2, 2 * len(rows) / 3):
            return False
        numbered = {tuple(cell.strip('"')[:1].isdigit() for cell in row) for row in fitting}
        alike = len(numbered) == 1 and any(numbered.pop())
        return alike or '"' in rows[0] or (len(fitting) > 2 and self._width > 2)

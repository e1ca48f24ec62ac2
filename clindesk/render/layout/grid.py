"""The widths of a table's columns, and its rows as drawings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from clindesk.render.layout.drawing import LEFT, RIGHT, Drawing, Look, runs
from clindesk.render.layout.fonts import text_width, word_width, wrap
from clindesk.report.blocks import Grid, Pages

PAD = 6  # on either side of a cell's text
_TIGHT_PAD = 3


def cell_texts(grid: Grid, places: Mapping[str, int] | Mapping[str, str]) -> list[list[str]]:
    """The rows as text, given where each section is: its first page, or its title."""

    def text(cell: str | Pages) -> str:
        if isinstance(cell, str):
            return cell
        found = dict.fromkeys(place for key, place in places.items() if key in cell.sections)
        return ", ".join(map(str, found)) or "–"

    count = max([len(grid.header), *map(len, grid.rows)])
    return [[text(cell) for cell in row] + [""] * (count - len(row)) for row in grid.rows]


class Columns:
    """What each column needs at the least, and what it would take to avoid wrapping.

    Where they are `tight`, a figure's brackets may go beneath it.
    """

    def __init__(
        self, grid: Grid, rows: Sequence[Sequence[str]], look: Look, tight: bool = False
    ) -> None:
        self.tight, self.pad = tight, _TIGHT_PAD if tight else PAD
        self.look, self.text_columns, size = look, grid.text_columns, look.size
        count = len(rows[0]) if rows else len(grid.header)
        self.header = [*grid.header, *[""] * (count - len(grid.header))]
        self.least: list[float] = []
        self.natural: list[float] = []
        self.words: list[bool] = []  # set to the left; sentences are, wherever they stand
        for index, head in enumerate(self.header):
            texts = "\n".join({row[index] for row in rows})
            body = text_width(texts, size)
            self.words.append(index < grid.text_columns or body > 24 * size)
            least = body
            if tight and self.words[index]:
                least = max(word_width(texts, size), min(body, 8 * size))
            elif tight:
                least = text_width(_stacked(texts), size)
            least = min(max(least, word_width(head, size, bold=True)), 12 * size)
            self.least.append(least + 2 * self.pad)
            self.natural.append(max(body, text_width(head, size, bold=True)) + 2 * self.pad)

    def fits(self, width: float) -> bool:
        return sum(self.least) <= width

    def row(self, texts: Sequence[str], part: Sequence[int], widths: Sequence[float]) -> list[str]:
        """The cells in these columns. If one figure's brackets must go beneath it, all do."""
        stack = self.tight and any(
            not self.words[column]
            and text_width(texts[column], self.look.size) > width - 2 * self.pad
            for column, width in zip(part, widths, strict=True)
        )
        return [_stacked(texts[c]) if stack and not self.words[c] else texts[c] for c in part]

    def parts(self, width: float) -> list[list[int]]:
        """Sets of columns that fit the width, each starting with the first."""
        return [[0, *(i + 1 for i in run)] for run in runs(self.least[1:], width - self.least[0])]

    def widths(self, columns: Sequence[int], width: float) -> list[float]:
        """Widths, with spare room first to the columns that lack least. May exceed `width`."""
        widths = {column: self.least[column] for column in columns}
        spare = max(0.0, width - sum(widths.values()))
        by_lack = sorted(columns, key=lambda column: self.natural[column] - widths[column])
        for served, column in enumerate(by_lack):
            extra = min(self.natural[column] - widths[column], spare / (len(columns) - served))
            widths[column] += extra
            spare -= extra
        # The eye loses its row if a few short columns are stretched over the whole width.
        extra = spare / len(columns)
        if extra > 13 * self.look.size:
            extra = 4 * self.look.size
        return [widths[column] + extra for column in columns]

    def wrapped(self, text: str, width: float, head: bool = False) -> list[str]:
        return wrap(text, width - 2 * self.pad, self.look.size, head)

    def write(
        self,
        drawing: Drawing,
        lines: Sequence[str],
        column: int,
        ends: tuple[float, float],
        top: float,
        head: bool = False,
    ) -> None:
        left, right = ends[0] + self.pad, ends[1] - self.pad
        x, align = (left, LEFT) if self.words[column] else (right, RIGHT)
        drawing.write(lines, x, top, self.look.size, self.look.theme.ink, align, head)


def _stacked(text: str) -> str:
    return text.replace(" (", "\n(")


def side_by_side(
    grid: Grid, rows: Sequence[Sequence[str]], look: Look, width: float, smallest: int
) -> Columns:
    """The roomiest columns that all fit the width, in text down to that size; else the usual."""
    if (usual := Columns(grid, rows, look)).fits(width):
        return usual
    looks = (replace(look, size=size) for size in range(look.size, smallest - 1, -1))
    tighter = (Columns(grid, rows, each, tight=True) for each in looks)
    return next((columns for columns in tighter if columns.fits(width)), usual)

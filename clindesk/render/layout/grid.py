"""The widths of a table's columns, and its rows as drawings."""

from collections.abc import Mapping, Sequence

from clindesk.render.layout.drawing import LEFT, RIGHT, Drawing, Look, runs
from clindesk.render.layout.fonts import text_width, word_width, wrap
from clindesk.report.blocks import Grid, Pages

PAD = 6  # on either side of a cell's text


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
    """What each column needs at the least, and what it would take to avoid wrapping."""

    def __init__(self, grid: Grid, rows: Sequence[Sequence[str]], look: Look) -> None:
        self.look, self.text_columns, size = look, grid.text_columns, look.size
        count = len(rows[0]) if rows else len(grid.header)
        self.header = [*grid.header, *[""] * (count - len(grid.header))]
        self.least: list[float] = []
        self.natural: list[float] = []
        self.words: list[bool] = []  # set to the left; sentences are, wherever they stand
        for index, head in enumerate(self.header):
            body = text_width("\n".join({row[index] for row in rows}), size)
            self.words.append(index < grid.text_columns or body > 24 * size)
            least = min(max(body, word_width(head, size, bold=True)), 12 * size)
            self.least.append(least + 2 * PAD)
            self.natural.append(max(body, text_width(head, size, bold=True)) + 2 * PAD)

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
        return wrap(text, width - 2 * PAD, self.look.size, head)

    def write(
        self,
        drawing: Drawing,
        lines: Sequence[str],
        column: int,
        ends: tuple[float, float],
        top: float,
        head: bool = False,
    ) -> None:
        x, align = (ends[0] + PAD, LEFT) if self.words[column] else (ends[1] - PAD, RIGHT)
        drawing.write(lines, x, top, self.look.size, self.look.theme.ink, align, head)

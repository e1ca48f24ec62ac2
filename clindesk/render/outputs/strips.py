"""A report's blocks as strips: the pieces between which a page may end."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, takewhile

from PySide6.QtGui import QColor

from clindesk.render.layout.arrangement import is_half, paired
from clindesk.render.layout.drawing import Drawing, Look, stacked
from clindesk.render.layout.flow import flow_drawing
from clindesk.render.layout.fonts import text_width, wrap
from clindesk.render.layout.grid import Columns, cell_texts, side_by_side
from clindesk.render.layout.matrix import matrix_drawings
from clindesk.render.layout.plot import plot_drawings
from clindesk.render.layout.theme import PRINT
from clindesk.render.layout.tree import class_legend, outline, top_of
from clindesk.report.blocks import Block, Bullets, Caution, Grid, Heading, Paragraph, Report
from clindesk.report.figures.shapes import Figure, Flow, Matrix, Plot, Tree
from clindesk.text import SEVERITIES, tr, trn
from clindesk.text.messages import severity_name

_BODY, _SMALL = 12, 10  # 9 and 7.5 points
_TABLE, _FIGURE, _SMALLEST = Look(PRINT, 11), Look(PRINT, 10), Look(PRINT, 9)
_GUTTER = 24
_MOST_LINES = 24  # in one strip of a table row or a caution
_UNBROKEN = 6  # a table of up to so many rows stays on one page
_FOLDED = range(14, 61)  # rows of a table that may be set in two halves


@dataclass
class Strip:
    drawing: Drawing
    before: float = 0  # space above, dropped at the top of a page
    keep: bool = False  # on the same page as the next
    header: Drawing | None = None  # goes above it at the top of a page


def _spaced(strips: list[Strip], before: float) -> list[Strip]:
    if strips:
        strips[0].before = before
    return strips


def _kept(strips: list[Strip]) -> list[Strip]:
    return [replace(strip, keep=True) for strip in strips]


def _without_strays(strips: list[Strip]) -> list[Strip]:
    """The strips, marked so that neither the first nor the last is left alone on a page."""
    if len(strips) > 1:
        strips[0].keep = strips[-2].keep = True
    return strips


def introduces_figure(blocks: Sequence[Block], at: int) -> bool:
    """Whether it is among a section's opening words, with a figure or table straight after."""
    opening = len(list(takewhile(lambda block: isinstance(block, Paragraph | Caution), blocks)))
    return at < opening < len(blocks) and isinstance(blocks[opening], Figure | Grid)


def _joined(strips: Sequence[Strip]) -> Drawing:
    whole = Drawing()
    for index, strip in enumerate(strips):
        whole.place(strip.drawing, 0, whole.height + (strip.before if index else 0))
    return whole


@dataclass(frozen=True)
class Typesetter:
    width: float
    height: float  # of the page's body
    starts: Mapping[str, int]  # the page on which each section starts
    folds: bool = True  # whether a long, narrow table is set in two halves

    def masthead(self, report: Report) -> list[Strip]:
        title = self._text(report.title, 21, bold=True)
        byline = self._text(report.byline, 11, PRINT.muted, before=2)
        return _kept([*title, *byline, Strip(self._rule(PRINT.accent, 2), 8)])

    def section_title(self, title: str) -> list[Strip]:
        return _kept(self._text(title, 15, PRINT.accent, bold=True, before=20))

    def blocks(self, blocks: Sequence[Block]) -> Iterator[list[Strip]]:
        for row in paired(blocks):
            if len(row) == 2:
                yield self._pair(blocks[row[0]], blocks[row[1]])
            elif introduces_figure(blocks, row[0]):
                yield _kept(self._block(blocks[row[0]]))
            else:
                yield self._block(blocks[row[0]])

    def _block(self, block: Block) -> list[Strip]:
        match block:
            case Heading():
                return _kept(self._text(block.text, 13, bold=True, before=14))
            case Paragraph(lead=True):
                return _kept(self._text(block.text, 13, bold=True, before=8))
            case Paragraph(small=True):
                return self._text(block.text, _SMALL, PRINT.muted, before=6)
            case Paragraph():
                return self._text(block.text, _BODY, before=7)
            case Bullets():
                return _spaced([strip for item in block.items for strip in self._bullet(item)], 6)
            case Caution():
                return self._caution(block)
            case Grid():
                return self._titled(block, self._grid(block))
            case Tree():
                return self._tree(block)
            case Flow():
                return self._titled(block, [Strip(flow_drawing(block, _FIGURE, self.width))])
        return self._titled(block, self._figure(block))

    def _text(
        self,
        text: str,
        size: int,
        colour: QColor = PRINT.ink,
        bold: bool = False,
        before: float = 0,
        indent: float = 0,
    ) -> list[Strip]:
        strips = []
        for line in wrap(text, self.width - indent, size, bold) if text else ():
            drawing = Drawing()
            drawing.height = drawing.write([line], indent, 0, size, colour, bold=bold)
            strips.append(Strip(drawing))
        return _spaced(_without_strays(strips), before)

    def _rule(self, colour: QColor, thickness: float) -> Drawing:
        drawing = Drawing(thickness)
        drawing.fill(0, 0, self.width, thickness, colour)
        return drawing

    def _bullet(self, item: str) -> list[Strip]:
        strips = self._text(item, _BODY, before=3, indent=16)
        if strips:
            strips[0].drawing.write(["•"], 4, 0, _BODY, PRINT.accent, bold=True)
        return strips

    def _caution(self, caution: Caution) -> list[Strip]:
        size, colour, strips = _TABLE.size, PRINT.severity(caution.severity), []
        indent = 20 + text_width("\n".join(map(severity_name, SEVERITIES)), size, bold=True)
        lines = wrap(caution.text, self.width - indent - 8, size)
        for start in range(0, len(lines), _MOST_LINES):
            drawing = Drawing()
            drawing.write([severity_name(caution.severity)], 11, 4, size, colour, bold=True)
            part = lines[start : start + _MOST_LINES]
            drawing.height = drawing.write(part, indent, 4, size, PRINT.ink) + 8
            drawing.fill(0, 0, self.width, drawing.height, PRINT.tint(colour))
            drawing.fill(0, 0, 3, drawing.height, colour)
            strips.append(Strip(drawing, 6))
        return strips

    def _titled(self, block: Grid | Figure, body: list[Strip]) -> list[Strip]:
        title = _kept(self._text(block.title, _BODY, bold=True))
        caption = self._text(block.caption, _SMALL, PRINT.muted, before=5)
        if body and caption:
            body[-1].keep = True
        return _spaced([*title, *_spaced(body, 4), *caption], 14)

    def _figure(self, figure: Plot | Matrix) -> list[Strip]:
        width = min(self.width, 360) if is_half(figure) else self.width
        tallest = self.height - 120
        if isinstance(figure, Plot):
            parts = plot_drawings(figure, _FIGURE, width, tallest)
            if len(parts) > 1:  # shorter parts leave less of each page empty
                parts = plot_drawings(figure, _FIGURE, width, tallest / 2)
        else:
            parts = matrix_drawings(figure, _FIGURE, width, tallest)
        return [Strip(self._centred(part, width), 10) for part in parts]

    def _centred(self, drawing: Drawing, width: float) -> Drawing:
        centred = Drawing()
        centred.place(drawing, (self.width - width) / 2, 0)
        return centred

    @property
    def _half(self) -> "Typesetter":
        return replace(self, width=(self.width - _GUTTER) / 2)

    def _abreast(self, left: list[Strip], right: list[Strip]) -> Drawing:
        both = Drawing()
        both.place(_joined(left), 0, 0)
        both.place(_joined(right), self._half.width + _GUTTER, 0)
        return both

    def _pair(self, left: Block, right: Block) -> list[Strip]:
        both = self._abreast(self._half._block(left), self._half._block(right))
        if both.height > 0.7 * self.height:
            return self._block(left) + self._block(right)
        return [Strip(both, 14)]

    def _tree(self, tree: Tree) -> list[Strip]:
        key = class_legend(tree, _FIGURE, self.width)
        room = (self.width, self.height - 150 - key.height)
        top, smaller = (top_of(tree, look, *room) for look in (_FIGURE, _SMALLEST))
        if smaller.levels > top.levels:
            top = smaller
        picture = stacked([self._centred(top.drawing(), top.width), key], 8)
        strips = self._titled(tree, [Strip(picture)])
        if top.whole:
            return strips
        note = trn(
            "The diagram shows the first level of the tree. Here is the whole tree, as an outline.",
            "The diagram shows the first {n} levels of the tree. "
            "Here is the whole tree, as an outline.",
            top.levels,
        )
        rows = [Strip(row) for row in outline(tree, _FIGURE, self.width)]
        return strips + _kept(self._text(note, 11, before=10)) + _spaced(_without_strays(rows), 5)

    def _grid(self, grid: Grid) -> list[Strip]:
        rows = cell_texts(grid, self.starts)
        columns = side_by_side(grid, rows, _TABLE, self.width, _SMALLEST.size)
        if self.folds and len(rows) in _FOLDED and sum(columns.natural) <= self._half.width:
            every, middle = list(range(len(columns.header))), (len(rows) + 1) // 2
            halves = (
                self._half._table(columns, every, own) for own in (rows[:middle], rows[middle:])
            )
            if (both := self._abreast(*halves)).height <= 0.7 * self.height:
                return [Strip(both, 3)]
        strips: list[Strip] = []
        for part in columns.parts(self.width) if columns.header else ():
            if strips:
                strips += _kept(self._text(tr("Further columns"), _SMALL, PRINT.muted, before=8))
            strips += _spaced(self._table(columns, part, rows), 3)
        return strips

    def _table(self, columns: Columns, part: list[int], rows: list[list[str]]) -> list[Strip]:
        widths = columns.widths(part, self.width)
        ruled = replace(self, width=sum(widths))
        heads = _row(columns, part, widths, columns.header, True) if any(columns.header) else []
        under = [ruled._rule(PRINT.ink, 0.5)] if heads else []
        header = stacked([ruled._rule(PRINT.ink, 1), *heads, *under])
        strips = []
        for number, row in enumerate(rows, 1):
            pieces = _row(columns, part, widths, row, False)
            colour, thickness = (PRINT.ink, 1.0) if number == len(rows) else (PRINT.hairline, 0.6)
            pieces[-1].fill(0, pieces[-1].height - thickness, ruled.width, thickness, colour)
            strips += [Strip(piece, header=header) for piece in pieces]
        for strip in strips[:-1] if len(rows) <= _UNBROKEN else ():
            strip.keep = True
        return [Strip(header, keep=bool(rows)), *_without_strays(strips)]


def _row(
    columns: Columns, part: list[int], widths: list[float], texts: Sequence[str], head: bool
) -> list[Drawing]:
    """A row of a table, in several pieces if it is very tall."""
    shown = [texts[column] for column in part] if head else columns.row(texts, part, widths)
    cells = [columns.wrapped(text, width, head) for text, width in zip(shown, widths, strict=True)]
    edges = list(pairwise(accumulate(widths, initial=0.0)))
    depth, line, pieces = max(map(len, cells)), columns.look.line, []
    for start in range(0, depth, _MOST_LINES):
        count = min(_MOST_LINES, depth - start)
        drawing = Drawing(count * line + 5)
        for column, cell, ends in zip(part, cells, edges, strict=True):
            lines = cell[start : start + count]
            top = 2 + ((count - len(lines)) * line if head else 0)
            columns.write(drawing, lines, column, ends, top, head)
        pieces.append(drawing)
    return pieces

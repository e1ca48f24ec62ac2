"""A matrix as drawings: one if it fits at a legible size, otherwise one for each part."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF

from clindesk.render.layout.drawing import CENTRE, RIGHT, Drawing, Look, Rectangles, runs
from clindesk.render.layout.fonts import text_width, wrap
from clindesk.render.layout.plot import Names, side_label
from clindesk.report.figures.shapes import Matrix

_GAP = 7


def matrix_drawings(
    matrix: Matrix, look: Look, width: float, tallest: float = math.inf
) -> list[Drawing]:
    if not matrix.shades.size:
        return [Drawing()]
    layout = _MatrixLayout(matrix, look, width)
    if len(layout.column_parts) > 1:
        layout = _MatrixLayout(matrix, replace(look, size=look.size - 1), width)
    return [
        layout.drawing(rows, columns)
        for columns in layout.column_parts
        for rows in runs(layout.heights, tallest - layout.top)
    ]


class _MatrixLayout:
    def __init__(self, matrix: Matrix, look: Look, width: float) -> None:
        self.matrix, self.look, size = matrix, look, look.size
        rows, columns = matrix.shades.shape
        self.names = [wrap(name, 0.26 * width, size) for name in matrix.y.names]
        self.y_label, label_room = side_label(matrix.y.label, max(9, rows) * look.line, look)
        beside = "\n".join(line for name in self.names for line in name)
        self.left = label_room + text_width(beside, size) + _GAP
        room = width - self.left
        distinct = {text for row in matrix.texts for text in row}
        least = min(text_width("\n".join(distinct), size), 9 * size) + 5
        self.pitch = min(max(room / columns, least), 13 * size)
        self.heads = Names.fit(matrix.x.names, self.pitch, look)
        self.pitch = min(max(self.pitch, self.heads.pitch), room)
        self.column_parts = runs([self.pitch] * columns, room + 0.01)
        self.across = self.pitch * len(self.column_parts[0])
        self.indent = (room - self.across) / 2
        self.x_label = wrap(matrix.x.label, max(self.across, room / 2), size)
        self.top = len(self.x_label) * look.line + self.heads.height + _GAP + 2
        self.texts = {text: wrap(text, self.pitch - 5, size) for text in distinct}
        depth = max(map(len, self.texts.values()), default=1)
        cell = max(depth * look.line + 4, min(0.55 * self.pitch, 22 * size / rows))
        self.heights = [max(cell, len(name) * look.line + 4) for name in self.names]

    def drawing(self, rows: range, columns: range) -> Drawing:
        look, ink, left = self.look, self.look.theme.ink, self.indent + self.left
        drawing, y = Drawing(), self.top
        middle = left + self.pitch * len(columns) / 2
        drawing.write(self.x_label, middle, 0, look.size, look.theme.muted, CENTRE)
        for place, column in enumerate(columns):
            x, top = left + (place + 0.5) * self.pitch, self.top - self.heads.height - 4
            self.heads.write(drawing, column, x, top, look, above=True)
        for row in rows:
            name, height = self.names[row], self.heights[row]
            top = y + (height - len(name) * look.line) / 2
            drawing.write(name, left - _GAP, top, look.size, ink, RIGHT)
            for place, column in enumerate(columns):
                box = QRectF(left + place * self.pitch, y, self.pitch, height)
                drawing.cells[row, column] = box
            y += height
        self._fill_cells(drawing)
        reach = text_width("\n".join(self.y_label), look.size) / 2
        middle = max((self.top + y) / 2, reach)
        muted = look.theme.muted
        drawing.write(self.y_label, self.indent, middle, look.size, muted, CENTRE, upright=True)
        drawing.height = max(y, middle + reach) + 2
        return drawing

    def _fill_cells(self, drawing: Drawing) -> None:
        look, theme, fills = self.look, self.look.theme, []
        shares = np.round(np.nan_to_num(np.clip(self.matrix.shades, 0, 1), nan=-1), 2)
        colours = {
            share: theme.shade(share) if share >= 0 else (theme.paper, theme.muted)
            for share in np.unique(shares).tolist()
        }
        for (row, column), box in drawing.cells.items():
            fill, ink = colours[shares[row, column]]
            fills.append(fill)
            lines, centre = self.texts[self.matrix.texts[row][column]], box.center()
            top = centre.y() - len(lines) * look.line / 2
            drawing.write(lines, centre.x(), top, look.size, ink, CENTRE)
        x, y, width, height = np.array([box.getRect() for box in drawing.cells.values()]).T
        drawing.shapes.append(Rectangles(x + 0.75, y + 0.75, width - 1.5, height - 1.5, fills))

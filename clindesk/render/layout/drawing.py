"""The few primitives that every figure is laid out in, and how a QPainter paints them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from clindesk.render.layout.fonts import LEADING, font, text_width
from clindesk.render.layout.theme import Theme
from clindesk.report.figures.shapes import Numbers

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


@dataclass(frozen=True)
class Look:
    """The colours and the size of text in a figure."""

    theme: Theme
    size: int

    @property
    def line(self) -> float:
        return self.size * LEADING


@dataclass(frozen=True, eq=False)
class Polyline:
    x: np.ndarray  # NaN leaves a gap
    y: np.ndarray
    colour: QColor
    width: float = 1
    dash: tuple[float, ...] = ()

    def pen(self) -> QPen:
        pen = QPen(self.colour, self.width)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setJoinStyle(Qt.PenJoinStyle.BevelJoin)
        if self.dash:
            pen.setDashPattern(list(self.dash))
        return pen


@dataclass(frozen=True, eq=False)
class Area:
    x: np.ndarray
    y: np.ndarray
    fill: QColor


@dataclass(frozen=True, eq=False)
class Symbols:
    x: np.ndarray
    y: np.ndarray
    name: str
    size: float
    fill: QColor
    edge: QColor


@dataclass(frozen=True, eq=False)
class Rectangles:
    x: np.ndarray
    y: np.ndarray
    width: np.ndarray
    height: np.ndarray
    fills: Sequence[QColor]  # one for all, or one each


@dataclass(frozen=True)
class Inscription:
    """One line of text, from the left end of its baseline. Upright text reads upwards."""

    x: float
    y: float
    text: str
    size: int
    colour: QColor
    bold: bool = False
    upright: bool = False


Shape = Polyline | Area | Symbols | Rectangles


@dataclass
class Drawing:
    """Shapes from back to front, then text, in pixels from the top left corner."""

    height: float = 0
    shapes: list[Shape] = field(default_factory=list)
    labels: list[Inscription] = field(default_factory=list)
    cells: dict[tuple[int, int], QRectF] = field(default_factory=dict)  # of a matrix
    entries: dict[str, QRectF] = field(default_factory=dict)  # of a legend, by label

    def stroke(self, x: Numbers, y: Numbers, colour: QColor, width: float = 1) -> None:
        self.shapes.append(Polyline(np.asarray(x, float), np.asarray(y, float), colour, width))

    def surround(self, box: QRectF, colour: QColor, width: float = 1) -> None:
        left, right, top, bottom = box.left(), box.right(), box.top(), box.bottom()
        self.stroke(
            [left, right, right, left, left], [top, top, bottom, bottom, top], colour, width
        )

    def fill(self, x: float, y: float, width: float, height: float, colour: QColor) -> None:
        left, top, across, down = np.array([[x], [y], [width], [height]], float)
        self.shapes.append(Rectangles(left, top, across, down, [colour]))

    def write(
        self,
        lines: Sequence[str],
        x: float,
        y: float,
        size: int,
        colour: QColor,
        align: float = LEFT,
        bold: bool = False,
        upright: bool = False,
    ) -> float:
        """Set lines downwards from `y` (if upright, rightwards from `x`); return their extent."""
        for index, line in enumerate(lines):
            if line:
                back = align and align * text_width(line, size, bold)
                base = size * (index * LEADING + 1.06)
                at = (x + base, y + back) if upright else (x - back, y + base)
                self.labels.append(Inscription(*at, line, size, colour, bold, upright))
        return len(lines) * size * LEADING

    def place(self, other: "Drawing", x: float, y: float) -> None:
        self.shapes += [replace(shape, x=shape.x + x, y=shape.y + y) for shape in other.shapes]
        self.labels += [replace(label, x=label.x + x, y=label.y + y) for label in other.labels]
        self.cells |= {cell: box.translated(x, y) for cell, box in other.cells.items()}
        self.entries |= {label: box.translated(x, y) for label, box in other.entries.items()}
        self.height = max(self.height, y + other.height)


def stacked(drawings: Sequence[Drawing], gap: float = 0) -> Drawing:
    if len(drawings) == 1:
        return drawings[0]
    whole = Drawing()
    for index, drawing in enumerate(drawings):
        whole.place(drawing, 0, whole.height + (gap if index else 0))
    return whole


def runs(sizes: Sequence[float], room: float) -> list[range]:
    """Cut a sequence into the fewest stretches that each fit the room, about equally long."""

    def cut(limit: float) -> list[range]:
        starts, used = [0], 0.0
        for index, size in enumerate(sizes):
            if used and used + size > limit:
                starts.append(index)
                used = 0
            used += size
        return [range(*ends) for ends in zip(starts, [*starts[1:], len(sizes)], strict=True)]

    fewest = cut(room)
    if len(fewest) == 1:
        return fewest
    even = cut(min(room, sum(sizes) / len(fewest) + max(sizes)))
    return even if len(even) == len(fewest) else fewest


def segments(x0: Numbers, y0: Numbers, x1: Numbers, y1: Numbers) -> tuple[np.ndarray, np.ndarray]:
    """Separate straight lines as one curve with gaps."""
    gaps = np.full(len(x0), np.nan)
    return np.column_stack([x0, x1, gaps]).ravel(), np.column_stack([y0, y1, gaps]).ravel()


def stretches(present: np.ndarray) -> list[slice]:
    """Each unbroken run of true values."""
    edges = np.flatnonzero(np.diff(present, prepend=False, append=False)).tolist()
    return [slice(*ends) for ends in zip(edges[::2], edges[1::2], strict=True)]


def polygon(x: np.ndarray, y: np.ndarray) -> QPolygonF:
    return QPolygonF(list(map(QPointF, x.tolist(), y.tolist())))


def _corners(radii: Sequence[float], turn: float = 0) -> list[tuple[float, float]]:
    angles = [math.radians(turn + 360 * index / len(radii)) for index in range(len(radii))]
    return [(r * math.sin(a), -r * math.cos(a)) for r, a in zip(radii, angles, strict=True)]


_OUTLINES = {
    "circle": _corners([0.5] * 24),
    "square": _corners([0.62] * 4, 45),
    "diamond": _corners([0.64] * 4),
    "up": _corners([0.66] * 3),
    "right": _corners([0.66] * 3, 90),
    "down": _corners([0.66] * 3, 180),
    "left": _corners([0.66] * 3, 270),
    "plus": _corners([0.6, 0.6, 0.22] * 4, -15),
    "cross": _corners([0.6, 0.6, 0.22] * 4, 30),
    "pentagon": _corners([0.56] * 5),
    "star": _corners([0.7, 0.3] * 5),
    "hourglass": [(-0.45, -0.5), (0.45, -0.5), (-0.45, 0.5), (0.45, 0.5)],
    "bow tie": [(-0.5, -0.45), (-0.5, 0.45), (0.5, -0.45), (0.5, 0.45)],
    "bar": [(-0.65, -0.25), (0.65, -0.25), (0.65, 0.25), (-0.65, 0.25)],
    "pillar": [(-0.25, -0.65), (0.25, -0.65), (0.25, 0.65), (-0.25, 0.65)],
}


@cache
def symbol_path(name: str) -> QPainterPath:
    """A symbol about one pixel across, around the origin."""
    path = QPainterPath()
    path.addPolygon(polygon(*np.array(_OUTLINES[name]).T))
    path.closeSubpath()
    return path


def paint(painter: QPainter, drawing: Drawing) -> None:
    for shape in drawing.shapes:
        _paint_shape(painter, shape)
    paint_labels(painter, drawing.labels)


def _paint_shape(painter: QPainter, shape: Shape) -> None:
    match shape:
        case Polyline():
            painter.setPen(shape.pen())
            for part in stretches(np.isfinite(shape.x + shape.y)):
                line = polygon(shape.x[part], shape.y[part])
                extent = line.boundingRect()
                # Qt writes a line of no length as a malformed PDF path.
                if extent.width() + extent.height() > 1e-3:
                    painter.drawPolyline(line)
        case Area():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QBrush(shape.fill))
            painter.drawPolygon(polygon(shape.x, shape.y))
        case Symbols():
            painter.setPen(QPen(shape.edge, 1))
            painter.setBrush(QBrush(shape.fill))
            path = QTransform.fromScale(shape.size, shape.size).map(symbol_path(shape.name))
            for x, y in zip(shape.x.tolist(), shape.y.tolist(), strict=True):
                painter.drawPath(path.translated(x, y))
        case Rectangles():
            boxes = np.column_stack([shape.x, shape.y, shape.width, shape.height]).tolist()
            for index, box in enumerate(boxes):
                painter.fillRect(QRectF(*box), shape.fills[index % len(shape.fills)])


def paint_labels(painter: QPainter, labels: Iterable[Inscription]) -> None:
    current = None
    for label in labels:
        if current != (label.size, label.bold):
            current = (label.size, label.bold)
            painter.setFont(font(*current))
        painter.setPen(label.colour)
        if label.upright:
            painter.save()
            painter.translate(label.x, label.y)
            painter.rotate(-90)
            painter.drawText(QPointF(), label.text)
            painter.restore()
        else:
            painter.drawText(QPointF(label.x, label.y), label.text)

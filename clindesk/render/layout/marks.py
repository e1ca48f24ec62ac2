"""A plot's marks as shapes inside its frame, and the legend that names them."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from clindesk.render.layout.drawing import (
    Area,
    Drawing,
    Look,
    Polyline,
    Rectangles,
    Shape,
    Symbols,
    segments,
    stretches,
)
from clindesk.render.layout.fonts import text_width, wrap
from clindesk.render.layout.scales import Scale
from clindesk.render.layout.theme import blend, series, translucent
from clindesk.report.figures.shapes import (
    Band,
    Boxes,
    Line,
    Mark,
    Numbers,
    Points,
    Rule,
    Ruler,
    Style,
    Zone,
)

_SAMPLE = 30  # the length of a line in the legend


@dataclass(frozen=True)
class Frame:
    """The rectangle that holds the data. Whatever lies outside is cut off."""

    box: QRectF
    x: Scale
    y: Scale
    look: Look

    def shapes(self, mark: Mark) -> list[Shape]:
        box = self.box
        match mark:
            case Line():
                x, y = self.x(mark.x), self.y(mark.y)
                symbols = [self._symbols(x, y, mark.style, 0.55)] if mark.symbols else []
                return [self._line(*_thinned(x, y), mark.style), *symbols]
            case Points():
                return self._points(mark)
            case Band():
                return self._band(mark)
            case Boxes():
                return [self._boxes(mark)]
            case Rule(vertical=True):
                across = np.array([box.top(), box.bottom()])
                return [self._line(self.x([mark.at] * 2), across, mark.style)]
            case Rule():
                across = np.array([box.left(), box.right()])
                return [self._line(across, self.y([mark.at] * 2), mark.style)]
            case Ruler():  # it has text, so see `RulerLayout`
                return []
            case Zone():
                left, right = self.across([mark.left, mark.right])
                x, y = np.array([left, right, right, left]), np.repeat([box.top(), box.bottom()], 2)
                return [Area(x, y, self._colour(mark.style, 0.09, 0.05))]

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(self.x([x])[0], self.y([y])[0])

    def holds(self, x: Any, y: Any) -> Any:
        """Whether a pixel, or each of an array of them, is in sight."""
        box = self.box.adjusted(-0.5, -0.5, 0.5, 0.5)
        return (x >= box.left()) & (x <= box.right()) & (y >= box.top()) & (y <= box.bottom())

    def across(self, values: Numbers) -> np.ndarray:
        return np.clip(self.x(values), self.box.left(), self.box.right())

    def down(self, values: Numbers) -> np.ndarray:
        return np.clip(self.y(values), self.box.top(), self.box.bottom())

    def _colour(self, style: Style, opacity: float = 1, faint: float = 0.4) -> QColor:
        return translucent(self.look.theme.colour(style), faint if style.faint else opacity)

    def _line(self, x: np.ndarray, y: np.ndarray, style: Style) -> Polyline:
        width = self.look.size / (11 if style.faint or style.index is None else 6.8)
        return Polyline(*_clipped(x, y, self.box), self._colour(style), width, series(style).dash)

    def _symbols(
        self, x: np.ndarray, y: np.ndarray, style: Style, size: float, hollow: bool = False
    ) -> Symbols:
        seen, colour = self.holds(x, y), self._colour(style)
        size *= self.look.size * (0.7 if style.faint or len(x) > 60 else 1)
        fill = self.look.theme.paper if hollow else colour
        return Symbols(x[seen], y[seen], series(style).symbol, size, fill, colour)

    def _points(self, mark: Points) -> list[Shape]:
        x, y = self.x(mark.x), self.y(mark.y)
        cap, bars = self.look.size / 4, []
        if mark.x_ends is not None:
            low, high = map(self.x, mark.x_ends)
            bars += [(low, y, high, y), *((end, y - cap, end, y + cap) for end in (low, high))]
        if mark.y_ends is not None:
            low, high = map(self.y, mark.y_ends)
            bars += [(x, low, x, high), *((x - cap, end, x + cap, end) for end in (low, high))]
        symbols = self._symbols(x, y, mark.style, 0.66, mark.hollow)
        if not bars:
            return [symbols]
        whiskers = _clipped(*segments(*np.concatenate(bars, axis=1)), self.box)
        return [Polyline(*whiskers, self._colour(mark.style), self.look.size / 9), symbols]

    def _band(self, mark: Band) -> list[Shape]:
        x, low, high = self.across(mark.x), self.down(mark.low), self.down(mark.high)
        fill = self._colour(mark.style, 0.18, 0.1)
        return [
            Area(*_thinned(np.r_[x[part], x[part][::-1]], np.r_[low[part], high[part][::-1]]), fill)
            for part in stretches(np.isfinite(x + low + high))
        ]

    def _boxes(self, mark: Boxes) -> Rectangles:
        left, right = np.sort([self.across(mark.left), self.across(mark.right)], axis=0)
        top, bottom = np.sort([self.down(mark.bottom), self.down(mark.top)], axis=0)
        seen = (right > left) & (bottom > top)
        left, top, width, height = left[seen], top[seen], (right - left)[seen], (bottom - top)[seen]
        gap = np.where(width > 5, 1.0, 0.0)  # sets neighbouring bars apart
        fill = self.look.theme.fill(mark.style)
        return Rectangles(left + gap / 2, top, width - gap, height, [fill])


def merged(marks: Sequence[Mark]) -> list[Mark]:
    """Neighbouring sets of points that look alike as one: a forest plot has a set for each row."""
    together: list[Mark] = []
    for _, run in groupby(marks, lambda mark: isinstance(mark, Points)):
        alike: dict[object, list[Points]] = {}
        for mark in run:
            if isinstance(mark, Points):
                whiskers = (mark.x_ends is None, mark.y_ends is None)
                kind = (series(mark.style), mark.style.faint, mark.hollow, whiskers)
                alike.setdefault(kind, []).append(mark)
            else:
                together.append(mark)
        together += map(_joined, alike.values())
    return together


def _joined(sets: list[Points]) -> Points:
    def join(name: str) -> Any:
        parts = [getattr(points, name) for points in sets]
        return None if parts[0] is None else np.concatenate(parts, axis=-1)

    return replace(sets[0], **{name: join(name) for name in ("x", "y", "x_ends", "y_ends")})


def _thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Drop points within a pixel or two of the one before: a curve may have one per patient."""
    cell, keep = 1 if len(x) < 600 else 2, np.ones(len(x), bool)
    keep[1:-1] = ((np.diff(np.round(x / cell)) != 0) | (np.diff(np.round(y / cell)) != 0))[:-1]
    return x[keep], y[keep]


def _clipped(x: np.ndarray, y: np.ndarray, box: QRectF) -> tuple[np.ndarray, np.ndarray]:
    """The parts of a curve inside a box (Liang and Barsky), with gaps between them."""
    points = np.clip(np.column_stack([x, y]), -1e9, 1e9)
    low = np.array([box.left(), box.top()]) - 0.01
    high = np.array([box.right(), box.bottom()]) + 0.01
    if not ((points < low) | (points > high)).any():
        return x, y
    start, step = points[:-1], np.diff(points, axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = np.stack([(low - start) / step, (high - start) / step])
    enter = np.maximum(crossings.min(axis=0).max(axis=1), 0)
    leave = np.minimum(crossings.max(axis=0).min(axis=1), 1)
    seen = enter <= leave
    start, step, enter, leave = start[seen], step[seen], enter[seen, None], leave[seen, None]
    trios = np.stack([start + enter * step, start + leave * step, start * np.nan], axis=1)
    joined = np.zeros(len(trios), bool)
    joined[:-1] = (np.diff(np.flatnonzero(seen)) == 1) & (leave[:-1, 0] == 1)
    kept = trios[np.column_stack([np.ones_like(joined), ~joined, ~joined])]
    return kept[:, 0], kept[:, 1]


def _sample(mark: Mark, left: float, top: float, look: Look) -> list[Shape]:
    """A mark in miniature."""
    box, unit = QRectF(left, top, _SAMPLE, look.line), np.array([0.0, 1.0])
    x, y = Scale(unit, left + _SAMPLE * unit), Scale(unit, top + look.line * unit)
    frame = Frame(box, x, y, look)
    match mark:
        case Points():
            return frame.shapes(replace(mark, x=[0.5], y=[0.5], x_ends=None, y_ends=None))
        case Band():
            return frame.shapes(Band([0, 1], [0.15] * 2, [0.85] * 2, mark.style))
        case Boxes():
            return frame.shapes(Boxes([0.3], [1], [0.2], [0.8], mark.style))
    dot = [Points([0.5], [0.5], mark.style)] if isinstance(mark, Line) and mark.symbols else []
    parts: list[Mark] = [Line([0, 1], [0.5, 0.5], mark.style), *dot]
    return [shape for part in parts for shape in frame.shapes(part)]


def legend(marks: Sequence[Mark], look: Look, width: float, hidden: Container[str] = ()) -> Drawing:
    """One line if it fits, otherwise columns. Marks with the same label share an entry."""
    entries: dict[str, list[Mark]] = {}
    for mark in marks:
        if not isinstance(mark, Zone) and mark.label:
            entries.setdefault(mark.label, []).append(mark)
    drawing, indent, gap = Drawing(), _SAMPLE + 6, 14
    needs = [indent + text_width(label, look.size) + gap for label in entries]
    if not needs:
        return drawing
    for count in range(len(needs), 0, -1):
        depth = math.ceil(len(needs) / count)
        columns = [max(needs[start : start + depth]) for start in range(0, len(needs), depth)]
        if sum(columns) - gap <= width:
            break
    left, top = max(0.0, (width - sum(columns) + gap) / 2), 0.0
    for index, (label, named) in enumerate(entries.items()):
        if index and index % depth == 0:
            left, top = left + columns[index // depth - 1], 0.0
        if label in hidden:
            ink = blend(look.theme.paper, look.theme.ink, 0.45)
        else:
            ink = look.theme.ink
            drawing.shapes += [shape for mark in named for shape in _sample(mark, left, top, look)]
        lines = wrap(label, width - indent, look.size)
        depth_taken = drawing.write(lines, left + indent, top, look.size, ink) + 1
        drawing.entries[label] = QRectF(left, top, min(needs[index] - gap, width), depth_taken)
        top += depth_taken
        drawing.height = max(drawing.height, top)
    return drawing

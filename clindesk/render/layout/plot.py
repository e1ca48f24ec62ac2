"""A plot as a drawing: its frame, axes, marks and, beneath them all, its legend."""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF

from clindesk.render.layout.drawing import CENTRE, LEFT, RIGHT, Drawing, Look, runs, segments
from clindesk.render.layout.fonts import text_width, word_width, wrap
from clindesk.render.layout.marks import Frame, legend, merged
from clindesk.render.layout.rulers import RulerLayout
from clindesk.render.layout.scales import Scale, limits, ticks
from clindesk.report.figures.shapes import Axis, Band, Mark, Plot, Ruler, Zone

_GAP = 7


@dataclass(frozen=True)
class Names:
    """The names of columns: level if they fit, otherwise upright."""

    lines: list[list[str]]
    upright: bool
    height: float
    pitch: float  # the room each one needs

    @classmethod
    def fit(cls, names: Sequence[str], pitch: float, look: Look) -> "Names":
        if all(word_width(name, look.size) <= pitch - 4 for name in names):
            lines = [wrap(name, pitch - 4, look.size) for name in names]
            return cls(lines, False, max(map(len, lines), default=0) * look.line, pitch)
        height = min(max(text_width(name, look.size) for name in names), 15 * look.size)
        lines = [wrap(name, height, look.size) for name in names]
        return cls(lines, True, height, max(map(len, lines)) * look.line)

    def write(
        self, drawing: Drawing, index: int, x: float, top: float, look: Look, above: bool
    ) -> None:
        """Set one name around `x`, close to the figure that it stands above or below."""
        lines, ink = self.lines[index], look.theme.ink
        extent = len(lines) * look.line
        if self.upright:
            y, align = (top + self.height, LEFT) if above else (top, RIGHT)
            drawing.write(lines, x - extent / 2, y, look.size, ink, align, upright=True)
        else:
            y = top + self.height - extent if above else top
            drawing.write(lines, x, y, look.size, ink, CENTRE)


def side_label(label: str, length: float, look: Look) -> tuple[list[str], float]:
    """The lines of a vertical axis's label, and the room they take."""
    lines = wrap(label, length, look.size) if label else []
    return lines, len(lines) * look.line + (_GAP if lines else 0)


def plot_drawings(plot: Plot, look: Look, width: float, tallest: float = math.inf) -> list[Drawing]:
    """The plot, in several parts if its rows need more than `tallest`."""
    whole = PlotLayout(plot, look, width)
    if not plot.y.names:
        return [whole.drawing(None)]
    room = max(tallest - whole.top - whole.below, tallest / 3)
    parts = runs(whole.pitches.tolist(), room)
    if len(parts) == 1:
        return [whole.drawing(None)]
    return [PlotLayout(plot, look, width, rows).drawing(None) for rows in parts]


class PlotLayout:
    """Measures the margins from what they must hold, then fills them."""

    def __init__(
        self,
        plot: Plot,
        look: Look,
        width: float,
        rows: range | None = None,
        named: Sequence[Mark] = (),
        hidden: Container[str] = (),
    ) -> None:
        """The legend lists `named`, if given, and dims the labels that are `hidden`."""
        self.plot, self.look, self.width = plot, look, width
        self.rows = range(len(plot.y.names)) if rows is None else rows
        self.legend = legend(named or plot.marks, look, width, hidden)
        self.x_ends, self.y_ends = limits(plot, vertical=False), limits(plot, vertical=True)
        self._measure_sides()
        self.x = Scale(self.x_ends, np.array([self.left, self.right]), plot.x.log)
        self._measure_rulers()
        self._measure_ends()

    def _measure_sides(self) -> None:
        plot, look, size = self.plot, self.look, self.look.size
        self.names = [wrap(name, 0.34 * self.width, size) for name in plot.y.names]
        self.notes = [wrap(note, 0.26 * self.width, size) for note in plot.row_notes]
        self.notes += [[]] * (len(self.names) - len(self.notes))
        if self.rows:
            depths = [max(len(self.names[row]), len(self.notes[row])) for row in self.rows]
            spacing = size * (0.55 if len(self.names) <= 14 else 0.2)
            self.pitches = np.array(depths) * look.line + spacing
            self.natural = float(self.pitches.sum())
            self.y_ticks = []
        else:
            half = plot.size == "half"
            self.natural = min(0.7 * self.width, 25 * size) if half else 19.0 * size
            self.y_ticks = ticks(plot.y, self.y_ends, 6)
        beside = [text for _, text in self.y_ticks] + [t for name in self.names for t in name]
        self.y_label, label_room = side_label(plot.y.label, max(self.natural, 8 * size), look)
        self.left = label_room + _widest(beside, size) + _GAP + 1
        notes = _widest([line for note in self.notes for line in note], size)
        self.right = self.width - (notes + 2 * _GAP if notes else 1.6 * size)
        if plot.counts:
            reach = _widest([str(max(line.values)) for line in plot.counts], size) / 2
            names = _widest([line.name for line in plot.counts], size)
            self.left = max(self.left, names + reach + _GAP + 1)
            self.right = min(self.right, self.width - reach - 1)
        # A long label on few rows overhangs them; the frame starts low enough for it.
        self.overhang = max(0.0, (_widest(self.y_label, size) - self.natural) / 2)

    def _measure_rulers(self) -> None:
        self.rulers = {
            mark.row: RulerLayout(mark, self.x, self.look, self.width)
            for mark in self.plot.marks
            if isinstance(mark, Ruler) and mark.row in self.rows
        }
        for row, ruler in self.rulers.items():
            at = row - self.rows.start
            self.pitches[at] = max(self.pitches[at], ruler.height)
            self.natural = float(self.pitches.sum())

    def _measure_ends(self) -> None:
        plot, look, across = self.plot, self.look, self.right - self.left
        self.zones = self._zone_names()
        zone_room = max((len(lines) for _, lines in self.zones), default=0) * look.line
        self.top = max(zone_room + 3, 0.7 * look.size, self.overhang)
        self.columns = Names.fit(plot.x.names, across / max(1, len(plot.x.names)), look)
        self.tick_room = 0 if plot.x.hidden else _GAP + (self.columns.height or look.line)
        self.x_label = wrap(plot.x.label, across, look.size) if plot.x.label else []
        self.axis_room = max(self.tick_room + len(self.x_label) * look.line + 3, self.overhang)
        self.counts_room = (len(plot.counts) + 1) * look.line if plot.counts else 0
        self.axis_room += self.counts_room
        self.below = self.axis_room + (self.legend.height + _GAP if self.legend.height else 0)

    def _zone_names(self) -> list[tuple[float, list[str]]]:
        """Where each zone's name goes: centred, or pushed aside if the zone is too narrow."""
        zones = [mark for mark in self.plot.marks if isinstance(mark, Zone) and mark.name]
        size, placed, edge = self.look.size, [], 0.0
        for zone in sorted(zones, key=lambda zone: zone.left):
            left, right = np.clip(self.x([zone.left, zone.right]), self.left, self.right)
            least = min(word_width(zone.name, size), self.width / len(zones) - _GAP)
            lines = wrap(zone.name, max(right - left - _GAP, least), size)
            half = _widest(lines, size) / 2
            placed.append((max((left + right) / 2, edge + half), lines))
            edge = placed[-1][0] + half + _GAP
        edge = self.width
        for index, (middle, lines) in reversed(list(enumerate(placed))):
            half = _widest(lines, size) / 2
            placed[index] = (min(middle, edge - half), lines)
            edge = placed[index][0] - half - _GAP
        return placed

    @property
    def height_if_square(self) -> float:
        return self.top + self.right - self.left + self.below

    def frame(self, height: float | None) -> Frame:
        look = self.look
        inner = self.natural if height is None else max(height - self.top - self.below, look.line)
        box = QRectF(self.left, self.top, self.right - self.left, inner)
        return Frame(box, self.x, self._vertical_scale(box), look)

    def drawing(self, height: float | None) -> Drawing:
        look, muted, frame = self.look, self.look.theme.muted, self.frame(height)
        box = frame.box
        drawing = Drawing(box.bottom() + self.below)
        if not self.plot.x.hidden:
            self._horizontal_axis(drawing, box)
        if self.rows:
            self._row_names(drawing, frame)
        else:
            self._vertical_axis(drawing, frame)
        if not self.plot.x.hidden:
            drawing.stroke([box.left(), box.right()], [box.bottom()] * 2, muted, 0.8)
        if self.plot.counts:
            self._counts(drawing, box.bottom() + self.axis_room - self.counts_room)
        for ruler in self.rulers.values():
            ruler.draw(drawing, frame)
        marks = merged(self.plot.marks)
        for mark in sorted(marks, key=lambda mark: not isinstance(mark, Zone | Band)):
            drawing.shapes += frame.shapes(mark)
        for middle, lines in self.zones:
            top = box.top() - 2 - len(lines) * look.line
            drawing.write(lines, middle, top, look.size, muted, CENTRE)
        middle = max(box.center().y(), _widest(self.y_label, look.size) / 2)
        drawing.write(self.y_label, 0, middle, look.size, look.theme.ink, CENTRE, upright=True)
        drawing.place(self.legend, 0, drawing.height - self.legend.height)
        return drawing

    def _counts(self, drawing: Drawing, top: float) -> None:
        look, size = self.look, self.look.size
        drawing.write([self.plot.counts_title], 0, top, size, look.theme.muted)
        for line in self.plot.counts:
            top, edge = top + look.line, -math.inf
            drawing.write([line.name], 0, top, size, look.theme.colour(line.style))
            for x, value in zip(self.x(line.at).tolist(), line.values, strict=True):
                half = text_width(str(value), size) / 2
                if self.left - 1 <= x <= self.right + 1 and x - half >= edge:
                    drawing.write([str(value)], x, top, size, look.theme.ink, CENTRE)
                    edge = x + half + 3

    def _vertical_scale(self, box: QRectF) -> Scale:
        if not self.rows:
            return Scale(self.y_ends, np.array([box.bottom(), box.top()]), self.plot.y.log)
        edges = np.r_[0, np.cumsum(self.pitches)] * box.height() / self.natural
        return Scale(np.arange(self.rows.start, self.rows.stop + 1) - 0.5, box.top() + edges)

    def _horizontal_axis(self, drawing: Drawing, box: QRectF) -> None:
        look, theme, axis, y = self.look, self.look.theme, self.plot.x, box.bottom()
        if axis.names:
            step = math.ceil(self.columns.pitch * len(axis.names) / box.width() - 1e-9)
            at = self.x(np.arange(0, len(axis.names), step))
            for index, x in enumerate(at.tolist()):
                self.columns.write(drawing, index * step, x, y + _GAP, look, above=False)
        else:
            at = self._tick_labels(drawing, axis, box)
            tops, feet = np.full(len(at), box.top()), np.full(len(at), y)
            drawing.stroke(*segments(at, tops, at, feet), theme.hairline, 0.7)
        feet = np.full(len(at), y)
        drawing.stroke(*segments(at, feet, at, feet + 4), theme.muted, 0.8)
        top = y + self.tick_room + 2
        drawing.write(self.x_label, box.center().x(), top, look.size, theme.ink, CENTRE)

    def _tick_labels(self, drawing: Drawing, axis: Axis, box: QRectF) -> np.ndarray:
        size, edge = self.look.size, -math.inf
        marked = ticks(axis, self.x_ends, min(9, int(box.width() / (3.8 * size))))
        at = self.x([value for value, _ in marked])
        for x, (_, text) in zip(at.tolist(), marked, strict=True):
            half = text_width(text, size) / 2
            middle = min(max(x, half), self.width - half)
            if middle - half >= edge:
                drawing.write([text], middle, box.bottom() + 5, size, self.look.theme.muted, CENTRE)
                edge = middle + half + _GAP
        return at

    def _vertical_axis(self, drawing: Drawing, frame: Frame) -> None:
        look, box, edge = self.look, frame.box, math.inf
        at = frame.y([value for value, _ in self.y_ticks])
        lefts, rights = np.full(len(at), box.left()), np.full(len(at), box.right())
        drawing.stroke(*segments(lefts, at, rights, at), look.theme.hairline, 0.7)
        drawing.stroke(*segments(lefts - 4, at, lefts, at), look.theme.muted, 0.8)
        drawing.stroke([box.left()] * 2, [box.top(), box.bottom()], look.theme.muted, 0.8)
        for y, (_, text) in zip(at.tolist(), self.y_ticks, strict=True):
            if y <= edge:
                top = y - look.line / 2
                drawing.write([text], box.left() - _GAP, top, look.size, look.theme.muted, RIGHT)
                edge = y - look.size

    def _row_names(self, drawing: Drawing, frame: Frame) -> None:
        look, ink, edge = self.look, self.look.theme.ink, -math.inf
        for row, y in zip(self.rows, frame.y(np.array(self.rows)).tolist(), strict=True):
            name, note = self.names[row], self.notes[row]
            reach = max(len(name), len(note)) * look.size / 2
            if y - reach < edge:  # only in a plot squeezed below its natural height
                continue
            edge = y + reach
            y = self.rulers[row].level(frame) - 0.3 * look.size if row in self.rulers else y
            for lines, x in ((name, self.left - _GAP), (note, self.width - 1)):
                drawing.write(lines, x, y - len(lines) * look.line / 2, look.size, ink, RIGHT)


def _widest(lines: Sequence[str], size: int) -> float:
    return text_width("\n".join(lines), size)

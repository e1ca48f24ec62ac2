"""The values of a plot that can be pointed at, and how they are written."""

import math
from dataclasses import dataclass

import numpy as np

from clindesk.render.layout.marks import Frame
from clindesk.report.figures.shapes import Axis, Boxes, Line, Plot, Points
from clindesk.text import compact, percent, span

Readable = Line | Points | Boxes
_REACH = 28  # pixels


@dataclass(frozen=True, eq=False)
class Trace:
    """The places of a mark that have a value, in the units of the axes."""

    mark: Readable
    x: np.ndarray
    y: np.ndarray

    @classmethod
    def of(cls, mark: Readable, plot: Plot) -> "Trace":
        if not isinstance(mark, Boxes):
            return cls(mark, np.asarray(mark.x, float), np.asarray(mark.y, float))
        left, right, bottom, top = (
            np.asarray(side, float) for side in (mark.left, mark.right, mark.bottom, mark.top)
        )
        if plot.y.names:
            return cls(mark, np.where(right == 0, left, right), (bottom + top) / 2)
        return cls(mark, (left + right) / 2, np.where(top == 0, bottom, top))

    @property
    def present(self) -> np.ndarray:
        return np.flatnonzero(np.isfinite(self.x) & np.isfinite(self.y))

    def distances(self, frame: Frame, x: float, y: float) -> np.ndarray:
        """Distances from a pixel to each place: 0 inside a bar, and infinite out of sight."""
        across, down = frame.x(self.x), frame.y(self.y)
        distances = np.where(frame.holds(across, down), np.hypot(across - x, down - y), np.inf)
        if isinstance(bars := self.mark, Boxes):
            between = (frame.x(bars.left) - x) * (frame.x(bars.right) - x) <= 0
            distances[between & ((frame.y(bars.bottom) - y) * (frame.y(bars.top) - y) <= 0)] = 0
        return distances

    def lines(self, plot: Plot, index: int) -> list[str]:
        mark = self.mark
        x, y = value_text(plot.x, self.x[index]), value_text(plot.y, self.y[index])
        if isinstance(mark, Points):
            x += _interval(plot.x, mark.x_ends, index)
            y += _interval(plot.y, mark.y_ends, index)
        elif isinstance(mark, Boxes) and not (plot.x.names or plot.y.names):
            x = span(*(value_text(plot.x, ends[index]) for ends in (mark.left, mark.right)))
        return [line for line in (mark.label, *named_values(plot, x, y)) if line]


def traces(plot: Plot) -> list[Trace]:
    every = (Trace.of(mark, plot) for mark in plot.marks if isinstance(mark, Readable))
    return [trace for trace in every if trace.present.size]


def nearest(among: list[Trace], frame: Frame, x: float, y: float) -> tuple[int, int] | None:
    """The trace and the place on it that a pointer is at, if any. The topmost wins a tie."""
    found, least = None, float(_REACH)
    for position, trace in enumerate(among):
        distances = trace.distances(frame, x, y)
        if distances.min() <= least:
            found, least = (position, int(distances.argmin())), distances.min()
    return found


def value_text(axis: Axis, value: float) -> str:
    if axis.names:
        return axis.names[min(max(round(value), 0), len(axis.names) - 1)]
    return percent(value, 1) if axis.percent else compact(value, 3)


def named_values(plot: Plot, x: str, y: str) -> list[str]:
    lines = [f"{a.label}: {text}" if a.label else text for a, text in ((plot.x, x), (plot.y, y))]
    return lines[::-1] if plot.y.names else lines


def _interval(axis: Axis, ends: tuple | None, index: int) -> str:
    if ends is None or any(math.isnan(end[index]) for end in ends):
        return ""
    return f" ({span(*(value_text(axis, end[index]) for end in ends))})"

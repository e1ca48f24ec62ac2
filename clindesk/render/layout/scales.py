"""The range and ticks of an axis, and where its values fall in pixels."""

import math
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.rounding import round_step
from clindesk.report.figures.shapes import (
    Axis,
    Band,
    Boxes,
    Line,
    Mark,
    Numbers,
    Plot,
    Points,
    Rule,
    Ruler,
    Zone,
)
from clindesk.text import compact, number, percent


@dataclass(frozen=True, eq=False)
class Scale:
    """Known values and their pixels; the rest lie on straight lines between and beyond them."""

    values: np.ndarray  # rising; logarithms on a log axis
    pixels: np.ndarray
    log: bool = False

    def __call__(self, values: Numbers) -> np.ndarray:
        at = _position(values, self.log)
        slope = (self.pixels[-1] - self.pixels[0]) / (self.values[-1] - self.values[0])
        beyond = at - np.clip(at, self.values[0], self.values[-1])
        return np.interp(at, self.values, self.pixels) + slope * beyond

    def value_at(self, pixel: float) -> float:
        order = np.argsort(self.pixels)
        at = float(np.interp(pixel, self.pixels[order], self.values[order]))
        return 10**at if self.log else at


def _position(values: Numbers, log: bool) -> np.ndarray:
    """Places on an axis. Infinite values, and those a log axis cannot hold, go far outside it."""
    at = np.clip(np.asarray(values, float), 1e-100 if log else -1e100, 1e100)
    return np.log10(at) if log else at


def _extent(mark: Mark, vertical: bool) -> list[Numbers]:
    match mark:
        case Line():
            return [mark.y if vertical else mark.x]
        case Points():
            return [mark.y, *(mark.y_ends or ())] if vertical else [mark.x, *(mark.x_ends or ())]
        case Band():
            return [mark.low, mark.high] if vertical else [mark.x]
        case Boxes():
            return [mark.bottom, mark.top] if vertical else [mark.left, mark.right]
        case Rule():
            return [] if mark.vertical == vertical else [[mark.at]]
        case Ruler():
            return [] if vertical else [mark.at]
        case Zone():
            return [] if vertical else [[mark.left, mark.right]]


def limits(plot: Plot, vertical: bool) -> np.ndarray:
    """The ends of an axis (as logarithms on a log axis): those asked for, or around the data."""
    axis = plot.y if vertical else plot.x
    if axis.names:
        return np.array([-0.5, len(axis.names) - 0.5])
    parts = [part for mark in plot.marks for part in _extent(mark, vertical)]
    arrays = (np.asarray(part, float) for part in (axis.ticks, *parts))
    usable = (part[np.isfinite(part) & (part > (0 if axis.log else -np.inf))] for part in arrays)
    ends = [end for part in usable if part.size for end in (part.min(), part.max())]
    low, high = _position([min(ends), max(ends)], axis.log) if ends else (0.0, 1.0)
    margin = 0.05 * (high - low) or 0.05 * abs(high) or 0.5
    bars_from_zero = vertical and low == 0 and any(isinstance(m, Boxes) for m in plot.marks)
    low, high = low - (0 if bars_from_zero else margin), high + margin
    if axis.low is not None:
        low = _position([axis.low], axis.log)[0]
    if axis.high is not None:
        high = _position([axis.high], axis.log)[0]
    if high > low:
        return np.array([low, high])
    return np.array([high - 1, high] if axis.low is None else [low, low + 1])


def ticks(axis: Axis, ends: np.ndarray, most: int) -> list[tuple[float, str]]:
    """Round values within the ends, in up to `most` steps, with their labels."""
    low, high = ends.tolist()
    if axis.ticks:
        values = sorted(axis.ticks)
    elif axis.log and high - low >= 1:
        values = _log_ticks(low, high, most)
    else:
        values = _even_ticks(*((10**low, 10**high) if axis.log else (low, high)), most)
    slack = 1e-9 * (high - low)
    values = [v for v in values if low - slack <= _position([v], axis.log)[0] <= high + slack]
    return list(zip(values, _labels(axis, values), strict=True))


def _even_ticks(low: float, high: float, most: int) -> list[float]:
    step = round_step((high - low) / max(most, 3))
    return [k * step for k in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _log_ticks(low: float, high: float, most: int) -> list[float]:
    powers = range(math.floor(low), math.ceil(high) + 1)
    if 3 * (high - low) <= max(most, 5):
        return [k * 10.0**power for power in powers for k in (1, 2, 5)]
    step = math.ceil((high - low) / max(most, 3))
    return [10.0**power for power in powers if power % step == 0]


def _labels(axis: Axis, values: list[float]) -> list[str]:
    shown = [100 * value if axis.percent else value for value in values]
    exact = (d for d in range(7) if all(math.isclose(round(v, d), v, rel_tol=1e-7) for v in shown))
    decimals = next(exact, None)
    if axis.percent:
        return [percent(value, 1 if decimals is None else decimals) for value in values]
    if axis.log or decimals is None or any(abs(value) >= 1e9 for value in values):
        return [compact(value).replace("-", "−") for value in values]
    return [number(value, decimals) for value in values]

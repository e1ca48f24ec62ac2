"""Restricted cubic splines, with Harrell's knots and basis."""

import math

import numpy as np

_DIGITS = 6  # of the distance between the outer knots
_TIED = 0.05  # the share of the rows at which a value counts as tied
_FEW_ROWS = 100
_FROM_THE_END = 5  # in a small sample, the outer knots are this many values in


def place_knots(values: np.ndarray, count: int) -> tuple[float, ...]:
    """Knots as R's rms places them: at evenly spaced quantiles, and clear of tied ends.

    Tied knots merge, but five different values always leave the three that make a curve.
    """
    distinct, counts = np.unique(values, return_counts=True)
    knots = distinct[1:-1]
    if len(knots) > count:
        tied = counts >= _TIED * len(values)
        at_an_end = (False, False) if tied[1:-1].any() else (tied[0], tied[-1])
        knots = _at_quantiles(np.sort(values), count, distinct[[1, -2]], *at_an_end)
    if len(np.unique(knots)) < 3:  # nearly all have one value, where rms gives up
        knots = _evenly(distinct, count, count)
    # Rounded, so that an equation can print a knot just as it is used.
    places = _DIGITS - math.ceil(math.log10(np.ptp(knots) or 1))
    return tuple(sorted({round(knot, places) for knot in knots.tolist()}))


def _evenly(values: np.ndarray, count: int, asked: int) -> np.ndarray:
    outer = 0.10 if asked == 3 else 0.05
    return np.quantile(values, np.linspace(0.5 if count <= 2 else outer, 1 - outer, count))


def _at_quantiles(
    ordered: np.ndarray, count: int, next_in: np.ndarray, low_tied: bool, high_tied: bool
) -> np.ndarray:
    """Knots at quantiles of the untied values. A tied end has its own at the value `next_in`."""
    ordered = ordered[ordered > next_in[0]] if low_tied else ordered
    ordered = ordered[ordered < next_in[1]] if high_tied else ordered
    inner = count - int(low_tied) - int(high_tied)
    knots = _evenly(ordered, inner, count)
    if len(np.unique(knots)) < min(inner, 3):
        knots = _evenly(ordered, 2 * inner, count)
    if 2 * _FROM_THE_END <= len(ordered) < _FEW_ROWS:
        knots[0] = knots[0] if low_tied else ordered[_FROM_THE_END - 1]
        knots[inner - 1] = knots[inner - 1] if high_tied else ordered[-_FROM_THE_END]
    return np.concatenate([next_in[[low_tied, high_tied]], knots])


def cube_weights(knots: tuple[float, ...], index: int) -> list[float]:
    """Knots: the weight of each max(x − knot, 0)³ in the basis column that starts at `index`."""
    start, before_last, last = knots[index], knots[-2], knots[-1]
    weights, scale = [0.0] * len(knots), 1 / (last - knots[0]) ** 2
    weights[index] = scale
    weights[-2] = scale * (start - last) / (last - before_last)
    weights[-1] = scale * (before_last - start) / (last - before_last)
    return weights


def basis_column(values: np.ndarray, knots: tuple[float, ...], index: int) -> np.ndarray:
    """A spline's column: 0 up to knot `index`, cubic between knots, straight beyond the last."""
    return np.maximum(values[..., None] - knots, 0) ** 3 @ cube_weights(knots, index)

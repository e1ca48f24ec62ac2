"""Restricted cubic splines, with Harrell's knots and basis."""

import math

import numpy as np

_DIGITS = 6  # of the distance between the outer knots
_FEW_ROWS = 100
_FROM_THE_END = 5  # in a small sample, the outer knots are this many values in


def place_knots(values: np.ndarray, count: int) -> tuple[float, ...]:
    """At evenly spaced quantiles. Tied ones merge, and fewer than three make no curve."""
    outer = 0.10 if count == 3 else 0.05
    knots = np.quantile(values, np.linspace(outer, 1 - outer, count))
    if 2 * _FROM_THE_END <= len(values) < _FEW_ROWS:
        knots[[0, -1]] = np.sort(values)[[_FROM_THE_END - 1, -_FROM_THE_END]]
    # Rounded, so that an equation can print a knot just as it is used.
    places = _DIGITS - math.ceil(math.log10(np.ptp(knots) or 1))
    return tuple(sorted({round(knot, places) for knot in knots.tolist()}))


def cube_weights(knots: tuple[float, ...], index: int) -> np.ndarray:
    """Knots: the weight of each max(x − knot, 0)³ in the basis column that starts at `index`."""
    start, before_last, last = knots[index], knots[-2], knots[-1]
    weights = np.zeros(len(knots))
    weights[index] = 1
    weights[-2:] = np.array([start - last, before_last - start]) / (last - before_last)
    return weights / (last - knots[0]) ** 2


def basis_column(values: np.ndarray, knots: tuple[float, ...], index: int) -> np.ndarray:
    """Zero up to knot `index`, cubic between the knots, and straight beyond the last."""
    return np.maximum(values[..., None] - knots, 0) ** 3 @ cube_weights(knots, index)

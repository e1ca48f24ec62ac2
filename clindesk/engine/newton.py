"""Newton's method, for any log-likelihood that gives its first two derivatives."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

SETTLED = 1e-7  # a step that is this short ends the search

_MOST_STEPS = 200
_MOST_HALVINGS = 40
_LONGEST_STEP = 5.0  # in a coefficient of a standardised term


class Point(NamedTuple):
    """A log-likelihood and its derivatives, at some coefficients."""

    coefficients: np.ndarray  # parameters: the terms', then any intercept
    value: float
    gradient: np.ndarray  # parameters
    information: np.ndarray  # parameters × parameters


def climb(
    at: Callable[[np.ndarray], Point],
    start: np.ndarray,
    held: Sequence[int] = (),
    settled: float = SETTLED,
    flat: float = 0.0,
) -> tuple[Point, bool]:
    """The highest point reached, and whether it is the maximum.

    The coefficients at `held` stay as they start. Information under `flat` in any direction means
    that a coefficient is on its way to infinity, as under separation. The last step is too short
    to matter to the value and the derivatives, so it moves only the coefficients.
    """
    free = np.ones(len(start), dtype=bool)
    free[list(held)] = False
    point, floor = at(start), flat * np.eye(int(free.sum()))
    for _ in range(_MOST_STEPS):
        information = point.information[free][:, free]
        if not (math.isfinite(point.value) and _is_positive(information - floor)):
            break
        step = np.zeros(len(start))
        step[free] = np.linalg.solve(information, point.gradient[free])
        length, size = np.abs(step).max(initial=0), np.abs(point.coefficients).max(initial=0)
        if length < settled * (1 + size):
            return point._replace(coefficients=point.coefficients + step), True
        point = _uphill(at, point, step * min(1, max(_LONGEST_STEP, size) / length))
    return point, False


def _is_positive(matrix: np.ndarray) -> bool:
    try:
        np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        return False
    return True


def _uphill(at: Callable[[np.ndarray], Point], point: Point, step: np.ndarray) -> Point:
    rounding = 1e-13 * (1 + abs(point.value))
    for _ in range(_MOST_HALVINGS):
        reached = at(point.coefficients + step)
        if reached.value >= point.value - rounding:
            break
        step = step / 2
    return reached

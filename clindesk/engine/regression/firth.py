"""Firth's penalty, and the curvature by which a penalised likelihood is climbed."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import scipy

from clindesk.engine.newton import Point

_SINGULAR = 1e-12
_LEAST_GAIN = 1e-10  # in a penalised log-likelihood, whose rounding errors are nearly as large
_REMEMBERED = 6  # points


def inverse_root(information: np.ndarray) -> np.ndarray | None:
    """The inverse of its Cholesky factor, or None if it is not positive definite."""
    try:
        factor = np.linalg.cholesky(information)
    except np.linalg.LinAlgError:
        return None
    return np.asarray(scipy.linalg.lapack.dtrtri(factor, lower=True)[0])


def with_firths_penalty(
    plain: Point, skew: Callable[[np.ndarray], np.ndarray], weight: float
) -> Point:
    """`weight` times a log-likelihood, plus half the log-determinant of its information.

    `skew` gives that log-determinant's gradient, from the information's inverse.
    """
    root = inverse_root(plain.information)
    if root is None or (root**2).sum() * _SINGULAR > 1:
        return plain._replace(value=-math.inf)
    return Point(
        plain.coefficients,
        weight * plain.value - float(np.log(root.diagonal()).sum()),
        weight * plain.gradient + skew(root.T @ root) / 2,
        weight * plain.information,
    )


class Secants:
    """A penalised likelihood's points, with the curvature corrected by BFGS from the latest ones.

    The information leaves out most of the penalty's curvature, and steps by it alone crawl.
    """

    def __init__(self, at: Callable[[np.ndarray], Point], held: Sequence[int]) -> None:
        self._at, self._held = at, held
        self.points: list[Point] = []  # the latest, uncorrected

    def at(self, coefficients: np.ndarray) -> Point:
        point = self._at(coefficients)
        if not math.isfinite(point.value):
            return point
        self.points = [*self.points, point][-_REMEMBERED:]
        curvature = point.information
        for before, after in pairwise(self.points):
            moved, fall = after.coefficients - before.coefficients, before.gradient - after.gradient
            if moved @ fall > _LEAST_GAIN / 100:
                pushed = curvature @ moved
                curvature = curvature + np.outer(fall, fall / (moved @ fall))
                curvature -= np.outer(pushed, pushed / (moved @ pushed))
        slope = np.delete(point.gradient, self._held)
        # A cheap bound comes first, since few points are the last.
        if slope @ slope < _LEAST_GAIN * np.trace(point.information):
            free = np.delete(np.delete(point.information, self._held, 0), self._held, 1)
            if slope @ np.linalg.lstsq(free, slope)[0] < _LEAST_GAIN:
                return point._replace(value=point.value + _LEAST_GAIN, gradient=0 * point.gradient)
        return point._replace(information=curvature)

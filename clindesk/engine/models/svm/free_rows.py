"""A short cut for `smo`, which crawls when many rows are nearly alike.

The rows whose coefficients are not at a limit are solved for together, by Newton's method. `smo`
still chooses those rows, and alone decides when the solution is close enough.
"""

import numpy as np
from scipy.linalg import blas, lapack

from clindesk.engine.models.svm import smo

Array = np.ndarray
_LEAST_STEPS = 5000  # most problems are solved within these
_MOST_FREE = 1500
_RIDGE = 1e-6  # single precision leaves the kernel matrix slightly indefinite


def solve(
    gram: Array, limits: Array, c: float, coef: Array, sums: Array, tolerance: float, steps: int
) -> tuple[float, bool]:
    """Solves as `smo.solve` does, with a jump whenever its steps have cost as much as one."""
    turn = _LEAST_STEPS
    while True:
        intercept, converged = smo.solve(gram, limits, c, coef, sums, tolerance, min(turn, steps))
        steps -= turn
        if converged or steps <= 0:
            return intercept, converged
        free = np.flatnonzero((coef[:, None] != limits).all(axis=1))
        cost = len(free) ** 2 // 16
        if 1 < len(free) <= _MOST_FREE and cost <= turn:
            _jump(gram, limits, c, coef, sums, free)
        turn = _LEAST_STEPS + cost


def _jump(gram: Array, limits: Array, c: float, coef: Array, sums: Array, free: Array) -> None:
    """Head for the free rows' optimum. One that meets a limit stays there, and the rest go on."""
    inverse = _inverse(gram[np.ix_(free, free)])
    if inverse is None:
        return
    moved, (lowest, kink, highest) = coef[free], limits[free].T
    below = moved < kink
    bottom, top = np.where(below, lowest, kink), np.where(below, kink, highest)
    direction = inverse @ (np.where(below, 1, -1) / c - sums[free])
    balance = inverse.sum(axis=1)
    for _ in range(len(free) - 1):
        direction -= balance * (direction.sum() / balance.sum())  # coefficients keep their sum
        limit = np.where(direction > 0, top, bottom)
        reach = np.divide(limit - moved, direction, out=np.ones(len(free)), where=direction != 0)
        stopped = reach.argmin()
        moved += min(reach[stopped], 1) * direction
        if reach[stopped] >= 1:
            break
        moved[stopped] = limit[stopped]
        direction *= 1 - reach[stopped]
        pull = inverse[:, stopped].copy()
        for vector in (direction, balance):
            vector -= pull * (vector[stopped] / pull[stopped])
            vector[stopped] = 0
        inverse = blas.dger(-1 / pull[stopped], pull, pull, a=inverse, overwrite_a=True)
        inverse[stopped] = inverse[:, stopped] = 0
    hair = 1e-9 * (top - bottom)  # a row left so near its limit would decide the intercept
    moved = np.select([moved < bottom + hair, moved > top - hair], [bottom, top], moved)
    sums += (moved - coef[free]) @ gram[free]
    coef[free] = moved


def _inverse(gram: Array) -> Array | None:
    factor, failed = lapack.dpotrf(gram + _RIDGE * np.eye(len(gram)), lower=True)
    if failed:
        return None
    inverse, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
    inverse += np.tril(inverse, -1).T
    return inverse

"""Two ways to minimise a loss plus `penalty · weights² / 2`.

`columns` is terms × rows, the intercept's last. Weights are outputs × terms.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.optimize import brentq

from clindesk.engine.models.linear.losses import Loss

_NEWTON_STEPS = 500
_SHARED_STEPS = 60
_CHEAP_NEWTON = 50  # weights, up to which it is quicker than more shared steps
_SHARED_TOLERANCE = 3e-5


@np.errstate(over="ignore")
def newton(
    loss: Loss,
    columns: np.ndarray,
    penalty: np.ndarray,
    target: np.ndarray,
    total: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, bool]:
    """Newton's method for one outcome vector: the weights, and whether they converged."""

    def slope_along(length: float) -> float:
        moved = weights - length * step
        slope = loss.slope(moved @ columns, target, total)
        return np.vdot(slope @ columns.T + penalty * moved, step)

    ridge = np.concatenate([penalty + 1e-12] * len(weights))
    near = 1e-5 * total.sum() if loss.smooth else np.inf  # a longer step is not worth checking
    z = weights @ columns
    gradient = loss.slope(z, target, total) @ columns.T + penalty * weights
    curvature = loss.curvature(z, target, total)
    for _ in range(_NEWTON_STEPS):
        hessian = loss.hessian(columns, curvature)
        hessian.flat[:: len(ridge) + 1] += ridge
        step = _solve(hessian, gradient)
        moved = weights - step
        z = moved @ columns
        before, curvature = curvature, loss.curvature(z, target, total)
        gain = np.vdot(gradient, step)
        # Where the curvature held along the step, the step landed on the minimum.
        if gain < near and (np.abs(curvature - before) <= 2e-3 * before + 1e-14).all():
            return moved, True
        if gain <= 1e-24:
            return weights, True
        gradient = loss.slope(z, target, total) @ columns.T + penalty * moved
        if np.vdot(gradient, step) < -0.05 * gain:  # it overshot
            moved = weights - step * brentq(slope_along, 0, 1, xtol=1e-15, rtol=1e-9, disp=False)
            z = moved @ columns
            gradient = loss.slope(z, target, total) @ columns.T + penalty * moved
            curvature = loss.curvature(z, target, total)
        weights = moved
    return weights, False


def _solve(hessian: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    _, step, failed = dposv(hessian.T, gradient.ravel())
    if failed:  # rounding can swamp a very weak penalty
        step = np.linalg.lstsq(hessian, gradient.ravel())[0]
    return step.reshape(gradient.shape)


def together(
    loss: Loss,
    columns: np.ndarray,
    penalty: np.ndarray,
    target: np.ndarray,
    total: np.ndarray,
    start: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """What `descend` gives for a loss of each row."""
    mass = total.sum(axis=-1, keepdims=True)
    usual = loss.usual_curvature(target.sum(axis=-1, keepdims=True) / mass) * mass
    usual = usual * (columns**2).mean(axis=1)
    if several := start.shape[1] > 1:
        start = start - start.mean(axis=1, keepdims=True)
    columns, target, total, pull = (
        each.astype(np.float32, copy=False)
        for each in (columns, target, total, usual.mean(1, keepdims=True))
    )

    def gradient(weights: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        own = vectors if len(vectors) < len(target) else slice(None)
        z = (weights.reshape(-1, len(columns)) @ columns).reshape(-1, *target.shape[1:])
        slope = loss.slope(z, target[own], total[own]).reshape(-1, columns.shape[1])
        found = (slope @ columns.T).reshape(weights.shape)
        # What all classes' weights have in common changes no risk, and is 0 at the minimum.
        return found + pull[own] * weights.mean(axis=1, keepdims=True) if several else found

    steps = _SHARED_STEPS, _SHARED_STEPS * (loss.smooth and start[0].size > _CHEAP_NEWTON)
    return descend(gradient, penalty, usual, start, _SHARED_TOLERANCE, steps)


@np.errstate(all="ignore")
def descend(
    loss_gradient: Callable[[np.ndarray, np.ndarray], np.ndarray],
    penalty: np.ndarray,
    usual: np.ndarray,
    start: np.ndarray,
    tolerance: float,
    steps: tuple[int, int],
) -> tuple[np.ndarray, np.ndarray]:
    """Many outcome vectors at once: their weights, and which of them converged.

    Shuffled outcomes leave a model near its baseline. On uncorrelated axes the loss's Hessian
    there is the diagonal `usual`, so scaled gradient steps (of Barzilai and Borwein's length) are
    almost Newton's, and cost two matrix products for all the vectors. `loss_gradient` is given
    the weights of those still pending, and their numbers. `steps` is how many may be taken in
    single precision, and then in double.
    """
    penalty, weights, scale = (
        each.astype(np.float32 if steps[0] else float)
        for each in (penalty, start, (usual + penalty) ** -0.5)
    )
    solved, converged = start.copy(), np.zeros(len(start), bool)
    pending = np.arange(len(start))
    length = longest = np.ones(len(start), weights.dtype)
    previous = None
    for step in range(sum(steps)):
        if step == steps[0]:
            weights = weights.astype(float)
        gradient = scale * (loss_gradient(weights, pending) + penalty * weights)
        if previous is not None:
            change = previous - gradient
            length = np.fmax(length * _dots(previous, change) / _dots(change, change), 0.01)
            longest = np.maximum(longest, length)
        # The longest step so far tells how flat the loss can be, and so how far off the minimum.
        done = np.sqrt(_dots(gradient, gradient)) * longest < tolerance
        weights = weights - length[:, None, None] * scale * gradient
        previous = gradient
        if done.any():
            solved[pending[done]], converged[pending[done]] = weights[done], True
            if done.all():
                break
            pending, weights, previous, scale, length, longest = (
                each[~done] for each in (pending, weights, previous, scale, length, longest)
            )
    else:  # the rest are nearer than they were, unless their steps ran away
        nearer = _dots(gradient, gradient)[~done] < 1
        solved[pending[nearer]] = weights[nearer]
    return solved, converged


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.vecdot(first.reshape(len(first), -1), second.reshape(len(first), -1))

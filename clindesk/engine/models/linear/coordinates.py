"""The lasso and the elastic net: Newton steps, each solved by coordinate descent.

They minimise the mean log loss plus λ(α‖β‖₁ + (1 − α)‖β‖²/2), with a free intercept.
"""

from collections.abc import Sequence

import numpy as np

from clindesk.engine.models.classifier import Training
from clindesk.engine.models.compiled import vector_kernel

_MOST_STEPS, _MOST_SWEEPS, _MOST_HALVINGS = 3000, 500, 30
_NEWCOMERS = 12  # at least so many features may join in one step


def solve(
    training: Training, vector: int, penalties: Sequence[tuple[float, float]], tolerance: float
) -> tuple[np.ndarray, bool]:
    """Weights, penalties (λ, α) × outputs × (features, then intercept), and whether all converged.

    Two classes have one output. Each fit starts where the next stronger penalty's ended.
    """
    rows, outcome = len(training.x), training.outcomes[vector]
    columns = np.vstack([training.x.T, np.ones(rows)])
    shares = np.ones(rows) if training.weights is None else training.weights[vector]
    targets = (outcome == np.arange(training.classes)[:, None]).astype(float)
    targets = targets[1:] if training.classes == 2 else targets
    problem = (np.ascontiguousarray(columns), targets, shares / shares.sum())
    weights = np.zeros((len(targets), len(columns)))
    path, converged = np.empty((len(penalties), *weights.shape)), True
    for at in sorted(range(len(penalties)), key=lambda at: penalties[at][::-1], reverse=True):
        strength, mix = penalties[at]
        converged &= _descend(*problem, weights, strength * mix, strength * (1 - mix), tolerance)
        path[at] = weights
    return path, converged


@vector_kernel
def _descend(columns, targets, shares, weights, l1, l2, tolerance):  # type: ignore[no-untyped-def]
    """Improves `weights` in place, one class against the rest at a time."""
    outputs, rows = targets.shape
    # Loops, since numba takes many seconds to compile an assignment to a slice.
    scores, rest, logits = np.zeros((outputs, rows)), np.zeros(rows), np.empty(rows)
    for output in range(outputs):
        for feature in range(len(columns)):
            if weights[output, feature]:
                _add(scores[output], weights[output, feature], columns[feature])
    for _ in range(_MOST_STEPS):
        worst = 0.0
        for output in range(outputs):
            for row in range(rows):
                if outputs > 1:
                    rest[row] = -np.inf
                    for other in range(outputs):
                        if other != output:
                            rest[row] = np.logaddexp(rest[row], scores[other, row])
                logits[row] = scores[output, row] - rest[row]
            own = weights[output]
            gap = _step(columns, targets[output], shares, own, logits, l1, l2, tolerance)
            for row in range(rows):
                scores[output, row] = logits[row] + rest[row]
            worst = max(worst, gap)
        if worst <= tolerance:
            return True
    return False


@vector_kernel
def _step(columns, target, shares, weights, logits, l1, l2, tolerance):  # type: ignore[no-untyped-def]
    """One Newton step, in place. Gives how far from optimal the weights were before it."""
    last = len(weights) - 1
    risks = 1 / (1 + np.exp(-logits))
    residuals = shares * (risks - target)
    gradient, gaps = np.empty(last + 1), np.empty(last + 1)
    for at in range(last + 1):
        gradient[at] = _dot(columns[at], residuals)
        if at == last:
            gaps[at] = abs(gradient[at])
        elif weights[at] == 0:
            gaps[at] = abs(gradient[at]) - l1
        else:
            gaps[at] = abs(gradient[at] + l2 * weights[at] + l1 * np.sign(weights[at]))
    gap = gaps.max()
    if gap <= tolerance:
        return gap

    moving = weights != 0
    moving[last] = True
    for at in np.argsort(-gaps)[: _NEWCOMERS + 2 * moving.sum()]:
        moving[at] |= gaps[at] > 0
    active = np.flatnonzero(moving)
    curvature = shares * np.maximum(risks * (1 - risks), 1e-9)
    hessian = np.empty((len(active), len(active)))
    for a in range(len(active)):
        weighted = curvature * columns[active[a]]
        for b in range(a + 1):
            hessian[a, b] = hessian[b, a] = _dot(weighted, columns[active[b]])
    start = weights[active]
    change = _sweeps(hessian, gradient[active], start, l1, l2, gap * min(0.1, gap)) - start

    shift = np.zeros(len(logits))
    for a in range(len(active)):
        _add(shift, change[a], columns[active[a]])
    if np.abs(shift).max() > 0.5:  # a shorter step cannot overshoot
        before = _objective(logits, target, shares, start, l1, l2)
        for _ in range(_MOST_HALVINGS):
            if _objective(logits + shift, target, shares, start + change, l1, l2) <= before:
                break
            _add(shift, -0.5, shift)
            _add(change, -0.5, change)
    for a in range(len(active)):
        weights[active[a]] = start[a] + change[a]
    _add(logits, 1.0, shift)
    return gap


@vector_kernel
def _sweeps(hessian, gradient, start, l1, l2, tolerance):  # type: ignore[no-untyped-def]
    """The minimum of the penalised quadratic. The last weight is free, and `gradient` is spent."""
    weights, last = start.copy(), len(start) - 1
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for at in range(last + 1):
            pull = hessian[at, at] * weights[at] - gradient[at]
            if at == last:
                new = pull / hessian[at, at]
            elif abs(pull) > l1:
                new = (pull - l1 * np.sign(pull)) / (hessian[at, at] + l2)
            else:
                new = 0.0
            change = new - weights[at]
            if change != 0:
                weights[at] = new
                for other in range(last + 1):
                    gradient[other] += change * hessian[at, other]
                largest = max(largest, abs(change) * hessian[at, at])
        if largest <= tolerance:
            break
    return weights


@vector_kernel
def _objective(logits, target, shares, weights, l1, l2):  # type: ignore[no-untyped-def]
    slopes = weights[:-1]
    loss = _dot(shares, np.logaddexp(0.0, logits) - target * logits)
    return loss + l1 * np.abs(slopes).sum() + l2 / 2 * _dot(slopes, slopes)


@vector_kernel
def _add(total, times, values):  # type: ignore[no-untyped-def]
    for at in range(len(total)):
        total[at] += times * values[at]


@vector_kernel
def _dot(a, b):  # type: ignore[no-untyped-def]
    total = 0.0
    for at in range(len(a)):
        total += a[at] * b[at]
    return total

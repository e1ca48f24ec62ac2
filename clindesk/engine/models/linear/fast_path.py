"""Logistic regression and the linear SVM, for many values of C and many outcome vectors."""

from collections.abc import Iterator, Sequence

import numpy as np

from clindesk.engine.models.classifier import FEW_VECTORS, Arrays, Training
from clindesk.engine.models.distinct_rows import class_weights, distinct
from clindesk.engine.models.linear import descent, losses

_FIRM = 10.0  # up to this C, the penalty alone keeps collinear features apart
_CELLS_AT_ONCE = 100_000  # keeps the vectors solved together in the processor's cache


def fit(training: Training, c: float, hinge: bool) -> Arrays:
    problem = _Problem(training.only(0), hinge, c)
    weights, converged = next(problem.solve([c]))
    return _arrays(weights[0, 0] @ problem.basis.T, problem.centre, converged, problem.loss)


def _arrays(coef: np.ndarray, centre: np.ndarray, converged: bool, loss: losses.Loss) -> Arrays:
    """A model's arrays, from outputs × terms (the intercept last) for rows less their `centre`."""
    intercept = coef[:, -1] - coef[:, :-1] @ centre
    if isinstance(loss, losses.Multinomial):
        intercept -= intercept.mean()
    return {"coef": coef[:, :-1].copy(), "intercept": intercept, "converged": np.array(converged)}


def refined(training: Training, coef: np.ndarray, levels: np.ndarray) -> Arrays:
    """Logistic regression at C = 1, from weights and mean scores that are nearly its own."""
    classes, centre = training.classes, training.x.mean(axis=0)
    loss = losses.Binomial() if classes == 2 else losses.Multinomial()
    counts = class_weights(np.arange(len(training.x)), training.outcomes, classes, training.weights)
    columns, penalty = _with_ones(training.x - centre).T, np.append(np.ones(len(centre)), 0)
    target, total = counts[0, -len(coef) :], counts[0].sum(axis=0, keepdims=True)
    start = np.column_stack([coef, levels])
    weights, converged = descent.newton(loss, columns, penalty, target, total, start)
    return _arrays(weights, centre, converged, loss)


def values(training: Training, cs: Sequence[float], hinge: bool, x: np.ndarray) -> np.ndarray:
    """Values of C × vectors × rows × outputs: the linear scores of `x`."""
    problem = _Problem(training, hinge, max(cs))
    weights = np.concatenate([weights for weights, _ in problem.solve(cs)], axis=1)
    rows, place = distinct(x)  # identical rows must tie exactly
    columns = (_with_ones(rows - problem.centre) @ problem.basis).T
    z = (weights.reshape(-1, len(columns)) @ columns).take(place, axis=1)
    return z.reshape(*weights.shape[:-1], len(x)).swapaxes(2, 3)


class _Problem:
    """The distinct training rows, on uncorrelated axes.

    An L2 penalty is the same on any axes, and gives no weight to those along which no row lies.
    So there are never more terms than rows. Where none of this helps, the axes stay as they are.
    """

    def __init__(self, training: Training, hinge: bool, highest_c: float) -> None:
        self.training = training
        rows, self.place = distinct(training.x)
        few = len(training.outcomes) < FEW_VECTORS and rows.shape[1] < len(rows)
        find_axes = _unturned if few and highest_c <= _FIRM else principal_axes
        self.loss: losses.Loss
        if hinge:
            self.loss = losses.SquaredHinge()
            self.centre = np.zeros(rows.shape[1])
            self.basis = find_axes(_with_ones(rows))
        else:
            self.loss = losses.Binomial() if training.classes == 2 else losses.Multinomial()
            self.centre = rows.mean(axis=0)
            axes = find_axes(rows - self.centre)
            self.basis = np.zeros((len(axes) + 1, axes.shape[1] + 1))
            self.basis[:-1, :-1], self.basis[-1, -1] = axes, 1
        self.columns = self.basis.T @ _with_ones(rows - self.centre).T

    def solve(self, cs: Sequence[float]) -> Iterator[tuple[np.ndarray, bool]]:
        """Weights for each run of vectors in turn: values of C × vectors × outputs × terms."""
        outcomes, classes = self.training.outcomes, self.training.classes
        at_once = max(FEW_VECTORS, 2 * _CELLS_AT_ONCE // (self.columns.shape[1] * classes))
        for run in np.array_split(np.arange(len(outcomes)), max(1, len(outcomes) // at_once)):
            weights = None if self.training.weights is None else self.training.weights[run]
            counts = class_weights(self.place, outcomes[run], classes, weights)
            total = counts.sum(axis=1, keepdims=True)
            target = counts[:, 1:] if classes == 2 else counts
            if isinstance(self.loss, losses.SquaredHinge):  # each class against the rest
                total = total.repeat(target.shape[1], axis=0)
                target = target.reshape(total.shape)
            path, converged = self._path(cs, target, total)
            yield path.reshape(len(cs), len(run), -1, len(self.columns)), converged

    def _path(
        self, cs: Sequence[float], target: np.ndarray, total: np.ndarray
    ) -> tuple[np.ndarray, bool]:
        """Weights from the strongest penalty to the weakest, each starting where the last ended."""
        weights = np.zeros((*target.shape[:2], len(self.columns)))
        weights[..., -1] = self.loss.baseline(target.sum(axis=-1) / total.sum(axis=-1))
        path = np.empty((len(cs), *weights.shape))
        all_converged = True
        for index in np.argsort(cs):
            penalty = np.full(len(self.columns), 1 / cs[index])
            penalty[-1] *= self.loss.penalises_intercept
            shared = (self.loss, self.columns, penalty)
            converged = np.zeros(len(weights), bool)
            if len(weights) >= FEW_VECTORS:
                weights, converged = descent.together(*shared, target, total, weights)
                converged &= self.loss.smooth
            for left in np.flatnonzero(~converged):
                weights[left], converged[left] = descent.newton(
                    *shared, target[left], total[left], weights[left]
                )
            path[index] = weights
            all_converged &= bool(converged.all())
        return path, all_converged


def _with_ones(x: np.ndarray) -> np.ndarray:
    return np.column_stack([x, np.ones(len(x))])


def _unturned(x: np.ndarray) -> np.ndarray:
    return np.eye(x.shape[1])


def principal_axes(x: np.ndarray) -> np.ndarray:
    """Features × axes: the principal axes along which the rows have any extent."""
    wide = x.shape[1] > len(x)
    extents, axes = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    kept = extents > 1e-12 * max(extents[-1], 1e-12)
    return x.T @ (axes[:, kept] / np.sqrt(extents[kept])) if wide else axes[:, kept]

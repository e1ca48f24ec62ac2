"""Draws for one predictor's empty cells, from equations that follow the chain as it moves."""

from abc import ABC, abstractmethod

import numpy as np

from clindesk.engine.data.spread import deviation
from clindesk.engine.regression.likelihood import maximise
from clindesk.engine.regression.logistic import LogisticLikelihood

DONORS = 5
_RIDGE = 1e-5  # for each row; it only keeps collinear terms from failing the fit
_PRIOR = 0.1  # keeps a rare category's coefficients finite
_SETTLED = 0.1  # a Newton step; the one that is then taken leaves an error of about its square
_SHORT = 0.25  # of the variance of a draw: a step so short is the last one needed
_MOST_STEPS = 4  # with an old inverse, before it is renewed
_TIED = 4  # decimals of a standardised prediction


class Draws(ABC):
    """Draws a column's empty cells from `features`, which changes in place, and the `known` rows.

    A round changes few cells. So each equation is kept, and brought up to date by Newton steps with
    the inverse information that it last had: a pass over the rows, where a fit takes dozens.
    """

    _targets: np.ndarray  # equations × rows
    _counted: np.ndarray  # equations × rows: 1 where the equation learns from the row
    _penalty: float
    _variance = 1.0  # of the targets about the equations, where that is not in the information

    def __init__(
        self, features: np.ndarray, used: np.ndarray, known: np.ndarray, values: np.ndarray
    ) -> None:
        self._features, self._used, self._known, self._values = features, used, known, values
        targets, counted = self._equations()
        self._targets, self._counted = np.zeros((2, len(targets), len(features)), "f4")
        self._targets[:, known], self._counted[:, known] = targets, counted
        self._coefficients = np.zeros((len(targets), features.shape[1]), "f4")
        self._inverses = np.zeros((len(targets), len(used), len(used)))
        # Residuals are smaller than errors, by the share of the rows that the fit has used up.
        rows = self._counted.sum(axis=1, keepdims=True)
        self._widening = np.sqrt(rows / np.maximum(rows - len(used), rows / 4))

    @abstractmethod
    def _equations(self) -> tuple[np.ndarray, np.ndarray]:
        """`_targets` and `_counted`, for the known rows."""

    @abstractmethod
    def _expected(self, linear: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def _fitted(
        self, x: np.ndarray, target: np.ndarray, start: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """One equation's coefficients and information. The last column of `x` is 1."""

    @abstractmethod
    def draw(
        self, rows: np.ndarray, weights: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """A value for each of these rows. `weights` are a bootstrap's, for all rows."""

    def refit(self) -> None:
        features = self._features[:, self._used].astype(float)
        for at, counted in enumerate(self._counted > 0):
            start = self._coefficients[at, self._used].astype(float)
            found, information = self._fitted(features[counted], self._targets[at, counted], start)
            self._coefficients[at, self._used] = found
            self._inverses[at] = np.linalg.inv(information)

    def _residuals(self) -> np.ndarray:
        expected = self._expected(self._coefficients @ self._features.T)
        return np.asarray((self._targets - expected) * self._counted)

    def _step(self, gradients: np.ndarray) -> np.ndarray:
        steps = np.zeros_like(self._coefficients)
        steps[:, self._used] = (self._inverses @ gradients[:, self._used, None])[..., 0]
        return steps

    def _bootstrapped(self, weights: np.ndarray) -> np.ndarray:
        """Equations × features: the coefficients under these weights, to first order."""
        for _ in range(_MOST_STEPS):
            residuals = self._residuals()
            gradients = residuals @ self._features - self._penalty * self._coefficients
            steps = self._step(gradients)
            longest = (steps * gradients).sum(axis=1).max() / self._variance / len(self._used)
            if longest > 1 / _SHORT:
                break
            self._coefficients += steps
            if longest < _SHORT:
                break
        if longest >= _SHORT:
            self.refit()
            residuals = self._residuals()
        moved = self._step((residuals * (weights - 1)) @ self._features)
        return np.asarray(self._coefficients + self._widening * moved)


class NumberDraws(Draws):
    """Predictive mean matching: the value of a row whose predicted value is near its own."""

    def _equations(self) -> tuple[np.ndarray, np.ndarray]:
        self._penalty = _RIDGE * len(self._known)
        centred = self._values - self._values.mean()
        return centred[None] / (deviation(centred) or 1), np.ones((1, len(centred)))

    def _expected(self, linear: np.ndarray) -> np.ndarray:
        return linear

    def _fitted(
        self, x: np.ndarray, target: np.ndarray, start: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        information = x.T @ x + self._penalty * np.eye(x.shape[1])
        found = np.linalg.solve(information, target @ x)
        self._variance = max(float(np.var(target - x @ found)), _RIDGE)
        return found, information

    def draw(
        self, rows: np.ndarray, weights: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        aims = self._features[rows] @ self._bootstrapped(weights)[0]
        predicted = (self._features @ self._coefficients[0])[self._known].round(_TIED)
        order = np.argsort(predicted, kind="stable")
        predicted, reach = predicted[order], min(DONORS, len(order))
        first = np.searchsorted(predicted, aims) - (reach + random.integers(2, size=len(aims))) // 2
        matched = predicted[
            first.clip(0, len(order) - reach) + random.integers(reach, size=len(aims))
        ]
        # Rows with equal predictions are common, so the donor is drawn among all of them.
        tied = (np.searchsorted(predicted, matched, side) for side in ("left", "right"))
        totals = np.append(0, weights[self._known][order].cumsum(dtype=float))
        donors = np.searchsorted(totals, random.uniform(*(totals[end] for end in tied)), "right")
        return np.asarray(self._values[order[donors.clip(1, len(order)) - 1]])


class CategoryDraws(Draws):
    """A logistic regression for each category in turn, against those that are rarer."""

    _penalty = _PRIOR

    def _equations(self) -> tuple[np.ndarray, np.ndarray]:
        levels, codes, counts = np.unique(self._values, return_inverse=True, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        self._levels, ranks = levels[order], np.argsort(order)[codes]
        turns = np.arange(len(levels) - 1)[:, None]
        return ranks == turns, ranks >= turns

    def _expected(self, linear: np.ndarray) -> np.ndarray:
        return np.asarray((1 + np.tanh(linear / 2)) / 2)

    def _fitted(
        self, x: np.ndarray, target: np.ndarray, start: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        likelihood = LogisticLikelihood(x[:, :-1], target > 0, np.ones(len(x)), _PRIOR)
        found = maximise(likelihood, start, settled=_SETTLED)
        assert found is not None  # the prior keeps the maximum finite
        return found.coefficients, found.information

    def draw(
        self, rows: np.ndarray, weights: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        chosen = np.ones((len(self._levels), len(rows)), bool)  # the rarest takes what is left
        if len(self._levels) > 1:
            risks = self._expected(self._bootstrapped(weights) @ self._features[rows].T)
            chosen[:-1] = random.random(risks.shape) < risks
        return np.asarray(self._levels[chosen.argmax(axis=0)])

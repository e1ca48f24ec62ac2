"""Regression imputation: an empty cell is estimated from its row's other predictors."""

from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.rounding import rounded_out
from clindesk.engine.data.spread import deviation

_MOST_INPUTS = 20
_RIDGE = 5.0  # on standardised inputs: as if five more rows showed no link


@dataclass(frozen=True, eq=False)
class Imputation:
    """A linear regression for each column: a number, or the indicator of one category."""

    source: np.ndarray  # columns: the predictor
    level: np.ndarray  # columns: the category, or -1 for a number
    constant: np.ndarray  # columns
    weights: np.ndarray  # columns × columns: a row is one regression
    limits: np.ndarray  # columns × 2: the lowest and highest value seen, rounded outwards
    two_valued: np.ndarray  # columns: whether nothing lies between those

    def estimated(self, x: np.ndarray, usual: np.ndarray) -> np.ndarray:
        """Rows × predictors with no gaps. `usual` is `x` with the usual values in its gaps."""
        filled, empty = usual.copy(), np.isnan(x)
        rows = np.flatnonzero(empty.any(axis=1))
        fitted = _columns(usual[rows], self.source, self.level) @ self.weights.T + self.constant
        for predictor in np.intersect1d(np.flatnonzero(empty.any(axis=0)), self.source).tolist():
            own, gaps = np.flatnonzero(self.source == predictor), empty[rows, predictor]
            filled[rows[gaps], predictor] = self._values(own, fitted[gaps][:, own])
        return filled

    def _values(self, own: np.ndarray, fitted: np.ndarray) -> np.ndarray:
        if self.level[own[0]] >= 0:
            return self.level[own[fitted.argmax(axis=1)]]
        low, high = self.limits[own[0]]
        if self.two_valued[own[0]]:
            return np.where(fitted[:, 0] > (low + high) / 2, high, low)
        return fitted[:, 0].clip(low, high)


def _columns(x: np.ndarray, source: np.ndarray, level: np.ndarray) -> np.ndarray:
    return np.where(level < 0, x[:, source], x[:, source] == level)


def learn_imputation(
    x: np.ndarray, usual: np.ndarray, predictors: tuple[Predictor, ...]
) -> Imputation:
    """An estimator of every predictor with a value, since a later patient may lack any."""
    seen = ~np.isnan(x)
    pairs = [
        (at, level)
        for at in np.flatnonzero(seen.any(axis=0)).tolist()
        for level in (np.unique(usual[:, at]) if predictors[at].levels else (-1,))
    ]
    source, level = np.array(pairs, dtype=int).reshape(-1, 2).T
    columns = _columns(usual, source, level)
    constant, weights = np.zeros(len(source)), np.zeros((len(source), len(source)))
    whole = _moments(columns)
    for predictor in np.unique(source).tolist():
        known = seen[:, predictor]
        mean, spread, products = whole if known.all() else _moments(columns[known])
        for column in np.flatnonzero(source == predictor).tolist():
            others = np.flatnonzero(source != predictor)
            inputs = others[np.argsort(-abs(products[column, others]))[:_MOST_INPUTS]]
            ridged = products[np.ix_(inputs, inputs)] + _RIDGE * np.eye(len(inputs))
            slopes = np.linalg.solve(ridged, products[inputs, column])
            weights[column, inputs] = slopes * spread[column] / spread[inputs]
            constant[column] = mean[column] - weights[column] @ mean
    two_valued = np.array([bool(predictors[at].two_values) for at in source.tolist()], dtype=bool)
    limits = np.column_stack([columns.min(axis=0), columns.max(axis=0)])
    for own in np.flatnonzero(~two_valued & (level < 0)).tolist():
        low, high = limits[own].tolist()
        limits[own] = rounded_out(low, high - low, False), rounded_out(high, high - low, True)
    return Imputation(source, level, constant, weights, limits, two_valued)


def _moments(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Means, standard deviations, and the cross-products of the standardised columns."""
    mean = columns.mean(axis=0)
    spread = np.where(np.ptp(columns, axis=0) > 0, deviation(columns, axis=0), 1.0)
    standardised = (columns - mean) / spread
    return mean, spread, standardised.T @ standardised

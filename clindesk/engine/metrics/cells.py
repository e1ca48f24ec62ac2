"""The 2 × 2 table of an unfitted rule, whose metrics cost the same for any number of rows."""

from typing import NamedTuple

import numpy as np

from clindesk.engine.metrics.estimates import Performance
from clindesk.engine.metrics.intervals import Sample
from clindesk.engine.metrics.predictions import Predictions

_IS_CASE, _FLAGGED = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])  # of each cell


class Rows(NamedTuple):
    """The rows on which a rule is judged."""

    is_case: np.ndarray
    weights: np.ndarray | None
    patients: np.ndarray | None  # None if nobody has several rows


class Cells(Performance):
    """Each cell stands in for its rows, as one row that weighs what they do together.

    `flagged` is rows, or repeats × rows. Variances are multiplied by `allowance`.
    """

    def __init__(self, rows: Rows, flagged: np.ndarray, allowance: float = 1.0) -> None:
        cells, weights = 2 * rows.is_case.view(np.uint8) + np.atleast_2d(flagged), rows.weights
        totals = squares = np.mean([np.bincount(each, weights, 4) for each in cells], axis=0)
        if weights is not None:
            squares = np.mean([np.bincount(each, weights**2, 4) for each in cells], axis=0)
        products = [np.diag(squares)]
        if (patients := rows.patients) is not None:
            size = 4 * (patients.max(initial=0) + 1)
            held = (np.bincount(4 * patients + c, weights, size).reshape(-1, 4) for c in cells)
            products.append(np.mean([each.T @ each for each in held], axis=0))
        self.tn, self.fp, self.fn, self.tp = totals.tolist()
        risks, folds = np.eye(2)[_FLAGGED][None], np.zeros((1, 4), int)
        table = Predictions(_IS_CASE, risks, folds, np.arange(4), 1, fixed=True, weights=totals)
        super().__init__(table, _FLAGGED[None])
        self.sample = _CellSample(table, allowance * np.array(products))

    @property
    def flagged_share(self) -> float:
        return (self.tp + self.fp) / (self.tp + self.fp + self.fn + self.tn or np.nan)


class _CellSample(Sample):
    """A sample by cells. `products` sum one cell's weight × another's, over rows and patients."""

    def __init__(self, table: Predictions, products: np.ndarray) -> None:
        super().__init__(table)
        totals = np.where(table.row_weights > 0, table.row_weights, 1)
        self._products = products / np.outer(totals, totals)

    def variance(self, influence: np.ndarray) -> float:
        by_cell = influence.ravel()
        return float((self._products @ by_cell @ by_cell).max())

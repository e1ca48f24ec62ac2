"""Predictors that say nearly the same, so that a short model could have kept either."""

import numpy as np

from clindesk.engine.data.dataset import Dataset

NEAR = 0.7  # a rank correlation, of either sign
_MOST_ROWS = 2_000


def near_copies(dataset: Dataset, kept: list[int]) -> dict[int, dict[int, float]]:
    """For each kept predictor, the others that are near it with their correlations, nearest first.

    Categories of three or more levels have no order, and so no copies.
    """
    x = dataset.x[:: -(-len(dataset) // _MOST_ROWS)]
    ranks = np.full(x.shape, np.nan)
    for at, predictor in enumerate(dataset.predictors):
        if len(predictor.levels) <= 2:
            known = ~np.isnan(x[:, at])
            own, ordered = x[known, at], np.sort(x[known, at])
            ranks[known, at] = ordered.searchsorted(own) + ordered.searchsorted(own, "right")
    found = {}
    for at in kept:
        own = _correlations(ranks[:, [at]], ranks)
        own[kept] = 0
        order = np.argsort(-abs(own), kind="stable")[: (abs(own) >= NEAR).sum()]
        found[at] = dict(zip(order.tolist(), own[order].tolist(), strict=True))
    return found


def _correlations(one: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Correlations in the rows that have both; 0 if those are under half of the first's rows."""
    both = ~np.isnan(one + others)
    counts = both.sum(axis=0)
    a, b = (np.where(both, each, 0) for each in (one, others))
    a, b = ((each - each.sum(axis=0) / counts.clip(1)) * both for each in (a, b))
    spread = np.sqrt((a * a).sum(axis=0) * (b * b).sum(axis=0)).clip(1e-12)
    return np.where(2 * counts >= (~np.isnan(one)).sum(), (a * b).sum(axis=0) / spread, 0)

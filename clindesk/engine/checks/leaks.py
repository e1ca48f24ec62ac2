"""Predictors that give the outcome away, by their values or by being empty."""

import math
from collections.abc import Iterator

import numpy as np

from clindesk.engine.dataset import Dataset
from clindesk.text import Finding

# A leak settles nearly all that guessing gets wrong. The best honest markers in public tables
# (tumour size in the breast cancer table, single genes in the colon table) stay under 0.8.
_SETTLED = 0.95
_BY_CHANCE = 0.01  # of any one predictor in the table doing so by luck


def leaks(dataset: Dataset) -> Iterator[Finding]:
    """A predictor leaks if guessing the commonest class for each of its values is nearly perfect.

    A number is cut at its best threshold, or taken value by value where it has few.
    """
    counts = dataset.class_counts
    allowed = (1 - _SETTLED) * (len(dataset) - counts.max())
    evidence = math.lgamma(len(dataset) + 1) - sum(math.lgamma(count + 1) for count in counts)
    needed = math.log(len(dataset.predictors) / _BY_CHANCE)
    for start in range(0, len(dataset.predictors), 64):
        block = np.ascontiguousarray(dataset.x[:, start : start + 64].T)
        for offset, (by_cut, by_value, values, by_emptiness) in enumerate(_errors(block, dataset)):
            predictor = dataset.predictors[start + offset]
            # With a guess for each of many values, few rows are left to prove anything.
            by_value_counts = evidence - values * math.log(len(counts)) > needed
            if by_emptiness <= allowed and evidence > needed:
                yield Finding("outcome-leak", "serious", (predictor.name,), {"by": "emptiness"})
            elif (by_value <= allowed and by_value_counts and values <= len(dataset) / 4) or (
                by_cut <= allowed and evidence > needed and not predictor.levels
            ):
                yield Finding("outcome-leak", "serious", (predictor.name,), {"by": "values"})


def _errors(block: np.ndarray, dataset: Dataset) -> np.ndarray:
    """Predictors × (errors at the best cut, errors by value, values, errors by emptiness)."""
    rows, counts = len(dataset), dataset.class_counts
    order = np.argsort(block, axis=1)
    values, outcome = np.take_along_axis(block, order, axis=1), dataset.outcome[order]
    empty = np.isnan(values)
    values[empty] = np.inf
    last = np.ones(values.shape, dtype=bool)  # of a run of equal values
    last[:, :-1] = values[:, 1:] != values[:, :-1]
    predictor, end = np.nonzero(last)
    below = np.array([np.cumsum(outcome == k, axis=1)[predictor, end] for k in range(len(counts))])
    starts = np.flatnonzero(np.diff(predictor, prepend=-1))

    by_cut = below.max(axis=0) + (counts[:, None] - below).max(axis=0)
    within = np.diff(below, axis=1, prepend=0)
    within[:, starts] = below[:, starts]
    missing = np.array([(empty & (outcome == k)).sum(axis=1) for k in range(len(counts))])
    return np.column_stack(
        [
            rows - np.maximum.reduceat(by_cut, starts),
            rows - np.add.reduceat(within.max(axis=0), starts),
            last.sum(axis=1),
            rows - missing.max(axis=0) - (counts[:, None] - missing).max(axis=0),
        ]
    )

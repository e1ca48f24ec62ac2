"""Identical rows, common where predictors take few values, merged into one with a weight."""

from functools import lru_cache

import numpy as np


@lru_cache(maxsize=16)
def _factors(count: int) -> np.ndarray:
    return np.cumprod(np.full(count, 0x9E3779B97F4A7C15, np.uint64))


def distinct(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of `x`, and each row's place among them."""
    # Sorting one hash for each row is several times quicker than sorting the rows.
    bits = np.ascontiguousarray(x, np.float64).view(np.uint64)
    hashes = (bits ^ (bits >> 32)) @ _factors(x.shape[1])
    ordered = np.sort(hashes)
    if (ordered[1:] == ordered[:-1]).any():
        hashes, place = np.unique(hashes, return_inverse=True)
        examples = np.empty(len(hashes), np.intp)
        examples[place] = np.arange(len(x))
        rows = x[examples]
        if np.array_equal(rows[place], x):
            return rows, place
    return x, np.arange(len(x))


def class_weights(
    place: np.ndarray, outcomes: np.ndarray, classes: int, weights: np.ndarray | None
) -> np.ndarray:
    """Vectors × classes × distinct rows: how much of each class a distinct row stands for."""
    shape = (len(outcomes), classes, place.max() + 1)
    if shape[2] == len(place):  # no two rows are alike, so each is in its own place
        held = outcomes[:, None] == np.arange(classes)[:, None]
        exact = np.float32 if len(outcomes) > 1 else np.float64  # shuffles are solved in single
        return held.astype(exact) if weights is None else held * weights[:, None]
    cells = (outcomes + classes * np.arange(len(outcomes))[:, None]) * shape[2] + place
    flat = None if weights is None else weights.ravel()
    return np.bincount(cells.ravel(), flat, np.prod(shape)).reshape(shape).astype(np.float64)

"""The Gaussian (RBF) kernel, a block of rows at a time so that memory stays small."""

from collections.abc import Iterator

import numpy as np

from clindesk.engine.models.distinct_rows import distinct

_ENTRIES_AT_ONCE = 50_000


def exponents(
    x: np.ndarray, others: np.ndarray, gamma: float
) -> Iterator[tuple[slice, np.ndarray]]:
    """Blocks of `-gamma · distance²`, held above the point where the kernel would underflow."""
    left = np.column_stack([x, (x**2).sum(axis=1), np.ones(len(x))])
    right = -gamma * np.column_stack([-2 * others, np.ones(len(others)), (others**2).sum(axis=1)])
    at_once = max(64, _ENTRIES_AT_ONCE // max(1, len(others)))
    for start in range(0, len(x), at_once):
        block = slice(start, start + at_once)
        values = left[block] @ right.T
        yield block, values.clip(-80, 0, out=values)


def sums(x: np.ndarray, support: np.ndarray, gamma: float, dual: np.ndarray) -> np.ndarray:
    """The kernel between `x` and `support`, times `dual`."""
    rows, place = distinct(x)
    found = np.empty((len(rows), dual.shape[1]))
    for block, values in exponents(rows, support, gamma):
        found[block] = np.exp(values, out=values) @ dual
    return found[place]

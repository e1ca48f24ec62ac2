"""Rows in order of time."""

import numpy as np

_FEW = 300  # values, below which the plain stable sort is as quick


def stable_order(values: np.ndarray, last: np.ndarray | None = None) -> np.ndarray:
    """A stable argsort along the last axis, with the rows under `last` after their equals.

    Two unstable sorts use vector instructions, and take a fraction of the time of a stable one.
    """
    count = values.shape[-1]
    if values.size < _FEW:
        return np.lexsort((values,) if last is None else (last, values))
    order, ordered = values.argsort(), np.sort(values)
    keys = np.zeros(values.shape, np.int64)
    np.not_equal(ordered[..., 1:], ordered[..., :-1], out=keys[..., 1:], casting="unsafe")
    keys = keys.cumsum(axis=-1) << 1
    if last is not None:
        keys |= np.take_along_axis(last, order, -1)
    keys <<= count.bit_length()
    keys |= order
    keys.sort()
    return keys & (1 << count.bit_length()) - 1

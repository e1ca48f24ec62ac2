"""A standard deviation that holds for a measurement in any unit."""

from typing import Any

import numpy as np


def deviation(values: np.ndarray, axis: int | None = None, ddof: int = 0) -> Any:
    """The SD, bit for bit as `values.std`, but squares of values near 1e-170 do not vanish."""
    exponent = np.frexp(np.abs(values).max(axis=axis, keepdims=True, initial=0))[1]
    if (exponent > -300).all():
        return values.std(axis=axis, ddof=ddof)
    return np.ldexp(np.ldexp(values, -exponent).std(axis=axis, ddof=ddof), exponent.squeeze(axis))

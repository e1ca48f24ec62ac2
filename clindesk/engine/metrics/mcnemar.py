"""Two yes/no tests on the same patients."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from clindesk.engine.metrics.intervals import NOT_DEFINED, Estimate, wald


class Discordance(NamedTuple):
    """How two tests differ within one class."""

    only_first: float  # rows that the first alone gets right
    only_second: float
    difference: Estimate  # of the shares that are right, the first minus the second
    p: float


def mcnemar(
    first: np.ndarray, second: np.ndarray, weights: np.ndarray | None, patients: np.ndarray | None
) -> Discordance:
    """McNemar's test and Bonett and Price's interval, from whether each test is right on each row.

    The test is exact. With weights or several rows for a patient it is the large-sample
    test on each patient's sum, which never counts repeated rows for more than rows.
    """
    exact = weights is None and patients is None
    weights = np.ones(len(first)) if weights is None else weights
    if not (total := float(weights.sum())):
        return Discordance(0, 0, NOT_DEFINED, math.nan)
    lead = weights * (first.astype(float) - second)
    ahead, behind = float(lead[lead > 0].sum()), abs(float(lead[lead < 0].sum()))
    squares = float(lead @ lead)
    if patients is not None:
        squares = max(squares, float((np.bincount(patients, lead) ** 2).sum()))
    if exact or not squares:
        p = min(1.0, 2 * scipy.special.bdtr(min(ahead, behind), round(ahead + behind), 0.5))
    else:
        p = math.erfc(abs(ahead - behind) / math.sqrt(2 * squares))
    centre = (ahead - behind) / (total + 2)
    reach = wald(centre, ((squares + 2) / (total + 2) - centre**2) / (total + 2))
    difference = Estimate((ahead - behind) / total, max(reach.low, -1), min(reach.high, 1))
    return Discordance(ahead, behind, difference, float(p))

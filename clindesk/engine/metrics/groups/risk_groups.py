"""Rows in thirds of predicted risk, and what happened in each."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.metrics.kinds.timed import observed_risk
from clindesk.engine.metrics.predictions import Predictions

_FEWEST = 10  # patients in a group


@dataclass(frozen=True, eq=False)
class RiskGroup:
    rows: np.ndarray  # a mask
    low: float  # its risks reach this, and stay under `high`
    high: float
    events: int  # seen by the horizon
    predicted: float
    observed: Estimate


def risk_groups(predictions: Predictions) -> list[RiskGroup]:
    """From the lowest risks up, cut at round figures. Fewer than three if ties or size demand it.

    It takes the first repeat: a mean over the repeats would be a steadier model than the one used.
    """
    follow_up, patients = predictions.follow_up, predictions.patients
    assert follow_up is not None
    risks, edges = predictions.risks[0, :, predictions.positive], [-np.inf]
    for third in np.quantile(risks, (1 / 3, 2 / 3)).tolist():
        cut = float(f"{third:.2g}")
        sides = (risks >= edges[-1]) & (risks < cut), risks >= cut
        if all(len(np.unique(patients[side])) >= _FEWEST for side in sides):
            edges.append(cut)
    groups = []
    for low, high in pairwise([*edges, np.inf]):
        rows = (risks >= low) & (risks < high)
        own = follow_up[rows]
        seen = observed_risk(own, patients[rows])
        groups.append(RiskGroup(rows, low, high, int(own.is_case.sum()), risks[rows].mean(), seen))
    return groups

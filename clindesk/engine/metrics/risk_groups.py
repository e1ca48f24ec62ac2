"""Rows in thirds of predicted risk, and what happened in each."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from clindesk.engine.data.small_counts import FEWEST_PATIENTS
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


def risk_groups(predictions: Predictions, inputs: np.ndarray | None = None) -> list[RiskGroup]:
    """Groups from the lowest risks up, cut at round figures: three, if ties and size allow.

    It takes the first repeat: a mean over the repeats would be a steadier model than the one used.
    `inputs` is rows × what the model reads. Rows that agree in it stay together.
    """
    follow_up, patients = predictions.follow_up, predictions.patients
    assert follow_up is not None
    risks, edges = predictions.risks[0, :, predictions.positive], [-np.inf]
    placed = risks if inputs is None else _shared(risks, inputs)
    for share in (1 / 3, 2 / 3):
        cut = _cut(placed, share)
        sides = (placed >= edges[-1]) & (placed < cut), placed >= cut
        if all(len(np.unique(patients[side])) >= _FEWEST for side in sides):
            edges.append(cut)
    groups = []
    for low, high in pairwise([*edges, np.inf]):
        rows = (placed >= low) & (placed < high)
        own = follow_up[rows]
        seen = observed_risk(own, patients[rows])
        groups.append(RiskGroup(rows, low, high, int(own.is_case.sum()), risks[rows].mean(), seen))
    return groups


def _shared(risks: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """Rows: the mean risk of the rows alike, whose own differ only by the fold that tested them.

    A few rows keep their own, since each one's outcome was in the model that scored the others.
    """
    filled = np.nan_to_num(inputs, nan=np.inf)
    _, kind, counts = np.unique(filled, axis=0, return_inverse=True, return_counts=True)
    means = np.bincount(kind, risks) / counts
    return np.where(counts[kind] >= FEWEST_PATIENTS, means[kind], risks)


def _cut(risks: np.ndarray, share: float) -> float:
    """A round figure with about that share below it. Among equal risks, at their nearer end."""
    third = float(np.quantile(risks, share))
    if (risks == third).sum() < _FEWEST:
        return float(f"{third:.2g}")
    values, counts = np.unique(risks, return_counts=True)
    if len(values) == 1:
        return third
    at = int(abs(counts.cumsum()[:-1] / len(risks) - share).argmin())
    low, high = values[at : at + 2].tolist()
    rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(2, 17))
    return next((cut for cut in rounded if low < cut <= high), float(high))

"""The AUC's interval: DeLong's for a fixed model with enough patients, otherwise Newcombe's."""

import math

from clindesk.engine.stats.influence import Ranking, macro_mean
from clindesk.engine.stats.intervals import (
    NOT_DEFINED,
    Estimate,
    Sample,
    row_variance,
    score_interval,
    wald,
)

# DeLong's interval is symmetric, so it needs this many patients in the smaller class,
_DELONG_PATIENTS = 30
# and this many of them, in effect, on the wrong side of the other class.
_DELONG_ERRORS = 5

Sizes = list[tuple[float, float]]  # cases and controls, for each class that is averaged


def newcombe_variance(auc: float, sizes: Sizes) -> float:
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    total = 0.0
    for cases, controls in sizes:
        total += (1 + ((cases + controls) / 2 - 1) * shape) / (cases * controls)
    return auc * (1 - auc) * total / len(sizes) ** 2


def _patients(ranking: Ranking, sample: Sample) -> tuple[float, float]:
    """Cases and controls, were all of a patient's rows alike."""
    return (
        1 / sample.variance(ranking.is_case / ranking.cases),
        1 / sample.variance(~ranking.is_case / ranking.controls),
    )


def auc_estimate(rankings: list[Ranking], sample: Sample, fixed: bool) -> Estimate:
    parts = [ranking.linear("auc") for ranking in rankings]
    auc = macro_mean(parts)
    if math.isnan(auc.value):
        return NOT_DEFINED
    variance = sample.variance(auc.influence)
    rows: Sizes = [(ranking.cases, ranking.controls) for ranking in rankings]
    patients = [_patients(ranking, sample) for ranking in rankings]
    fewest = min(map(min, patients)) + 1e-9
    errors = fewest * min(auc.value, 1 - auc.value)
    if fixed and variance > 0 and fewest >= _DELONG_PATIENTS and errors >= _DELONG_ERRORS:
        delong = wald(auc.value, variance)
        return Estimate(auc.value, max(delong.low, 0.0), min(delong.high, 1.0))

    # Newcombe's variance is for independent rows and classes. The data show by how much that is
    # too small, but not near an AUC of 1, where one imagined error makes it count patients.
    independent = sum(row_variance(part.influence) for part in parts) / len(parts) ** 2
    imagined = sample.variance(auc.weights) ** 2
    all_alike = newcombe_variance(0.5, patients) / newcombe_variance(0.5, rows)
    design_effect = max(1.0, (variance + imagined) / (independent + imagined / all_alike))
    scale = sample.allowance * design_effect
    return score_interval(auc.value, lambda truth: scale * newcombe_variance(truth, rows))

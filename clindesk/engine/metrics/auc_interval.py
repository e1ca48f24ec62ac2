"""The AUC's interval: DeLong's for a fixed model with enough patients, otherwise Newcombe's."""

import math
from collections.abc import Callable

from clindesk.engine.metrics.influence import Linear, Ranking, macro_mean
from clindesk.engine.metrics.intervals import (
    ALLOWANCE,
    NOT_DEFINED,
    Estimate,
    Sample,
    Z,
    row_variance,
    score_interval,
    wald,
)

# DeLong's interval is symmetric, so it needs this many patients in the smaller class,
DELONG_PATIENTS = 30
# and this many of them, in effect, on the wrong side of the other class.
_DELONG_ERRORS = 5

# The least allowances for the training set, found by simulation.
_LEAST_WITH_REPEATS = 1.4
_LEAST_WITH_ONE = 1.7

Sizes = list[tuple[float, float]]  # cases and controls, for each class that is averaged


def newcombe_variance(auc: float, sizes: Sizes) -> float:
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    total = 0.0
    for cases, controls in sizes:
        total += (1 + ((cases + controls) / 2 - 1) * shape) / (cases * controls)
    return auc * (1 - auc) * total / len(sizes) ** 2


def _rows(ranking: Ranking) -> tuple[float, float]:
    """How many cases and controls there are; of unequal weights, Kish's effective numbers."""
    cases, controls = ranking.by_side
    return ranking.cases**2 / float(cases @ cases), ranking.controls**2 / float(controls @ controls)


def _patients(ranking: Ranking, sample: Sample) -> tuple[float, float]:
    """The effective numbers of cases and controls, were all of a patient's rows alike."""
    return (
        1 / sample.variance(ranking.by_side[0] / ranking.cases),
        1 / sample.variance(ranking.by_side[1] / ranking.controls),
    )


def fewest_patients(rankings: list[Ranking], sample: Sample) -> float:
    """The effective number of patients in the smallest class that has any."""
    sizes = [min(_patients(r, sample)) for r in rankings if r.cases and r.controls]
    return round(min(sizes, default=1.0), 6)


def _allowance(auc: Linear, sample: Sample, by_chance: float) -> Callable[[float], float]:
    """The variance's allowance for the training set, as a function of the true AUC.

    A steady model fitted to noise repeats its table's quirks in every fold, and needs the whole
    allowance. Less is needed as the signal stands out, or as repeats disagree and so average out.
    """
    if sample.predictions.fixed:
        return lambda _: 1.0
    if sample.predictions.chosen:  # another table might also have led to another classifier
        return lambda _: ALLOWANCE
    least = _LEAST_WITH_REPEATS if len(auc.influence) > 1 else _LEAST_WITH_ONE
    variance = sample.variance(auc.influence)
    agreement = sample.variance(auc.influence.mean(0)) / variance if variance else 1.0
    extra = (ALLOWANCE - least) * agreement**2
    return lambda truth: least + extra / (1 + (truth - 0.5) ** 2 / (Z**2 * by_chance))


def auc_estimate(rankings: list[Ranking], sample: Sample) -> Estimate:
    by_class = [ranking.auc() for ranking in rankings]
    auc = macro_mean(by_class)
    if math.isnan(auc.value):
        return NOT_DEFINED
    variance = sample.variance(auc.influence)
    rows = [_rows(ranking) for ranking in rankings]
    patients = [_patients(ranking, sample) for ranking in rankings]
    fewest = fewest_patients(rankings, sample)
    errors = fewest * min(auc.value, 1 - auc.value)
    fixed = sample.predictions.fixed
    if fixed and variance > 0 and fewest >= DELONG_PATIENTS and errors >= _DELONG_ERRORS:
        delong = wald(auc.value, variance)
        return Estimate(auc.value, max(delong.low, 0.0), min(delong.high, 1.0))

    # Newcombe's variance is for independent rows and classes. The data show by how much that is
    # too small, but not near an AUC of 1, where one imagined error makes it count patients.
    independent = sum(row_variance(one.influence) for one in by_class) / len(by_class) ** 2
    imagined = sample.variance(auc.parts) ** 2
    all_alike = newcombe_variance(0.5, patients) / newcombe_variance(0.5, rows)
    design_effect = max(1.0, (variance + imagined) / (independent + imagined / all_alike))
    allowance = _allowance(auc, sample, design_effect * newcombe_variance(0.5, rows))
    return score_interval(
        auc.value, lambda truth: allowance(truth) * design_effect * newcombe_variance(truth, rows)
    )

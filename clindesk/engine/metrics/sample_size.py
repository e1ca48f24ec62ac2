"""Riley's minimum sample size for a model of a yes-or-no outcome (doi:10.1002/sim.7992)."""

import math
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

import numpy as np

SHRINKAGE = 0.9
OPTIMISM = 0.05  # in Nagelkerke's R²
MARGIN = 0.05  # on the overall risk


@dataclass(frozen=True)
class SampleSize:
    """Patients needed by each criterion."""

    for_shrinkage: int  # 1: the predictors' effects need shrinking by at most 10%
    for_optimism: int  # 2: the apparent R² is at most 0.05 too high
    for_overall_risk: int  # 3: the overall risk is known to within 0.05

    @property
    def against_overfitting(self) -> int:
        return max(self.for_shrinkage, self.for_optimism)

    @property
    def needed(self) -> int:
        return max(self.for_shrinkage, self.for_optimism, self.for_overall_risk)


def max_r2(prevalence: float) -> float:
    """The Cox-Snell R² of a perfect model."""
    return 1 - (prevalence**prevalence * (1 - prevalence) ** (1 - prevalence)) ** 2


@cache
def _normal_quadrature() -> tuple[np.ndarray, np.ndarray]:
    nodes, weights = np.polynomial.hermite_e.hermegauss(64)
    return nodes, weights / weights.sum()


def r2_from_c(c_statistic: float, prevalence: float) -> float:
    """The Cox-Snell R² of a score that is normal, with one variance, in cases and in controls."""
    gap = math.sqrt(2) * NormalDist().inv_cdf(min(max(c_statistic, 1e-9), 1 - 1e-9))
    nodes, weights = _normal_quadrature()
    prior = math.log(prevalence / (1 - prevalence))
    case_loss = weights @ np.logaddexp(0, -(prior + gap * nodes + gap**2 / 2))
    control_loss = weights @ np.logaddexp(0, prior + gap * nodes - gap**2 / 2)
    loss = prevalence * case_loss + (1 - prevalence) * control_loss
    return max(0.0, 1 - (1 - max_r2(prevalence)) * math.exp(2 * loss))


def from_r2(parameters: int, prevalence: float, r2: float) -> SampleSize:
    """The patients needed at the Cox-Snell R² expected: above 0, and at most `max_r2`."""
    if not 0 < r2 <= max_r2(prevalence):
        raise ValueError("No sample size exists for an R² outside its range")

    def patients(shrinkage: float) -> int:
        return math.ceil(parameters / ((shrinkage - 1) * math.log1p(-r2 / shrinkage)))

    return SampleSize(
        patients(SHRINKAGE),
        patients(r2 / (r2 + OPTIMISM * max_r2(prevalence))),
        math.ceil((1.96 / MARGIN) ** 2 * prevalence * (1 - prevalence)),
    )


def from_c_statistic(parameters: int, prevalence: float, c_statistic: float) -> SampleSize:
    """The patients needed at the AUC expected of the model, which is above 0.5."""
    if not c_statistic > 0.5:
        raise ValueError("No sample size exists for a model that is no better than chance")
    return from_r2(parameters, prevalence, r2_from_c(c_statistic, prevalence))

"""Simulated patient tables, for which any number of new patients can be drawn."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

PREDICTORS = 8
INFORMATIVE = 4
WITHIN_PATIENT_CORRELATION = 0.7


@dataclass(frozen=True)
class Population:
    patients: int
    prevalence: float
    best_auc: float  # of the true risks; 0.5 is pure noise
    visits: int = 1  # rows per patient
    changing: bool = False  # whether the outcome varies between a patient's visits

    @property
    def description(self) -> str:
        visits = f" × {self.visits}" * (self.visits > 1) + ", changing" * self.changing
        return f"{self.patients}{visits} | {self.prevalence:.0%} | {self.best_auc:.2f}"

    def tables(self, random: np.random.RandomState, count: int) -> tuple[np.ndarray, ...]:
        """Independent sets of predictors (count × rows × predictors), outcomes and patients."""
        patients = np.arange(self.patients).repeat(self.visits)

        def alike(*shape: int) -> np.ndarray:
            own, visit = random.randn(self.patients, *shape), random.randn(len(patients), *shape)
            share = WITHIN_PATIENT_CORRELATION
            return share**0.5 * own[patients] + (1 - share) ** 0.5 * visit

        liability = alike() if self.changing else random.randn(self.patients)
        outcome = liability.argsort().argsort() < round(self.prevalence * len(liability))
        outcome = (outcome if self.changing else outcome[patients]).astype(int)
        predictors = alike(count, PREDICTORS).swapaxes(0, 1) + self._shift(outcome)
        return predictors, outcome, patients

    def new_patients(
        self, random: np.random.RandomState, count: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Half are cases: AUC, sensitivity and specificity do not depend on the prevalence."""
        outcome = np.arange(count) % 2
        return random.randn(count, PREDICTORS) + self._shift(outcome), outcome

    def _shift(self, outcome: np.ndarray) -> np.ndarray:
        step = NormalDist().inv_cdf(self.best_auc) * (2 / INFORMATIVE) ** 0.5
        return outcome[:, None] * step * (np.arange(PREDICTORS) < INFORMATIVE)

"""Outcomes shuffled so that the predictors can say nothing about them."""

import math

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.outcomes import Outcomes
from clindesk.engine.resampling.splits import Splits


class Shuffler:
    """Moves outcomes between whole patients: inside the first repeat's blocks, or freely.

    Where the outcome varies from visit to visit, patients with the same number of rows exchange
    their whole runs of outcomes. For times, see `shuffled_follow_up`.
    """

    def __init__(self, dataset: Dataset, splits: Splits, seed: int, free: bool) -> None:
        self._dataset, self._seed = dataset, seed
        self._by_patient = np.argsort(dataset.patients, kind="stable")
        self._sizes = np.bincount(dataset.patients)
        self._starts = np.cumsum(self._sizes) - self._sizes
        cells = splits.blocks[0, self._by_patient[self._starts]] * (not free)
        if dataset.outcome_varies:
            cells = cells * (self._sizes.max() + 1) + self._sizes
        self._cells = np.unique(cells, return_inverse=True)[1]

    def log_arrangements(self) -> float:
        """The logarithm of the number of different shuffles."""
        outcome = self._dataset.target.outcomes.strata[self._by_patient]
        kinds = outcome[self._starts]
        if self._dataset.outcome_varies:
            runs = [run.tobytes() for run in np.split(outcome, self._starts[1:])]
            numbered = {run: at for at, run in enumerate(runs)}
            kinds = np.array([numbered[run] for run in runs])
        alike = np.unique(self._cells * (kinds.max() + 1) + kinds, return_counts=True)[1]
        return _log_factorials(np.bincount(self._cells)) - _log_factorials(alike)

    def outcomes(self, start: int, stop: int) -> Outcomes:
        """Outcomes, shuffles × rows. Number 0 is the real one; each depends on its number alone."""
        dataset = self._dataset
        bits = np.random.PCG64(self._seed).advance(start * dataset.patient_count)
        donors = self._donors(bits.random_raw((stop - start, dataset.patient_count)))
        ordered = self._by_patient
        if dataset.outcome_varies:
            visit = np.argsort(self._by_patient) - self._starts[dataset.patients]
            shuffled = ordered[self._starts[donors].take(dataset.patients, axis=1) + visit]
        else:
            shuffled = ordered[self._starts][donors].take(dataset.patients, axis=1)
        if start == 0:
            shuffled[0] = np.arange(len(dataset))
        return dataset.target.outcomes.shuffled(shuffled, dataset.patients, self._seed, start)

    def _donors(self, keys: np.ndarray) -> np.ndarray:
        # Sorting cell | random bits | patient, packed in one word, is several times quicker than
        # an argsort. That leaves 36 random bits or more on all but the largest tables.
        patients = len(self._cells)
        patient_bits = np.uint64(patients.bit_length())
        cell_bits = np.uint64(int(self._cells.max() + 1).bit_length())
        keys >>= cell_bits + patient_bits
        keys <<= patient_bits
        keys |= (self._cells.astype(np.uint64) << (np.uint64(64) - cell_bits)) | np.arange(
            patients, dtype=np.uint64
        )
        keys.sort(axis=1)
        keys &= (np.uint64(1) << patient_bits) - np.uint64(1)
        place = np.argsort(np.argsort(self._cells, kind="stable"))
        return keys.view(np.int64).take(place, axis=1)


def needs_new_folds(dataset: Dataset, splits: Splits, count: int) -> bool:
    """Whether the folds allow so few arrangements that each shuffle must draw its own."""
    if splits.pooled:  # training sets are trimmed by outcome
        return True
    arrangements = Shuffler(dataset, splits, 0, free=False).log_arrangements()
    return arrangements < math.log(10 * (count + 1))


def _log_factorials(counts: np.ndarray) -> float:
    return sum(math.lgamma(count + 1) for count in counts.tolist())

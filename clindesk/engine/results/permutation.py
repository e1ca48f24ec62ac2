"""What a permutation test leaves in a result."""

from dataclasses import dataclass

import numpy as np

from clindesk.engine.fitting.tuning import merit


@dataclass(frozen=True, eq=False)
class Permutation:
    metric: str
    threshold: float
    observed: float  # on the first repeat's folds, like the shuffles
    shuffled: np.ndarray
    planned: int  # more than `len(shuffled)` while the test runs
    new_folds: bool  # shuffled freely with the folds drawn again, rather than inside each fold

    @property
    def as_good(self) -> int:
        observed = merit(self.metric, np.array(self.observed))
        return int((merit(self.metric, self.shuffled) >= observed).sum())

    @property
    def p(self) -> float:
        return (self.as_good + 1) / (len(self.shuffled) + 1)

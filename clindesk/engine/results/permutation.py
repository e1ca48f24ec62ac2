"""What a permutation test leaves in a result."""

from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.fitting.tuning import merit
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.spec.plan import Plan

REGRESSIONS = ("cox", "logistic")  # one family of the default test; all the rest are the other


def tested_as(plan: Plan, key: str) -> str:
    """The classifier that stands for this one in the default test.

    For a short model it is the plan's regression, if any: choosing again in each shuffle is slow.
    """
    keys, shortens = {spec.key for spec in plan.classifiers}, CLASSIFIERS[key].traits.shortens
    return next((each for each in REGRESSIONS if shortens and each in keys), key)


def is_regression(plan: Plan, key: str) -> bool:
    """Whether the default test counts that classifier in the regressions' family."""
    return tested_as(plan, key) in REGRESSIONS


@dataclass(frozen=True, eq=False)
class Permutation:
    """One permutation test, finished or not."""

    metric: str
    threshold: float
    observed: float  # on the first repeat's folds, like the shuffles
    shuffled: np.ndarray
    planned: int  # more than `len(shuffled)` while the test runs
    new_folds: bool  # shuffled freely with the folds drawn again, rather than inside each fold
    stop_at: int = 0  # it ends once so many shuffles score as well (Besag and Clifford); 0 is never
    families: int = 1  # of classifiers, which share the error rate; only the pick's was tested

    @property
    def _reached(self) -> np.ndarray:
        return merit(self.metric, self.shuffled) >= merit(self.metric, np.array(self.observed))

    @property
    def as_good(self) -> int:
        return int(self._reached.sum())

    @property
    def stopped_early(self) -> bool:
        return 0 < self.stop_at <= self.as_good

    @property
    def finished(self) -> bool:
        return self.stopped_early or len(self.shuffled) == self.planned

    @property
    def p(self) -> float:
        real = 0 if self.stopped_early else 1
        return min(self.families * (self.as_good + real) / (len(self.shuffled) + real), 1.0)

    def stopping_at(self, count: int) -> "Permutation":
        """This test without the shuffles after the one that brings those as good to `count`."""
        ends = np.flatnonzero(self._reached)[count - 1 :] + 1 if count else ()
        return replace(self, shuffled=self.shuffled[: next(iter(ends), None)], stop_at=count)

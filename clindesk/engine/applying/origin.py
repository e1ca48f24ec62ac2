"""Where a model came from, if not straight from a study."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from clindesk.engine.applying.cohort import Cohort
from clindesk.engine.data.timing import Timing


@dataclass(frozen=True)
class Published:
    """Someone else's equation as the user typed it, and what it stands for in a table."""

    source: str  # the model's name, or its paper
    equation: str
    outcome: str
    positive: str
    columns: Mapping[str, str] = field(default_factory=dict)  # by the equation's names for them
    group: str | None = None
    timing: Timing | None = None  # makes it a Cox equation
    baseline_survival: float = 1.0  # at the horizon, of a patient whose score is 0
    threshold: float = 0.5


@dataclass(frozen=True, eq=False)
class Recalibration:
    """One update of a model's risks: they became `intercept` plus `slope` times what they were."""

    table: str
    date: str
    patients: int
    cases: int
    intercept: float
    slope: float | None  # None if it was left alone
    on_log_hazard: bool  # or else on the log odds
    class_counts: tuple[int, ...]
    totals: np.ndarray  # with `class_counts`, enough to know that table again

    def was_on(self, cohort: Cohort) -> bool:
        same_classes = self.class_counts == cohort.class_counts
        return same_classes and np.allclose(self.totals, totals_of(cohort))


def totals_of(cohort: Cohort) -> np.ndarray:
    """Two numbers that sum up all the predictors at once, and so describe nobody."""
    return np.array([cohort.present.sum(), np.nansum(cohort.mean)])

"""A group's follow-up in a few numbers, which single nobody out."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from clindesk.engine.survival.follow_up import COMPETING, FollowUp
from clindesk.engine.survival.incidence import cumulative_incidence, median_follow_up


@dataclass(frozen=True)
class FollowUpSummary:
    """Counts of rows by where they stand at the horizon, and median times."""

    events: int
    competing: int
    censored: int
    event_free: int
    median_time: float  # to whatever ended the row's follow-up
    median_follow_up: float | None  # by reverse Kaplan–Meier; None if it was not reached
    risk: float | None = None  # by the horizon; None in a file of format 2

    @classmethod
    def of(cls, follow_up: FollowUp) -> Self:
        median = median_follow_up(follow_up)
        return cls(
            int(follow_up.is_case.sum()),
            int((follow_up.status_by_horizon == COMPETING).sum()),
            int(follow_up.is_censored.sum()),
            int(follow_up.is_event_free.sum()),
            float(np.median(follow_up.time)),
            None if math.isnan(median) else median,
            float(cumulative_incidence(follow_up).at(np.array([follow_up.horizon]))[0]),
        )

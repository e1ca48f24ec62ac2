"""The observed risk over time: Aalen and Johansen's estimate, or 1 − Kaplan–Meier."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from clindesk.engine.survival.follow_up import CENSORED, EVENT, FollowUp

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, eq=False)
class Steps:
    """A curve that starts from 0, and holds each value until the next time."""

    times: np.ndarray
    values: np.ndarray

    def at(self, times: np.ndarray | float) -> np.ndarray:
        return np.append(0, self.values)[np.searchsorted(self.times, times, "right")]


def _tallies(follow_up: FollowUp, *marked: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct times, the rows at risk at each, and how many of each marked kind end there."""
    times, place, ending = np.unique(follow_up.time, return_inverse=True, return_counts=True)
    return times, ending[::-1].cumsum()[::-1], *(np.bincount(place, rows) for rows in marked)


def cumulative_incidence(follow_up: FollowUp, cause: int = EVENT) -> Steps:
    status = follow_up.status
    times, at_risk, ended, own = _tallies(follow_up, status != CENSORED, status == cause)
    free_before = np.append(1, np.cumprod(1 - ended / at_risk))[:-1]
    return Steps(times, np.cumsum(free_before * own / at_risk))


def cumulative_hazard(follow_up: FollowUp) -> Steps:
    """Nelson and Aalen's cumulative hazard of the event."""
    times, at_risk, own = _tallies(follow_up, follow_up.status == EVENT)
    return Steps(times, np.cumsum(own / at_risk))


def lost_share(follow_up: FollowUp) -> Steps:
    """The share that would be out of view by each time, had nobody an event."""
    censored = follow_up.status == CENSORED
    times, at_risk, ended, lost = _tallies(follow_up, ~censored, censored)
    return Steps(times, 1 - np.cumprod(1 - lost / np.maximum(at_risk - ended, 1)))


def median_follow_up(follow_up: FollowUp) -> float:
    """The reverse Kaplan–Meier median. NaN if over half stay in view to the end."""
    lost = lost_share(follow_up)
    return float(next(iter(lost.times[lost.values >= 0.5 - 1e-12]), math.nan))


def halfway(curve: Steps) -> float:
    """When a rising curve reaches a half, or the middle of a stretch at a half. NaN if never."""
    reached, passed = (curve.times[curve.values >= 0.5 + slack] for slack in (-1e-9, 1e-9))
    if not len(reached):
        return math.nan
    return float(reached[0] + (passed[0] if len(passed) else curve.times[-1])) / 2


def numbers_at_risk(follow_up: FollowUp, times: np.ndarray) -> np.ndarray:
    return len(follow_up.time) - np.searchsorted(np.sort(follow_up.time), times)


def incidence_band(follow_up: FollowUp) -> tuple[Steps, Steps]:
    """The ends of a log-log 95% interval at each time, with the delta method's variance."""
    status, risk = follow_up.status, cumulative_incidence(follow_up).values
    times, at_risk, ended, own = _tallies(follow_up, status != CENSORED, status == EVENT)
    free_before = np.append(1, np.cumprod(1 - ended / at_risk))[:-1]
    greenwood = ended / at_risk / np.maximum(at_risk - ended, 1)
    rise = free_before * own / at_risk**2
    # Sums over earlier times of powers of (risk now − risk then), multiplied out.
    variance = (
        risk**2 * greenwood.cumsum()
        - 2 * risk * (risk * greenwood + rise).cumsum()
        + (
            risk**2 * greenwood + 2 * risk * rise + rise * free_before * (1 - own / at_risk)
        ).cumsum()
    )
    inner = risk.clip(1e-12, 1 - 1e-12)
    hazard = -np.log1p(-inner)
    reach = np.minimum(_Z * np.sqrt(variance.clip(0)) / ((1 - inner) * hazard), 20)
    low, high = (-np.expm1(-hazard * np.exp(side * reach)) for side in (-1, 1))
    return Steps(times, low), Steps(times, high)

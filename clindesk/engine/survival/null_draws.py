"""Follow-up in which the predictors say nothing about the event, but still about censoring."""

from dataclasses import replace

import numpy as np

from clindesk.engine.survival.follow_up import CENSORED, COMPETING, EVENT, FollowUp
from clindesk.engine.survival.incidence import cumulative_incidence


def shuffled_follow_up(
    real: FollowUp, donors: np.ndarray, patients: np.ndarray, seed: int, first: int
) -> FollowUp:
    """Shuffled follow-up, in the shape of `donors` (shuffles × rows), from `first`; 0 is `real`.

    A time moves with its status, unless censoring depends on the predictors. Then the events alone
    move, and each row keeps its own censoring. Whichever of the two a row hid is drawn first.
    """
    own_rows = None if real.rows is None else np.broadcast_to(real.rows, donors.shape)
    moved = replace(real[donors], rows=own_rows)
    whole = real.at(real.latest)
    if (leaving := whole.leaving) is None:
        return moved
    chances = np.array(
        [
            np.random.default_rng([seed, number]).random((3, patients.max() + 1))
            for number in range(first, first + len(donors))
        ]
    ).take(patients, axis=2)
    ends, causes = (
        np.take_along_axis(each, donors, 1) for each in _events(real, chances[:, 0], chances[:, 1])
    )
    # Censoring that an event hid comes from the row's own model, given that it had not yet come.
    passed = np.append(0, leaving.baseline)[leaving.times.searchsorted(real.time)]
    reached = passed - np.log1p(-chances[:, 2]) / leaving.relative
    drawn = np.append(leaving.times, whole.horizon)[leaving.baseline.searchsorted(reached)]
    last_seen = np.where(real.status == CENSORED, real.time, drawn).clip(max=whole.horizon)
    time, status = np.minimum(ends, last_seen), np.where(ends <= last_seen, causes, CENSORED)
    if first == 0:
        time[0], status[0] = real.time, real.status
    return replace(moved, time=time, status=status)


def _events(real: FollowUp, when: np.ndarray, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's event time and cause. A censored row's come later, from the pooled curves."""
    own, other = (cumulative_incidence(real, cause) for cause in (EVENT, COMPETING))
    either = own.values + other.values
    so_far = own.at(real.time) + other.at(real.time)
    step = either.searchsorted(so_far + when * (1 - so_far), "right")
    rises = (np.append(np.diff(each, prepend=0), 1)[step] for each in (own.values, either))
    cause = np.where(next(rises) > which * next(rises), EVENT, COMPETING)
    hidden = real.status == CENSORED
    return (
        np.where(hidden, np.append(own.times, np.inf)[step], real.time),
        np.where(hidden, cause, real.status),
    )

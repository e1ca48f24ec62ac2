"""Whether groups' curves differ: the log-rank test or, where events compete, Gray's."""

from typing import NamedTuple

import numpy as np

from clindesk.engine.survival.follow_up import CENSORED, COMPETING, EVENT, FollowUp


class CurveTest(NamedTuple):
    chi_square: float
    freedom: int
    is_gray: bool


def compare_curves(follow_up: FollowUp, groups: np.ndarray) -> CurveTest:
    """The test over the whole follow-up. `groups` numbers the rows from 0."""
    times, place = np.unique(follow_up.time, return_inverse=True)
    counts = np.zeros((3, len(times), groups.max() + 1))  # statuses × times × groups
    np.add.at(counts, (follow_up.status, place, groups), 1)
    at_risk = counts.sum(axis=0)[::-1].cumsum(axis=0)[::-1]
    ending = counts.sum(axis=(0, 2)) > counts[CENSORED].sum(axis=1)
    at_risk, own, other = at_risk[ending], counts[EVENT, ending], counts[COMPETING, ending]
    score, variance = _gray(at_risk, own, other) if other.any() else _log_rank(at_risk, own)
    sizes, axes = np.linalg.eigh(variance)
    telling = sizes > 1e-10 * max(sizes.max(), 1e-6)
    chi_square = float(((score @ axes[:, telling]) ** 2 / sizes[telling]).sum())
    return CurveTest(chi_square, int(telling.sum()), bool(other.any()))


def _log_rank(at_risk: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    everyone, events = at_risk.sum(axis=1), own.sum(axis=1)
    shares = at_risk / everyone[:, None]
    spread = events * (everyone - events) / np.maximum(everyone - 1, 1)
    variance = np.diag(spread @ shares) - shares.T @ (shares * spread[:, None])
    return own.sum(axis=0) - events @ shares, variance


def _gray(at_risk: np.ndarray, own: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Gray's (1988) scores and their variance, with cmprsk's allowance for ties. Times × groups."""
    free = np.cumprod(1 - _ratio(own + other, at_risk), axis=0)
    free_before = np.vstack([np.ones_like(free[:1]), free[:-1]])
    rises = _ratio(free_before * own, at_risk)
    uncensored = _ratio(at_risk, free_before)  # the rows in view, had no event removed any
    exposed = uncensored * (1 - rises.cumsum(axis=0) + rises)
    events, in_view = own.sum(axis=1, keepdims=True), uncensored.sum(axis=1, keepdims=True)
    score = (own - events * exposed / exposed.sum(axis=1, keepdims=True)).sum(axis=0)

    rise = events / in_view  # of the pooled incidence
    spared = 1 - rise.cumsum(axis=0)
    hazard, odds = _ratio(rise, spared + rise), _ratio(spared + 0 * free, free)
    own_ties = 1 - _ratio(np.maximum(events - 1, 0) + 0 * free, in_view * free_before - 1)
    own_noise = own_ties * _ratio(free_before * rise, at_risk)
    other_noise = (1 - _ratio(other - 1, at_risk - 1)) * _ratio(free_before**2 * other, at_risk**2)
    variance = np.zeros((own.shape[1],) * 2)
    for group, unit in enumerate(np.eye(own.shape[1])):
        # Times × scores: how an event in this group moves each score, at once and afterwards.
        now = uncensored[:, [group]] * (unit - uncensored / in_view)
        so_far = (now * hazard).cumsum(axis=0)
        later = so_far[-1] - so_far
        by_own, by_other = now + (1 - odds[:, [group]]) * later, odds[:, [group]] * later
        variance += by_own.T @ (by_own * own_noise[:, [group]])
        variance += by_other.T @ (by_other * other_noise[:, [group]])
    return score, variance


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """The quotient, or 0 where nothing is left to divide by."""
    return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom > 1e-12)

"""Whether some group of patients was not followed as far as the horizon."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.proposals.follow_up import usual_horizons
from clindesk.engine.data.timing import Timing
from clindesk.engine.survival.censoring import LEAST_CHANCE
from clindesk.engine.survival.follow_up import CENSORED, EVENT, FollowUp
from clindesk.engine.survival.incidence import lost_share
from clindesk.findings import Finding, about_censoring

_FEWEST_LOST = 10  # patients, below whom a group may fall short by chance
_TAIL = 0.2  # of a measurement's values, at either end
_AMPLE_CHANCE = 0.25  # of staying in view, at a horizon that is proposed
_MOST_BANDS = 40  # of a measurement, between any two of which follow-up may stop short
_BY_CHANCE = 0.05  # of any range of any measurement falling so far short by luck


class _Group(NamedTuple):
    columns: tuple[str, ...]
    details: dict[str, Any]
    rows: np.ndarray  # a mask


def out_of_reach(
    follow_up: FollowUp,
    timing: Timing,
    x: np.ndarray,
    predictors: Sequence[Predictor],
    patients: np.ndarray,
    applied: bool = False,
) -> Iterator[Finding]:
    """The first horizon at which a group's chance of staying uncensored is too small, if any."""
    kind = about_censoring.GROUP_OUT_OF_REACH if applied else about_censoring.HORIZON_OUT_OF_REACH
    later = sorted(each for each in follow_up.also_at if each > follow_up.horizon)
    for horizon in (follow_up.horizon, *later):
        then = follow_up.at(horizon)
        groups = [
            group
            for group in (*_groups(then, x, predictors), *_stops(then, x, predictors, patients))
            if len(np.unique(patients[group.rows & then.is_censored])) >= _FEWEST_LOST
            and _in_view(then[group.rows], horizon) < LEAST_CHANCE
        ]
        if groups:
            group, earlier = max(groups, key=lambda g: g.rows.sum()), _earlier(then, timing, groups)
            shown, instead = (timing.at(each) for each in (horizon, earlier))
            details = group.details | {
                "horizon": horizon,
                "earlier": earlier,
                "main": horizon == follow_up.horizon,
                "at_unit": shown.shown_unit,
                "at": shown.shown_horizon,
                "instead": instead.shown_horizon,
                "instead_unit": instead.shown_unit,
            }
            yield kind.found(group.columns, details)
            return


def _in_view(follow_up: FollowUp, times: np.ndarray | float) -> np.ndarray:
    return 1 - lost_share(follow_up).at(np.nextafter(times, 0))


def _groups(
    follow_up: FollowUp, x: np.ndarray, predictors: Sequence[Predictor]
) -> Iterator[_Group]:
    """Everyone and, if censoring depends on the predictors, each category and each extreme."""
    yield _Group((), {"group": "all"}, np.ones(len(x), bool))
    if follow_up.leaving is None:
        return
    modelled = follow_up.leaving.in_view(follow_up.horizon)
    for predictor, values in zip(predictors, x.T, strict=True):
        column, empty = (predictor.name,), np.isnan(values)
        yield _Group(column, {"group": "empty"}, empty)
        named = {value: predictor.value_text(value) for value in predictor.two_values}
        for value, level in (dict(enumerate(predictor.levels)) | named).items():
            yield _Group(column, {"group": "level", "level": level}, values == value)
        if predictor.levels or named or empty.all():
            continue
        low, high = np.nanquantile(values, (_TAIL, 1 - _TAIL))
        for end, rows in (("low", values <= low), ("high", values >= high)):
            # Events thin out the sickest, whose own curve may then end early by chance.
            if np.median(modelled[rows]) < LEAST_CHANCE:
                yield _Group(column, {"group": end}, rows)


def _stops(
    follow_up: FollowUp, x: np.ndarray, predictors: Sequence[Predictor], patients: np.ndarray
) -> Iterator[_Group]:
    """Ranges of a measurement in which follow-up stops short, which no smooth model can show."""
    if follow_up.is_censored.sum() < _FEWEST_LOST:
        return
    measured = [at for at, one in enumerate(predictors) if not (one.levels or one.two_values)]
    horizon, lost = follow_up.horizon, lost_share(follow_up)
    time, ended = np.minimum(follow_up.time, horizon), follow_up.status_by_horizon != CENSORED
    tallies = np.array([np.ones(len(x)), ended, time, follow_up.is_event_free])
    tallies /= np.bincount(patients)[patients]
    for at in measured:
        order = np.argsort(x[:, at])[: np.count_nonzero(~np.isnan(x[:, at]))]
        starts, ends, longest = _ranges(x[order, at], time[order])
        sums = np.pad(tallies[:, order].cumsum(axis=1), ((0, 0), (1, 0)))
        size, events, exposure, stayed = sums[:, ends] - sums[:, starts]
        # Events thin out the sickest: only those spared until the last one left could have stayed.
        spared = size * np.exp(-events / np.maximum(exposure, 1e-300) * longest)
        short = np.flatnonzero(stayed < LEAST_CHANCE * spared)
        # So few must be beyond luck both at everyone's chance of staying, and at an ample one.
        usual = 1 - lost.at(np.minimum(longest[short], np.nextafter(horizon, 0)))
        chance = np.minimum(usual, _AMPLE_CHANCE ** (longest[short] / horizon))
        p = scipy.special.betainc((spared - stayed)[short], stayed[short] + 1, 1 - chance)
        if len(short) and p.min() < _BY_CHANCE / len(starts) / len(measured):
            start, end = starts[short[p.argmin()]], ends[short[p.argmin()]]
            side = "low" if not start else "high" if end == len(order) else "middle"
            rows = np.isin(np.arange(len(x)), order[start:end])
            yield _Group((predictors[at].name,), {"group": side}, rows)


def _ranges(values: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each run of neighbouring bands of sorted values: its start, its end and its longest time."""
    edges = np.unique(values.searchsorted(values[:: len(values) // _MOST_BANDS + 1]))
    first, last = np.triu_indices(len(edges))
    by_band = np.triu(np.tile(np.maximum.reduceat(time, edges), (len(edges), 1)))
    longest = np.maximum.accumulate(by_band, axis=1)[first, last]
    return edges[first], np.append(edges[1:], len(values))[last], longest


def _earlier(follow_up: FollowUp, timing: Timing, groups: Sequence[_Group]) -> float:
    """The last round time that a fair share of every such group reaches."""
    curves = (lost_share(follow_up[group.rows]) for group in groups)
    limit = min(curve.times[curve.values > 1 - _AMPLE_CHANCE][0] for curve in curves)
    usual, events = usual_horizons(timing.unit), follow_up.time[follow_up.status == EVENT]
    able = [time for time in usual.tolist() if limit / 3 <= time <= limit]
    if able and (events <= able[-1]).sum() > 1:
        return float(able[-1])
    return float(f"{0.95 * limit:.2g}")

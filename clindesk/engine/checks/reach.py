"""Whether some group of patients was not followed as far as the horizon."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.proposals.follow_up import usual_horizons
from clindesk.engine.data.timing import Timing
from clindesk.engine.survival.censoring import LEAST_CHANCE
from clindesk.engine.survival.follow_up import EVENT, FollowUp
from clindesk.engine.survival.incidence import lost_share
from clindesk.findings import Finding, about_censoring

_FEWEST_LOST = 10  # patients, below whom a group may fall short by chance
_TAIL = 0.2  # of a measurement's values, at either end
_AMPLE_CHANCE = 0.25  # of staying in view, at a horizon that is proposed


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
            for group in _groups(then, x, predictors)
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


def _earlier(follow_up: FollowUp, timing: Timing, groups: Sequence[_Group]) -> float:
    """The last round time that a fair share of every such group reaches."""
    curves = (lost_share(follow_up[group.rows]) for group in groups)
    limit = min(curve.times[curve.values > 1 - _AMPLE_CHANCE][0] for curve in curves)
    usual, events = usual_horizons(timing.unit), follow_up.time[follow_up.status == EVENT]
    able = [time for time in usual.tolist() if limit / 3 <= time <= limit]
    if able and (events <= able[-1]).sum() > 1:
        return float(able[-1])
    return float(f"{0.95 * limit:.2g}")

"""Checks on follow-up: times that are ignored, and censoring that weights cannot make up for."""

import math
from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from clindesk.engine.checks.dates import unused_dates
from clindesk.engine.checks.reach import out_of_reach
from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.proposals.follow_up import (
    LEAST_AT_RISK,
    days_between,
    follow_up_dates,
    plain_name,
    reads_as_death,
    some_left_early,
    time_columns,
)
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.spread import deviation
from clindesk.engine.features.preparation import learn_preparation
from clindesk.engine.survival.cox import PartialLikelihood, RiskSets
from clindesk.engine.survival.follow_up import EVENT, FollowUp
from clindesk.findings import Finding, about_follow_up
from clindesk.tables.table import Table
from clindesk.text import Severity

_HEAVIEST = 5  # patients for whom one may stand
_FEW_CENSORED = 0.1  # of the rows: too few to bias anything
_BY_CHANCE = 0.01  # of any predictor seeming to bear on censoring by luck
_TELLING_RATIO = 1.2  # in the hazard of being censored, for a standard deviation


def ignored_times(table: Table, dataset: Dataset, roles: Roles) -> Iterator[Finding]:
    """Columns of follow-up time that are predictors, or that a yes/no outcome passes over."""
    timed = dataset.target.timing is not None
    for column in time_columns(table, roles.outcome):
        used = column.name in roles.predictors
        if timed and not used:
            continue
        cut = column.name in table.column(roles.outcome).lineage
        early = some_left_early(column.values[dataset.rows], dataset.target.is_case)
        severity: Severity = "note"
        if used or cut or early:  # a bare "time" may be any time at all
            severity = "warning" if plain_name(column) in ("time", "tempo") else "serious"
        details = {"used": used, "cut": cut, "timed": timed}
        yield about_follow_up.FOLLOW_UP_TIME.found((column.name,), details, severity)
    if timed or time_columns(table, roles.outcome):
        return
    if question := unused_dates(table, roles):
        yield question
        return
    dates = follow_up_dates(table)
    if dates and some_left_early(days_between(table, *dates)[dataset.rows], dataset.target.is_case):
        yield about_follow_up.FOLLOW_UP_TIME.found(dates, {"used": False, "dates": True})


def follow_up_findings(table: Table, dataset: Dataset) -> Iterator[Finding]:
    target = dataset.target
    if target.timing is None or target.follow_up is None:
        return
    labels, codes = table.column(target.column).as_classes()
    untimed = (codes >= 0) & np.isnan(table.column(target.timing.column).values)
    if untimed.any():
        is_event = codes[codes >= 0] == labels.index(target.detected)
        yield missing_times(target.timing.column, untimed[codes >= 0], is_event)
    censored = [name for name in labels if name not in (target.detected, *target.timing.competing)]
    if len(censored) > 1 or any(map(reads_as_death, censored)):
        yield about_follow_up.STATUS_CENSORED.found((target.column,), {"levels": censored})
    yield from few_at_risk(target.follow_up, dataset.patients)
    yield from out_of_reach(
        target.follow_up, target.timing, dataset.x, dataset.predictors, dataset.patients
    )
    names = [predictor.name for predictor in dataset.predictors]
    preparation = learn_preparation(dataset.x, dataset.predictors)
    sources = [names[at] for at in preparation.source]
    yield from dependent_censoring(
        target.follow_up, dataset.patients, preparation.apply(dataset.x), sources
    )


def missing_times(column: str, untimed: np.ndarray, is_event: np.ndarray) -> Finding:
    """Both are masks of the rows with a status. Losing one side of the outcome skews every risk."""
    shares = [untimed[side].mean() if side.any() else 0.0 for side in (is_event, ~is_event)]
    lopsided = abs(shares[0] - shares[1]) > 0.25
    severity: Severity = "serious" if lopsided else "warning" if max(shares) > 0.02 else "note"
    return about_follow_up.MISSING_TIME.found((column,), {"rows": int(untimed.sum())}, severity)


def few_at_risk(follow_up: FollowUp, patients: np.ndarray) -> Iterator[Finding]:
    count = len(np.unique(patients[follow_up.is_event_free]))
    weight = float(follow_up.weights.max())
    if count and follow_up.is_censored.any() and (count < LEAST_AT_RISK or weight > _HEAVIEST):
        yield about_follow_up.FEW_AT_RISK.found((), {"patients": count, "weight": round(weight)})


def dependent_censoring(
    follow_up: FollowUp, patients: np.ndarray, terms: np.ndarray, names: list[str]
) -> Iterator[Finding]:
    """A log-rank test of each column of rows × terms against the time to censoring."""
    share, varies = float(follow_up.is_censored.mean()), np.ptp(terms, axis=0) > 0
    if share < _FEW_CENSORED or not varies.any():
        return
    x = (terms[:, varies] - terms[:, varies].mean(axis=0)) / deviation(terms[:, varies], axis=0)
    # Events leave first at a tie.
    turns = 2 * np.unique(follow_up.time, return_inverse=True)[1] + (follow_up.status < EVENT)
    null = PartialLikelihood(RiskSets(x, turns, follow_up.is_censored), np.zeros(x.shape[1]))
    information = np.maximum(null.information_diagonal, 1e-9)
    sums = np.zeros((patients.max() + 1, x.shape[1]))
    np.add.at(sums, patients, null.row_scores)
    scores = np.abs(null.gradient) / np.sqrt(np.maximum(information, (sums**2).sum(axis=0)))
    clear = scores > NormalDist().inv_cdf(1 - _BY_CHANCE / 2 / x.shape[1])
    large = np.abs(null.gradient) / information > math.log(_TELLING_RATIO)
    if (found := np.flatnonzero(varies)[clear & large]).size:
        columns, modelled = dict.fromkeys(names[at] for at in found), bool(follow_up.leaving)
        yield about_follow_up.DEPENDENT_CENSORING.found(
            columns, {"share": share, "modelled": modelled}, "note" if modelled else None
        )

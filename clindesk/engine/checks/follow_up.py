"""Checks on follow-up: times that are ignored, and censoring that weights cannot make up for."""

import math
from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from clindesk.engine.checks.dates import unused_dates
from clindesk.engine.checks.reach import out_of_reach
from clindesk.engine.checks.strength import auc_alone, auc_error
from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.outcomes import Outcomes
from clindesk.engine.data.proposals.follow_up import (
    LEAST_AT_RISK,
    days_between,
    follow_up_dates,
    is_named_like_a_time,
    plain_name,
    some_left_early,
    time_columns,
    timing_for,
)
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.spread import deviation
from clindesk.engine.data.target import Target
from clindesk.engine.features.preparation import learn_preparation
from clindesk.engine.results.reporting import Answers
from clindesk.engine.survival.cox import PartialLikelihood, RiskSets
from clindesk.engine.survival.follow_up import EVENT, FollowUp
from clindesk.findings import Finding, about_follow_up, about_results
from clindesk.tables.parsing.words import name_words
from clindesk.tables.table import Column, Table
from clindesk.text import Severity

_MUCH_SHORTER = 0.72  # the AUC of short values, in a column whose name says nothing
_MOST_TIMES = 3
_START_WORDS = frozenset(
    "start tstart entry enter begin truncation enrolment enrollment inizio ingresso entrata".split()
)
_OF_A_START = frozenset("t time tempo day days month months year years at of left delayed".split())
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
        details = {"used": used, "cut": cut, "timed": timed, **_horizon(table, column, roles)}
        yield about_follow_up.FOLLOW_UP_TIME.found((column.name,), details, severity)
    yield from _times_by_shape(table, dataset, roles)
    if timed or time_columns(table, roles.outcome):
        return
    if question := unused_dates(table, roles):
        yield question
        return
    dates = follow_up_dates(table)
    if dates and some_left_early(days_between(table, *dates)[dataset.rows], dataset.target.is_case):
        yield about_follow_up.FOLLOW_UP_TIME.found(dates, {"used": False, "dates": True})


def _horizon(table: Table, time: Column, roles: Roles) -> dict[str, float]:
    return {"horizon": timing_for(time, table.column(roles.outcome), roles.positive).horizon}


def _times_by_shape(table: Table, dataset: Dataset, roles: Roles) -> Iterator[Finding]:
    """Predictors that are short where there was an event, as only a time to that event is."""
    open_to_doubt = {*roles.predictors} - {each.name for each in time_columns(table, roles.outcome)}
    is_event = with_any_event(dataset).target.is_case
    sides = int(is_event.sum()), int((~is_event).sum())
    short = {}  # by column: the AUC of its low values
    for at in np.flatnonzero(np.fmin.reduce(dataset.x, axis=0) >= 0):
        column = table.column(dataset.predictors[at].name)
        if column.kind == "number" and column.name in open_to_doubt and column.distinct > 7:
            short[column] = 1 - auc_alone(dataset.x[:, at], is_event)
    # Where many are low in the cases, as genes may be, that is no sign of a time.
    few = sum(auc > _MUCH_SHORTER for auc in short.values()) <= _MOST_TIMES
    few &= not dataset.target.is_multiclass
    for column, auc in short.items():
        if auc > 0.5 + 3 * auc_error(0.5, *sides) and (
            is_named_like_a_time(column, roles.outcome)
            or (
                few
                and auc > _MUCH_SHORTER
                and _starts_at_zero(column.values[dataset.rows], is_event)
            )
        ):
            details = {"used": True, "timed": bool(roles.timing), **_horizon(table, column, roles)}
            yield about_follow_up.FOLLOW_UP_TIME.found((column.name,), details)


def _starts_at_zero(values: np.ndarray, is_event: np.ndarray) -> bool:
    """Whether events begin at once and follow-up ends, where a low marker has a long upper tail."""
    middle, top = np.nanquantile(values[~is_event], (0.5, 0.99))
    early = np.nanquantile(values[is_event], 0.1)
    return bool(early < 0.2 * middle and top < 3 * middle and (values == 0).mean() < 0.05)


def with_any_event(dataset: Dataset) -> Dataset:
    """The dataset with a plain outcome: whether the event ever happened, even after the horizon."""
    follow_up = dataset.target.follow_up
    return (
        dataset.with_outcomes(Outcomes(1 * (follow_up.status == EVENT))) if follow_up else dataset
    )


def late_entry(table: Table, dataset: Dataset) -> Iterator[Finding]:
    """A column that is always before the time, and is named like its start or continues it."""
    if dataset.target.timing is None:
        return
    time = table.column(dataset.target.timing.column)
    stop = time.values[dataset.rows]
    order = np.lexsort((stop, dataset.patients))
    goes_on = np.diff(dataset.patients[order]) == 0
    for column in table.columns:
        start, words = column.values[dataset.rows], name_words(column.name)
        if column.kind != "number" or column is time or not (start > 0).any():
            continue
        if (start > stop).any() or (start < 0).any() or (start == stop).mean() > 0.1:
            continue
        named = words & _START_WORDS and words <= _START_WORDS | _OF_A_START | name_words(time.name)
        continues = (
            goes_on.sum() >= 5 and (start[order][1:] == stop[order][:-1])[goes_on].mean() > 0.8
        )
        if named or continues:
            yield about_follow_up.LATE_ENTRY.found((column.name,), {"sure": bool(continues)})


def follow_up_findings(table: Table, dataset: Dataset) -> Iterator[Finding]:
    target = dataset.target
    if target.timing is None or target.follow_up is None:
        return
    labels, codes = table.column(target.column).as_classes()
    untimed = (codes >= 0) & np.isnan(table.column(target.timing.column).values)
    if untimed.any():
        is_event = codes[codes >= 0] == labels.index(target.detected)
        yield missing_times(target.timing.column, untimed[codes >= 0], is_event)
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


def follow_up_answers(target: Target, answers: Answers) -> Iterator[Finding]:
    """What follows from the user's word on how patients were followed."""
    if answers.same_follow_up is False and not target.is_timed:
        yield about_results.UNEQUAL_FOLLOW_UP.found()
    if answers.unrelated_censoring is False and target.is_timed:
        yield about_follow_up.INFORMATIVE_CENSORING.found()


def missing_times(column: str, untimed: np.ndarray, is_event: np.ndarray) -> Finding:
    """The finding on rows with a status but no time. If one-sided, they skew every risk."""
    shares = [untimed[side].mean() if side.any() else 0.0 for side in (is_event, ~is_event)]
    lopsided = abs(shares[0] - shares[1]) > 0.25
    severity: Severity = "serious" if lopsided else "warning" if max(shares) > 0.02 else "note"
    return about_follow_up.MISSING_TIME.found((column,), {"rows": int(untimed.sum())}, severity)


def few_at_risk(follow_up: FollowUp, patients: np.ndarray) -> Iterator[Finding]:
    count = len(np.unique(patients[follow_up.is_event_free]))
    weight = float(follow_up.pooled.weights.max())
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

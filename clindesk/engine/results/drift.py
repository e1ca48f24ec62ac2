"""How the patients, their outcomes and a model's calibration change over time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.calendar import Calendar
from clindesk.engine.metrics.estimates import Estimate, estimate_all
from clindesk.engine.metrics.influence import mean_of
from clindesk.engine.metrics.intervals import Sample
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.subgroups import subset
from clindesk.engine.resampling.later import LaterPatients
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.result import Result
from clindesk.text import span

_MOST_PERIODS = 4  # on each side of the split
_LEAST_OF_EACH = 20  # cases and non-cases in the average period
_LEAST_ROWS = 20
_DAYS_FOR_YEARS = 3 * 365


@dataclass(frozen=True)
class Period:
    """A stretch of the calendar. Only a tested one has a mean risk and estimates."""

    name: str
    rows: int
    rate: Estimate  # the share that were cases
    mean_risk: float | None = None
    estimates: dict[str, Estimate] | None = None


@dataclass(frozen=True, eq=False)
class Drift:
    """The rows that were learnt from beside those that were tested, whole and period by period."""

    earlier_rows: np.ndarray  # positions in the dataset
    later_rows: np.ndarray
    earlier: Period
    later: Period
    periods: tuple[Period, ...]  # in order


def drift(assessment: Assessment, key: str) -> Drift | None:
    """Figures by period, for the class to detect. None unless the run was split by date."""
    result = assessment.result
    calendar, splits = result.dataset.calendar, result.splits
    if calendar is None or not isinstance(result.plan.validation.scheme, LaterPatients):
        return None
    learnt, tested = (
        splits.fold(0, 0, result.target.outcome).train,
        splits.tested[result.judged(key)],
    )
    sides = (
        _side(_outcomes(result, learnt), calendar, learnt, None),
        _side(assessment.against_rest(key), calendar, tested, assessment.cutoff(key).typical),
    )
    (earlier, *before), (later, *after) = sides
    return Drift(learnt, tested, earlier, later, (*before, *after))


def _outcomes(result: Result, rows: np.ndarray) -> Predictions:
    """The outcomes of rows that no model was tested on, with risks that mean nothing."""
    is_case, count = result.target.is_case[rows].astype(int), len(rows)
    even, one_fold = np.full((1, count, 2), 0.5), np.zeros((1, count), dtype=int)
    plain = Predictions(is_case, even, one_fold, result.dataset.patients[rows], 1, fixed=True)
    return plain.followed(result.target.outcomes[rows].follow_up)


def _side(
    predictions: Predictions, calendar: Calendar, rows: np.ndarray, threshold: float | None
) -> Iterator[Period]:
    """The whole side, then its periods. Dates are never finer than months."""
    times = calendar.times[rows]
    labels = np.array(calendar.labels(times, "Y" if _in_years(calendar, rows) else "M"))
    rarest = min(predictions.outcome.sum(), (1 - predictions.outcome).sum())
    count = int(np.clip(rarest // _LEAST_OF_EACH, 1, _MOST_PERIODS))
    for inside in (np.ones(len(rows), dtype=bool), *_periods(times, labels, count)):
        first, last = (labels[inside][end(times[inside])] for end in (np.argmin, np.argmax))
        yield _period(
            _name(str(first), str(last), calendar.is_date), subset(predictions, inside), threshold
        )


def _name(first: str, last: str, is_date: bool) -> str:
    """A period's name. Months come as "2020-07" and read "07/2020"; whole years go by the year."""
    if is_date and "-" in first:
        (year, month), (last_year, last_month) = first.split("-"), last.split("-")
        if (month, last_month) == ("01", "12"):
            first, last = year, last_year
        else:
            first = month if year == last_year and month != last_month else f"{month}/{year}"
            last = f"{last_month}/{last_year}"
    return first if first == last else span(first, last)


def _in_years(calendar: Calendar, rows: np.ndarray) -> bool:
    """Whether these rows span enough years, and share none with the other side."""
    others = np.delete(calendar.times, rows)
    own, other = (
        set(calendar.labels(t[~np.isnan(t)], "Y")) for t in (calendar.times[rows], others)
    )
    return bool(np.ptp(calendar.times[rows]) >= _DAYS_FOR_YEARS) and not own & other


def _periods(times: np.ndarray, labels: np.ndarray, count: int) -> list[np.ndarray]:
    """Masks of about equal size, which never part the rows of one label."""
    order = np.argsort(times, kind="stable")
    starts = np.flatnonzero(labels[order][1:] != labels[order][:-1]) + 1
    cuts = [0]
    for wanted in np.arange(1, count if len(starts) else 1) * len(times) / count:
        nearest = int(starts[np.abs(starts - wanted).argmin()])
        if min(nearest - cuts[-1], len(times) - nearest) >= _LEAST_ROWS:
            cuts.append(nearest)
    period = np.digitize(np.argsort(order), cuts[1:])
    return [period == number for number in range(len(cuts))]


def _period(name: str, predictions: Predictions, threshold: float | None) -> Period:
    cases = mean_of(predictions.outcome.astype(float), predictions)
    rows, rate = len(predictions.outcome), Sample(predictions).share(cases)
    if threshold is None:
        return Period(name, rows, rate)
    mean_risk = predictions.mean_risk
    return Period(name, rows, rate, mean_risk, estimate_all(predictions, threshold))

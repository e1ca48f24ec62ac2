"""What happened over time in each level of a column. It needs no model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.proposals.patients import naming_columns
from clindesk.engine.data.roles import Roles
from clindesk.engine.metrics.intervals import NOT_DEFINED, Estimate
from clindesk.engine.metrics.kinds.timed import observed_risk
from clindesk.engine.results.subgroups import pooled_levels
from clindesk.engine.survival.follow_up import CENSORED, EVENT, FollowUp
from clindesk.engine.survival.group_tests import CurveTest, compare_curves
from clindesk.engine.survival.incidence import Steps, cumulative_incidence, halfway, incidence_band
from clindesk.tables.table import Column, Table, folded


@dataclass(frozen=True, eq=False)
class GroupCurve:
    name: str
    rows: np.ndarray  # a mask over the dataset's rows
    events: int  # over the whole follow-up
    median: Estimate  # when the risk reaches a half
    risk: Estimate  # by the horizon


@dataclass(frozen=True, eq=False)
class CurvesBy:
    column: Column
    groups: tuple[GroupCurve, ...]
    test: CurveTest | None  # of the rows with a value; None if a patient has several rows

    @property
    def p(self) -> float:
        from scipy.special import chdtrc

        return float(chdtrc(self.test.freedom, self.test.chi_square)) if self.test else math.nan


def curve_columns(table: Table, roles: Roles) -> list[Column]:
    """The columns that can make groups: not the outcome, its time, or any that names patients."""
    outcome, naming = table.column(roles.outcome), naming_columns(table, roles.group)
    return [
        column
        for column in table.columns
        if column.kind in ("number", "category")
        and column.distinct > 1
        and not column.lineage & {roles.time, *outcome.lineage}
        and folded(column.name) not in naming
    ]


def curves_by_each(
    table: Table, roles: Roles, dataset: Dataset, names: Sequence[str]
) -> list[CurvesBy]:
    """The curves for those of the named columns that can make groups."""
    able = curve_columns(table, roles) if names else []
    return [
        curves_by(column, dataset) for column in map(table.find, names) if column and column in able
    ]


def curves_by(column: Column, dataset: Dataset) -> CurvesBy:
    """A curve for each category or band of the column. Groups of under five are joined."""
    follow_up, patients = dataset.target.follow_up, dataset.patients
    assert follow_up is not None
    centre = dataset.centres.column if dataset.centres else None
    named = pooled_levels(column, dataset.rows, patients, centre)
    groups = tuple(
        GroupCurve(
            name,
            rows,
            int((follow_up.status[rows] == EVENT).sum()),
            _median(follow_up[rows], not dataset.has_repeats),
            observed_risk(follow_up[rows], patients[rows]),
        )
        for name, rows in named
    )
    known = ~np.isnan(column.values[dataset.rows])
    numbers = np.argmax([group.rows for group in groups], axis=0)[known]
    if dataset.has_repeats or not (follow_up.status[known] == EVENT).any():
        return CurvesBy(column, groups, None)
    test = compare_curves(follow_up[known], numbers)
    return CurvesBy(column, groups, test if test.freedom else None)


def _median(follow_up: FollowUp, independent: bool) -> Estimate:
    """The median time, with limits where the curve's reach a half (Brookmeyer and Crowley)."""
    median = halfway(cumulative_incidence(follow_up))
    if math.isnan(median):
        return NOT_DEFINED
    if not independent:
        return Estimate(median, math.nan, math.nan)
    # Once every row has had an event, the variance is not defined and the band says nothing.
    last = follow_up.time == follow_up.time.max()
    known = slice(None if (follow_up.status[last] == CENSORED).any() else -1)
    late, early = (
        halfway(Steps(end.times[known], end.values[known])) for end in incidence_band(follow_up)
    )
    return Estimate(median, early, late)

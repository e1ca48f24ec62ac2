"""The outcome in a second table, read as the model's own was."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.applying.applied import Flag
from clindesk.engine.applying.checks import Notice
from clindesk.engine.applying.doubts import is_many, readings
from clindesk.engine.applying.matching import UNSEEN, Matching, recoded
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.checks.follow_up import few_at_risk, missing_times
from clindesk.engine.checks.reach import out_of_reach
from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.personal import quotable
from clindesk.engine.data.proposals.follow_up import status_codes, time_unit
from clindesk.engine.data.timed_target import check_times
from clindesk.engine.survival.follow_up import EVENT, FollowUp
from clindesk.findings import Finding, about_applying, about_follow_up, about_setup
from clindesk.tables.cleaning.derivations import TIME_UNITS
from clindesk.tables.table import Column, Table
from clindesk.text import InputError, compact, listing, mark, quoted

_UNIT_RATIO = 6  # the closest usual units, days and weeks, differ by 7


class UnknownClasses(InputError):
    """Raised when the outcome is coded in another way, which `Matching.levels` can translate."""

    def __init__(self, shared: SharedModel, column: Column, rows: int) -> None:
        super().__init__(
            mark(
                "The outcome “{column}” holds {found}, but the model knows {classes}. Write the "
                "outcome in the model's way, or remove the column to get the risks alone."
            ),
            column=shared.outcome,
            found=listing(map(quoted, quotable(column))),
            classes=listing(map(quoted, shared.outcome_values), most=20),
        )
        self.labels = column.as_classes()[0]
        details = {
            "rows": rows,
            "many": True,
            "every": True,
            **readings(self.labels, (), shared.outcome_values),
        }
        self.question = about_applying.UNKNOWN_CLASS.found((shared.outcome,), details)


@dataclass(frozen=True, eq=False)
class Observed:
    classes: np.ndarray  # rows: positions among the model's classes; -1 where there is no outcome
    notices: list[Notice]
    follow_up: FollowUp | None = None  # of the rows that have an outcome

    def given(self, x: np.ndarray, predictors: Sequence[Predictor]) -> "Observed":
        """These outcomes, with any censoring modelled on the second table's own predictors."""
        if self.follow_up is None:
            return self
        levels = [len(predictor.levels) for predictor in predictors]
        return replace(self, follow_up=self.follow_up.given(x[self.classes >= 0], levels))

    def shortfalls(self, shared: SharedModel, x: np.ndarray, patients: np.ndarray) -> list[Finding]:
        """Where too few of these patients were followed as far as a horizon."""
        if not (self.follow_up and shared.timing):
            return []
        x, patients = x[self.classes >= 0], patients[self.classes >= 0]
        follow_up = replace(self.follow_up, also_at=tuple(shared.model.by_horizon))
        predictors = shared.model.predictors
        short = out_of_reach(follow_up, shared.timing, x, predictors, patients, applied=True)
        return [*few_at_risk(follow_up, patients), *short]


def read_outcome(
    shared: SharedModel, table: Table, matching: Matching, has_risk: np.ndarray
) -> Observed:
    """The second table's outcome. A row with no risk counts as having none: it can't be judged."""
    coded = _coded(shared, table, matching)
    values = np.where(has_risk, np.nan_to_num(coded, nan=-1), -1).astype(int)
    notices = [*_notices(shared, table, coded)]
    if shared.timing is None or not (values >= 0).any():
        return Observed(values, notices)
    return _by_horizon(shared, table, values, notices, matching)


def _by_horizon(
    shared: SharedModel, table: Table, values: np.ndarray, notices: list[Notice], matching: Matching
) -> Observed:
    """The outcome by the horizon. A status without its time says nothing of that, so is none."""
    timing, classes = shared.timing, np.full(len(table), -1)
    assert timing is not None
    time = table.find(timing.column)
    if time is None or np.isnan(time.values[values >= 0]).all():
        return Observed(classes, [(about_applying.NO_OUTCOME.found((timing.column,)), ())])
    check_times(table, time, shared.outcome)
    status = status_codes(shared.outcome_values, shared.detected, timing.competing)[values]
    stated, untimed = values >= 0, np.isnan(time.values)
    if len(rows := np.flatnonzero(stated & untimed)):
        finding = missing_times(timing.column, untimed[stated], status[stated] == EVENT)
        notices.append((finding, [Flag(finding.code, timing.column, rows)]))
    known = stated & ~untimed
    follow_up = FollowUp(time.values[known], status[known], timing.horizon)
    notices += ((each, ()) for each in _other_time_unit(shared, time, follow_up, matching))
    if not follow_up.reaches_horizon:
        details = {"horizon": compact(timing.horizon, 7)}
        finding = about_follow_up.HORIZON_NOT_REACHED.found((timing.column,), details)
        return Observed(classes, [*notices, (finding, ())])
    classes[known] = follow_up.is_case
    return Observed(classes, notices, follow_up)


def _other_time_unit(
    shared: SharedModel, time: Column, follow_up: FollowUp, matching: Matching
) -> Iterator[Finding]:
    """A doubt on the unit. Short times may be a young cohort's, so must also miss the horizon."""
    if not (shared.timing and shared.cohort.follow_up):
        return
    old, new = shared.cohort.follow_up.median_time, float(np.median(follow_up.time))
    unit = "" if time.name in matching.converted else _stated_unit(time, matching)
    days: dict[str, float] = {name: length for name, (_, length) in TIME_UNITS.items()}
    if unit and shared.timing.unit and unit != shared.timing.unit:
        factors = [days[unit] / days[shared.timing.unit]]
    elif new > _UNIT_RATIO * old > 0 or (
        old > _UNIT_RATIO * new > 0 and not follow_up.reaches_horizon
    ):
        own = [days[shared.timing.unit]] if shared.timing.unit else days.values()
        ratios = {a / b for a in days.values() for b in own if a != b}
        factors = sorted(ratios, key=lambda ratio: abs(np.log(ratio * new / old)))[:2]
    else:
        return
    details = {"old": old, "new": new, "conversions": [[factor, 0.0] for factor in factors]}
    yield about_follow_up.OTHER_TIME_UNIT.found((time.name,), details)


def _stated_unit(time: Column, matching: Matching) -> str:
    """The times' stated unit. The training table's name says nothing new, and may be overruled."""
    own = matching.columns.get(time.name) or ""
    return time_unit(replace(time, name="" if own == time.name else own))


def _coded(shared: SharedModel, table: Table, matching: Matching) -> np.ndarray:
    column = table.find(shared.outcome)
    if column is None:
        return np.full(len(table), np.nan)
    coded = recoded(column, shared.outcome_values, matching.levels.get(shared.outcome, {}))
    # 1 and 2 against the model's 0 and 1 would otherwise make every control a case.
    known = len(np.unique(coded[coded >= 0]))
    if (coded == UNSEEN).any() and known < len(shared.outcome_values):
        raise UnknownClasses(shared, column, int((coded == UNSEEN).sum()))
    return coded


def _notices(shared: SharedModel, table: Table, coded: np.ndarray) -> Iterator[Notice]:
    if np.isnan(coded).all():
        yield about_applying.NO_OUTCOME.found((shared.outcome,)), ()
        return
    if len(rows := np.flatnonzero(np.isnan(coded))):
        many = len(rows) > 0.1 * len(table)
        details: dict[str, object] = {"rows": len(rows)}
        finding = about_setup.MISSING_OUTCOME.found(
            (shared.outcome,), details, "warning" if many else "note"
        )
        yield finding, [Flag(finding.code, shared.outcome, rows)]
    if len(rows := np.flatnonzero(coded == UNSEEN)):
        column = table.column(shared.outcome)
        labels = [column.label(value) for value in np.unique(column.values[rows])]
        details = {"rows": len(rows), "many": is_many(len(rows), len(table))}
        details |= readings(labels, shared.outcome_values, shared.outcome_values)
        finding = about_applying.UNKNOWN_CLASS.found((shared.outcome,), details)
        yield finding, [Flag(finding.code, shared.outcome, rows)]

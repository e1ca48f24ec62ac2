"""The set-up as the window keeps it: proposed, carried over to a changed table, and checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from clindesk.engine.checks.before import check_before
from clindesk.engine.checks.predictors import possible_codes
from clindesk.engine.checks.reading import reading_findings
from clindesk.engine.checks.strength import strongest
from clindesk.engine.data.calendar import date_columns, read_calendar
from clindesk.engine.data.centres import centre_columns
from clindesk.engine.data.curves import Curve
from clindesk.engine.data.proposals.follow_up import timing_for
from clindesk.engine.data.proposals.guesses import Guess
from clindesk.engine.data.proposals.patients import grouping_columns
from clindesk.engine.data.proposals.roles import (
    can_predict,
    propose_outcome,
    propose_predictors,
    propose_roles,
    with_proposed_class,
)
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.fitting.cost import Cost
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.resampling.by_centre import LeaveOneCentreOut
from clindesk.engine.resampling.later import LaterPatients
from clindesk.engine.resampling.scheme import Scheme
from clindesk.engine.results.result import Result
from clindesk.engine.run import longest_test_cost, plan_cost, set_up
from clindesk.engine.spec.plan import Plan, default_classifiers
from clindesk.engine.spec.scores import can_be_score
from clindesk.findings import Finding, ranked
from clindesk.findings.about_setup import CLASS_ASSUMED
from clindesk.findings.questions import is_answered, open_questions
from clindesk.study.follow_up import adapted, kept_timing, proposed_timing
from clindesk.study.sizing import resuited, suited
from clindesk.tables.cleaning.derivations import TimeUnit
from clindesk.tables.table import Table
from clindesk.text import InputError, mark

# Seconds of one core. A longer default test is offered, not run, unless it is a regression's.
TEST_WITHIN = 60
_STRONGEST = 5  # predictors that are named before a run


@dataclass(frozen=True, eq=False)
class Preview:
    """What is known about a plan before it runs."""

    table: Table
    plan: Plan | None
    findings: tuple[Finding, ...]
    problem: InputError | None = None
    fitter: Fitter | None = None
    cost: Cost | None = None
    strongest: tuple[tuple[str, float], ...] = ()  # predictors, each with its AUC alone
    longer: Cost = field(default_factory=Cost)  # what is added if the pick is no regression

    @property
    def questions(self) -> list[Finding]:
        """The findings that must be answered before a run."""
        return open_questions(self.findings, self.plan.as_is if self.plan else ())

    @property
    def answered(self) -> list[Finding]:
        """The questions of which the user said that all is as it should be."""
        as_is = self.plan.as_is if self.plan else ()
        return [one for one in self.findings if one.is_question and is_answered(one, as_is)]


def preview(table: Table, plan: Plan | None, earlier: Sequence[Result]) -> Preview:
    """What a run of this set-up would meet and cost, or why it cannot start."""
    try:
        if plan is None:
            raise InputError(mark("Choose the outcome first."))
        fitter = set_up(table, plan)
    except InputError as problem:
        read = reading_findings(table, plan, unused_too=True) if plan else table.findings
        return Preview(table, plan, tuple(read), problem)
    found = check_before(table, fitter.dataset, fitter.plan, fitter.splits)
    everything = [
        *(one for one in found if one.is_question or one.definition is not CLASS_ASSUMED),
        *(one for one in reading_findings(table, plan, unused_too=True) if one not in found),
        *possible_codes(fitter.dataset, found),
    ]
    cost = plan_cost(fitter, earlier, TEST_WITHIN)
    strong = () if plan.markers_only else strongest(fitter.dataset, _STRONGEST)
    return Preview(
        table,
        plan,
        tuple(ranked(everything)),
        None,
        fitter,
        cost,
        strong,
        longest_test_cost(fitter, TEST_WITHIN),
    )


def first_plan(table: Table) -> Plan | None:
    """The set-up proposed for a new table; None if no column could be the outcome."""
    outcome = propose_outcome(table)
    return with_outcome(table, None, outcome.name, guessed=not outcome.sure) if outcome else None


def with_outcome(table: Table, plan: Plan | None, outcome: str, guessed: bool = False) -> Plan:
    """The set-up for another outcome, or a first one if `plan` is None."""
    if plan is None:
        centre = next((name for name in centre_columns(table) if name != outcome), None)
        group = next((n for n in grouping_columns(table) if n not in (outcome, centre)), None)
        roles = replace(propose_roles(table, outcome, group, centre), outcome_guessed=guessed)
        roles = with_proposed_class(roles, table)
        plan = suited(table, Plan(roles, default_classifiers(), propose_threshold=True))
        timing = proposed_timing(table, roles)
        return with_timing(table, plan, timing) if timing else plan
    roles = replace(plan.roles.without(outcome), outcome=outcome, outcome_guessed=guessed)
    return _recast(table, plan, table, with_proposed_class(roles, table))


def with_group(table: Table, plan: Plan, group: str | None) -> Plan:
    """The set-up with another patient column, or none."""
    return _recast(table, plan, table, replace(plan.roles.without(group), group=group))


def with_centre(table: Table, plan: Plan, centre: str | None) -> Plan:
    """The set-up with another centre column, or none."""
    return _recast(table, plan, table, replace(plan.roles.without(centre), centre=centre))


def with_event(table: Table, plan: Plan, label: str) -> Plan:
    """The plan detecting that class, which changes what competes with it."""
    roles = plan.roles.detecting(label)
    return replace(plan, roles=replace(roles, timing=kept_timing(table, plan.roles, roles)))


def with_timing(table: Table, plan: Plan, timing: Timing | None) -> Plan:
    roles = replace(plan.roles.without(timing.column if timing else None), timing=timing)
    return _recast(table, plan, table, roles)


def with_time(table: Table, plan: Plan, name: str | None, unit: TimeUnit | None = None) -> Plan:
    """The plan with that column as the follow-up time, with a horizon that it supports."""
    status, event = table.column(plan.roles.outcome), plan.roles.positive
    timing = timing_for(table.column(name), status, event, unit) if name else None
    return with_timing(table, plan, timing)


def with_date(table: Table, plan: Plan, date: str | None) -> Plan:
    """The plan testing on later patients: about the last three in ten, by that column."""
    rows = np.arange(len(table))
    scheme = LaterPatients(read_calendar(table.column(date), rows).usual_split() if date else "")
    plan = replace(plan, validation=replace(plan.validation, scheme=scheme))
    return _recast(table, plan, table, replace(plan.roles.without(date), date=date))


def with_scheme(table: Table, plan: Plan, scheme: Scheme) -> Plan:
    """The plan with that scheme. A date column is proposed if it needs one, and else let go."""
    roles = plan.roles
    if isinstance(scheme, LaterPatients):
        if roles.date and isinstance(plan.validation.scheme, LaterPatients):
            return plan
        free = (name for name in date_columns(table) if name not in (roles.outcome, *roles.taken))
        return with_date(table, plan, roles.date or next(free, None))
    plan = replace(plan, validation=replace(plan.validation, scheme=scheme))
    if isinstance(scheme, LeaveOneCentreOut) and roles.centre:
        plan = with_predictors(table, plan, [roles.centre], used=False)
    return _recast(table, plan, table, replace(plan.roles, date=None)) if roles.date else plan


def with_predictors(table: Table, plan: Plan, names: Iterable[str], used: bool) -> Plan:
    """Ticks or unticks these columns."""
    before = set(plan.roles.predictors)
    chosen = before | set(names) if used else before - set(names)
    predictors = tuple(c.name for c in table.columns if c.name in chosen)
    return replace(plan, roles=replace(plan.roles, predictors=predictors))


def with_curves(plan: Plan, curves: Iterable[Curve]) -> Plan:
    """The plan with these curves, each in place of its column's earlier one."""
    by_column = {curve.column: curve for curve in (*plan.roles.curves, *curves)}
    bent = tuple(curve for curve in by_column.values() if curve.log or curve.knots)
    return replace(plan, roles=replace(plan.roles, curves=bent))


def carried_over(plan: Plan | None, old: Table, new: Table) -> Plan | None:
    """The plan's choices on a table that was cleaned or read again, as far as they still apply."""
    if plan is None:
        return first_plan(new)
    made = [column.name for column in new.columns if column.source and not old.find(column.name)]
    kept = new.find(plan.roles.outcome)
    if made:
        outcome: Guess | None = Guess(made[-1], sure=True)
    else:
        outcome = Guess(kept.name, not plan.roles.outcome_guessed) if kept else propose_outcome(new)
    if outcome is None:
        return None
    name = outcome.name
    roles = plan.roles.without(name, *(each for each in plan.roles.taken if not new.find(each)))
    roles = replace(roles, outcome=name, outcome_guessed=not outcome.sure)
    if name == plan.roles.outcome:
        roles = replace(roles, positive=_renamed(roles.positive, name, old, new))
        if roles.timing:
            competing = tuple(_renamed(each, name, old, new) for each in roles.timing.competing)
            roles = replace(roles, timing=replace(roles.timing, competing=competing))
    if name != plan.roles.outcome or roles.positive not in new.column(name).as_classes()[0]:
        roles = with_proposed_class(roles, new)
    return _recast(old, plan, new, roles)


def _renamed(label: str, column: str, old: Table, new: Table) -> str:
    """What a class is called after a step that only renamed or merged classes."""
    (labels, before), (names, after) = (table.column(column).as_classes() for table in (old, new))
    if label not in labels or not np.array_equal(old.file_rows, new.file_rows):
        return label
    now = np.unique(after[before == labels.index(label)])
    return names[now[0]] if len(now) == 1 and now[0] >= 0 else label


def _recast(old: Table, plan: Plan, new: Table, roles: Roles) -> Plan:
    """Proposed predictors for the new roles, keeping what the user ticked or unticked."""
    roles = replace(roles, timing=kept_timing(new, plan.roles, roles))
    proposed_before = set(propose_predictors(old, plan.roles.outcome, *plan.roles.taken))
    ticked = set(plan.roles.predictors)
    proposed = set(propose_predictors(new, roles.outcome, *roles.taken))
    chosen = (proposed - (proposed_before - ticked)) | (ticked - proposed_before)
    chosen -= {roles.outcome, roles.group, roles.date}
    if old.column(plan.roles.outcome).source:  # made to be an outcome, from another predictor
        chosen.discard(plan.roles.outcome)
    predictors = tuple(c.name for c in new.columns if c.name in chosen and can_predict(c))
    numbers = {c.name for c in new.columns if c.kind == "number" and c.name != roles.outcome}
    able = {c.name for c in new.columns if can_be_score(c) and c.name != roles.outcome}
    existing_scores = tuple(one for one in roles.existing_scores if one.column in able)
    curves = tuple(curve for curve in roles.curves if curve.column in numbers)
    roles = replace(roles, predictors=predictors, existing_scores=existing_scores, curves=curves)
    return resuited(old, plan, new, adapted(new, plan.roles, replace(plan, roles=roles)))

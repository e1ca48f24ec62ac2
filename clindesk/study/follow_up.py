"""Follow-up in the set-up: when it is proposed, and what else must change with it."""

from dataclasses import replace

from clindesk.engine.data.proposals.dates import free_name
from clindesk.engine.data.proposals.follow_up import propose_timing, reads_as_status, timing_for
from clindesk.engine.data.proposals.roles import propose_outcome
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.target import find_class
from clindesk.engine.data.timing import Timing
from clindesk.engine.metrics.registry import selectable_metrics
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.spec.plan import Plan, default_classifiers
from clindesk.findings.about_censoring import DropHorizons, UseHorizon
from clindesk.tables.cleaning.derivations import TIME_UNITS, TimeBetween, TimeUnit
from clindesk.tables.table import Table
from clindesk.text import tr


def proposed_timing(table: Table, roles: Roles) -> Timing | None:
    """A timing, but only for a likely status: any other outcome may be unrelated to the times."""
    timing = propose_timing(table, roles.outcome, roles.positive)
    if timing is None or timing.column in replace(roles, timing=None).taken:
        return None
    usual = propose_outcome(table)
    likely = reads_as_status(table.column(roles.outcome)) or (usual and usual.name == roles.outcome)
    return timing if likely else None


def kept_timing(table: Table, before: Roles, roles: Roles) -> Timing | None:
    """What becomes of the follow-up when the outcome or the event has changed."""
    timing, status = roles.timing, table.column(roles.outcome)
    if roles.outcome != before.outcome:
        return proposed_timing(table, roles)
    if timing is None:
        return None
    time, labels = table.column(timing.column), status.as_classes()[0]
    if roles.positive != before.positive and before.positive in labels:
        timing = replace(timing, competing=timing_for(time, status, roles.positive).competing)
    named = {find_class(labels, name) for name in timing.competing}
    competing = (label for at, label in enumerate(labels) if at in named)
    return replace(
        timing, column=time.name, competing=tuple(n for n in competing if n != roles.positive)
    )


def adapted(table: Table, before: Roles, plan: Plan) -> Plan:
    """The plan without what the outcome rules out, and with Cox regression once there are times."""
    roles, timed = plan.roles, plan.roles.timing is not None
    if roles.time == before.time:
        return plan
    # Follow-up is known only afterwards, so neither it nor what was made from it may predict.
    late = {c.name for c in table.columns if c.lineage & {roles.time, before.time}}
    roles = replace(
        roles,
        predictors=tuple(name for name in roles.predictors if name not in late),
        existing_scores=tuple(one for one in roles.existing_scores if one.column != roles.time),
    )
    usual = default_classifiers(timed)
    gained = (spec for spec in usual if spec not in default_classifiers(before.timing is not None))
    specs = {spec.key: spec for spec in (*gained, *plan.classifiers)}
    able = (key for key, each in CLASSIFIERS.items() if key in specs and not each.objection(timed))
    metric, tune_by = (
        each if each in selectable_metrics(timed=timed) else "auc"
        for each in (plan.metric, plan.tune_by)
    )
    classifiers = () if plan.markers_only else tuple(specs[key] for key in able) or usual
    return replace(plan, roles=roles, classifiers=classifiers, metric=metric, tune_by=tune_by)


def with_proposed_horizon(table: Table, plan: Plan) -> Plan:
    """The set-up with a horizon that its follow-up supports, and no further ones."""
    roles = plan.roles
    if (timing := roles.timing) is None:
        return plan
    time, status = table.column(timing.column), table.column(roles.outcome)
    usual = timing_for(time, status, roles.positive, timing.unit or None)
    timing = replace(timing, horizon=usual.horizon, also_at=())
    return replace(plan, roles=replace(roles, timing=timing))


def with_horizon_answer(plan: Plan, answer: UseHorizon | DropHorizons) -> Plan:
    """The set-up with that earlier horizon, or without the further ones that are out of reach."""
    if (timing := plan.roles.timing) is None:
        return plan
    timing = replace(timing, also_at=tuple(at for at in timing.also_at if at < answer.horizon))
    if isinstance(answer, UseHorizon):
        timing = replace(timing, horizon=answer.horizon)
    return replace(plan, roles=replace(plan.roles, timing=timing))


def time_between(table: Table, start: str, end: str, unit: TimeUnit = "days") -> TimeBetween:
    """The step that makes a follow-up time from two dates, under a name that is free."""
    name = free_name(table, tr("Follow-up"))
    return TimeBetween(name, start, end, unit, tr(TIME_UNITS[unit][0]))

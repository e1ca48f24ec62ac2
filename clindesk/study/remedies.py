"""A finding's remedy, carried out on the set-up."""

from dataclasses import replace
from functools import partial, reduce

from clindesk.engine.data.curves import USUAL_KNOTS
from clindesk.engine.resampling.by_centre import LeaveOneCentreOut
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.spec.plan import Plan
from clindesk.findings.about_censoring import DropHorizons, UseHorizon
from clindesk.findings.remedies import (
    AddSplines,
    Compete,
    CrossValidate,
    Detect,
    DirectScore,
    GroupBy,
    LeaveAsIs,
    LeaveCentresOut,
    LeaveOut,
    Remedy,
    SetCentre,
    Several,
    StopBalancing,
    UseTime,
)
from clindesk.study.follow_up import with_horizon_answer
from clindesk.study.planning import (
    with_centre,
    with_curves,
    with_event,
    with_group,
    with_predictors,
    with_scheme,
    with_time,
    with_timing,
)
from clindesk.tables.table import Table


def with_remedy(table: Table, plan: Plan, remedy: Remedy) -> Plan:
    """The plan after any remedy but a cleaning step, a threshold or a page to open."""
    match remedy:
        case Several(remedies=remedies):
            return reduce(partial(with_remedy, table), remedies, plan)
        case LeaveAsIs(waivers=waivers):
            return replace(plan, as_is=tuple(dict.fromkeys((*plan.as_is, *waivers))))
        case Detect(name=name):
            return with_event(table, plan, name)
        case Compete(levels=levels):
            timing = plan.roles.timing
            competing = tuple(dict.fromkeys((*timing.competing, *levels))) if timing else ()
            return with_timing(table, plan, timing and replace(timing, competing=competing))
        case LeaveOut(columns=columns):
            return with_predictors(table, plan, columns, used=False)
        case GroupBy(column=column):
            return with_group(table, plan, column) if table.find(column) else plan
        case AddSplines(columns=columns):
            curves = (replace(plan.roles.curve(name), knots=USUAL_KNOTS) for name in columns)
            return with_curves(plan, curves)
        case CrossValidate():
            return with_scheme(table, plan, StratifiedKFold())
        case SetCentre(column=column):
            return with_centre(table, plan, column) if table.find(column) else plan
        case UseHorizon() | DropHorizons():
            return with_horizon_answer(plan, remedy)
        case UseTime(column=column, horizon=horizon):
            plan = with_time(table, plan, column) if table.find(column) else plan
            if horizon and plan.roles.timing:
                return with_timing(table, plan, replace(plan.roles.timing, horizon=horizon))
            return plan
        case LeaveCentresOut():
            return with_scheme(table, plan, LeaveOneCentreOut())
        case StopBalancing():
            return replace(plan, options=replace(plan.options, balance=False))
        case DirectScore(column=column, low_is_risk=low_is_risk):
            scores = tuple(
                replace(score, low_is_risk=low_is_risk) if score.column == column else score
                for score in plan.roles.existing_scores
            )
            return replace(plan, roles=replace(plan.roles, existing_scores=scores))
    raise TypeError(f"{type(remedy).__name__} is no change to the set-up.")

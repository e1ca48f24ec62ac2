"""An outcome from dates, in the set-up."""

from dataclasses import replace

from clindesk.engine.data.proposals.dates import DatedSteps, dated_steps
from clindesk.engine.data.proposals.follow_up import timing_for
from clindesk.engine.data.target import Target
from clindesk.engine.spec.plan import Plan
from clindesk.findings.about_dates import OutcomeDates
from clindesk.study.planning import with_event, with_outcome, with_predictors, with_timing
from clindesk.tables.cleaning.dated_outcome import DatedEnd, DatedStatus, DatedTime
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.table import Table


def dates_in(recipe: Recipe) -> OutcomeDates | None:
    """The dates from which the recipe makes an outcome, if it makes one."""
    times = (step for step in recipe.steps if isinstance(step, DatedTime))
    return next((OutcomeDates(s.start, s.events, s.column, s.competing) for s in times), None)


def is_as_dated(recipe: Recipe, target: Target) -> bool:
    """Whether the recipe's dates make this target, with every competing date competing."""
    names = [step.name for step in recipe.steps if isinstance(step, DatedEnd)]
    if target.timing is None or names != [target.column, target.timing.column]:
        return False
    labels = next(step.labels for step in recipe.steps if isinstance(step, DatedStatus))
    competing = {*labels[2:]} & {*target.statuses}
    return target.detected == labels[1] and competing == {*target.timing.competing}


def steps_for(table: Table, recipe: Recipe, dates: OutcomeDates) -> DatedSteps:
    """The steps for these dates, which may take the names of those that they replace."""
    made = {step.name for step in recipe.steps if isinstance(step, DatedStatus | DatedTime)}
    columns = tuple(column for column in table.columns if column.name not in made)
    return dated_steps(replace(table, columns=columns), dates)


def with_dated_steps(recipe: Recipe, steps: DatedSteps) -> Recipe:
    """The recipe with these steps in place of any earlier outcome from dates."""
    places = (at for at, step in enumerate(recipe.steps) if isinstance(step, DatedEnd))
    at = next(places, len(recipe.steps))
    others = [step for step in recipe.steps if not isinstance(step, DatedEnd)]
    return replace(recipe, steps=(*others[:at], *steps, *others[at:]))


def with_dated_plan(table: Table, plan: Plan, steps: DatedSteps) -> Plan:
    """The set-up that predicts the event of those steps, which `table` has been through."""
    status, time = (table.column(step.name) for step in steps)
    event, *others = steps.status.labels[1:]
    timing = timing_for(time, status, event, "days")
    if (before := plan.roles.timing) and before.column == time.name:
        timing = before
    competing = tuple(label for label in others if label in status.as_classes()[0])
    plan = with_event(table, with_outcome(table, plan, status.name), event)
    plan = with_timing(table, plan, replace(timing, competing=competing))
    return with_predictors(table, plan, status.lineage, used=False)

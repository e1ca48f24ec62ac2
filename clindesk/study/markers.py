"""Changes to the set-up's tests and markers."""

from dataclasses import replace

from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import Plan, default_classifiers
from clindesk.engine.spec.scores import can_be_score
from clindesk.study.sizing import suited
from clindesk.tables.table import Column, Table
from clindesk.text import InputError, mark

NO_MODEL = mark(
    "This run has tests and markers alone, so it has no model and no predictions. Choose a "
    "classifier and run again."
)


def possible_markers(table: Table, plan: Plan) -> list[Column]:
    """The columns that could still be added."""
    roles = plan.roles
    taken = {roles.outcome, *roles.taken, *(score.column for score in roles.existing_scores)}
    return [column for column in table.columns if can_be_score(column) and column.name not in taken]


def with_marker(plan: Plan, name: str, marker: ExistingScore | None) -> Plan:
    """The plan with that column's marker added, changed in its place, or removed if it is None."""
    by_column = {score.column: score for score in plan.roles.existing_scores} | {name: marker}
    scores = tuple(filter(None, by_column.values()))
    return replace(plan, roles=replace(plan.roles, existing_scores=scores))


def with_usual_classifiers(table: Table, plan: Plan) -> Plan:
    usual = replace(plan, classifiers=default_classifiers(plan.roles.is_timed))
    return replace(plan, classifiers=suited(table, usual).classifiers)


def check_has_model(result: Result) -> None:
    """Raises `InputError` for a run of markers alone."""
    if result.plan.markers_only:
        raise InputError(NO_MODEL)

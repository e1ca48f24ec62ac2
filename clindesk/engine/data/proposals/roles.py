"""Sensible first choices for a table that has just been opened."""

from dataclasses import dataclass, replace

from clindesk.engine.data.proposals.guesses import Guess, guess_outcome, guess_positive
from clindesk.engine.data.proposals.patients import patient_columns
from clindesk.engine.data.roles import Roles
from clindesk.tables.table import Column, Table

MAX_CLASSES = 20


@dataclass(frozen=True)
class Proposal:
    outcome: str | None  # None if no column has a few classes
    positive: str | None
    sure: bool  # of both; otherwise the user is asked


def can_predict(column: Column) -> bool:
    """Whether the column may be a predictor: identifiers, dates and free text may not."""
    return column.kind in ("number", "category")


def outcome_candidates(table: Table) -> list[Column]:
    most = min(MAX_CLASSES, len(table) // 2)
    return [c for c in table.columns if can_predict(c) and 2 <= c.distinct <= most]


def propose(table: Table) -> Proposal:
    outcome = propose_outcome(table)
    if outcome is None:
        return Proposal(None, None, False)
    positive = guess_positive(table.column(outcome.name))
    return Proposal(outcome.name, positive.name, outcome.sure and positive.sure)


def propose_outcome(table: Table) -> Guess | None:
    """The likeliest outcome column, whether or not it is a sure guess."""
    candidates = outcome_candidates(table)
    return guess_outcome(candidates, table.columns[-1]) if candidates else None


def with_proposed_class(roles: Roles, table: Table) -> Roles:
    """The roles with the likeliest class to detect, marked as a guess unless it is sure."""
    guess = guess_positive(table.column(roles.outcome))
    return replace(roles, positive=guess.name, class_guessed=not guess.sure)


def propose_predictors(table: Table, outcome: str, *others: str | None) -> tuple[str, ...]:
    """The columns that may predict, without the `others` that have another role."""
    related, taken = table.column(outcome).lineage, {*others, *patient_columns(table)}
    return tuple(
        column.name
        for column in table.columns
        if can_predict(column) and column.name not in taken and not column.lineage & related
    )


def propose_roles(
    table: Table,
    outcome: str,
    group: str | None = None,
    centre: str | None = None,
    date: str | None = None,
) -> Roles:
    """The class to detect and the predictors, given the columns that have a role."""
    column = table.column(outcome)
    group, centre, date = (table.column(n).name if n else None for n in (group, centre, date))
    predictors = propose_predictors(table, column.name, group, centre, date)
    positive = guess_positive(column).name
    return Roles(column.name, positive, predictors, group, centre=centre, date=date)

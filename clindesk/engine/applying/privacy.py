"""Keeping patients' names and codes out of a model that is to be shared."""

from collections import Counter

from clindesk.engine.data.personal import quoted_values
from clindesk.engine.data.proposals.patients import naming_columns
from clindesk.tables.cleaning.recipe import (
    ColumnStep,
    DropRows,
    EditCell,
    KeepRows,
    MakesColumn,
    Recipe,
    Replay,
    columns_read,
)
from clindesk.tables.table import Table, folded
from clindesk.text import tr, trn


def steps_that_matter(
    recipe: Recipe, table: Table, columns: set[str], naming: set[str]
) -> tuple[ColumnStep, ...]:
    """The steps that lead to these columns (by folded name), and the conditions on rows.

    A condition that picks out patients is about this table alone, and would name them.
    """
    steps = Replay(recipe).steps
    conditions = [
        step for step in steps if isinstance(step, KeepRows) and is_general(step, table, naming)
    ]
    needed = columns | {folded(step.column) for step in conditions if step.test != "present"}
    for step in reversed(steps):
        if isinstance(step, MakesColumn) and folded(step.name) in needed:
            needed.update(map(folded, columns_read(step)))

    def matters(step: ColumnStep) -> bool:
        if isinstance(step, KeepRows):
            return step in conditions
        if isinstance(step, MakesColumn):
            return folded(step.name) in needed
        return folded(step.column) in needed

    return tuple(filter(matters, steps))


def steps_on_paper(recipe: Recipe, table: Table, group: str | None) -> tuple[str, ...]:
    """A sentence for each step, none of which quotes a value that may say who a patient is."""
    naming, sentences = naming_columns(table, group), []
    corrected = Counter(step.column for step in recipe.steps if isinstance(step, EditCell))
    for step in recipe.steps:
        if isinstance(step, KeepRows) and not is_general(step, table, naming):
            sentences.append(tr("Rows were picked out by “{column}”.", column=step.column))
        elif quoted_values(step) and naming.intersection(map(folded, columns_read(step))):
            sentences.append(
                tr("Some values of “{column}” were recoded.", column=columns_read(step)[0])
            )
        elif not isinstance(step, EditCell | DropRows):
            sentences.append(step.describe())
    if dropped := {row for step in recipe.steps if isinstance(step, DropRows) for row in step.rows}:
        sentences.append(DropRows(tuple(dropped)).describe())
    sentences += (
        trn(
            "{n} correction was made in “{column}”.",
            "{n} corrections were made in “{column}”.",
            count,
            column=column,
        )
        for column, count in corrected.items()
    )
    return tuple(sentences)


def is_general(step: KeepRows, table: Table, naming: set[str]) -> bool:
    """Whether a condition can be quoted, since it picks out no single patients."""
    if step.test == "present":
        return True
    single_days = table.column(step.column).kind == "date" and step.test in ("in", "not-in")
    return not single_days and folded(step.column) not in naming

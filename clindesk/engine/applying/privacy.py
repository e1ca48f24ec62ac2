"""Keeping patients' names and codes out of a model that is to be shared."""

from collections import Counter

from clindesk.engine.data.patients import patient_columns
from clindesk.tables.cleaning.recipe import (
    ColumnStep,
    DeclareMissing,
    DropRows,
    EditCell,
    FillEmpty,
    KeepAsCategory,
    KeepRows,
    MakesColumn,
    MergeLevels,
    NameLevels,
    OutcomeByClasses,
    Recipe,
    Replay,
    columns_read,
)
from clindesk.tables.parsing import words
from clindesk.tables.table import Column, Table, folded
from clindesk.text import tr, trn

_FEW_CATEGORIES = 10  # a ward's or a centre's code has no more
_QUOTING = DeclareMissing | KeepAsCategory | FillEmpty | MergeLevels | NameLevels | OutcomeByClasses


def naming_columns(table: Table, group: str | None) -> set[str]:
    """The folded names of the columns whose values may say who a patient is."""
    named = {folded(name) for name in (*patient_columns(table), group or "")}
    named |= {folded(column.name) for column in table.columns if _names_patients(column)}
    return named - {""}


def _names_patients(column: Column) -> bool:
    if column.kind in ("identifier", "text"):
        return True
    filled = len(column.values) - column.missing
    if len(column.levels) > max(_FEW_CATEGORIES, 0.9 * filled) and column.kind == "category":
        return True
    name = words.name_words(column.name)
    personal = name & words.ID_WORDS or (
        name & words.PERSON_WORDS and name <= words.PERSON_WORDS | words.NUMBERING_WORDS
    )
    return bool(personal) and len(column.as_classes()[0]) > _FEW_CATEGORIES


def steps_that_matter(
    recipe: Recipe, table: Table, columns: set[str], naming: set[str]
) -> tuple[ColumnStep, ...]:
    """The steps that lead to these columns (by folded name), and the conditions on rows.

    A condition that picks out patients is about this table alone, and would name them.
    """
    steps = Replay(recipe).steps
    conditions = [
        step for step in steps if isinstance(step, KeepRows) and _is_general(step, table, naming)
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
        if isinstance(step, KeepRows) and not _is_general(step, table, naming):
            sentences.append(tr("Rows were picked out by “{column}”.", column=step.column))
        elif isinstance(step, _QUOTING) and folded(step.column) in naming:
            sentences.append(tr("Some values of “{column}” were recoded.", column=step.column))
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


def _is_general(step: KeepRows, table: Table, naming: set[str]) -> bool:
    if step.test == "present":
        return True
    single_days = table.column(step.column).kind == "date" and step.test in ("in", "not-in")
    return not single_days and folded(step.column) not in naming

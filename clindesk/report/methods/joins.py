"""The command line's arguments that repeat a recipe's joins."""

from clindesk.findings.about_joins import TakeRow
from clindesk.findings.options import option
from clindesk.tables.cleaning.recipe import Join, Recipe
from clindesk.tables.sheet import Sheet


def join_arguments(table: Sheet, recipe: Recipe) -> list[str]:
    """The options that repeat the joins. Files go by their names alone, as the table does."""
    words: list[str] = []
    for step in recipe.joins:
        same = step.column == step.other_column
        words += option("--join", _place(table, step))
        words += option("--on", step.column if same else f"{step.column}={step.other_column}")
        if step.take:
            words += TakeRow("", step.title, step.take, step.date, step.start).options
    return words


def _place(table: Sheet, step: Join) -> str:
    elsewhere = step.sheet.name not in (table.name, step.title)
    return f"{step.sheet.name}:{step.title}" if elsewhere else step.title

"""Adding and undoing cleaning steps, and saying what that did."""

from dataclasses import replace

from clindesk.study.study import Study
from clindesk.tables.cleaning.recipe import Recipe, Step, on_screen
from clindesk.tables.table import Table
from clindesk.text import tr


def with_step(recipe: Recipe, step: Step) -> Recipe:
    """The recipe with one more step at its end."""
    return replace(recipe, steps=(*recipe.steps, step))


def without_step(recipe: Recipe, step: Step) -> Recipe:
    """The recipe without that very step, though an equal one may stay."""
    return replace(recipe, steps=tuple(each for each in recipe.steps if each is not step))


def step_news(before: Study, after: Study) -> tuple[str, Step | None]:
    """What to tell the user, if anything, and the step that was added, if one was."""
    old, new = before.recipe.steps, after.recipe.steps
    if before.sheet is not after.sheet:
        return "", None
    if new[:-1] == old != new:
        text, rows = on_screen(new[-1]), len(after.table)
        if rows != len(before.table):
            text += " " + tr(
                "The table now has {rows} rows, not {before}.", rows=rows, before=len(before.table)
            )
        elif _changes_nothing(before.table, after.table):
            text += " " + tr("This changes nothing in the present table.")
        return text, new[-1]
    undone = [step for step in old if all(step is not kept for kept in new)]
    return tr("Undone: {step}", step=on_screen(undone[-1])) if undone else "", None


def _changes_nothing(before: Table, after: Table) -> bool:
    """Whether the tables agree in values and in findings, which confirming a guess settles."""
    return after.holds_the_same_as(before) and after.findings == before.findings

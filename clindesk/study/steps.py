"""Adding and undoing cleaning steps, and saying what that did."""

from dataclasses import replace

from clindesk.study.study import Study
from clindesk.tables.cleaning.recipe import Recipe, Step
from clindesk.text import tr


def with_step(recipe: Recipe, step: Step) -> Recipe:
    return replace(recipe, steps=(*recipe.steps, step))


def without_step(recipe: Recipe, step: Step | None = None) -> Recipe:
    """Without that very step, though an equal one may stay. By default, without the last."""
    kept = tuple(each for each in recipe.steps if each is not step)
    return replace(recipe, steps=kept if step else recipe.steps[:-1])


def step_news(before: Study, after: Study) -> tuple[str, Step | None]:
    """What to tell the user, if anything, and the step that was added, if one was."""
    old, new = before.recipe.steps, after.recipe.steps
    if new[:-1] == old != new:
        text, rows = new[-1].describe(), len(after.table)
        if rows != len(before.table):
            text += " " + tr(
                "The table now has {rows} rows, not {before}.", rows=rows, before=len(before.table)
            )
        return text, new[-1]
    undone = [step for step in old if step not in new]
    return tr("Undone: {step}", step=undone[-1].describe()) if undone else "", None

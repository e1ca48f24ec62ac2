"""The part of a second table that the user wants scored, such as one hospital or later years."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.applying.privacy import is_general
from clindesk.engine.data.personal import rare_levels, redacted
from clindesk.engine.data.proposals.patients import naming_columns
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import DropRows, KeepRows, Recipe
from clindesk.tables.sheet import Sheet
from clindesk.tables.table import Table
from clindesk.text import InputError, compact, mark

_SIGNS = {"in": "=", "not-in": "≠", "<=": "≤", ">=": "≥", "present": "≠ ∅"}


@dataclass(frozen=True)
class ChosenRows:
    """Which rows were chosen, in a form that is safe to print."""

    conditions: tuple[KeepRows, ...] = ()
    others: int = 0  # rows that do not meet them

    def name_of(self, table: str) -> str:
        """Such as "ward.csv, year ≥ 2020". It is stored, so it has signs and no words."""
        return ", ".join((table, *map(_in_signs, self.conditions)))


def _in_signs(condition: KeepRows) -> str:
    value = condition.bound if isinstance(condition.bound, str) else compact(condition.bound, 15)
    if condition.test in ("in", "not-in", "present"):
        value = "/".join(condition.levels)
    return f"{condition.column} {_SIGNS.get(condition.test, condition.test)} {value}".strip()


def selected(
    sheet: Sheet, recipe: Recipe, plain: Table, conditions: Sequence[KeepRows], group: str | None
) -> tuple[Recipe, ChosenRows]:
    """The recipe that drops every other row. `plain` is the whole table under `recipe`."""
    if not conditions:
        return recipe, ChosenRows()
    conditions = tuple(replace(one, column=plain.column(one.column).name) for one in conditions)
    naming = naming_columns(plain, group)
    for condition in conditions:
        if not is_general(condition, plain, naming):
            raise InputError(
                mark("That condition on “{column}” may identify patients. Choose another."),
                column=condition.column,
            )
    kept = build_table(sheet, replace(recipe, steps=(*recipe.steps, *conditions)))
    others = tuple(np.setdiff1d(plain.file_rows, kept.file_rows).tolist())
    shown = redacted(conditions, rare_levels(plain, (one.column for one in conditions), group))
    return replace(recipe, steps=(*recipe.steps, DropRows(others))), ChosenRows(shown, len(others))

"""A study: a table, its set-up, and every run made on it."""

from dataclasses import dataclass

from clindesk.engine.lens import Lens
from clindesk.engine.plan import Plan
from clindesk.engine.result import Result
from clindesk.tables.recipe import Recipe
from clindesk.tables.sheet import Sheet
from clindesk.tables.table import Table


@dataclass(frozen=True, eq=False)
class Run:
    sheet: Sheet
    recipe: Recipe  # as it was for this run
    result: Result
    lens: Lens = Lens()


@dataclass(frozen=True, eq=False)
class Study:
    sheet: Sheet
    recipe: Recipe
    table: Table  # what the recipe made of the sheet
    plan: Plan | None = None  # the set-up as the user left it; None before an outcome is chosen
    runs: tuple[Run, ...] = ()  # oldest first

"""A study: a table, its set-up, and every run made on it."""

from dataclasses import dataclass, field, replace

from clindesk.engine.applying.applied import Applied
from clindesk.engine.applying.shared import SharedModel, share
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import Plan
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.sheet import Sheet
from clindesk.tables.table import Table


@dataclass(frozen=True, eq=False)
class Run:
    sheet: Sheet
    recipe: Recipe  # as it was for this run
    result: Result
    reporting: Reporting = field(default_factory=Reporting)
    external: tuple[Applied, ...] = ()  # external validations, oldest first

    def with_external(self, applied: Applied) -> "Run":
        """It takes the place of an earlier one of the same classifier on a table of that name."""
        same = (applied.key, applied.name)
        others = (each for each in self.external if (each.key, each.name) != same)
        return replace(self, external=(*others, applied))


@dataclass(frozen=True, eq=False)
class Study:
    sheet: Sheet
    recipe: Recipe
    table: Table  # what the recipe made of the sheet
    plan: Plan | None = None  # the set-up as the user left it; None before an outcome is chosen
    runs: tuple[Run, ...] = ()  # oldest first


def shared_model(run: Run, key: str) -> SharedModel:
    """The final model of one of the run's classifiers, ready to be used without the table."""
    return share(Assessment(run.result, run.reporting), run.recipe, key)

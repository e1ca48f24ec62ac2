"""A study: a table, its set-up, and every run made on it."""

from dataclasses import dataclass, field, replace
from typing import Any

from clindesk.engine.applying.applied import AppliedRisks
from clindesk.engine.applying.shared import SharedModel, share
from clindesk.engine.applying.step_values import personal_in_steps
from clindesk.engine.applying.words import worded_model
from clindesk.engine.data.personal import redacted
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.results.result import Result
from clindesk.engine.results.table_one.characteristics import can_group
from clindesk.engine.spec.plan import BEST_OF_ALL, Plan
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.sheet import Sheet
from clindesk.tables.table import Table


@dataclass(frozen=True, eq=False)
class Run:
    """A result, with the rows that it saw and how it is looked at."""

    sheet: Sheet
    recipe: Recipe  # as it was for this run
    result: Result
    reporting: Reporting = field(default_factory=Reporting)
    external: tuple[AppliedRisks, ...] = ()  # external validations, oldest first

    @property
    def has_additions(self) -> bool:
        """Whether analyses were added to it afterwards, which another run would lack."""
        result = self.result
        tested_later = result.permutations.keys() - {BEST_OF_ALL} and not result.plan.permutations
        return bool(self.external or result.diagnostics or result.reduced or tested_later)

    def anonymous(self) -> "Run":
        """This run without values that may identify a patient: to describe, never to compute."""
        personal = (*self.result.personal, *personal_in_steps(self.sheet, self.recipe, self.result))
        recipe, external = redacted((self.recipe, self.external), personal)
        public = Assessment(self.result, self.reporting).anonymous
        return Run(self.sheet, recipe, public.result, public.reporting, external)

    def saw(self, other: "Run | Study") -> bool:
        """Whether it was made on the other's table."""
        return self.sheet is other.sheet and self.recipe == other.recipe

    def is_twin_of(self, new: "Run") -> bool:
        """Whether the new run could only repeat it. One with failures is worth another try."""
        old = self.result
        same_work = old.plan == new.result.plan and old.versions == new.result.versions
        return self.saw(new) and same_work and not old.failures

    def reporting_with(self, **changes: Any) -> Reporting:
        """Its reporting after those changes, less any column that its table does not have."""
        reporting = replace(self.reporting, **changes)
        subgroups = tuple(filter(self.result.table.find, reporting.subgroups))
        columns = tuple(filter(self.result.table.find, reporting.table_one.columns))
        table_one = replace(reporting.table_one, columns=columns)
        if table_one.by and not can_group(self.result.table.find(table_one.by)):
            table_one = replace(table_one, by=None)
        cutoffs = {
            score.column: tuple(v for v in own if not score.order or v in range(len(score.order)))
            for score in self.result.plan.roles.existing_scores
            if (own := reporting.cutoffs.get(score.column))
        }
        return replace(reporting, subgroups=subgroups, table_one=table_one, cutoffs=cutoffs)

    def after(self, earlier: "Run") -> "Run":
        """This run, looked at as the run before it was, as far as that still applies."""
        old, new = (each.result.plan.roles for each in (earlier, self))
        same = (old.outcome, old.positive) == (new.outcome, new.positive)
        carried = replace(self, reporting=earlier.reporting.for_next_run(same))
        return replace(self, reporting=carried.reporting_with())

    def with_external(self, applied: AppliedRisks) -> "Run":
        """This run with that validation, in place of any of the same classifier and table name."""
        same = (applied.key, applied.name)
        others = (each for each in self.external if (each.key, each.name) != same)
        return replace(self, external=(*others, applied))


@dataclass(frozen=True, eq=False)
class Study:
    """All that is saved: a sheet, its recipe, the set-up and the runs."""

    sheet: Sheet
    recipe: Recipe
    table: Table  # what the recipe made of the sheet
    plan: Plan | None = None  # the set-up as the user left it; None before an outcome is chosen
    runs: tuple[Run, ...] = ()  # oldest first

    def for_new_runs(self) -> "Study":
        """This study, with a set-up that models censoring even if its stored runs did not."""
        if not (self.plan and (timing := self.plan.roles.timing) and timing.one_curve):
            return self
        roles = replace(self.plan.roles, timing=replace(timing, one_curve=False))
        return replace(self, plan=replace(self.plan, roles=roles))

    @property
    def sheets(self) -> set[Sheet]:
        """Every sheet that it holds: its own, its runs' and the joined ones."""
        holders: tuple[Study | Run, ...] = (self, *self.runs)
        joined = (step.sheet for each in holders for step in each.recipe.joins)
        return {*(each.sheet for each in holders), *joined}


def shared_model(run: Run, key: str) -> SharedModel:
    """The final model of one of the run's classifiers, ready to be used without the table."""
    in_steps = personal_in_steps(run.sheet, run.recipe, run.result)
    shared = share(Assessment(run.result, run.reporting), run.recipe, key, in_steps)
    return worded_model(shared, run.result, run.reporting.words)

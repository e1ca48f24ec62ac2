"""What the window is working on. Panels show it, and change it only through these methods."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from clindesk.engine.applying.applied import Applied
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.fitting.model import Model
from clindesk.engine.fitting.warm_up import warm_up
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.results.result import Result
from clindesk.engine.run import run
from clindesk.engine.spec.plan import Plan
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.study import opening
from clindesk.study.planning import Preview, carried_over, preview
from clindesk.study.study import Run, Study
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe, Step
from clindesk.tables.sheet import ReadOptions, Sheet
from clindesk.tables.table import Table
from clindesk.text import Severity, tr
from clindesk.ui.jobs import Request, Runner

_FIRST_PAINT_SECONDS = 0.2  # a busy thread slows the painting of a new table several times over


@dataclass(frozen=True)
class Notice:
    """A message across the top of the window, with at most one thing to do about it."""

    text: str
    severity: Severity = "note"
    action: tuple[str, Callable[[], object]] | None = None


class Session(QObject):
    """Connect its signals to methods of widgets, never lambdas: panels are deleted and remade."""

    opened = Signal()  # another study, or a model alone
    table_changed = Signal()
    plan_changed = Signal()
    checked = Signal()  # `preview` is up to date
    run_changed = Signal()  # the run on show, its result or its lens
    changed = Signal()  # anything that a saved study would hold, or the file it is saved in
    noticed = Signal(object)
    page_wanted = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.study: Study | None = None
        self.shared: SharedModel | None = None  # a model that was opened without a study
        self.source: Path | None = None  # the table's file, while it can be read again
        self.read_options = ReadOptions()
        self.path: Path | None = None  # the study's file
        self.preview: Preview | None = None
        self.scored: tuple[Model, Applied] | None = None  # the latest second table, and by what
        self.shown = -1  # position among the runs
        self._saved: Study | None = None
        self._arriving: Run | None = None
        self._unfinished: list[Result] = []  # of a cancelled run, whose fits the next can reuse

        self.computing = Runner(Pool(warm_up=warm_up), self)  # fits: shown, and cancellable
        self.filing = Runner(Pool(1, opening.warm_up), self)  # files: shown, and cancellable
        self.drawing = Runner(Pool(1), self)  # the page on show
        self._checking = Runner(Pool(1), self)
        self.runners = (self.computing, self.filing, self.drawing, self._checking)
        for runner in self.runners:
            runner.failed.connect(self.complain)

    @property
    def run(self) -> Run | None:
        """The finished run on show. Reports and exports are made from this alone."""
        return self.study.runs[self.shown] if self.study and self.study.runs else None

    @property
    def displayed(self) -> Run | None:
        """The same, or the result that is still arriving."""
        return self._arriving or self.run

    @property
    def arriving(self) -> bool:
        return self._arriving is not None

    @property
    def plan(self) -> Plan | None:
        return self.study.plan if self.study else None

    @property
    def unsaved(self) -> bool:
        return self.study is not self._saved

    @property
    def stale(self) -> bool:
        """Whether the run on show was made with another table or set-up than the present one."""
        run, study, known = self.run, self.study, self.preview
        if not (run and study and known) or self.arriving:
            return False
        same_table = run.sheet is study.sheet and run.recipe == study.recipe
        return not (same_table and known.fitter and known.fitter.plan == run.result.plan)

    def warm_up(self) -> None:
        self.filing.pool.start()
        self.computing.changed.connect(self._replace_workers)
        self._replace_workers()

    def _replace_workers(self) -> None:
        """Cancelling ends workers, and the next run should not wait for new ones."""
        if not self.computing.busy:
            self.computing.pool.start()

    def close(self) -> None:
        for runner in self.runners:
            runner.cancel()
        for runner in self.runners:
            runner.close()

    def tell(self, text: str, action: tuple[str, Callable[[], object]] | None = None) -> None:
        self.noticed.emit(Notice(text, "note", action))

    def complain(self, text: str) -> None:
        self.noticed.emit(Notice(text, "serious"))

    def begin(
        self,
        study: Study | None,
        source: Path | None = None,
        path: Path | None = None,
        shared: SharedModel | None = None,
        unsaved: bool = False,
    ) -> None:
        self.computing.cancel()
        self.drawing.cancel()
        self.study, self.source, self.path, self.shared = study, source, path, shared
        self._saved = None if unsaved else study
        self.read_options, self.preview, self.shown, self._arriving = ReadOptions(), None, -1, None
        self._unfinished, self.scored = [], None
        for signal in (self.opened, self.changed):
            signal.emit()
        self._check(_FIRST_PAINT_SECONDS)

    def mark_saved(self, study: Study, path: Path) -> None:
        self._saved, self.path = study, path
        self.changed.emit()

    def set_plan(self, plan: Plan) -> None:
        if self.study and plan != self.study.plan:
            self._update(plan=plan)
            self.plan_changed.emit()
            self._check()

    def change_plan(self, **changes: Any) -> None:
        if self.plan:
            self.set_plan(replace(self.plan, **changes))

    def add_step(self, step: Step) -> None:
        self.change_recipe(lambda recipe: replace(recipe, steps=(*recipe.steps, step)))

    def change_recipe(self, change: Callable[[Recipe], Recipe]) -> None:
        """If the table cannot be built with the new recipe, the old one stays."""
        study = self.study
        if study is None:
            return
        recipe = change(study.recipe)

        def finished(table: Table) -> None:
            if self.study is None or self.study.sheet is not study.sheet:
                return
            if self.study.recipe == study.recipe:
                self.set_table(study.sheet, recipe, table)
                if recipe.steps[:-1] == study.recipe.steps != recipe.steps:
                    self._confirm(recipe.steps[-1], len(study.table), len(table))
                elif undone := [step for step in study.recipe.steps if step not in recipe.steps]:
                    self.tell(tr("Undone: {step}", step=undone[-1].describe()))
            else:  # another change got there first
                self.change_recipe(change)

        def work(job: Job) -> Table:
            return build_table(study.sheet, recipe, job.advance)

        self.filing.start(Request(tr("Cleaning the table"), work, finished))

    def _confirm(self, step: Step, before: int, rows: int) -> None:
        text = step.describe()
        if rows != before:
            text += " " + tr(
                "The table now has {rows} rows, not {before}.", rows=rows, before=before
            )
        self.tell(text, (tr("Undo"), lambda: self.undo_step(step)))

    def undo_step(self, step: Step | None = None) -> None:
        """By default, the last."""

        def without(recipe: Recipe) -> Recipe:
            kept = [each for each in recipe.steps if each is not step]
            return replace(recipe, steps=tuple(kept) if step else recipe.steps[:-1])

        self.change_recipe(without)

    def set_table(self, sheet: Sheet, recipe: Recipe, table: Table) -> None:
        assert self.study is not None
        plan = carried_over(self.study.plan, self.study.table, table)
        self._update(sheet=sheet, recipe=recipe, table=table, plan=plan)
        self.table_changed.emit()
        self.plan_changed.emit()
        self._check()

    def start_run(self) -> None:
        study, plan = self.study, self.plan
        if study is None or plan is None or self.computing.busy:
            return
        earlier = self._earlier(study)

        def as_run(result: Result) -> Run:
            return Run(study.sheet, study.recipe, result, self._reporting_for(result))

        def finished(result: Result) -> None:
            self._add_run(as_run(result))

        def stopped() -> None:
            result, self._arriving = self._arriving and self._arriving.result, None
            if result and result.is_compared:  # only the permutation test was cut short
                untested = replace(result.plan, permutations=0)
                self._add_run(as_run(replace(result, plan=untested, permutations={})))
            elif result:
                self._unfinished = [result]
                self._check()
            self.run_changed.emit()

        self.computing.start(
            Request(
                tr("Comparing classifiers"),
                lambda job: run(study.table, plan, job, earlier),
                finished,
                lambda result: self._show_arriving(as_run(result)),
                stopped,
            )
        )
        self.page_wanted.emit("summary")

    def extend_run(self, label: str, work: Callable[[Result, Job], Result]) -> None:
        """Attach an analysis to the run on show, without running the rest again."""
        base, position = self.run, self.shown
        if base is None or self.computing.busy:
            return

        def finished(result: Result) -> None:
            self._arriving = None
            self.change_run(position, result=result)

        def stopped() -> None:
            self._arriving = None
            self.run_changed.emit()

        def partial(result: Result) -> None:
            if self.run:
                self._show_arriving(replace(self.run, result=result))

        self.computing.start(
            Request(label, lambda job: work(base.result, job), finished, partial, stopped)
        )

    def change_run(self, position: int, **changes: Any) -> None:
        assert self.study is not None
        runs = list(self.study.runs)
        runs[position] = replace(runs[position], **changes)
        self._update(runs=tuple(runs))
        self.run_changed.emit()

    def change_reporting(self, **changes: Any) -> None:
        displayed = self.displayed
        if (
            displayed is None
            or (reporting := replace(displayed.reporting, **changes)) == displayed.reporting
        ):
            return
        if self._arriving:
            self._arriving = replace(self._arriving, reporting=reporting)
        if self.run:
            self.change_run(self.shown, reporting=replace(self.run.reporting, **changes))
        else:
            self.run_changed.emit()

    def show_run(self, position: int) -> None:
        self.shown = position
        self.run_changed.emit()

    def detect(self, label: str) -> None:
        """Of three or more classes, look at another against the rest. No fit depends on which."""
        if self.run and self.plan and not self.computing.busy:
            result = self.run.result
            roles = replace(result.plan.roles, positive=label)
            if self.plan.roles.outcome == roles.outcome:
                self.change_plan(roles=replace(self.plan.roles, positive=label))
            self.change_run(
                self.shown, result=replace(result, plan=replace(result.plan, roles=roles))
            )

    def _earlier(self, study: Study) -> list[Result]:
        return [*(run.result for run in study.runs), *self._unfinished]

    def _reporting_for(self, result: Result) -> Reporting:
        """What the user wrote and chose carries over to the next run."""
        reporting = self.displayed.reporting if self.displayed else Reporting()
        return replace(reporting, subgroups=tuple(filter(result.table.find, reporting.subgroups)))

    def _show_arriving(self, run: Run) -> None:
        self._arriving = run
        self.run_changed.emit()

    def _add_run(self, new: Run) -> None:
        assert self.study is not None
        self._arriving, self._unfinished = None, []
        runs, before = self.study.runs, self.run
        twin = next((at for at, old in enumerate(runs) if _same_run(old, new)), None)
        if twin is None:  # the same run again is not another try
            self._update(runs=(*runs, new))
            if before and _has_additions(before):
                self.tell(
                    tr(
                        "The analyses that you added belong to the earlier run, and are not in "
                        "this run's report. Add them again, or go back to that run."
                    )
                )
        self.show_run(-1 if twin is None else twin)
        self._check()

    def _update(self, **changes: Any) -> None:
        assert self.study is not None
        self.study = replace(self.study, **changes)
        self.changed.emit()

    def _check(self, delay: float = 0) -> None:
        study = self.study
        if study is None:
            return

        def finished(known: Preview) -> None:
            if self.study and self.study.table is known.table and self.study.plan is known.plan:
                self.preview = known
                self.checked.emit()

        earlier = self._earlier(study)

        def work(job: Job) -> Preview:
            job.cancel.wait(delay)
            return preview(study.table, study.plan, earlier)

        self._checking.start_latest(Request("", work, finished))


def _same_run(old: Run, new: Run) -> bool:
    same_table = old.sheet is new.sheet and old.recipe == new.recipe
    same_work = old.result.plan == new.result.plan and old.result.versions == new.result.versions
    return same_table and same_work and not old.result.failures


def _has_additions(run: Run) -> bool:
    result = run.result
    return bool(
        run.external or result.diagnostics or (result.permutations and not result.plan.permutations)
    )

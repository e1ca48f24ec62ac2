"""Joins the study's state to the window: it runs the jobs, and signals what has changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from clindesk.engine.applying.applied import AppliedRisks
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.wording import Wording
from clindesk.engine.fitting.model import Model
from clindesk.engine.fitting.warm_up import warm_up
from clindesk.engine.results.reporting import Answers
from clindesk.engine.results.result import Result
from clindesk.engine.run import run
from clindesk.engine.spec.plan import Plan
from clindesk.findings import Finding
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.store.files import StudyFile
from clindesk.study import opening
from clindesk.study.applying import ModelStudy, OtherTable
from clindesk.study.mending import mended, undone
from clindesk.study.planning import TEST_WITHIN, Preview, preview
from clindesk.study.sizing import explanation
from clindesk.study.state import Replan, StudyState
from clindesk.study.steps import step_news, with_step, without_step
from clindesk.study.study import Run, Study
from clindesk.study.updating import Update
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe, Step
from clindesk.tables.sheet import ReadOptions, Sheet
from clindesk.tables.table import Table
from clindesk.text import InputError, Severity, tr
from clindesk.ui.jobs import Request, Runner

_FIRST_PAINT_SECONDS = 0.2  # a busy thread slows the painting of a new table several times over


@dataclass(frozen=True)
class Notice:
    """A message below the page, with at most one thing to do about it."""

    text: str
    severity: Severity = "note"
    action: tuple[str, Callable[[], object]] | None = None


class Session(QObject):
    """The study in the window. Panels change it only through its methods; `study` has the rules.

    Connect its signals to methods of widgets, never lambdas: panels are deleted and remade.
    """

    opened = Signal()  # another study, or a model alone
    table_changed = Signal()
    plan_changed = Signal()
    checked = Signal()  # `preview` is up to date
    run_changed = Signal()  # the run on show, its result or its reporting
    changed = Signal()  # anything that a saved study would hold, or the file it is saved in
    noticed = Signal(object)
    withdrawn = Signal(str)  # the text of a notice that no longer holds
    page_wanted = Signal(str)
    run_wanted = Signal()  # the window may have a question first

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.state = StudyState()
        self.shared: SharedModel | None = None  # a model that was opened without a study
        self._model_file: Path | None = None
        self._saved_model: ModelStudy | SharedModel | None = None  # `model_work`, as in its file
        self.file: StudyFile | None = None
        self.second_table: OtherTable | None = None  # the latest that was opened to be scored
        self.scored: tuple[Model, AppliedRisks] | None = (
            None  # the latest second table, and by what
        )

        self._when_checked: Callable[[], object] | None = None
        self._is_mended = False  # whether the latest check mended the set-up first
        self._refusal = ""  # of the latest thing typed

        self.computing = Runner(Pool(warm_up=warm_up), self)  # fits: shown, and cancellable
        self.filing = Runner(Pool(1, opening.warm_up), self)  # files: shown, and cancellable
        self.drawing = Runner(Pool(1), self)  # the page on show
        self.estimating = Runner(Pool(1), self)  # the ratios: shown, and cancellable
        self.watching = Runner(Pool(1), self)  # the table's file, which may be slow to reach
        self._checking = Runner(Pool(1), self)
        self.runners = (
            self.computing,
            self.filing,
            self.estimating,
            self.drawing,
            self.watching,
            self._checking,
        )
        for runner in self.runners:
            runner.failed.connect(self.complain)

    @property
    def study(self) -> Study | None:
        return self.state.study

    @property
    def path(self) -> Path | None:
        """The study's file."""
        return self.file.path if self.file else None

    @property
    def source(self) -> Path | None:
        """The file of the table, or of a model that was opened alone."""
        origin = self.study and self.study.sheet.origin
        return Path(origin.path) if origin else self._model_file

    @property
    def read_options(self) -> ReadOptions:
        origin = self.study and self.study.sheet.origin
        return origin.options if origin else ReadOptions()

    @property
    def plan(self) -> Plan | None:
        return self.study.plan if self.study else None

    @property
    def preview(self) -> Preview | None:
        return self.state.preview

    @property
    def run(self) -> Run | None:
        return self.state.run

    @property
    def displayed(self) -> Run | None:
        return self.state.displayed

    @property
    def arriving(self) -> bool:
        return self.state.arriving is not None

    @property
    def model_work(self) -> ModelStudy | SharedModel | None:
        """What there is to save where a model has no study: the model, with any table."""
        shared, other = self.shared, self.second_table
        return ModelStudy(shared, other) if shared and other else shared

    @property
    def unsaved_model(self) -> ModelStudy | SharedModel | None:
        """`model_work`, unless it is saved, or is a model file and a table as it was opened."""
        work, other = self.model_work, self.second_table
        untouched = other and other == OtherTable(other.sheet, other.plain)
        saved = self._saved_model == work or (untouched and self._saved_model is self.shared)
        return None if saved else work

    @property
    def unsaved(self) -> bool:
        return self.state.unsaved or self.unsaved_model is not None

    @property
    def stale(self) -> bool:
        return self.state.stale

    def warm_up(self) -> None:
        self.filing.warm_up()
        self.computing.warm_up()
        # Cancelling ends workers, and the next run should not wait for new ones.
        self.computing.changed.connect(self.computing.warm_up)

    def close(self) -> None:
        for runner in self.runners:
            runner.cancel()
        for runner in self.runners:
            runner.close()

    def tell(self, text: str, action: tuple[str, Callable[[], object]] | None = None) -> None:
        self.noticed.emit(Notice(text, "note", action))

    def complain(self, text: str) -> None:
        self.noticed.emit(Notice(text, "serious"))

    def take_typed(self, take: Callable[[], None]) -> bool:
        """Whether what the user typed was taken. If not, the reason shows until they try again."""
        self.withdrawn.emit(self._refusal)
        try:
            take()
        except InputError as error:
            self._refusal = str(error)
            self.complain(self._refusal)
            return False
        return True

    def begin(
        self,
        study: Study | ModelStudy | SharedModel | None,
        model_file: Path | None = None,
        file: StudyFile | None = None,
        unsaved: bool = False,
    ) -> None:
        self.computing.cancel()
        self.estimating.cancel()
        self.drawing.cancel()
        self._model_file, self.file, self.scored = model_file, file, None
        self.shared, self.second_table = study if isinstance(study, SharedModel) else None, None
        if isinstance(study, ModelStudy):
            self.shared, self.second_table = study.shared, study.other
        study = study if isinstance(study, Study) else None
        self.state = StudyState(study, saved=None if unsaved else study)
        self._saved_model = None if unsaved else self.model_work
        for signal in (self.opened, self.changed):
            signal.emit()
        self._when_checked, self._is_mended = None, False
        # A study with results opens as it was saved, and is mended once it is changed or run.
        self._check(_FIRST_PAINT_SECONDS, mend=not self.state.runs)
        if study and study.plan and not file and (why := explanation(study.table, study.plan)):
            self.tell(why)

    def mark_saved(self, study: Study | ModelStudy, file: StudyFile) -> None:
        if isinstance(study, Study):
            self.state = replace(self.state, saved=study)
        else:
            self._saved_model = study
        self.file = file
        self.changed.emit()

    def mark_model_saved(self, shared: SharedModel, path: Path) -> None:
        if shared is self.shared:
            self._saved_model, self._model_file = shared, path
            self.changed.emit()

    def set_second_table(self, other: OtherTable) -> None:
        self.second_table = other
        self.changed.emit()

    def set_plan(self, plan: Plan) -> None:
        self._become(self.state.with_plan(plan))

    def change_plan(self, **changes: Any) -> None:
        if self.plan:
            self.set_plan(replace(self.plan, **changes))

    def set_table(self, sheet: Sheet, recipe: Recipe, table: Table) -> None:
        self._become(self.state.with_table(sheet, recipe, table))

    def add_step(self, step: Step, then: Replan | None = None) -> None:
        self.change_recipe(lambda recipe: with_step(recipe, step), then)

    def remove_step(self, step: Step) -> None:
        if self.study and any(each is step for each in self.study.recipe.steps):
            self.change_recipe(lambda recipe: without_step(recipe, step))

    def undo_mends(self, findings: Sequence[Finding]) -> None:
        if not (study := self.study):
            return
        new = reduce(undone, findings, study)
        if new.recipe != study.recipe:
            self.change_recipe(
                lambda recipe: reduce(undone, findings, replace(study, recipe=recipe)).recipe,
                lambda _, plan: reduce(undone, findings, replace(study, plan=plan)).plan or plan,
            )
        elif new.plan:
            self.set_plan(new.plan)

    def ask_again(self, question: Finding) -> None:
        if plan := self.plan:
            said = {waiver.casefold() for waiver in question.waivers}
            self.change_plan(
                as_is=tuple(each for each in plan.as_is if each.casefold() not in said)
            )

    def set_answers(self, answers: Answers, prevalence: float | None) -> None:
        self._become(self.state.with_answers(answers, prevalence))

    def when_checked(self, then: Callable[[], object]) -> None:
        """Calls it once the present set-up has been mended and checked, which may be at once."""
        if self.state.checked and self._is_mended:
            then()
        else:
            self._when_checked = then
            self._check()

    def take_update(self, found: Update) -> None:
        self._become(self.state.with_update(found.study))
        text = tr("The table is up to date, with {rows} rows.", rows=len(found.study.table))
        self.tell(text, (tr("Run"), self.run_wanted.emit) if self.run else None)

    def undo(self) -> None:
        self._travel(self.state.undone(), tr("The last change to the set-up was undone."))

    def redo(self) -> None:
        self._travel(self.state.redone(), tr("The change to the set-up was made again."))

    def _travel(self, state: StudyState, otherwise: str) -> None:
        before, after = self.study, state.study
        if before and after and state is not self.state:
            self._become(state)
            self.tell(step_news(before, after)[0] or otherwise)

    def change_recipe(self, change: Callable[[Recipe], Recipe], then: Replan | None = None) -> None:
        """Rebuilds the table with a changed recipe. If that fails, the old one stays."""
        study = self.study
        if study is None:
            return
        recipe = change(study.recipe)

        def finished(table: Table) -> None:
            if self.study is None or self.study.sheet is not study.sheet:
                return
            if self.study.recipe != study.recipe:  # another change got there first
                self.change_recipe(change, then)
                return
            self._become(self.state.with_table(study.sheet, recipe, table, then))
            text, added = step_news(study, self.study)
            if text:
                self.tell(text, (tr("Undo"), lambda: self.remove_step(added)) if added else None)

        def work(job: Job) -> Table:
            return build_table(study.sheet, recipe, job.advance)

        self.filing.start(Request(tr("Cleaning the table"), work, finished))

    def start_run(self) -> None:
        study, plan, earlier = self.study, self.plan, self.state.reusable
        known = self.state.checked
        if study is None or plan is None or self.computing.busy or (known and known.questions):
            return
        self.state = replace(self.state, running=study)
        self.computing.start(
            Request(
                tr("Comparing classifiers"),
                lambda job: run(study.table, plan, job, earlier, TEST_WITHIN),
                lambda result: self._end_run(self.state.with_result(study, result)),
                lambda result: self._become(self.state.with_arriving(study, result)),
                lambda: self._end_run(self.state.cut_short(study)),
            )
        )
        self.page_wanted.emit("summary")

    def extend_run(self, label: str, work: Callable[[Result, Job], Result]) -> None:
        """Attach an analysis to the run on show, without running the rest again."""
        base, position = self.run, self.state.shown
        if base is None or self.computing.busy:
            return

        def finished(result: Result) -> None:
            state = replace(self.state, arriving=None)
            self._become(state.with_run_changed(position, result=result))

        def show(result: Result | None = None) -> None:
            arriving = replace(self.run, result=result) if self.run and result else None
            self._become(replace(self.state, arriving=arriving))

        self.computing.start(
            Request(label, lambda job: work(base.result, job), finished, partial=show, stopped=show)
        )

    def change_run(self, position: int, **changes: Any) -> None:
        self._become(self.state.with_run_changed(position, **changes))

    def change_reporting(self, **changes: Any) -> None:
        self._become(self.state.with_reporting(**changes))

    def reword(self, words: tuple[Wording, ...]) -> None:
        self._become(self.state.with_words(words))

    def show_run(self, position: int) -> None:
        self._become(replace(self.state, shown=position))

    def detect(self, label: str) -> None:
        if not self.computing.busy:
            self._become(self.state.detecting(label))

    def _end_run(self, state: StudyState) -> None:
        if len(state.runs) > len(self.state.runs) and self.run and self.run.has_additions:
            self.tell(
                tr(
                    "Analyses run on request, such as added value, stay with the earlier run. "
                    "Ask for them again, or go back to that run."
                )
            )
        self._become(state)
        self._check()

    def _become(self, state: StudyState) -> None:
        """Takes on a state. The signals follow from what differs, so no change goes unannounced."""
        before, self.state = self.state, state
        old, new = before.study, state.study
        if old and new and old is not new:
            self.changed.emit()
            if old.table is not new.table:
                self.table_changed.emit()
            if old.table is not new.table or old.plan is not new.plan:
                self.plan_changed.emit()
                if not state.checked:
                    self._check()
        if before.preview is not state.preview:
            self.checked.emit()
        if (before.runs, before.displayed) != (state.runs, state.displayed):
            self.run_changed.emit()

    def _check(self, delay: float = 0, mend: bool = True) -> None:
        study, earlier = self.study, self.state.reusable
        if study is None:
            return

        def work(job: Job) -> tuple[Study, Preview]:
            job.cancel.wait(delay)
            new = mended(study, proposed=True) if mend else study
            return new, preview(new.table, new.plan, earlier)

        def finished(found: tuple[Study, Preview]) -> None:
            new, known = found
            state = self.state.with_mends(study, new).with_preview(known)
            if state.preview is known:
                self._is_mended = mend
                self._become(state)
                if mend and (then := self._when_checked):
                    self._when_checked = None
                    then()

        self._checking.start_latest(Request("", work, finished))

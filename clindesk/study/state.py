"""A study while it is being worked on, and the rules for changing it."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from clindesk.engine.data.wording import Wording
from clindesk.engine.results.reporting import Answers, Reporting
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import Plan
from clindesk.study.history import History
from clindesk.study.planning import Preview, carried_over
from clindesk.study.study import Run, Study
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.sheet import Sheet
from clindesk.tables.table import Table

Replan = Callable[[Table, Plan], Plan]


@dataclass(frozen=True, eq=False)
class StudyState:
    """The study in the window. Each change gives a new state, or this one if it changes nothing."""

    study: Study | None = None
    saved: Study | None = None  # the study as it was opened or last saved
    preview: Preview | None = None  # of the latest set-up that has been checked
    shown: int = -1  # position among the runs
    arriving: Run | None = None  # the results so far of a run, or of an addition to one
    running: Study | None = None  # as it was when the run that is under way began
    unfinished: tuple[Result, ...] = ()  # of a cancelled run, whose fits the next can reuse
    history: History = field(default_factory=History)
    first_answers: Answers = field(default_factory=Answers)  # for the report, until there is a run
    first_prevalence: float | None = None

    @property
    def runs(self) -> tuple[Run, ...]:
        return self.study.runs if self.study else ()

    @property
    def run(self) -> Run | None:
        """The finished run on show."""
        return self.runs[self.shown] if self.runs else None

    @property
    def displayed(self) -> Run | None:
        """The result that is still arriving, or else the run on show."""
        return self.arriving or self.run

    @property
    def kept(self) -> Self:
        """What a file would hold: the comparison on screen counts once its last fit is done."""
        if not (self.running and self.arriving and self.arriving.result.is_compared):
            return self
        state = self.cut_short(self.running)
        return state.with_run_changed(state.shown, reporting=self.arriving.reporting)

    @property
    def exportable(self) -> Run | None:
        """The run on screen. None while one is being fitted: the last must not pass for it."""
        kept = self.kept
        return None if kept.running else kept.run

    @property
    def unsaved(self) -> bool:
        return self.study is not self.saved

    @property
    def stale(self) -> bool:
        """Whether the run on show was made with another table or set-up than the present one."""
        run, study, known = self.run, self.study, self.preview
        if not (run and study and known) or self.arriving:
            return False
        return not (run.saw(study) and known.fitter and known.fitter.plan == run.result.plan)

    @property
    def checked(self) -> Preview | None:
        """The preview, if it is of the present set-up."""
        study, known = self.study, self.preview
        current = study and known and study.table is known.table and study.plan is known.plan
        return known if current else None

    @property
    def needs_review(self) -> bool:
        """Whether the page before a run has anything to ask, or to say for the first time."""
        known = self.checked
        if not (known and known.plan):
            return False
        if not self.runs or known.questions or known.plan.roles.unconfirmed:
            return True
        seen = [(one.key, one.mend) for run in self.runs for one in run.result.plan.mended]
        return any((one.key, one.mend) not in seen for one in known.plan.mended)

    @property
    def answers(self) -> Answers:
        """The user's answers to the report's questions."""
        return self.displayed.reporting.answers if self.displayed else self.first_answers

    @property
    def prevalence(self) -> float | None:
        return self.displayed.reporting.prevalence if self.displayed else self.first_prevalence

    def with_answers(self, answers: Answers, prevalence: float | None) -> Self:
        state = replace(self, first_answers=answers, first_prevalence=prevalence)
        return state.with_reporting(answers=answers, prevalence=prevalence)

    @property
    def reusable(self) -> list[Result]:
        """The results whose fits the next run need not repeat."""
        return [*(run.result for run in self.runs), *self.unfinished]

    def with_plan(self, plan: Plan) -> Self:
        return self._set_up(plan=plan) if self.study and plan != self.study.plan else self

    def with_table(
        self, sheet: Sheet, recipe: Recipe, table: Table, then: Replan | None = None
    ) -> Self:
        """This state with that table. The plan carries over, and `then` may change it further."""
        assert self.study is not None
        table = table.sharing_columns_with(self.study.table)
        plan = carried_over(self.study.plan, self.study.table, table)
        plan = then(table, plan) if then and plan else plan
        return self._set_up(sheet=sheet, recipe=recipe, table=table, plan=plan)

    def with_update(self, updated: Study) -> Self:
        """This state with the update's table and set-up. Runs stay, even those ended meanwhile."""
        names = ("sheet", "recipe", "table", "plan")
        return self._set_up(**{name: getattr(updated, name) for name in names})

    def undone(self) -> Self:
        if not (self.study and self.history.past):
            return self
        history, study = self.history.undone(self.study)
        return replace(self, study=study, history=history)

    def redone(self) -> Self:
        if not (self.study and self.history.future):
            return self
        history, study = self.history.redone(self.study)
        return replace(self, study=study, history=history)

    def with_preview(self, known: Preview) -> Self:
        """This state with that preview, unless the set-up has changed meanwhile."""
        state = replace(self, preview=known)
        return state if state.checked else self

    def with_mends(self, checked: Study, mended: Study) -> Self:
        """This state with the mends, which are part of their cause and no step of the history."""
        study = self.study
        if not study or mended is checked or study.table is not checked.table:
            return self
        if study.plan is not checked.plan:
            return self
        new = replace(study, recipe=mended.recipe, table=mended.table, plan=mended.plan)
        return replace(
            self, study=new, saved=new if self.saved is study and not self.runs else self.saved
        )

    def with_arriving(self, source: Study, result: Result) -> Self:
        """This state with a result under way. `source` is the study as it was when that began."""
        return replace(self, arriving=self._as_run(source, result), running=source)

    def with_result(self, source: Study, result: Result) -> Self:
        """This state with the finished run on show. The same run again is not another try."""
        new = self._as_run(source, result)
        state = replace(self, arriving=None, running=None, unfinished=())
        twin = next((at for at, old in enumerate(self.runs) if old.is_twin_of(new)), None)
        if twin is not None:
            old = self.runs[twin].result
            if result.permutations.keys() - old.permutations.keys():  # its test had been cancelled
                tests = {**result.permutations, **old.permutations}
                state = state.with_run_changed(twin, result=replace(old, permutations=tests))
            return replace(state, shown=twin)
        return replace(state._with_runs(*self.runs, new), shown=-1)

    def cut_short(self, source: Study) -> Self:
        """This state after a failure or Cancel. A run lacking only its permutation test is kept."""
        if self.arriving is None:
            return replace(self, running=None) if self.running else self
        result, state = self.arriving.result, replace(self, arriving=None, running=None)
        if not result.is_compared:
            return replace(state, unfinished=(result,))
        untested = replace(result, plan=replace(result.plan, permutations=0), permutations={})
        return self.with_result(source, untested)

    def with_run_changed(self, position: int, **changes: Any) -> Self:
        runs = list(self.runs)
        runs[position] = replace(runs[position], **changes)
        return self._with_runs(*runs)

    def with_reporting(self, **changes: Any) -> Self:
        """This state with those choices, which hold for the last run too while one arrives."""
        displayed = self.displayed
        if displayed is None or displayed.reporting_with(**changes) == displayed.reporting:
            return self
        state = self
        if self.arriving:
            reporting = self.arriving.reporting_with(**changes)
            state = replace(self, arriving=replace(self.arriving, reporting=reporting))
        if self.run and not (self.arriving and "name" in changes):
            state = state.with_run_changed(self.shown, reporting=self.run.reporting_with(**changes))
        return state

    def with_words(self, words: tuple[Wording, ...]) -> Self:
        """This state with those words in every run, since they describe the table."""
        state = self.with_reporting(words=words)
        if state is self:
            return self
        runs = (replace(run, reporting=replace(run.reporting, words=words)) for run in state.runs)
        return state._with_runs(*runs)

    def detecting(self, label: str) -> Self:
        """This state with another of three or more classes against the rest. No fit changes."""
        if not (self.run and self.study and (plan := self.study.plan)):
            return self
        state, result = self, self.run.result
        roles = result.plan.roles.detecting(label)
        if plan.roles.outcome == roles.outcome:
            state = self.with_plan(replace(plan, roles=plan.roles.detecting(label)))
        turned = replace(result, plan=replace(result.plan, roles=roles))
        return state.with_run_changed(self.shown, result=turned)

    def _as_run(self, source: Study, result: Result) -> Run:
        """The result as a run, to which what the user wrote and chose carries over."""
        if self.arriving:
            return replace(self.arriving, result=result)
        run = Run(
            source.sheet,
            source.recipe,
            result,
            Reporting(answers=self.answers, prevalence=self.prevalence),
        )
        run = run.after(self.run) if self.run else run
        known = self.run.result.plan.roles.active_interactions if self.run else ()
        if set(result.plan.roles.active_interactions) - set(known):  # its test is among the ratios
            return replace(run, reporting=replace(run.reporting, ratios=True))
        return run

    def _set_up(self, **changes: Any) -> Self:
        """This state with another table or plan. Every change to those passes through here."""
        assert self.study is not None
        history = self.history.after_leaving(self.study)
        return replace(self, study=replace(self.study, **changes), history=history)

    def _with_runs(self, *runs: Run) -> Self:
        assert self.study is not None
        return replace(self, study=replace(self.study, runs=runs))

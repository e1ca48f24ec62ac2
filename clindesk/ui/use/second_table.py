"""A second table: an external validation if it has the outcome, and the risks either way."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from clindesk.engine.applying.applied import AppliedRisks, ValidationEstimates
from clindesk.engine.applying.apply import apply_in_worker
from clindesk.engine.applying.matching import Matching, Rows, match_columns, unsettled_predictors
from clindesk.engine.applying.recalibration import wants_recalibration
from clindesk.findings.remedies import Remedy
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Task
from clindesk.render.outputs.documents import as_pdf, as_word
from clindesk.render.outputs.pdf import default_paper
from clindesk.report.applying.scored import ScoringOutputs
from clindesk.report.blocks import Bullets, Paragraph
from clindesk.study.applying import ModelStudy, OtherTable
from clindesk.study.opening import open_file
from clindesk.study.steps import with_step
from clindesk.study.study import Study
from clindesk.tables.cleaning.recipe import Join, KeepRows, Recipe
from clindesk.tables.sheet import ReadOptions, Sheet
from clindesk.tables.table import Table
from clindesk.text import LANGUAGES, language, mark, tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column, holder, row
from clindesk.ui.controls.widgets import Choice, Label, button, check_box, name_of, tip
from clindesk.ui.data.joining import choose_join
from clindesk.ui.files.exporting import export
from clindesk.ui.files.reading_options import start_reading
from clindesk.ui.jobs import Request
from clindesk.ui.preferences import Preferences
from clindesk.ui.session import Session
from clindesk.ui.use import matching as asking
from clindesk.ui.use.questions import Questions
from clindesk.ui.use.rivals import ask_rivals
from clindesk.ui.use.selecting import ask_conditions
from clindesk.ui.use.tab import Subject, UseTab
from clindesk.ui.use.typing_in import ask_equation

_ROWS = {
    Rows.ELIGIBLE: mark("Eligible patients, from any place or time"),
    Rows.OUTSIDE: mark("Only those outside the study"),
    Rows.STUDY: mark("Only those who meet every condition"),
    Rows.ALL: mark("Every row"),
}


class SecondTable(UseTab):
    table_shown = Signal(object)
    recalibration_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # A table that comes with the model, as with a typed equation, is scored unasked.
        self._to_score = bool(session.second_table and not (session.scored or session.study))
        self._shown: AppliedRisks | None = None
        self._updated: ScoringOutputs | None = None

        self.open_button = button(tr("Open a table…"), self._choose_file)
        self.apply_button = button(tr("Use this classifier on it"), self._apply_again)
        self.match_button = button(tr("Match columns and values…"), self._match)
        self.risks_button = button(tr("Export the risks…"), self._export_risks)
        self.pdf_button = button(tr("Export its own report…"), self._export_pdf)
        self.remove_button = button(tr("Remove"), self._remove, tr("Take it out of the study."))
        self.tables = Choice(tr("Table on show"), letters=18)
        self.tables.chosen.connect(self._choose_shown)
        self.sheets = Choice(tr("Sheet"), letters=12)
        self.sheets.chosen.connect(self._choose_sheet)
        self.join_button = button(tr("Join…"), self._join)
        self.rows = Choice(tr("Rows to score"), ((rows, tr(text)) for rows, text in _ROWS.items()))
        self.rows.setToolTip(tip(tr("The study kept only some rows. Say which are scored here.")))
        self.rows.chosen.connect(self._choose_rows)
        self._named_rows = holder(row(name_of(self.rows), self.rows))
        self.only_button = button(
            tr("Only some rows…"), self._select, tr("Such as one hospital, or later years.")
        )
        self.rivals_button = button(tr("Subgroups and scores…"), self._choose_rivals)
        self.edit_button = button(tr("Correct the equation…"), self._correct_equation)
        self.explain = check_box(
            tr("Explain (SHAP)"),
            self._choose_explaining,
            tr("Adds each predictor's effect on each patient to the exported risks."),
        )
        self.again_button = button(tr("Ask again"), self._take_answers_back)
        self.appendix = check_box(tr("With appendix"), lambda: None)
        # A model without a study has no Report step, where this is chosen otherwise.
        self.language = Choice(tr("Language of the report"), LANGUAGES.items())
        self.language.setToolTip(tip(self.language.accessibleName()))
        self.language.show_value(Preferences().report_language() or language())
        self.language.chosen.connect(self._choose_language)
        self._status = Label(tone="muted")

        exports = (self.risks_button, self.pdf_button, self.language, self.appendix)
        actions = row(
            self.open_button, self.tables, self.only_button, self.remove_button, None, *exports
        )
        self._options: tuple[QWidget, ...] = (
            self.sheets,
            self.join_button,
            self._named_rows,
            self.match_button,
            self.rivals_button,
            self.explain,
        )
        self._options += (self.again_button, self.edit_button, self.apply_button)
        for each in self._options:  # never all at once, which would widen the window
            each.hide()
        details = row(self._status, *self._options)
        details.setStretchFactor(self._status, 1)
        top = column(actions, details, spacing=6)
        top.setContentsMargins(0, 8, 0, 8)
        self.questions = Questions(self.view, self._answer)
        layout = column(top, self.questions, self.view, spacing=0)
        layout.setStretchFactor(self.questions, 1)
        layout.setStretchFactor(self.view, 1)
        self.setLayout(layout)

    @property
    def _opened(self) -> OtherTable | None:
        return self.session.second_table

    def report_update(self, scored: ScoringOutputs) -> None:
        """Has the table's report give the recalibration that the user chose or exported."""
        self._updated = scored
        if self._opened and self.session.shared:
            self.session.set_second_table(replace(self._opened, with_slope=scored.with_slope))

    def refresh(self) -> None:
        if self.subject is None:
            return
        shared, run = self.subject.shared, self.subject.run
        kept = [each for each in (run.external if run else ()) if each.key == shared.model.key]
        scored = self.session.scored
        fresh = scored[1] if scored and scored[0] is shared.model else None
        offered = kept if fresh is None or fresh in kept else [*kept, fresh]
        if self._shown not in offered:
            self._shown = offered[-1] if offered else None
        shown = self._shown
        self.questions.show_questions(shown.questions if shown else ())
        ready = None if shown and shown.questions else shown
        self.tables.offer((each, each.name) for each in offered)
        self.tables.show_value(shown)
        self.tables.setVisible(bool(offered))
        self.remove_button.setVisible(shown in kept)
        self.language.setVisible(run is None)
        for each in (self.risks_button, self.pdf_button, self.appendix):
            each.setEnabled(ready is not None)
            each.setToolTip("" if shown else tip(tr("Open a table first.")))
        self._show_options(self.subject, fresh)
        if shown in kept:
            self._status.setText(tr("This validation is part of the study, and of its PDF."))
        self.draw(lambda: ScoringOutputs(shared, ready).in_window() if ready else _introduction())
        self.table_shown.emit(ready)
        if self._to_score:
            self._to_score = False
            self._apply_again()

    def _show_options(self, subject: Subject, fresh: AppliedRisks | None) -> None:
        """Shows the open table's options, which go while another table is on show."""
        opened, shared = self._opened, subject.shared
        controls: dict[QWidget, object] = dict.fromkeys((*self._options, self.only_button))
        self._status.setText("")
        if opened and self._shown in (fresh, None):
            names = opened.sheet.sheet_names
            self.sheets.offer((name, name) for name in names)
            self.sheets.show_value(opened.sheet.sheet_name)
            self.rows.show_value(opened.matching.rows)
            questions = len(asking.unmatched_columns(shared, opened.plain))
            questions += len(asking.unmatched_values(fresh, opened.matching))
            controls[self.sheets] = len(names) > 1
            joined = subject.run and subject.run.recipe.joins
            controls[self.join_button] = len(names) > 1 or joined
            controls[self._named_rows] = any(isinstance(step, KeepRows) for step in shared.steps)
            controls[self.only_button] = fresh
            controls[self.match_button] = fresh and 0 < questions <= asking.MOST_QUESTIONS
            controls[self.rivals_button] = fresh and fresh.has_outcome
            controls[self.explain] = fresh
            self.explain.setChecked(bool(fresh and fresh.explanation))
            controls[self.again_button] = fresh and (fresh.answers or fresh.as_is or fresh.recoded)
            controls[self.edit_button] = not shared.has_estimates
            controls[self.apply_button] = not fresh
            self._status.setText("" if fresh else tr("“{name}” is open.", name=opened.sheet.name))
        for control, wanted in controls.items():
            control.setVisible(bool(wanted))

    def _choose_shown(self) -> None:
        self._shown = self.tables.value()
        self.refresh()

    def _choose_language(self) -> None:
        code = self.language.value()
        Preferences().set_report_language(None if code == language() else code)

    def _choose_file(self) -> None:
        if path := dialogs.ask_table_to_open(self, tr("Open a second table")):
            self._open(path, ReadOptions())

    def _choose_sheet(self) -> None:
        if self._opened and (origin := self._opened.sheet.origin):
            self._open(Path(origin.path), ReadOptions(self.sheets.value()))

    def _join(self) -> None:
        if opened := self._opened:

            def joined(step: Join, table: Table) -> None:
                self._take((opened.sheet, table, with_step(opened.layout, step)))

            study = Study(opened.sheet, opened.layout, opened.plain)
            choose_join(self.window(), self.session, study, joined)

    def _take(self, read: tuple[Sheet, Table, Recipe]) -> None:
        if isValid(self):
            run = self.subject.run if self.subject else None
            self.session.set_second_table(OtherTable(*read).as_in(run))
            self.session.scored = self._shown = None
            self.refresh()
            self._apply_again()

    def _open(self, path: Path, options: ReadOptions) -> None:
        def read(job: Job, options: ReadOptions, recipe: Recipe) -> tuple[Sheet, Table, Recipe]:
            return *open_file(job, path, options, recipe), recipe

        start_reading(self.window(), self.session, read, self._take, (options, Recipe()))

    def _apply_again(self) -> None:
        if not (self.subject and self._opened):
            return
        shared, opened = self.subject.shared, self._opened
        found = match_columns(shared, opened.plain, opened.matching)
        if 0 < len(unsettled_predictors(shared, found, opened.matching)) <= asking.MOST_QUESTIONS:
            self._match()
        else:
            self._apply(opened.matching)

    def _match(self, values: asking.Values | None = None) -> None:
        """Asks how the table's columns and values match the model's; with `values`, those alone."""
        if not (self.subject and self._opened):
            return
        shared, plain, known = self.subject.shared, self._opened.plain, self._opened.matching
        columns = [] if values else asking.unmatched_columns(shared, plain)
        scored = self.session.scored
        values = values or asking.unmatched_values(scored and scored[1], known)
        if matching := asking.ask_matching(self, shared, plain, known, columns, values):
            self._apply(matching)

    def _answer(self, answer: Remedy) -> None:
        if opened := self._opened:
            self._apply(opened.matching.answered(answer))

    def _take_answers_back(self) -> None:
        if opened := self._opened:
            self._apply(replace(opened.matching, answers=(), as_is=(), levels={}))

    def _choose_rows(self) -> None:
        if opened := self._opened:
            rows = self.rows.value()
            self.rows.show_value(opened.matching.rows)  # until the choice has been seen to work
            self._apply(replace(opened.matching, rows=rows))

    def _select(self) -> None:
        if opened := self._opened:
            only = ask_conditions(self, opened.plain, opened.matching.only)
            if only != opened.matching.only:
                self._apply(replace(opened.matching, only=only))

    def _choose_explaining(self) -> None:
        if opened := self._opened:
            self._apply(replace(opened.matching, explain=self.explain.isChecked()))

    def _choose_rivals(self) -> None:
        subject, opened = self.subject, self._opened
        if subject and opened and (matching := ask_rivals(self, subject.shared, opened)):
            self._apply(matching)

    def _correct_equation(self) -> None:
        subject, opened = self.subject, self._opened
        if not (subject and opened):
            return
        if shared := ask_equation(self, self.session, opened.plain, subject.shared):
            matching = replace(opened.matching, columns={}, levels={})
            other = replace(opened, matching=matching, with_slope=None)
            self.session.begin(ModelStudy(shared, other), file=self.session.file, unsaved=True)

    def _apply(self, matching: Matching) -> None:
        subject, opened = self.subject, self._opened
        if not (subject and opened and isValid(self)):
            return
        # The check for training patients needs the table, and none of the fitted models.
        training = subject.run and replace(subject.run.result, evaluations={})

        def finished(answer: AppliedRisks | tuple[str, ...]) -> None:
            if not (isValid(self) and self._opened and self._opened.sheet is opened.sheet):
                return
            if matching != opened.matching:
                self.session.set_second_table(replace(opened, matching=matching, with_slope=None))
            if isinstance(answer, tuple):
                self._match({subject.shared.outcome: answer})
                self.session.set_second_table(opened)  # until the answers have been seen to work
                return
            before = self.session.scored
            replaced = before[1] if before and before[1].key == answer.key else None
            self.session.scored, self._shown = (subject.shared.model, answer), answer
            is_validation = answer.has_outcome and not answer.questions
            self._change_run(subject, replaced, answer if is_validation else None)
            self.refresh()
            if is_validation and wants_recalibration(ValidationEstimates(subject.shared, answer)):
                news = tr("The model's risks are off in this table.")
                self.session.tell(news, (tr("Recalibrate"), self.recalibration_wanted.emit))

        task = Task(
            apply_in_worker, (subject.shared, opened.sheet, matching, training, opened.layout)
        )
        self.session.filing.start(
            Request(tr("Scoring the patients"), lambda job: job.gather(None, [task])[0], finished)
        )

    def _change_run(
        self, subject: Subject, removed: AppliedRisks | None, added: AppliedRisks | None
    ) -> None:
        study = self.session.study
        if not (study and subject.run):
            return
        before = study.runs[subject.position]
        run = replace(before, external=tuple(e for e in before.external if e is not removed))
        external = (run.with_external(added) if added else run).external
        if external != before.external:
            self.session.change_run(subject.position, external=external)

    def _remove(self) -> None:
        if self.session.scored and self.session.scored[1] is self._shown:
            self.session.scored = None
        if self.subject:
            self._change_run(self.subject, self._shown, None)

    def _export_risks(self) -> None:
        if self.subject and self._shown:
            name = tr("{name} risks", name=Path(self._shown.name).stem)
            rows = ScoringOutputs(self.subject.shared, self._shown).prediction_rows
            caution = tr("It has the patients' codes or names: keep it as you keep the table.")
            self.export_rows(
                tr("Export the risks"), name, rows, caution if self._shown.codes else ""
            )

    def _export_pdf(self) -> None:
        if self.subject and self._shown:
            scored, paper = ScoringOutputs(self.subject.shared, self._shown), default_paper()
            if (updated := self._updated) and updated.applied is self._shown:
                scored = replace(scored, recalibrate=True, with_slope=updated.with_slope)
            elif self._opened and self._opened.with_slope is not None:  # as it was saved
                scored = replace(scored, recalibrate=True, with_slope=self._opened.with_slope)
            appendix = self.appendix.isChecked()
            export(
                self,
                self.session,
                tr("Export the report"),
                tr("{name} report", name=Path(self._shown.name).stem),
                {tr("PDF document"): (".pdf",), tr("Word document"): (".docx",)},
                lambda path, job: (as_word if path.suffix.lower() == ".docx" else as_pdf)(
                    scored.report(appendix), paper, job.advance
                ),
            )


def _introduction() -> tuple[Paragraph | Bullets, ...]:
    uses = (
        tr(
            "If it has the outcome, you see how well the model does on patients that it has never "
            "met: an external validation."
        ),
        tr("If it has none, you get each patient's risk."),
        tr("Columns are matched by name, in any order. The study's cleaning steps are repeated."),
    )
    return Paragraph(tr("Open a table of other patients."), lead=True), Bullets(uses)

"""Saving the study, and exporting its report and numbers."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from clindesk.engine.results.assessment import Assessment
from clindesk.jobs.job import Job
from clindesk.render.outputs.characters import Rendered
from clindesk.render.outputs.documents import as_pdf, as_word
from clindesk.render.outputs.pdf import Paper, default_paper
from clindesk.report.applying.wording import model_name
from clindesk.report.document import build_report
from clindesk.report.exports.results import prediction_rows
from clindesk.report.exports.workbook import results_workbook
from clindesk.report.view import Length
from clindesk.store.files import STUDY_SUFFIX, StudyFile
from clindesk.study.applying import ModelStudy
from clindesk.study.study import Run, Study
from clindesk.tables.export import excel_csv_bytes, xlsx_bytes
from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.files.exporting import write_export
from clindesk.ui.files.locking import ChangedOnDisk, save_in_turn
from clindesk.ui.jobs import Request
from clindesk.ui.preferences import Preferences
from clindesk.ui.session import Session
from clindesk.ui.use.keeping import save_lone_model


class Saver:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent, self._session = parent, session
        self.length = Length.SHORT
        self.paper: Paper = default_paper()
        self._under_way: list[StudyFile] = []  # what the saves that have not ended may replace

    def save(self, then: Callable[[object], object] = lambda _: None, ask: bool = False) -> None:
        """Saves the study. `then` is given it as it stood, once that is safely in its file."""
        if self._session.study is None and self._session.second_table is None:
            save_lone_model(self._parent, self._session, then)
            return
        dialogs.finish_typing()
        own = self._session.file
        target = self._under_way[-1] if self._under_way else own
        if target and not ask:
            self._write(target, then)
            return
        title = tr("Save the study (it contains patient data)")
        kinds = {tr("ClinDesk study"): (STUDY_SUFFIX,)}
        if path := dialogs.ask_file_to_save(self._parent, title, self._stem(), kinds):
            self._write(own if own and own.is_at(path) else StudyFile.found_at(path), then)

    def _write(self, target: StudyFile, then: Callable[[object], object]) -> None:
        """Replaces `target`, or this window's own latest save, and asks about anything else."""
        session, path = self._session, target.path
        model = session.model_work
        present, study = session.study or model, session.state.kept.study or model
        assert isinstance(study, Study | ModelStudy)

        def work(job: Job) -> StudyFile | None:
            own = session.file  # as the saves before this one left it
            known = own if own and own.is_at(path) and not own.has_changed() else target
            try:
                return save_in_turn(study, known, lambda: job.advance(1))
            except ChangedOnDisk:
                return None

        def finished(file: StudyFile | None) -> None:
            self._under_way.pop(0)
            if file is None:
                self._settle_conflict(path, then)
                return
            Preferences().add_recent(path)
            session.mark_saved(study, file)
            session.tell(
                tr(
                    "“{name}” is saved. It contains the patient data: keep it as you keep the "
                    "table.",
                    name=path.name,
                )
            )
            then(present)

        def stopped() -> None:
            self._under_way.pop(0)

        self._under_way.append(target)
        session.filing.start(Request(tr("Saving"), work, finished, stopped=stopped, writes=True))

    def _settle_conflict(self, path: Path, then: Callable[[object], object]) -> None:
        theirs = StudyFile.found_at(path)
        answer = dialogs.ask(
            self._parent,
            tr("“{name}” has been changed in another window, or by someone else.", name=path.name),
            tr("Replacing it would discard what they saved. Another name keeps both versions."),
            (tr("Save study as…"), tr("Replace"), tr("Cancel")),
        )
        if answer == 0:
            self.save(then, ask=True)
        elif answer == 1:
            self._write(theirs, then)

    def export_pdf(self) -> None:
        self._export_report({tr("PDF document"): (".pdf",)}, as_pdf)

    def export_word(self) -> None:
        self._export_report({tr("Word document"): (".docx",)}, as_word)

    def _export_report(self, kinds: dialogs.Kinds, render: Callable[..., Rendered]) -> None:
        length, paper = self.length, self.paper

        def content(study: Study, run: Run, path: Path, job: Job) -> Rendered:
            if run.reporting.ratios or length is Length.WITH_APPENDIX:
                Assessment(run.result, run.reporting).anonymous.ratio_analyses.work_out(job)
            return render(build_report(study, run, length), paper, job.advance)

        self._export(
            tr("Export the report"), tr("{name} report", name=self._stem()), kinds, content
        )

    def export_predictions(self) -> None:
        def content(study: Study, run: Run, path: Path, job: Job) -> bytes:
            table = prediction_rows(Assessment(run.result, run.reporting))
            if path.suffix.lower() == ".csv":
                return excel_csv_bytes(*table)
            return xlsx_bytes({tr("Predictions"): table})

        kinds = {tr("Excel workbook"): (".xlsx",), tr("CSV file"): (".csv",)}
        name = tr("{name} predictions", name=self._stem())
        self._export(tr("Export the predictions"), name, kinds, content)

    def export_results(self) -> None:
        def content(study: Study, run: Run, path: Path, job: Job) -> bytes:
            if run.reporting.ratios:
                Assessment(run.result, run.reporting).anonymous.ratio_analyses.work_out(job)
            return results_workbook(Assessment(run.result, run.reporting))

        name = tr("{name} results", name=self._stem())
        self._export(tr("Export the results"), name, {tr("Excel workbook"): (".xlsx",)}, content)

    def _export(
        self,
        title: str,
        name: str,
        kinds: dialogs.Kinds,
        content: Callable[[Study, Run, Path, Job], bytes | Rendered],
    ) -> None:
        session = self._session
        if session.state.exportable is None:
            session.tell(tr("The results can be exported once the comparison has finished."))
            return
        dialogs.finish_typing()
        path = dialogs.ask_file_to_save(self._parent, title, name, kinds)
        # Taken only now, since an analysis may have ended while the dialog was open.
        study, run = session.state.kept.study, session.state.exportable
        if path and study and run:
            caution = tr("It lacks the analysis that is still running.") if session.arriving else ""
            write_export(session, path, partial(content, study, run), caution)

    def _stem(self) -> str:
        session = self._session
        if session.shared and not session.path:
            return model_name(session.shared)
        name = (
            session.path.name if session.path else session.study.table.name if session.study else ""
        )
        return Path(name).stem

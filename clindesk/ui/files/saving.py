"""Saving the study, and exporting its report and numbers."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from clindesk.engine.results.assessment import Assessment
from clindesk.jobs.job import Job
from clindesk.render.outputs.characters import Rendered
from clindesk.render.outputs.documents import as_pdf, as_word
from clindesk.render.outputs.pdf import Paper, default_paper
from clindesk.report.document import Length, build_report
from clindesk.report.exports.results import prediction_rows, result_sheets
from clindesk.store.atomic import write_atomically
from clindesk.store.files import STUDY_SUFFIX, save_study
from clindesk.tables.export import excel_csv_bytes, xlsx_bytes
from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.jobs import Request
from clindesk.ui.preferences import Preferences
from clindesk.ui.session import Notice, Session


class Saver:
    def __init__(self, parent: QWidget, session: Session) -> None:
        self._parent, self._session = parent, session
        self.length = Length.SHORT
        self.paper: Paper = default_paper()

    def may_leave(self, then: Callable[[], object]) -> None:
        """Go on only once unsaved work has been saved, or the user has given it up."""
        session = self._session
        if not (session.study and (session.unsaved or session.computing.busy)):
            then()
            return
        answer = dialogs.ask(
            self._parent,
            tr("Save this study first?"),
            tr(
                "Otherwise its set-up and results are lost. A study file contains the patient data."
            ),
            (tr("Save"), tr("Don't save"), tr("Cancel")),
        )
        if answer == 0:
            self.save(then)
        elif answer == 1:
            then()

    def save(self, then: Callable[[], object] = lambda: None, ask: bool = False) -> None:
        session, study = self._session, self._session.study
        if study is None:
            return
        path = session.path
        if ask or path is None:
            title = tr("Save the study (it contains patient data)")
            kinds = {tr("ClinDesk study"): (STUDY_SUFFIX,)}
            path = dialogs.ask_file_to_save(self._parent, title, self._stem(), kinds)
        if path is None:
            return

        def finished(_: None) -> None:
            Preferences().add_recent(path)
            session.mark_saved(study, path)
            session.tell(
                tr(
                    "“{name}” is saved. It contains the patient data: keep it as you keep the "
                    "table.",
                    name=path.name,
                )
            )
            then()

        session.filing.start(Request(tr("Saving"), lambda job: save_study(study, path), finished))

    def export_pdf(self) -> None:
        self._export_report({tr("PDF document"): (".pdf",)}, as_pdf)

    def export_word(self) -> None:
        self._export_report({tr("Word document"): (".docx",)}, as_word)

    def _export_report(self, kinds: dialogs.Kinds, render: Callable[..., Rendered]) -> None:
        study, run, length, paper = self._session.study, self._session.run, self.length, self.paper
        if study and run:
            export(
                self._parent,
                self._session,
                tr("Export the report"),
                tr("{name} report", name=self._stem()),
                kinds,
                lambda path, job: render(build_report(study, run, length), paper, job.advance),
            )

    def export_predictions(self) -> None:
        run = self._session.run
        if run is None:
            return

        def content(path: Path, job: Job) -> bytes:
            table = prediction_rows(Assessment(run.result, run.reporting))
            if path.suffix.lower() == ".csv":
                return excel_csv_bytes(*table)
            return xlsx_bytes({tr("Predictions"): table})

        kinds = {tr("Excel workbook"): (".xlsx",), tr("CSV file"): (".csv",)}
        name = tr("{name} predictions", name=self._stem())
        export(self._parent, self._session, tr("Export the predictions"), name, kinds, content)

    def export_results(self) -> None:
        if run := self._session.run:
            export(
                self._parent,
                self._session,
                tr("Export the results"),
                tr("{name} results", name=self._stem()),
                {tr("Excel workbook"): (".xlsx",)},
                lambda path, job: xlsx_bytes(result_sheets(Assessment(run.result, run.reporting))),
            )

    def _stem(self) -> str:
        session = self._session
        name = (
            session.path.name if session.path else session.study.table.name if session.study else ""
        )
        return Path(name).stem


def export(
    parent: QWidget,
    session: Session,
    title: str,
    name: str,
    kinds: dialogs.Kinds,
    content: Callable[[Path, Job], bytes | Rendered],
) -> None:
    """Ask where, then make and write the file on a thread, then offer to open it."""
    path = dialogs.ask_file_to_save(parent, title, name, kinds)
    if path is None:
        return
    if (
        session.source
        and path.exists()
        and session.source.exists()
        and path.samefile(session.source)
    ):
        session.complain(
            tr("That is the file of your table, which is never changed. Choose another name.")
        )
        return

    def work(job: Job) -> str:
        made = content(path, job)
        made = made if isinstance(made, Rendered) else Rendered(made, "")
        job.advance(1)
        write_atomically(path, made.content)
        return made.warning

    def finished(warning: str) -> None:
        action = tr("Open it"), lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path))
        saved = tr("“{name}” is saved.", name=path.name)
        session.noticed.emit(
            Notice(f"{saved} {warning}".strip(), "warning" if warning else "note", action)
        )

    session.filing.start(Request(tr("Exporting"), work, finished))

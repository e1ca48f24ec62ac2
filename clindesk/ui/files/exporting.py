"""Writing an export, of whatever kind."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from clindesk.jobs.job import Job
from clindesk.render.outputs.characters import Rendered
from clindesk.store.atomic import write_atomically
from clindesk.store.files import MODEL_SUFFIX
from clindesk.study.source import check_not_source
from clindesk.text import tr
from clindesk.text.translate import speaking
from clindesk.ui.controls import dialogs
from clindesk.ui.jobs import Request
from clindesk.ui.preferences import Preferences
from clindesk.ui.session import Notice, Session

Content = Callable[[Path, Job], bytes | Rendered]


def export(
    parent: QWidget,
    session: Session,
    title: str,
    name: str,
    kinds: dialogs.Kinds,
    content: Content,
    caution: str = "",
) -> None:
    """Ask where, then make and write the file on a thread, then offer to open it."""
    if path := dialogs.ask_file_to_save(parent, title, name, kinds):
        write_export(session, path, content, caution)


def write_export(session: Session, path: Path, content: Content, caution: str = "") -> None:
    study, other = session.study, session.second_table
    code = Preferences().report_language()

    def work(job: Job) -> str:
        check_not_source(path, study, other.sheet if other else None)
        for step in other.layout.joins if other else ():
            check_not_source(path, None, step.sheet)
        with speaking(code):
            made = content(path, job)
        made = made if isinstance(made, Rendered) else Rendered(made, "")
        write_atomically(path, made.content, lambda: job.advance(1))
        return f"{made.warning} {caution}".strip()

    def finished(warning: str) -> None:
        action = tr("Open it"), lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path))
        text = f"{tr('“{name}” is saved.', name=path.name)} {warning}".strip()
        offered = None if path.suffix.lower() == MODEL_SUFFIX else action
        session.noticed.emit(Notice(text, "warning" if warning else "note", offered))

    session.filing.start(Request(tr("Exporting"), work, finished, writes=True))

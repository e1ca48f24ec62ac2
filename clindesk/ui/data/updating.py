"""Notices that a study's file has changed, and brings the study up to date."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from clindesk.jobs.job import Job
from clindesk.render.widgets.section_view import SectionView
from clindesk.report.exports.changes import changes_section
from clindesk.study.opening import read_anew
from clindesk.study.source import SourceWatch
from clindesk.study.study import Study
from clindesk.study.updating import Update, update
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.limits import SUFFIXES
from clindesk.tables.sheet import ReadOptions
from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column
from clindesk.ui.controls.widgets import Label
from clindesk.ui.files.reading_options import start_reading
from clindesk.ui.jobs import Request
from clindesk.ui.session import Notice, Session


class SourceWatcher(QObject):
    """Looks at the file when a study opens, and when the user comes back from another program."""

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session, self._watch = window, session, SourceWatch()
        session.opened.connect(self._begin)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self._look()
        return False

    def _begin(self) -> None:
        self._watch = SourceWatch()
        self._look()

    def _look(self) -> None:
        study, watch = self._session.study, self._watch
        if study and (origin := study.sheet.origin):
            report = partial(self._report, study)
            self._session.watching.start_latest(
                Request("", lambda _: watch.is_news(origin), report)
            )

    def _report(self, study: Study, changed: bool) -> None:
        session = self._session
        if changed and session.study and session.study.sheet is study.sheet:
            text = tr("“{name}” has changed since this study read it.", name=study.sheet.name)
            action = tr("Update…"), partial(ask_update, self._window, session)
            session.noticed.emit(Notice(text, "warning", action))


def ask_update(parent: QWidget, session: Session) -> None:
    """From the same file or another. Nothing changes until the user has seen what would."""
    if session.study is None:
        return
    origin = session.study.sheet.origin
    answer = 1
    if origin:
        answer = dialogs.ask(
            parent,
            tr("Bring the study up to date with its table?"),
            tr(
                "You will see what has changed first. The table was read from {path}",
                path=origin.path,
            ),
            (tr("Reload it"), tr("Take another file…"), tr("Cancel")),
        )
    if origin and answer == 0:
        _compare(parent, session, Path(origin.path))
    elif answer == 1:
        kinds = {tr("Tables"): SUFFIXES, tr("All files"): ("",)}
        if path := dialogs.ask_file_to_open(parent, tr("Update the table"), kinds):
            _compare(parent, session, path)


def _compare(parent: QWidget, session: Session, path: Path) -> None:
    study = session.study
    if study is None:
        return

    def work(job: Job, options: ReadOptions, _: Recipe) -> Update:
        return update(study, read_anew(job, path, study.sheet, options), lambda _: job.advance(0))

    def is_current() -> bool:
        now = session.study
        if now and now.sheet is study.sheet and (now.table, now.plan) != (study.table, study.plan):
            _compare(parent, session, path)  # the set-up changed meanwhile
            return False
        return bool(now and now.sheet is study.sheet)

    def finished(found: Update) -> None:
        if is_current() and _confirm(parent, found) and is_current():
            session.take_update(found)

    start_reading(parent, session, work, finished)


def _confirm(parent: QWidget, found: Update) -> bool:
    section, view = changes_section(found), SectionView()
    view.setMinimumSize(640, 260)
    view.show_blocks(section.blocks)
    kept = tr(
        "OK takes the new table. The roles, the other steps and the classifiers are kept, and "
        "earlier runs keep the rows that they saw."
    )
    return dialogs.fill_in(parent, section.title, column(view, Label(kept)))

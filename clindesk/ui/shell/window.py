"""The main window."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QStatusBar, QWidget

from clindesk.paths import RESOURCES
from clindesk.text import tr
from clindesk.ui.appearance import apply_language
from clindesk.ui.controls.dialogs import finish_typing, is_asking
from clindesk.ui.controls.layouts import column, holder
from clindesk.ui.data.updating import SourceWatcher
from clindesk.ui.files.autosave import Autosave, RecoveryStatus
from clindesk.ui.files.leaving import Leaving
from clindesk.ui.files.opening import Opener
from clindesk.ui.files.saving import Saver
from clindesk.ui.jobs import Collector
from clindesk.ui.notices import Banner
from clindesk.ui.preferences import Preferences
from clindesk.ui.review import review
from clindesk.ui.session import Session
from clindesk.ui.shell.menus import Menus
from clindesk.ui.shell.start import StartScreen
from clindesk.ui.shell.status import JobStatus
from clindesk.ui.shell.workspace import Workspace


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = Session(self)
        self.saver = Saver(self, self.session)
        self.leaving = Leaving(self, self.session, self.saver)
        self.opener = Opener(self, self.session, self.leaving)
        self.autosave = Autosave(self, self.session)
        self._watcher = SourceWatcher(self, self.session)
        self.workspace: Workspace | None = None
        self._collector = Collector(self)
        self._leaving = False
        self.setWindowIcon(QIcon(str(RESOURCES / "icon.png")))
        self.setAcceptDrops(True)
        if not self.restoreGeometry(Preferences().geometry()):
            room = self.screen().availableSize()
            self.resize(min(1360, room.width()), min(800, room.height() - 40))
        self._build()
        for runner in (self.session.filing, self.session.computing):
            runner.cancelled.connect(self._on_cancelled)
        self.session.opened.connect(self._show_content)
        self.session.changed.connect(self._show_title)
        self.session.page_wanted.connect(self.show_page)
        self.session.run_wanted.connect(self.run)

    def show_page(self, key: str) -> None:
        if self.workspace:
            self.workspace.show_page(key)

    def turn_page(self, direction: int) -> None:
        if self.workspace:
            self.workspace.sidebar.step(direction)

    def run(self) -> None:
        finish_typing()
        self.banner.dismiss()
        if not self.session.computing.busy:
            self.session.when_checked(self._review_and_run)

    def _review_and_run(self) -> None:
        if not (is_asking() or self.session.computing.busy) and review(self, self.session):
            self.session.start_run()

    def cancel(self) -> None:
        if runner := next((each.runner for each in self.statuses if each.runner.busy), None):
            runner.cancel()

    def switch_language(self, code: str) -> None:
        page = self.workspace.page if self.workspace else ""
        Preferences().set_language(code)
        apply_language(code)
        self._build(page)

    def _on_cancelled(self) -> None:
        self.statusBar().showMessage(tr("Cancelled."), 5000)

    def _build(self, page: str = "") -> None:
        self.setMenuBar(Menus(self))
        self.banner = Banner(self.session)
        self._content: QWidget | None = None
        self._layout = column(spacing=0)
        self.setCentralWidget(holder(self._layout))
        status = QStatusBar(sizeGripEnabled=False)
        self.statuses = [
            JobStatus(runner)
            for runner in (self.session.filing, self.session.computing, self.session.estimating)
        ]
        recovery = RecoveryStatus(self.autosave)
        status.addPermanentWidget(recovery)
        recovery.refresh()
        for each in self.statuses:
            status.addPermanentWidget(each)
            each.setVisible(each.runner.busy)
        status.setFixedHeight(self.statuses[0].sizeHint().height() + 6)
        self.setStatusBar(status)
        self._show_content(page)
        self._show_title()

    def _show_content(self, page: str = "") -> None:
        session = self.session
        if self._content:
            self.banner.setParent(self.centralWidget())
            self._content.hide()
            self._content.deleteLater()
        if session.study or session.shared:
            self._content = self.workspace = Workspace(
                session, self.saver, self.run, self.saver.export_pdf
            )
        else:
            self._content, self.workspace = StartScreen(self.opener), None
        self._layout.addWidget(self._content, 1)
        (self.workspace.messages if self.workspace else self._layout).addWidget(self.banner)
        self.banner.setVisible(bool(self.banner.text))
        if self.workspace:
            first = "use" if session.shared else "summary" if session.run else "data"
            self.workspace.begin_at(page or first)
            self.workspace.sidebar.steps.setFocus()
            self.workspace.page_left.connect(self.banner.dismiss_news)

    def _show_title(self) -> None:
        session = self.session
        file = session.path or session.source
        name = file.name if file else session.study.table.name if session.study else ""
        self.setWindowTitle(f"{name}[*] – ClinDesk" if name else "ClinDesk[*]")
        self.setWindowModified(session.unsaved)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:  # later, or a question would hold up the program that the file came from
            QTimer.singleShot(0, self, lambda: self.opener.open(paths[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._leaving:
            finish_typing()
            self.leaving.ask(lambda _: self._leave())
        if not self._leaving:
            event.ignore()
            return
        Preferences().set_geometry(self.saveGeometry())
        self.session.close()
        self.autosave.close()
        self._collector.close()
        event.accept()

    def _leave(self) -> None:
        self._leaving = True
        QTimer.singleShot(0, self, self.close)  # for when saving has taken a while

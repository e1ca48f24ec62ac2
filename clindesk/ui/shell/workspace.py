"""The sidebar, and beside it the page that it points to. Pages are made when first visited."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from clindesk.ui.controls.layouts import clear, column, row
from clindesk.ui.data.panel import DataPanel
from clindesk.ui.files.saving import Saver
from clindesk.ui.notices import Message
from clindesk.ui.remedies import fixes
from clindesk.ui.report_panel import ReportPanel
from clindesk.ui.results.pages import page_of
from clindesk.ui.results.panel import ResultsPanel
from clindesk.ui.session import Session
from clindesk.ui.setup.classifiers import ClassifierPanel
from clindesk.ui.setup.scores import MarkerPanel
from clindesk.ui.setup.validation import ValidationPanel
from clindesk.ui.shell.sidebar import Sidebar
from clindesk.ui.use.panel import UsePanel

_AFTER_PAINTING = 25  # milliseconds; with none, Qt would not attend to the user in between


class Workspace(QWidget):
    page_left = Signal()

    def __init__(
        self, session: Session, saver: Saver, run: Callable[[], None], export: Callable[[], None]
    ) -> None:
        super().__init__()
        self._session = session
        self._makers: dict[str, Callable[[], QWidget]] = {
            "data": lambda: DataPanel(session),
            "classifiers": lambda: ClassifierPanel(session),
            "tests": lambda: MarkerPanel(session),
            "validation": lambda: ValidationPanel(session),
            "results": lambda: ResultsPanel(session),
            "report": lambda: ReportPanel(session, saver),
            "use": lambda: UsePanel(session),
        }
        self._panels: dict[str, QWidget] = {}
        self.page = ""
        self.sidebar = Sidebar(session, run, export)
        self._stack = QStackedWidget()
        self._problem = column()
        self._problem_shown = ""
        divider = QFrame(frameShape=QFrame.Shape.VLine, frameShadow=QFrame.Shadow.Sunken)
        self.messages = column(spacing=0)  # below the page, where they move no control
        pages = column(self._stack, self._problem, self.messages, spacing=0)
        pages.setStretchFactor(self._stack, 1)
        self.setLayout(row(self.sidebar, divider, pages, spacing=0))
        self.sidebar.page_chosen.connect(self.show_page)
        session.checked.connect(self._show_problem)
        self._show_problem()

    @property
    def panel(self) -> QWidget | None:
        return self._stack.currentWidget()

    def begin_at(self, key: str) -> None:
        """Opens that page, made in a later turn: with the sidebar, it would stall the window."""
        self.sidebar.select(key)
        QTimer.singleShot(_AFTER_PAINTING, self, lambda: self.show_page(self.page or key))

    def show_page(self, key: str) -> None:
        if key not in self._makers:  # a page opens at the first tab that this run has
            tabs = [tab.key for tab in page_of(key).tabs(self._session)]
            key = key if key in tabs else next(iter(tabs), "summary")
        if key == self.page:
            return
        if self.page:
            self.page_left.emit()
        self.page = key
        name = key if key in self._makers else "results"
        if name not in self._panels:
            self._panels[name] = self._makers[name]()
            self._stack.addWidget(self._panels[name])
        panel = self._panels[name]
        if isinstance(panel, ResultsPanel):
            panel.show_tab(key)
        self._stack.setCurrentWidget(panel)
        self.sidebar.select(key)

    def _show_problem(self) -> None:
        """Shows what stops the run, on every page, until it is put right."""
        problem = self._session.preview and self._session.preview.problem
        if str(problem or "") != self._problem_shown:
            self._problem_shown = str(problem or "")
            clear(self._problem)
            if problem:
                self._problem.addWidget(
                    Message(str(problem), "serious", fixes(problem, self._session), named=False)
                )

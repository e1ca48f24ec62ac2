"""Shows one page of the run on show. Pages are worked out on a thread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from clindesk.engine.checks.after import findings
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.ratios import RatioAnalyses
from clindesk.findings import Finding
from clindesk.jobs.job import Job
from clindesk.render.widgets.section_view import SectionView
from clindesk.report.blocks import Block, Paragraph
from clindesk.report.sections.comparison.confusion import rows_in_cell
from clindesk.report.view import View
from clindesk.study.study import Run
from clindesk.text import tr
from clindesk.ui.controls.layouts import MARGIN, column, follow_in_tab_order, scrolling
from clindesk.ui.files.blocks import offer_exports
from clindesk.ui.jobs import Request
from clindesk.ui.notices import FindingList
from clindesk.ui.results.cell_rows import CellRows
from clindesk.ui.results.controls import Controls
from clindesk.ui.results.header import Header, subject
from clindesk.ui.results.pages import tab_named
from clindesk.ui.results.tabs import TABS, Tab
from clindesk.ui.results.waiting import Waiting
from clindesk.ui.session import Session
from clindesk.ui.which_run import StaleNotice

_RATIOS = "ratios"  # the tab
_MESSAGE_LINES, _OPEN_NOTES = 6, 3
_PATIENCE = 300  # milliseconds for which a page stays while its next version is worked out


@dataclass(frozen=True)
class _Drawn:
    tab: Tab
    assessment: Assessment
    key: str
    blocks: Sequence[Block]
    findings: Sequence[Finding]
    remake: Callable[[], Sequence[Block]]


class ResultsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._tab = TABS[0]
        self._controls: dict[str, Controls] = {}
        self._drawn: _Drawn | None = None
        self._shown: Tab | None = None  # whose controls are in sight
        self.header = Header(session)
        self.header.viewed_changed.connect(self._refresh)
        self._bar, self.stale = column(), StaleNotice(session)
        self.findings = FindingList(session, dismissible=True, open_notes=_OPEN_NOTES)
        self.findings.anchor = self.header.help_button
        self._findings_area = scrolling(column(self.findings, None, spacing=0))
        self._findings_area.setFixedHeight(_MESSAGE_LINES * self.fontMetrics().lineSpacing())
        self.view = SectionView()
        self.view.cell_clicked.connect(self._list_rows)
        offer_exports(self.view, session)
        self.view.threshold_dragged.connect(self._move_threshold)
        top = column(self.header, self._bar, spacing=6)
        top.setContentsMargins(MARGIN, 8, MARGIN, 6)
        self.waiting = Waiting(session, self._refresh)
        self._overdue = QTimer(self, singleShot=True, interval=_PATIENCE)
        self._overdue.timeout.connect(self._show_waiting)
        # Messages lie below the page, so that no control moves when one comes or goes.
        bottom = column(self.stale, self._findings_area, spacing=4)
        bottom.setContentsMargins(MARGIN, 4, MARGIN, 0)
        layout = column(top, self.view, self.waiting, bottom, spacing=0)
        layout.setStretchFactor(self.view, 1)
        layout.setStretchFactor(self.waiting, 1)
        self.setLayout(layout)
        self.stale.refresh()
        session.run_changed.connect(self._refresh)
        session.computing.changed.connect(self._show_if_empty)

    @property
    def controls(self) -> Controls | None:
        return self._controls.get(self._tab.key)

    def is_complete(self) -> bool:
        """Whether the page on screen is that of the result on show."""
        drawn, run = self._drawn, self._session.displayed
        current = drawn and run and drawn.tab is self._tab and self._is_of(drawn.assessment, run)
        if not self.waiting.isHidden():
            return self.waiting.stopped
        return bool(current) and self.view.is_complete()

    def show_tab(self, key: str) -> None:
        self._tab = tab_named(key)
        self.header.show_tab(self._tab)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _is_of(self, assessment: Assessment, run: Run) -> bool:
        return (
            assessment.source is run.result
            and assessment.reporting == self.header.reporting_for(run, self._tab)
        )

    def _refresh(self) -> None:
        session, tab, viewed = self._session, self._tab, self.header.viewed
        run, study = session.displayed, session.study
        self._show_if_empty()
        if run is None or study is None or not self.isVisible():
            return
        assessment = self._drawn and self._drawn.assessment
        if not (assessment and self._is_of(assessment, run)):
            assessment = Assessment(run.result, self.header.reporting_for(run, tab))

        if self._shown is not tab:
            self._show_waiting()
        elif not self._overdue.isActive():
            self._overdue.start()

        def work(job: Job) -> _Drawn | RatioAnalyses:
            if tab.key == _RATIOS and (analyses := assessment.anonymous.ratio_analyses).pending:
                return analyses
            key = subject(assessment, tab, viewed)
            found = findings(assessment) if tab.key == "summary" and run.result.is_compared else ()
            view = View(run, study.runs, assessment=assessment, key=key)
            return _Drawn(tab, assessment, key, tab.shown(view), found, partial(afresh, key))

        def afresh(key: str) -> Sequence[Block]:
            own = Assessment(assessment.source, assessment.reporting)  # it keeps words, too
            return tab.shown(View(run, study.runs, assessment=own, key=key))

        session.drawing.start_latest(Request("", work, partial(self._receive, tab)))

    def _show_waiting(self) -> None:
        """Shows the wait. Another page's content and controls go at once; this page's stay."""
        self._overdue.stop()
        self.waiting.for_page()
        self.view.hide()
        self.waiting.show()
        if self._shown is not self._tab:
            self._shown = None
            header = (self.header.about, self.header.detected)
            for widget in (*header, self._findings_area, *self._controls.values()):
                widget.hide()

    def _show_view(self) -> None:
        self._overdue.stop()
        self.waiting.hide()
        self.view.show()

    def _receive(self, tab: Tab, answer: _Drawn | RatioAnalyses) -> None:
        if not isValid(self) or tab is not self._tab or self._session.displayed is None:
            return
        if isinstance(answer, _Drawn):
            self._present(answer)
        else:
            self._show_waiting()
            self.waiting.for_ratios(answer)

    def _show_if_empty(self) -> None:
        if self._session.displayed is None:
            self._drawn = self._shown = None
            for widget in (self.header.about, self._findings_area, *self._controls.values()):
                widget.hide()
            self._show_view()
            waiting = tr("The results will appear here, classifier by classifier.")
            idle = tr("There are no results yet. Press Run.")
            self.view.show_blocks([Paragraph(waiting if self._session.computing.busy else idle)])

    def _present(self, drawn: _Drawn) -> None:
        tab, assessment = drawn.tab, drawn.assessment
        self._show_view()
        if not self._drawn or self._drawn.tab is not tab:
            self.view.verticalScrollBar().setValue(0)
        self._drawn, self._shown = drawn, tab
        self.header.show_subject(assessment, tab, drawn.key)
        if tab.controls and tab.key not in self._controls:
            made = self._controls[tab.key] = tab.controls(self._session)
            self._bar.addWidget(made)
            follow_in_tab_order(self.header.help_button, made)
        for key, controls in self._controls.items():
            controls.setVisible(key == tab.key)
        if self.controls:
            self.controls.show_for(assessment, drawn.key)
        self.findings.show_findings(drawn.findings, assessment.reporting.dismissed)
        self._findings_area.setVisible(bool(drawn.findings))
        self.view.show_blocks(drawn.blocks, drawn.remake)

    def _list_rows(self, key: str, true: int, predicted: int) -> None:
        if self._drawn is None:
            return
        assessment = self._drawn.assessment
        self._session.filing.start(
            Request(
                tr("Listing the rows"),
                lambda job: rows_in_cell(assessment, key, true, predicted),
                partial(self._show_rows, assessment.name(key)),
            )
        )

    def _show_rows(self, name: str, table: tuple[Sequence[str], Sequence[Sequence[str]]]) -> None:
        caption = tr(
            "{classifier}: the rows that fell in this cell, by their row numbers in the file.",
            classifier=name,
        )
        if isValid(self):
            CellRows(self, caption, *table).show()

    def _move_threshold(self, value: float) -> None:
        if self.controls:
            self.controls.drag_to(value)

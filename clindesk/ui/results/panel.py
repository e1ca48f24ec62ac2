"""Shows one page of the run on show. Pages are worked out on a thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QImage, QShowEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from clindesk.engine.assessment import Assessment
from clindesk.engine.checks.after import findings
from clindesk.engine.job import Job
from clindesk.engine.plan import SELECTION
from clindesk.render.section_view import SectionView
from clindesk.report.blocks import Block, Paragraph
from clindesk.report.confusion import rows_in_cell
from clindesk.report.runs import runs_section
from clindesk.store.study import Run
from clindesk.text import Finding, mark, tr
from clindesk.ui.jobs import Request
from clindesk.ui.notices import FindingList, Message
from clindesk.ui.results.cell_rows import CellRows
from clindesk.ui.results.controls import Controls
from clindesk.ui.results.pages import PAGES, Page
from clindesk.ui.results.runs import RunControls
from clindesk.ui.saving import save_picture
from clindesk.ui.session import Session
from clindesk.ui.widgets import (
    MARGIN,
    Capped,
    Choice,
    Label,
    button,
    column,
    follow_in_tab_order,
    heading,
    holder,
    row,
)


@dataclass(frozen=True)
class _Drawn:
    page: Page
    assessment: Assessment
    key: str
    blocks: Sequence[Block]
    findings: Sequence[Finding]


class ResultsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        runs = Page(
            "runs",
            mark("Runs"),
            mark("A study keeps every run. The pages and the report show the one chosen here."),
            lambda a, key: runs_section(session.study.runs if session.study else ()).blocks,
            RunControls,
        )
        self._pages = {page.key: page for page in (*PAGES, runs)}
        self._page = PAGES[0]
        self._controls: dict[str, Controls] = {}
        self._drawn: _Drawn | None = None
        self._selection_wanted = False

        self._title = heading("")
        self._help = Label(tone="muted")
        self._help.hide()
        self.help_button = button(tr("Explain"), self._toggle_help)
        self.help_button.setCheckable(True)
        self.about = Choice(tr("Classifier in view"), letters=22)
        self.about.chosen.connect(self._choose_subject)
        self.runs = Choice(tr("Run on show"), letters=9)
        self.runs.chosen.connect(lambda: session.show_run(self.runs.value()))
        stale = tr(
            "These results are from other settings than the present ones. They stay until you run "
            "again."
        )
        self.stale = Message(stale, "warning", [], named=False)
        self._bar = column()
        self.findings = FindingList(session, dismissible=True)
        self._findings_area = Capped(holder(column(self.findings, None, spacing=0)), 150)
        self.view = SectionView()
        self.view.cell_clicked.connect(self._list_rows)
        self.view.picture_wanted.connect(self._save_picture)
        self.findings.anchor = self.help_button

        header = row(self._title, self.about, self.runs, self.help_button)
        header.setStretchFactor(self._title, 1)
        top = column(header, self._help, self.stale, self._bar, self._findings_area, spacing=6)
        top.setContentsMargins(MARGIN, 8, MARGIN, 6)
        layout = column(top, self.view, spacing=0)
        layout.setStretchFactor(self.view, 1)
        self.setLayout(layout)
        session.run_changed.connect(self._refresh)
        session.checked.connect(self._show_state)
        session.computing.changed.connect(self._show_state)

    @property
    def controls(self) -> Controls | None:
        return self._controls.get(self._page.key)

    def is_complete(self) -> bool:
        """Whether the page on screen is that of the result on show."""
        drawn, run = self._drawn, self._session.displayed
        current = drawn and run and drawn.page is self._page and _is_of(drawn.assessment, run)
        return bool(current) and self.view.is_complete()

    def show_page(self, key: str) -> None:
        self._page = page = self._pages[key]
        self._title.setText(tr(page.title))
        self._help.setText(tr(page.help))
        if self.isVisible():
            self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        run, page, wanted = self._session.displayed, self._page, self._selection_wanted
        self._show_state()
        if run is None or not self.isVisible():
            return
        earlier = self._drawn and self._drawn.assessment
        assessment = (
            earlier if earlier and _is_of(earlier, run) else Assessment(run.result, run.lens)
        )
        finished = (
            len(run.result.evaluations) == len(run.result.plan.entries)
            or not self._session.arriving
        )

        def work(job: Job) -> _Drawn:
            key = _subject(assessment, page, wanted)
            found = findings(assessment) if page.key == "summary" and finished else ()
            return _Drawn(page, assessment, key, page.blocks(assessment, key), found)

        self._session.drawing.start_latest(Request("", work, self._present))

    def _show_state(self) -> None:
        session = self._session
        self.stale.setVisible(session.stale)
        count = len(session.study.runs) if session.study else 0
        self.runs.offer(
            (at, tr("Run {n} of {count}", n=at + 1, count=count)) for at in range(count)
        )
        self.runs.show_value(session.shown % count if count else None)
        self.runs.setVisible(count > 1)
        self.runs.setEnabled(not session.computing.busy)
        if session.displayed is None:
            self._drawn = None
            for widget in (self.about, self._findings_area, *self._controls.values()):
                widget.hide()
            waiting = tr("The results will appear here, classifier by classifier.")
            idle = tr("There are no results yet. Press Run.")
            self.view.show_blocks([Paragraph(waiting if session.computing.busy else idle)])

    def _present(self, drawn: _Drawn) -> None:
        page, assessment = drawn.page, drawn.assessment
        if not isValid(self) or page is not self._page or self._session.displayed is None:
            return
        if not self._drawn or self._drawn.page is not page:
            self.view.verticalScrollBar().setValue(0)
        self._drawn = drawn
        subjects = _subjects(assessment, page)
        self.about.offer((key, assessment.name(key)) for key in subjects)
        self.about.show_value(drawn.key)
        self.about.setVisible(bool(subjects))
        if page.controls and page.key not in self._controls:
            made = self._controls[page.key] = page.controls(self._session)
            self._bar.addWidget(made)
            follow_in_tab_order(self.help_button, made)
        for key, controls in self._controls.items():
            controls.setVisible(key == page.key)
        if self.controls:
            self.controls.show_for(assessment, drawn.key)
        self.findings.show_findings(drawn.findings, assessment.lens.dismissed)
        self._findings_area.setVisible(bool(drawn.findings))
        self.view.show_blocks(drawn.blocks)

    def _toggle_help(self) -> None:
        self._help.setVisible(self.help_button.isChecked())

    def _choose_subject(self) -> None:
        key = self.about.value()
        self._selection_wanted = key == SELECTION
        if key != SELECTION:
            self._session.change_lens(focus=key)
        self._refresh()

    def _list_rows(self, key: str, true: int, predicted: int) -> None:
        if self._drawn is None:
            return
        a = self._drawn.assessment
        self._session.filing.start(
            Request(
                tr("Listing the rows"),
                lambda job: rows_in_cell(a, key, true, predicted),
                partial(self._show_rows, a.name(key)),
            )
        )

    def _show_rows(self, name: str, table: tuple[Sequence[str], Sequence[Sequence[str]]]) -> None:
        caption = tr(
            "{classifier}: the rows that fell in this cell, by their row numbers in the file.",
            classifier=name,
        )
        if isValid(self):
            CellRows(self, caption, *table).show()

    def _save_picture(self, title: str, image: QImage) -> None:
        save_picture(self.window(), self._session, title, image)


def _is_of(assessment: Assessment, run: Run) -> bool:
    return assessment.result is run.result and assessment.lens == run.lens


def _subjects(a: Assessment, page: Page) -> list[str]:
    result = a.result
    if page.key == "choice" and result.plan.search == "none":
        return []
    return [
        *(result.evaluations if "classifier" in page.about else ()),
        *(result.marker_risks if "score" in page.about else ()),
        *([SELECTION] if SELECTION in page.about and result.selection else ()),
    ]


def _subject(a: Assessment, page: Page, selection_wanted: bool) -> str:
    subjects = _subjects(a, page)
    already_tested = a.lens.focus is None and SELECTION in a.result.permutations
    if SELECTION in subjects and (selection_wanted or already_tested):
        return SELECTION
    return a.focus if a.focus in subjects else a.suggested

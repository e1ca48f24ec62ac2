"""Above every result page: its title and explanation, and what it is about."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.spec.plan import SELECTION
from clindesk.study.study import Run
from clindesk.text import tr
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Choice, Label, button, heading
from clindesk.ui.results.pages import Page
from clindesk.ui.session import Session
from clindesk.ui.which_run import RunChoice, StaleNotice


class Header(QWidget):
    viewed_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        # Looking at a classifier changes neither the report nor the model in use.
        self.viewed: str | None = None
        self._title = heading("")
        self.detected = Choice(tr("Class to detect"), letters=20)
        self.detected.chosen.connect(lambda: session.detect(self.detected.value()))
        self.about = Choice(tr("Classifier in view"), letters=22)
        self.about.chosen.connect(self._choose)
        self.runs, self.stale = RunChoice(session), StaleNotice(session)
        self._help = Label(tone="muted")
        self.help_button = button(
            tr("Explain"), lambda: self._help.setVisible(self.help_button.isChecked())
        )
        self.help_button.setCheckable(True)
        line = row(self._title, self.detected, self.about, self.runs, self.help_button)
        line.setStretchFactor(self._title, 1)
        self.setLayout(column(line, self._help, self.stale, spacing=6))
        for widget in (self._help, self.detected, self.about):
            widget.hide()
        session.computing.changed.connect(self._refresh)
        self._refresh()
        self.runs.refresh()
        self.stale.refresh()

    def reporting_for(self, run: Run, page: Page) -> Reporting:
        looking = page.about and self.viewed in run.result.competitors
        return replace(run.reporting, focus=self.viewed) if looking else run.reporting

    def show_page(self, page: Page) -> None:
        self._title.setText(tr(page.title))
        self._help.setText(tr(page.help))

    def show_subject(self, assessment: Assessment, page: Page, key: str) -> None:
        keys, dataset = subjects(assessment, page), assessment.result.dataset
        self.about.offer((each, assessment.name(each)) for each in keys)
        self.about.show_value(key)
        self.about.setVisible(bool(keys))
        self.detected.offer((name, name) for name in dataset.target.classes)
        self.detected.show_value(dataset.target.detected)
        # An existing score was fitted to one class, so another class needs another run.
        free = dataset.target.is_multiclass and not assessment.result.score_risks
        self.detected.setVisible(free and "score" in page.about)

    def _refresh(self) -> None:
        self.detected.setEnabled(not self._session.computing.busy)

    def _choose(self) -> None:
        self.viewed = self.about.value()
        self.viewed_changed.emit()


def subjects(assessment: Assessment, page: Page) -> list[str]:
    result = assessment.result
    if page.key == "choice" and not result.plan.search.tunes:
        return []
    return [
        *(result.evaluations if "classifier" in page.about else ()),
        *(result.score_risks if "score" in page.about else ()),
        *([SELECTION] if SELECTION in page.about and result.selection else ()),
    ]


def subject(assessment: Assessment, page: Page, viewed: str | None) -> str:
    """The user's pick; else the nested choice, where it is a subject; else the focus."""
    keys = subjects(assessment, page)
    return next(
        (key for key in (viewed, SELECTION, assessment.focus) if key and key in keys),
        assessment.classifier,
    )

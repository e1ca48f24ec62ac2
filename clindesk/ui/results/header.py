"""Above every result page: its title, tabs and explanation, and what it is about."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QTabBar, QWidget

from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.spec.plan import SELECTION
from clindesk.study.study import Run
from clindesk.text import tr
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Choice, Label, button, heading
from clindesk.ui.results.pages import page_of
from clindesk.ui.results.tabs import TABS, Tab
from clindesk.ui.session import Session
from clindesk.ui.which_run import RunChoice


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
        self.runs = RunChoice(session)
        self._help = Label(tone="muted")
        self.help_button = button(
            tr("Explain"), lambda: self._help.setVisible(self.help_button.isChecked())
        )
        self.help_button.setCheckable(True)
        line = row(self._title, self.detected, self.about, self.runs, self.help_button)
        line.setStretchFactor(self._title, 1)
        self._tab = TABS[0]
        self.tabs = QTabBar(expanding=False, documentMode=True)
        self.tabs.setAccessibleName(tr("Parts of this page"))
        self.tabs.currentChanged.connect(self._choose_tab)
        session.run_changed.connect(self._list_tabs)
        self.setLayout(column(line, self.tabs, self._help, spacing=6))
        for widget in (self._help, self.detected, self.about):
            widget.hide()
        session.computing.changed.connect(self._refresh)
        self._refresh()
        self.runs.refresh()

    def reporting_for(self, run: Run, tab: Tab) -> Reporting:
        looking = tab.about and self.viewed in run.result.competitors
        return replace(run.reporting, focus=self.viewed) if looking else run.reporting

    def show_tab(self, tab: Tab) -> None:
        self._tab = tab
        self._help.setText(tr(tab.help))
        self._list_tabs()

    def _list_tabs(self) -> None:
        page = page_of(self._tab.key).named_for(self._session)
        self._title.setText(tr(page.title))
        tabs = page.tabs(self._session)
        keys = [tab.key for tab in tabs]
        with QSignalBlocker(self.tabs):
            if keys != [self.tabs.tabData(at) for at in range(self.tabs.count())]:
                while self.tabs.count():
                    self.tabs.removeTab(0)
                for tab in tabs:
                    self.tabs.setTabData(self.tabs.addTab(tr(tab.title)), tab.key)
            if self._tab.key in keys:
                self.tabs.setCurrentIndex(keys.index(self._tab.key))
        self.tabs.setVisible(len(keys) > 1)
        if self._tab.key not in keys and self.isVisible():  # another run, which lacks it
            self._session.page_wanted.emit(self._tab.key)

    def _choose_tab(self, position: int) -> None:
        self._session.page_wanted.emit(self.tabs.tabData(position))

    def show_subject(self, assessment: Assessment, tab: Tab, key: str) -> None:
        keys, dataset = subjects(assessment, tab), assessment.result.dataset
        self.about.offer((each, assessment.name(each)) for each in keys)
        self.about.show_value(key)
        self.about.setVisible(bool(keys))
        self.detected.offer((name, name) for name in dataset.target.classes)
        self.detected.show_value(dataset.target.detected)
        # An existing score was fitted to one class, so another class needs another run.
        free = dataset.target.is_multiclass and not assessment.result.plan.roles.existing_scores
        self.detected.setVisible(free and "score" in tab.about)

    def _refresh(self) -> None:
        self.detected.setEnabled(not self._session.computing.busy)

    def _choose(self) -> None:
        self.viewed = self.about.value()
        self.viewed_changed.emit()


def subjects(assessment: Assessment, tab: Tab) -> list[str]:
    result = assessment.result
    suited = [key for key, each in result.evaluations.items() if tab.suits(each.final)]
    # With markers alone, only the page of cut-offs is about one of them.
    scores = result.panel.by_key if tab.key == "cutoffs" else result.score_risks
    return [
        *(suited if "classifier" in tab.about else ()),
        *(scores if "score" in tab.about else ()),
        *([SELECTION] if SELECTION in tab.about and result.selection else ()),
    ]


def subject(assessment: Assessment, tab: Tab, viewed: str | None) -> str:
    """The user's pick; else the nested choice, where it is a subject; else the focus."""
    keys = subjects(assessment, tab)
    wanted = (viewed, SELECTION, assessment.focus, assessment.classifier, *keys)
    return next((key for key in wanted if key and key in keys), assessment.classifier)

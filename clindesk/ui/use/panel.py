"""Choose the classifier, then use its final model."""

from dataclasses import replace

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget
from shiboken6 import isValid

from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.assessment import Assessment
from clindesk.study.markers import NO_MODEL
from clindesk.study.study import shared_model
from clindesk.text import mark, tr
from clindesk.ui.controls.layouts import MARGIN, column, row
from clindesk.ui.controls.widgets import Choice, Label, heading, name_of
from clindesk.ui.jobs import Request
from clindesk.ui.session import Session
from clindesk.ui.use.one_patient import OnePatient
from clindesk.ui.use.recalibrating import Recalibrating
from clindesk.ui.use.second_table import SecondTable
from clindesk.ui.use.sharing import Sharing
from clindesk.ui.use.tab import Subject
from clindesk.ui.which_run import RunChoice, StaleNotice

_NOT_RUN = mark("There is no model yet. Press Run, then come back here.")


class UsePanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._subject: Subject | None = None
        self._key: str | None = None  # the user's choice
        self.classifier = Choice(tr("Classifier"), letters=22)
        self.classifier.chosen.connect(self._choose)
        self._name = name_of(self.classifier)
        self._waiting = Label(tone="muted")
        self.patient, self.table = OnePatient(session), SecondTable(session)
        self.recalibrating, self.sharing = Recalibrating(session), Sharing(session)
        self.table.table_shown.connect(self.recalibrating.show_table)
        self.recalibrating.update_chosen.connect(self.table.report_update)
        self.table.recalibration_wanted.connect(self._show_recalibration)
        self._pages = (self.patient, self.table, self.recalibrating, self.sharing)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setAccessibleName(tr("Use the model"))
        titles = (tr("One patient"), tr("A second table"), tr("Recalibrate"), tr("Share the model"))
        for page, title in zip(self._pages, titles, strict=True):
            self.tabs.addTab(page, title)
        if session.second_table:
            self.tabs.setCurrentWidget(self.table)

        title_label = heading(tr("Use the model"))
        runs, stale = RunChoice(session), StaleNotice(session)
        header = row(title_label, self._name, self.classifier, runs)
        header.setStretchFactor(title_label, 1)
        layout = column(header, stale, self._waiting, self.tabs, None)
        layout.setStretchFactor(self.tabs, 1000)
        layout.setContentsMargins(MARGIN, 8, MARGIN, 8)
        self.setLayout(layout)
        runs.refresh()
        stale.refresh()
        session.run_changed.connect(self._refresh)

    def is_complete(self) -> bool:
        """Whether what is on screen is about the run on show and the classifier chosen."""
        return self.tabs.isEnabled() and all(page.is_complete() for page in self._pages)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _show_recalibration(self) -> None:
        self._session.page_wanted.emit("use")
        self.tabs.setCurrentWidget(self.recalibrating)

    def _choose(self) -> None:
        self._key = self.classifier.value()
        self._refresh()

    def _refresh(self) -> None:
        session, known = self._session, self._subject
        run = session.run
        usable = bool(run.result.evaluations if run else session.shared)
        self._waiting.setText(tr(NO_MODEL if run else _NOT_RUN))
        for widget in (self.tabs, self.classifier, self._name):
            widget.setVisible(usable)
        self._waiting.setVisible(not usable)
        if not (usable and self.isVisible()):
            return
        if run is None or session.study is None:
            assert session.shared is not None
            self._present(known or Subject(session.shared))
            return
        position, key = session.study.runs.index(run), self._key
        same = (
            known
            and known.run
            and (known.run.result, known.run.reporting) == (run.result, run.reporting)
        )
        if known and same and key in (None, known.shared.model.key):
            self._present(replace(known, run=run))
            return

        def work(_: object) -> Subject:
            held = key if key in run.result.evaluations else None
            chosen = held or Assessment(run.result, run.reporting).classifier
            return Subject(shared_model(run, chosen), run, position)

        def finished(subject: Subject) -> None:
            if isValid(self) and session.run is run and self._key == key:
                self._present(subject)

        self.tabs.setEnabled(False)  # or a click could act on the model before this one
        session.drawing.start_latest(Request("", work, finished))

    def _present(self, subject: Subject) -> None:
        self._subject, key = subject, subject.shared.model.key
        keys = subject.run.result.evaluations if subject.run else (key,)
        self.classifier.offer((each, tr(CLASSIFIERS[each].name)) for each in keys)
        self.classifier.show_value(key)
        self.tabs.setEnabled(True)
        for page in self._pages:
            page.show_subject(subject)

"""The study's runs side by side, and repeating one."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit

from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run as run_plan
from clindesk.jobs.job import Job
from clindesk.study.reproduction import Reproduction, reproduced
from clindesk.text import tr
from clindesk.ui.controls.layouts import row
from clindesk.ui.controls.widgets import button, name_of, tip
from clindesk.ui.jobs import Request
from clindesk.ui.results.controls import Controls
from clindesk.ui.results.paper_controls import AgainstChoice
from clindesk.ui.session import Notice, Session


class RunControls(Controls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.again = button(
            tr("Run again"),
            self._run_again,
            tr("Refits the run on show from scratch, and says whether it gives the same risks."),
        )
        self.name = QLineEdit(maxLength=60, placeholderText=tr("such as: without diabetics"))
        self.name.setAccessibleName(tr("Name of this run"))
        self.name.setToolTip(tip(tr("The report sets named runs side by side.")))
        self.name.textEdited.connect(lambda text: session.change_reporting(name=text))
        self.against = AgainstChoice(session)
        named = (name_of(self.name), self.name, name_of(self.against), self.against)
        self.setLayout(row(*named, self.again))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        self.against.refresh()
        if not self.name.hasFocus():
            self.name.setText(assessment.reporting.name)

    def _run_again(self) -> None:
        session = self.session
        if session.run is None or session.computing.busy:
            return
        old = session.run.result

        def work(job: Job) -> Reproduction:
            return reproduced(old, run_plan(old.table, replace(old.plan, permutations=0), job))

        def finished(outcome: Reproduction) -> None:
            session.noticed.emit(Notice(outcome.describe(), outcome.severity))

        session.computing.start(Request(tr("Running again"), work, finished))

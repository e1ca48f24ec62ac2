"""The study's runs side by side, and repeating one."""

from dataclasses import replace

from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run as run_plan
from clindesk.jobs.job import Job
from clindesk.study.reproduction import Reproduction, reproduced
from clindesk.text import tr
from clindesk.ui.controls.layouts import row
from clindesk.ui.controls.widgets import Label, button, name_of
from clindesk.ui.jobs import Request
from clindesk.ui.results.controls import Controls
from clindesk.ui.results.paper_controls import AgainstChoice
from clindesk.ui.session import Notice, Session


class RunControls(Controls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.again = button(tr("Run again"), self._run_again)
        explanation = tr(
            "Refits the run on show from scratch, and says whether it gives the same risks."
        )
        self.against = AgainstChoice(session)
        layout = row(self.again, Label(explanation, "muted"), name_of(self.against), self.against)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        self.against.refresh()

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

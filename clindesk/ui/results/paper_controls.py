"""Controls for Table 1, added value, the calculator, and comparing two runs."""

from functools import partial

from clindesk.engine.analyses.added_value import add_reduced
from clindesk.engine.applying.caveats import caveats_about, is_usable
from clindesk.engine.results.assessment import Assessment
from clindesk.study.study import shared_model
from clindesk.text import tr
from clindesk.ui.controls.layouts import row
from clindesk.ui.controls.widgets import Choice, button, name_of
from clindesk.ui.files.calculator import export_calculator
from clindesk.ui.results.controls import Controls
from clindesk.ui.results.requests import Requests
from clindesk.ui.session import Session


class AddedControls(Requests):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._marked: tuple[str, ...] = ()
        self.predictor = Choice(tr("Mark as new"), letters=24)
        self.predictor.setPlaceholderText(tr("Choose a predictor…"))
        self.predictor.chosen.connect(lambda: self._compare(*self._marked, self.predictor.value()))
        self.again = button(tr("Use the classifier in view"), lambda: self._compare(*self._marked))
        self.clear = button(tr("Clear"), self._compare)
        self.setLayout(row(name_of(self.predictor), self.predictor, self.again, self.clear, None))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        predictors, reduced = assessment.result.dataset.predictors, assessment.result.reduced
        self._marked = tuple(predictors[at].name for at in reduced.left_out) if reduced else ()
        self.predictor.offer(
            (p.name, p.shown_name) for p in predictors if p.name not in self._marked
        )
        self.predictor.show_value(None)
        self.again.setVisible(bool(reduced and reduced.key != key))
        self.clear.setVisible(bool(reduced))

    def _compare(self, *names: str) -> None:
        key = self.key
        self.session.extend_run(
            tr("Fitting without the new predictors"),
            lambda result, job: add_reduced(result, key, names, job),
        )


class BedsideControls(Controls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.calculator = button(
            tr("Export a calculator…"),
            self._export,
            tr("A workbook that gives this model's risks, without ClinDesk and without macros."),
        )
        self.setLayout(row(self.calculator, None))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        self.calculator.setEnabled(is_usable(caveats_about(assessment, key)))

    def _export(self) -> None:
        if run := self.session.displayed:
            model = partial(shared_model, run, self.key)
            export_calculator(self, self.session, run.result.plan.roles.outcome, model)


class AgainstChoice(Choice):
    """The other run to compare the one on show with."""

    def __init__(self, session: Session) -> None:
        super().__init__(tr("Compare with"), letters=12)
        self._session = session
        self.chosen.connect(lambda: session.change_reporting(against=self.value()))

    def refresh(self) -> None:
        shown, runs = self._session.displayed, self._session.state.runs
        others = [(at, tr("Run {n}", n=at + 1)) for at, run in enumerate(runs) if run is not shown]
        self.offer([(None, tr("No other run")), *others])
        against = shown.reporting.against if shown else None
        self.show_value(against if against in dict(others) else None)
        self.setEnabled(bool(others))

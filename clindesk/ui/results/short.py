"""The controls above a short model's page."""

from dataclasses import replace
from functools import partial

from clindesk.engine.applying.caveats import caveats_about, is_usable
from clindesk.engine.models.short import PREDICTORS
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.score_card import has_card
from clindesk.study.study import shared_model
from clindesk.text import tr
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Expander, button
from clindesk.ui.files.calculator import export_calculator
from clindesk.ui.files.ward_card import export_card
from clindesk.ui.results.controls import Controls
from clindesk.ui.session import Session
from clindesk.ui.setup.shortlist import ShortlistEditor


class ShortControls(Controls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.proceed = button(
            tr("Continue with these"),
            self._continue,
            tr("Every classifier gets this selection, made again in each fold."),
        )
        self.card = button(tr("Export the card…"), partial(self._export, card=True))
        self.calculator = button(tr("Export a calculator…"), partial(self._export, card=False))
        self.rules = Expander(tr("Require or forbid predictors"), partial(ShortlistEditor, session))
        self.setLayout(column(row(self.proceed, self.card, self.calculator, None), self.rules))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        self.card.setVisible(has_card(assessment.result.evaluations[key].final))
        for each in (self.card, self.calculator):
            each.setEnabled(is_usable(caveats_about(assessment, key)))

    def _continue(self) -> None:
        if (run := self.session.displayed) and (plan := self.session.plan):
            count = int(run.result.evaluations[self.key].final.settings[PREDICTORS.name] or 0)
            options = replace(plan.options, select=count, select_as_short=True)
            self.session.change_plan(options=options)
            news = tr(
                "From the next run on, every classifier gets at most {n} predictors, chosen in "
                "this way inside each fold.",
                n=count,
            )
            self.session.tell(news)

    def _export(self, card: bool) -> None:
        if run := self.session.displayed:
            outcome, model = run.result.plan.roles.outcome, partial(shared_model, run, self.key)
            (export_card if card else export_calculator)(self, self.session, outcome, model)

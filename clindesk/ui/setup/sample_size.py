"""The sample size that Riley's criteria ask for, at the AUC that the user expects."""

from PySide6.QtWidgets import QWidget

from clindesk.engine.checks.size import requirement
from clindesk.text import number, tr
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Choice, Label, name_of, tip
from clindesk.ui.session import Session

_OFFERED = (0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)


class SampleSize(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.expected = Choice(tr("Expected AUC"))
        source = tr("Take it from published models of the same outcome, not from these results.")
        self.expected.setToolTip(tip(source))
        self.expected.chosen.connect(
            lambda: session.change_plan(expected_auc=self.expected.value())
        )
        self._needed = Label(tone="muted")
        line = row(name_of(self.expected), self.expected, self._needed)
        line.setStretchFactor(self._needed, 1)
        self.setLayout(column(line))
        session.checked.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        known = self._session.preview
        self._needed.setText("")
        if known and known.plan:
            chosen = known.plan.expected_auc
            self.expected.offer((auc, number(auc)) for auc in sorted({*_OFFERED, chosen}))
            self.expected.show_value(chosen)
        if known and known.fitter:
            need = requirement(known.fitter.dataset, known.fitter.plan)
            self._needed.setText(
                tr(
                    "To limit overfitting, Riley's criteria then ask for about {needed} patients. "
                    "There are {patients}.",
                    needed=need.size.against_overfitting,
                    patients=need.patients,
                )
            )

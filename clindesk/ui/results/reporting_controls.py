"""Controls that change how a result is looked at, and refit nothing."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit, QSlider

from clindesk.engine.data.proposals.roles import can_predict
from clindesk.engine.results.assessment import Assessment
from clindesk.text import compact, percent, tr
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Choice, Label, button, name_of, tip
from clindesk.ui.results.controls import Controls
from clindesk.ui.session import Session


class PrevalenceField(QLineEdit):
    def __init__(self, session: Session) -> None:
        super().__init__(placeholderText=tr("As in the table"))
        self._session = session
        self.setAccessibleName(tr("Your prevalence, %"))
        self.setValidator(QRegularExpressionValidator(r"(\d{1,2}([.,]\d{0,2})?)?", self))
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(tr("As in the table")) + 20)
        explanation = tr(
            "How common the outcome is where the model would be used. The predictive "
            "values depend on it."
        )
        self.setToolTip(tip(explanation))
        self.textEdited.connect(self._set)

    def refresh(self) -> None:
        if not self.hasFocus():
            share = self._session.state.prevalence
            self.setText(compact(100 * share) if share else "")

    def _set(self, text: str) -> None:
        share = round(float(text.replace(",", ".") or 0) / 100, 4)
        self._session.set_answers(self._session.state.answers, share or None)


class ThresholdControls(Controls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.rule = Choice(
            tr("Choose the threshold by"),
            (
                ("risk", tr("Risk")),
                ("sensitivity", tr("Target sensitivity")),
                ("specificity", tr("Target specificity")),
                ("youden", tr("Youden's index")),
            ),
        )
        self.rule.chosen.connect(self._choose_rule)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(1, 99)
        self.slider.setAccessibleName(tr("Threshold or target"))
        self.slider.setMinimumWidth(120)
        self.slider.valueChanged.connect(self._slide)
        self._value = Label(wrap=False)
        self._value.setMinimumWidth(self.fontMetrics().horizontalAdvance("100.0%"))
        self.prevalence = PrevalenceField(session)
        fields = (name_of(self.rule), self.rule, self.slider, self._value)
        self.setLayout(row(*fields, name_of(self.prevalence), self.prevalence))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        displayed, reporting = self.session.displayed, assessment.reporting
        if displayed is None or replace(displayed.reporting, focus=reporting.focus) != reporting:
            return  # the user has already moved on
        targeted = reporting.rule in ("sensitivity", "specificity")
        value = reporting.target if targeted else assessment.cutoff(key).typical
        self.rule.show_value(reporting.rule)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(100 * value))
        self.prevalence.refresh()
        self._value.setText(percent(value))

    def _choose_rule(self) -> None:
        self.session.change_reporting(rule=self.rule.value())

    def _slide(self, position: int) -> None:
        self._value.setText(percent(position / 100))
        if self.rule.value() in ("sensitivity", "specificity"):
            self.session.change_reporting(target=position / 100)
        else:
            self.session.change_reporting(rule="risk", risk=position / 100)


class SubgroupControls(Controls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.column = Choice(tr("Split by"), letters=24)
        self.column.setPlaceholderText(tr("Choose a column…"))
        self.column.chosen.connect(self._add)
        self.remove = button(tr("Clear"), lambda: session.change_reporting(subgroups=()))
        self.setLayout(column(row(name_of(self.column), self.column, self.remove, None)))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        result, chosen = assessment.result, assessment.reporting.subgroups
        taken = (result.plan.roles.outcome, result.plan.roles.group, *chosen)
        names = (c.name for c in result.table.columns if can_predict(c) and c.name not in taken)
        self.column.offer((name, name) for name in names)
        self.remove.setVisible(bool(chosen))

    def _add(self) -> None:
        displayed, name = self.session.displayed, self.column.value()
        if displayed and name not in displayed.reporting.subgroups:
            self.session.change_reporting(subgroups=(name, *displayed.reporting.subgroups))

"""The two settings of a test on later patients."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit

from clindesk.engine.data.calendar import can_date
from clindesk.engine.resampling.later import LaterPatients
from clindesk.study.planning import with_date
from clindesk.text import tr
from clindesk.ui.controls.widgets import Choice, tip
from clindesk.ui.session import Session


class DateChoice(Choice):
    def __init__(self, session: Session) -> None:
        super().__init__(tr("Date or year column"), letters=16)
        self._session = session
        self.setPlaceholderText(tr("Choose…"))
        self.setToolTip(tip(tr("When each patient was seen. It is not used as a predictor.")))
        self.chosen.connect(self._choose)
        session.plan_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study, plan = self._session.study, self._session.plan
        if study and plan:
            taken = (plan.roles.outcome, plan.roles.group, plan.roles.centre)
            names = (c.name for c in study.table.columns if can_date(c) and c.name not in taken)
            self.offer((name, name) for name in names)
            self.show_value(plan.roles.date)

    def _choose(self) -> None:
        study, plan = self._session.study, self._session.plan
        if study and plan:
            self._session.set_plan(with_date(study.table, plan, self.value()))


class SplitField(QLineEdit):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName(tr("Test from"))
        self.setToolTip(tip(tr("The first year or date to test on, such as 2021 or 2021-07-01.")))
        self.setMaximumWidth(self.fontMetrics().horizontalAdvance("0" * 14))
        self.editingFinished.connect(self._choose)
        session.plan_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if plan := self._session.plan:
            self.setText(plan.validation.scheme.settings.get("split_at", ""))

    def _choose(self) -> None:
        plan, scheme = self._session.plan, LaterPatients(self.text().strip())
        if plan and isinstance(old := plan.validation.scheme, LaterPatients) and old != scheme:
            self._session.change_plan(validation=replace(plan.validation, scheme=scheme))

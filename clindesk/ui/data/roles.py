"""The outcome, the class to detect, and the patient and centre columns."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QGridLayout, QWidget

from clindesk.engine.data.proposal import MAX_CLASSES
from clindesk.engine.data.roles import Roles
from clindesk.engine.spec.plan import Plan
from clindesk.study.planning import with_centre, with_group, with_outcome
from clindesk.tables.table import Table
from clindesk.text import tr
from clindesk.ui.controls.widgets import Choice, name_of, tip
from clindesk.ui.session import Session


class _ColumnChoice(Choice):
    """A role that at most one column has."""

    def __init__(self, session: Session, name: str, none: str, letters: int) -> None:
        super().__init__(name, letters=letters)
        self._session, self._none = session, none
        self.chosen.connect(self._choose)
        session.plan_changed.connect(self._refresh)
        self._refresh()

    def _holder(self, roles: Roles) -> str | None:
        raise NotImplementedError

    def _given(self, table: Table, plan: Plan) -> Plan:
        raise NotImplementedError

    def _refresh(self) -> None:
        study, plan = self._session.study, self._session.plan
        self.setEnabled(plan is not None)
        names = (
            [c.name for c in study.table.columns if c.name != plan.roles.outcome]
            if study and plan
            else []
        )
        self.offer([(None, self._none), *((name, name) for name in names)])
        self.show_value(self._holder(plan.roles) if plan else None)

    def _choose(self) -> None:
        study, plan = self._session.study, self._session.plan
        if study and plan:
            self._session.set_plan(self._given(study.table, plan))


class PatientChoice(_ColumnChoice):
    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Patient column"), tr("None: one row for each patient"), 22)
        self.setToolTip(
            tip(
                tr(
                    "If a patient has several rows, choose the column that identifies patients. "
                    "Each patient's rows then stay together, in training or in testing."
                )
            )
        )

    def _holder(self, roles: Roles) -> str | None:
        return roles.group

    def _given(self, table: Table, plan: Plan) -> Plan:
        return with_group(table, plan, self.value())


class CentreChoice(_ColumnChoice):
    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Centre column"), tr("None: one centre"), 12)
        self.setToolTip(
            tip(
                tr(
                    "If the patients come from several hospitals, choose the column that names "
                    "them. The results are then given for each, and one can be left out at a time."
                )
            )
        )

    def _holder(self, roles: Roles) -> str | None:
        return roles.centre

    def _given(self, table: Table, plan: Plan) -> Plan:
        return with_centre(table, plan, self.value())


class RoleChoices(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.outcome = Choice(tr("Outcome"), letters=12)
        self.outcome.setPlaceholderText(tr("Choose…"))
        self.outcome.setToolTip(tip(tr("The column to predict. It needs two or more classes.")))
        self.positive = Choice(tr("Class to detect"), letters=12)
        self.positive.setToolTip(tip(tr("The class that counts as a case, usually the disease.")))
        self.patient, self.centre = PatientChoice(session), CentreChoice(session)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(2)
        for position, choice in enumerate((self.outcome, self.positive, self.patient, self.centre)):
            grid.addWidget(name_of(choice), 0, position)
            grid.addWidget(choice, 1, position)
            grid.setColumnStretch(position, 1)
        self.outcome.chosen.connect(self._choose_outcome)
        self.positive.chosen.connect(self._choose_positive)
        session.plan_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study, plan = self._session.study, self._session.plan
        if study is None:
            return
        self.outcome.offer((column.name, column.name) for column in study.table.columns)
        self.outcome.show_value(plan and plan.roles.outcome)
        options = []
        if plan:
            labels, codes = study.table.column(plan.roles.outcome).as_classes()
            counts = np.bincount(codes[codes >= 0])
            if len(labels) <= MAX_CLASSES:
                options = [
                    (
                        label,
                        tr(
                            "{name} ({count} of {rows} rows)",
                            name=label,
                            count=count,
                            rows=counts.sum(),
                        ),
                    )
                    for label, count in zip(labels, counts, strict=True)
                ]
        self.positive.offer(options)
        self.positive.show_value(plan and plan.roles.positive)
        self.positive.setEnabled(bool(options))

    def _choose_outcome(self) -> None:
        study, plan = self._session.study, self._session.plan
        if study and not (plan and plan.roles.outcome == self.outcome.value()):
            self._session.set_plan(with_outcome(study.table, plan, self.outcome.value()))

    def _choose_positive(self) -> None:
        if plan := self._session.plan:
            self._session.change_plan(roles=replace(plan.roles, positive=self.positive.value()))

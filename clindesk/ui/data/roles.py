"""The outcome, the class to detect, and the patient and centre columns."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QGridLayout, QWidget

from clindesk.engine.data.proposals.roles import MAX_CLASSES
from clindesk.engine.data.roles import Roles
from clindesk.engine.spec.plan import Plan
from clindesk.study.planning import (
    with_centre,
    with_event,
    with_group,
    with_outcome,
    with_predictors,
)
from clindesk.tables.table import Column, Table
from clindesk.text import mark, tr
from clindesk.ui.controls.widgets import Choice, name_of, tip
from clindesk.ui.data.follow_up import TimeChoice, TimingControls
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
        super().__init__(session, tr("Patient column"), tr("None: one row each"), 18)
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


def _classes(outcome: Column) -> list[tuple[str, str]]:
    """The column's classes, each with its count. None if they are too many for an outcome."""
    labels, codes = outcome.as_classes()
    if len(labels) > MAX_CLASSES:
        return []
    counts = np.bincount(codes[codes >= 0])
    text = mark("{name} ({count} of {rows} rows)")
    return [
        (label, tr(text, name=label, count=count, rows=counts.sum()))
        for label, count in zip(labels, counts, strict=True)
    ]


def _change_outcome(session: Session, old: Plan | None, new: Plan) -> None:
    session.set_plan(new)
    if old and (former := old.roles.outcome) in new.roles.predictors:
        text = tr(
            "“{column}” is a predictor again. Leave it out if it is only known afterwards.",
            column=former,
        )
        session.tell(text, (tr("Leave out"), partial(_untick, session, former)))


def _untick(session: Session, name: str) -> None:
    if session.study and session.plan:
        session.set_plan(with_predictors(session.study.table, session.plan, [name], used=False))


class OutcomeChoices(QObject):
    """The two lists that choose the outcome and its class, for `parent` to place."""

    def __init__(self, session: Session, parent: QWidget, letters: int) -> None:
        super().__init__(parent)
        self._session = session
        self.outcome = Choice(tr("Outcome"), letters=letters)
        self.outcome.setPlaceholderText(tr("Choose…"))
        self.outcome.setToolTip(tip(tr("The column to predict. It needs two or more classes.")))
        self.positive = Choice(tr("Class to detect"), letters=letters)
        self.positive.setToolTip(tip(tr("The class that counts as a case, usually the disease.")))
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
        options = _classes(study.table.column(plan.roles.outcome)) if plan else []
        self.positive.offer(options)
        self.positive.show_value(plan and plan.roles.positive)
        self.positive.setEnabled(bool(options))

    def _choose_outcome(self) -> None:
        study, plan = self._session.study, self._session.plan
        if study and not (plan and plan.roles.outcome == self.outcome.value()):
            new = with_outcome(study.table, plan, self.outcome.value())
            _change_outcome(self._session, plan, new)

    def _choose_positive(self) -> None:
        if (study := self._session.study) and (plan := self._session.plan):
            self._session.set_plan(with_event(study.table, plan, self.positive.value()))


class RoleChoices(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        choices = OutcomeChoices(session, self, letters=10)
        self.outcome, self.positive = choices.outcome, choices.positive
        self.patient, self.centre = PatientChoice(session), CentreChoice(session)
        self.time = TimeChoice(session)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(16)
        grid.setVerticalSpacing(2)
        for position, choice in enumerate(
            (self.outcome, self.positive, self.time, self.patient, self.centre)
        ):
            grid.addWidget(name_of(choice), 0, position)
            grid.addWidget(choice, 1, position)
            grid.setColumnStretch(position, 5 if choice in (self.positive, self.patient) else 4)
        self.timing = TimingControls(session)
        self.timing.setContentsMargins(0, 6, 0, 0)
        grid.addWidget(self.timing, 2, 0, 1, grid.columnCount())

"""Existing scores and markers that compete with the classifiers."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from clindesk.engine.data.roles import ExistingScore
from clindesk.text import tr
from clindesk.ui.controls.layouts import clear, column, follow_in_tab_order, row
from clindesk.ui.controls.widgets import Choice, Label, button
from clindesk.ui.notices import Message
from clindesk.ui.session import Session


class ScoresEditor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.column = Choice(tr("Existing score"), letters=24)
        self.column.setPlaceholderText(tr("Choose a column…"))
        self.column.chosen.connect(self._refresh)
        self.high = button(tr("High values mean risk"), partial(self._add, False))
        self.low = button(tr("Low values mean risk"), partial(self._add, True))
        self._list = column(spacing=4)
        explanation = tr(
            "Does any model beat what the ward already uses? Choose the column, then say which "
            "way it points."
        )
        layout = column(
            Label(explanation, "muted"), row(self.column, self.high, self.low, None), self._list
        )
        layout.setContentsMargins(24, 0, 0, 0)
        self.setLayout(layout)
        session.plan_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study, plan = self._session.study, self._session.plan
        if study is None or plan is None:
            return
        numbers = (c.name for c in study.table.columns if c.kind == "number")
        self.column.offer((name, name) for name in numbers if name != plan.roles.outcome)
        for each in (self.high, self.low):
            each.setEnabled(self.column.value() is not None)
        clear(self._list)
        for existing in plan.roles.existing_scores:
            text = (
                tr("“{column}” competes; its low values mean risk.", column=existing.column)
                if existing.low_is_risk
                else tr("“{column}” competes; its high values mean risk.", column=existing.column)
            )
            message = Message(
                text, "note", [(tr("Remove"), partial(self._set, existing.column, None))]
            )
            self._list.addWidget(message)
            follow_in_tab_order(self.low, message)

    def _add(self, low_is_risk: bool) -> None:
        self._set(self.column.value(), ExistingScore(self.column.value(), low_is_risk))

    def _set(self, name: str, existing: ExistingScore | None) -> None:
        if plan := self._session.plan:
            others = [old for old in plan.roles.existing_scores if old.column != name]
            existing_scores = (*others, existing) if existing else tuple(others)
            self._session.change_plan(roles=replace(plan.roles, existing_scores=existing_scores))

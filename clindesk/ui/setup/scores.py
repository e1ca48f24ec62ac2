"""Existing scores and markers that compete with the classifiers."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit, QWidget

from clindesk.engine.data.roles import ExistingScore
from clindesk.report.phrases import score_text
from clindesk.text import compact, tr
from clindesk.ui.controls.layouts import clear, column, follow_in_tab_order, row
from clindesk.ui.controls.widgets import Choice, Label, button, name_of
from clindesk.ui.notices import Message
from clindesk.ui.session import Session


class ScoresEditor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.column = Choice(tr("Existing score"), letters=24)
        self.column.setPlaceholderText(tr("Choose a column…"))
        self.column.chosen.connect(self._choose)
        self.cutoff = QLineEdit(placeholderText=tr("Optional, such as 126"))
        self.cutoff.setAccessibleName(tr("Its usual cut-off"))
        self.cutoff.setValidator(
            QRegularExpressionValidator(r"([-−]?\d{1,9}([.,]\d{0,6})?)?", self)
        )
        self.cutoff.setFixedWidth(
            self.fontMetrics().horizontalAdvance(self.cutoff.placeholderText()) + 20
        )
        self.cutoff.editingFinished.connect(self._change_cutoff)
        self.high = button(tr("High values mean risk"), partial(self._add, False, False))
        self.low = button(tr("Low values mean risk"), partial(self._add, True, False))
        self.risk = button(
            tr("It is already a risk"),
            partial(self._add, False, True),
            tr("From 0 to 1, or in per cent. It is judged as it stands."),
        )
        self._list = column(spacing=4)
        explanation = tr(
            "Does any model beat what the ward already uses? Choose the column, then say which "
            "way it points."
        )
        layout = column(
            Label(explanation, "muted"),
            row(self.column, name_of(self.cutoff), self.cutoff, None),
            row(self.high, self.low, self.risk, None),
            self._list,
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
        for each in (self.cutoff, self.high, self.low, self.risk):
            each.setEnabled(self.column.value() is not None)
        clear(self._list)
        for existing in plan.roles.existing_scores:
            remove = (tr("Remove"), partial(self._set, existing.column, None))
            message = Message(score_text(existing), "note", [remove])
            self._list.addWidget(message)
            follow_in_tab_order(self.risk, message)

    def _chosen(self) -> ExistingScore | None:
        """The score in the list that the chosen column already is."""
        scores = self._session.plan.roles.existing_scores if self._session.plan else ()
        return next((one for one in scores if one.column == self.column.value()), None)

    def _choose(self) -> None:
        chosen = self._chosen()
        typed = chosen.cutoff if chosen else None
        self.cutoff.setText("" if typed is None else compact(typed, 12))
        self._refresh()

    def _typed_cutoff(self) -> float | None:
        text = self.cutoff.text().replace(",", ".").replace("−", "-")
        return float(text) if text.strip("-") else None

    def _change_cutoff(self) -> None:
        chosen = self._chosen()
        if chosen and chosen.cutoff != self._typed_cutoff():
            self._add(chosen.low_is_risk, chosen.is_risk)

    def _add(self, low_is_risk: bool, is_risk: bool) -> None:
        name = self.column.value()
        self._set(name, ExistingScore(name, low_is_risk, is_risk, self._typed_cutoff()))

    def _set(self, name: str, existing: ExistingScore | None) -> None:
        if plan := self._session.plan:
            others = [old for old in plan.roles.existing_scores if old.column != name]
            existing_scores = (*others, existing) if existing else tuple(others)
            self._session.change_plan(roles=replace(plan.roles, existing_scores=existing_scores))

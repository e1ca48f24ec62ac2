"""Choosing interactions: the pairs of predictors of which one's effect depends on the other."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from clindesk.text import listing, tr
from clindesk.ui.controls.layouts import column, holder, row
from clindesk.ui.controls.widgets import Choice, Label, button, name_of
from clindesk.ui.session import Session


class InteractionsEditor(QWidget):
    """Edits the plan's interactions. Choosing the second of a pair adds it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.first = Choice(tr("Interaction: the effect of"), letters=18)
        self.second = Choice(tr("may depend on"), letters=18)
        self.second.setPlaceholderText(tr("Choose a predictor…"))
        self._chosen = Label()
        remove = button(tr("Remove the last"), self._remove)
        listed = row(self._chosen, remove)
        listed.setStretchFactor(self._chosen, 1)
        self._listed = holder(listed)
        pair = row(name_of(self.first), self.first, name_of(self.second), self.second, None)
        self.setLayout(column(pair, self._listed, spacing=6))
        self.first.chosen.connect(self._refresh)
        self.second.chosen.connect(self._add)
        session.plan_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study, plan = self._session.study, self._session.plan
        if study is None or plan is None:
            return
        ticked, pairs = set(plan.roles.predictors), plan.roles.active_interactions
        names = {one.name: one.shown_name for one in study.table.columns if one.name in ticked}
        first = self.first.value() if self.first.value() in names else next(iter(names), None)
        self.first.offer(names.items())
        self.first.show_value(first)
        taken = {first, *(name for pair in pairs if first in pair for name in pair)}
        self.second.offer(each for each in names.items() if each[0] not in taken)
        self.second.show_value(None)
        chosen = [" × ".join(names.get(name, name) for name in pair) for pair in pairs]
        self._chosen.setText(
            tr("Interactions in the next run: {pairs}.", pairs=listing(chosen, 20))
        )
        self._listed.setVisible(bool(pairs))

    def _add(self) -> None:
        if plan := self._session.plan:
            pairs = (*plan.roles.interactions, (self.first.value(), self.second.value()))
            self._session.change_plan(roles=replace(plan.roles, interactions=pairs))

    def _remove(self) -> None:
        if (plan := self._session.plan) and (active := plan.roles.active_interactions):
            pairs = tuple(pair for pair in plan.roles.interactions if pair != active[-1])
            self._session.change_plan(roles=replace(plan.roles, interactions=pairs))

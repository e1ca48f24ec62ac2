"""The predictors that a short model must keep, and those that it may not."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from clindesk.text import listing, tr
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Choice, Label, button, name_of
from clindesk.ui.session import Session


class ShortlistEditor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.require, self.forbid = (Choice(n, letters=16) for n in (tr("Require"), tr("Forbid")))
        fields: list[QWidget] = []
        for choice in (self.require, self.forbid):
            choice.setPlaceholderText(tr("Choose a column…"))
            choice.chosen.connect(partial(self._add, choice))
            fields += (name_of(choice), choice)
        self.clear = button(tr("Clear"), lambda: self._change((), ()))
        self._chosen = Label(tone="muted")
        self.setLayout(column(row(*fields, self.clear, None), self._chosen))
        session.plan_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        if (plan := self._session.plan) is None:
            return
        required, forbidden = plan.options.required, plan.options.forbidden
        for choice in (self.require, self.forbid):
            choice.offer((name, name) for name in plan.roles.predictors)
            choice.show_value(None)
        said = [tr("Always kept: {columns}.", columns=listing(required))] if required else []
        said += [tr("Never kept: {columns}.", columns=listing(forbidden))] if forbidden else []
        usual = tr("For the short model and the points score, from the next run on.")
        self._chosen.setText(" ".join(said) or usual)
        self.clear.setEnabled(bool(said))

    def _add(self, choice: Choice) -> None:
        if plan := self._session.plan:
            name, options = choice.value(), plan.options
            required = tuple(each for each in options.required if each != name)
            forbidden = tuple(each for each in options.forbidden if each != name)
            if choice is self.require:
                self._change((*required, name), forbidden)
            else:
                self._change(required, (*forbidden, name))

    def _change(self, required: tuple[str, ...], forbidden: tuple[str, ...]) -> None:
        if plan := self._session.plan:
            options = replace(plan.options, required=required, forbidden=forbidden)
            self._session.change_plan(options=options)

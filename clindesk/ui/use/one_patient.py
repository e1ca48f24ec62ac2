"""A form for one patient's values, with the risk beside it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGridLayout, QLineEdit

from clindesk.engine.applying.form import FormField, form_fields, patient_values, typed_number
from clindesk.engine.applying.patient import unit_doubts
from clindesk.engine.applying.shared import SharedModel
from clindesk.findings.about_applying import VALUE_UNIT
from clindesk.findings.questions import open_questions
from clindesk.findings.remedies import AddStep, LeaveAsIs, Remedy
from clindesk.report.applying.model_card import research_use
from clindesk.report.applying.patient import patient_blocks
from clindesk.report.applying.wording import cautions
from clindesk.report.blocks import Block, Confidential, Paragraph
from clindesk.tables.cleaning.recipe import ConvertUnit, step_for
from clindesk.tables.parsing.words import level_key
from clindesk.text import InputError, compact, span, tr
from clindesk.ui.controls.layouts import clear, column, follow_in_tab_order, holder, row, scrolling
from clindesk.ui.controls.widgets import Choice, Label, button, tip
from clindesk.ui.session import Session
from clindesk.ui.use.questions import Questions
from clindesk.ui.use.tab import UseTab

_MOST_FIELDS = 40  # at a time; the others are reached by their names
_PAUSE_MS = 300


class OnePatient(UseTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._typed: dict[str, str] = {}  # by column; never saved
        self._as_is: set[str] = set()  # answers to questions, until that value is typed anew
        self._shown_for: SharedModel | None = None
        self.fields: dict[str, QLineEdit | Choice] = {}
        self.search = QLineEdit(placeholderText=tr("Find a predictor"), clearButtonEnabled=True)
        self.search.setAccessibleName(tr("Find a predictor"))
        self.search.textChanged.connect(self._show_fields)
        self._note = Label(tone="muted")
        self.clear_button = button(tr("Clear the form"), self._clear)
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(4)
        self._grid.setColumnStretch(0, 1)
        self._area = scrolling(column(self._grid, None))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self.refresh)

        form = holder(column(self._note, self.search, self._area, row(self.clear_button, None)))
        form.setMaximumWidth(420)
        self.questions = Questions(self.view, self._answer)
        layout = row(form, column(self.questions, self.view), spacing=12)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        layout.setContentsMargins(0, 8, 0, 0)
        self.setLayout(layout)

    def is_complete(self) -> bool:
        return not self._pause.isActive() and super().is_complete()

    def refresh(self) -> None:
        if self.subject is None:
            return
        shared = self.subject.shared
        if shared is not self._shown_for:
            self._shown_for = shared
            self._show_fields()
        try:
            doubts = unit_doubts(shared, patient_values(shared, self._typed)[0])
        except InputError:  # which is shown in place of the risk
            doubts = []
        typed = {field.column.name for field in form_fields(shared)} if doubts else set()
        questions = [
            one if one.columns[0] in typed else replace(one, details={})  # derived: no conversion
            for one in open_questions(doubts, self._as_is)
        ]
        self.questions.show_questions(questions)
        self.draw(tuple if questions else partial(_blocks, shared, dict(self._typed)))

    def _answer(self, answer: Remedy) -> None:
        if isinstance(answer, LeaveAsIs):
            self._as_is.update(answer.waivers)
        elif isinstance(answer, AddStep) and (shared := self._shown_for):
            step = step_for(answer)
            assert isinstance(step, ConvertUnit)
            field = next(each for each in form_fields(shared) if each.column.name == step.column)
            value = typed_number(shared, field, self._typed[step.column])
            self._typed[step.column] = compact(value * step.factor + step.plus, 6)
            self._show_fields()
        self.refresh()

    def _show_fields(self) -> None:
        shared = self._shown_for
        if shared is None:
            return
        fields = form_fields(shared)
        many = len(fields) > _MOST_FIELDS
        wanted = level_key(self.search.text()) if many else ""
        found = [f for f in fields if wanted in level_key(f"{f.column.name} {f.column.caption}")]
        shown = sorted(found, key=lambda f: level_key(f.column.name) != wanted)[:_MOST_FIELDS]
        partly = tr(
            "{shown} of {total} predictors are shown. With so many, it is quicker to put the "
            "patient in a file and open it under “A second table”.",
            shown=len(shown),
            total=len(fields),
        )
        usual = tr("Leave empty what is not known. In grey: the training patients' range.")
        self._note.setText(partly if many else usual)
        self.search.setVisible(many)
        clear(self._grid)
        self.fields = {each.column.name: self._field(each) for each in shown}
        for line, field in enumerate(self.fields.values()):
            label = Label(field.accessibleName())
            label.setToolTip(tip(label.text()))
            self._grid.addWidget(label, line, 0)
            self._grid.addWidget(field, line, 1)
        follow_in_tab_order(self.search, self._area)

    def _field(self, field: FormField) -> QLineEdit | Choice:
        name = field.column.name
        typed = self._typed.get(name, "")
        if field.choices:
            choice = Choice(field.column.title, [("", tr("Not known")), *field.choices], letters=14)
            choice.show_value(typed if typed in dict(field.choices) else "")
            choice.chosen.connect(partial(self._on_chosen, name))
            return choice
        hint = span(*map(compact, field.extent)) if field.extent else ""
        edit = QLineEdit(typed, placeholderText=tr("year-month-day") if field.is_date else hint)
        edit.setAccessibleName(field.column.title)
        edit.textEdited.connect(partial(self._on_typed, name))
        return edit

    def _on_chosen(self, name: str) -> None:
        choice = self.fields[name]
        assert isinstance(choice, Choice)
        self._typed[name] = choice.value()
        self.refresh()

    def _on_typed(self, name: str, text: str) -> None:
        self._typed[name] = text
        self._as_is.difference_update(VALUE_UNIT.found((name,)).waivers)
        self._pause.start()

    def _clear(self) -> None:
        self._typed.clear()
        self._as_is.clear()
        self._show_fields()
        self.refresh()


def _blocks(shared: SharedModel, typed: Mapping[str, str]) -> Iterable[Block | Confidential]:
    x, findings = patient_values(shared, typed)
    if np.isnan(x).all() and not findings:
        prompt = tr("Enter a patient's values, and the risk appears here. They are not saved.")
        return Paragraph(prompt), Paragraph(research_use(), small=True)
    return (Confidential((*cautions(findings), *patient_blocks(shared, x))),)

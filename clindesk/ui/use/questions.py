"""Questions that stand between a model and its risks, each with its one-click answers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from clindesk.findings import Finding
from clindesk.findings.about_applying import (
    FAR_OUTSIDE_RANGE,
    OTHER_UNIT,
    UNIT_CHANGE,
    VALUE_UNIT,
    unit_answers,
)
from clindesk.findings.remedies import Remedy
from clindesk.tables.parsing.numbers import typed_value
from clindesk.text import tr
from clindesk.text.ranges import check_range
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import clear, column, scrolling
from clindesk.ui.controls.widgets import form, heading
from clindesk.ui.notices import Action, Message

_MOST_LISTED = 12
_UNIT_DOUBTS = (OTHER_UNIT, UNIT_CHANGE, VALUE_UNIT, FAR_OUTSIDE_RANGE)


class Questions(QWidget):
    """Takes the place of `results` while any is open."""

    def __init__(self, results: QWidget, answer: Callable[[Remedy], object]) -> None:
        super().__init__()
        self._results, self._answer = results, answer
        self._messages = column(spacing=6)
        title = heading(tr("No risks are given until this is answered"), 1.1)
        self.setLayout(column(scrolling(column(title, self._messages, None, spacing=8))))
        self.hide()

    def show_questions(self, questions: Sequence[Finding]) -> None:
        clear(self._messages)
        for question in questions[:_MOST_LISTED]:
            actions: list[Action] = [
                (one.label, partial(self._answer, one)) for one in question.typed_answers
            ]
            if question.definition in _UNIT_DOUBTS and question.details:
                actions.insert(-1, (tr("Another factor…"), partial(self._convert, question)))
            text = question.text(applied=True)
            self._messages.addWidget(Message(text, question.severity, actions, False, True))
        self.setVisible(bool(questions))
        self._results.setVisible(not questions)

    def _convert(self, question: Finding) -> None:
        line, name = QLineEdit(), tr("Multiply the values by")
        line.setAccessibleName(name)

        def factor() -> float:
            typed = typed_value(line.text().strip(), name)
            check_range(name, typed, 1e-9, 1e9)
            return typed

        if dialogs.fill_in(self, question.columns[0], column(form(line)), factor):
            (answer,) = unit_answers(
                replace(question, details={**question.details, "conversions": [[factor(), 0.0]]})
            )
            self._answer(answer)

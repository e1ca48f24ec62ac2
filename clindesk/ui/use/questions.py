"""Questions that stand between a model and its risks, each with its one-click answers."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from clindesk.findings import Finding
from clindesk.findings.remedies import Remedy
from clindesk.text import tr
from clindesk.ui.controls.layouts import clear, column, scrolling
from clindesk.ui.controls.widgets import heading
from clindesk.ui.notices import Message

_MOST_LISTED = 12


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
            actions = [(one.label, partial(self._answer, one)) for one in question.typed_answers]
            text = question.text(applied=True)
            self._messages.addWidget(Message(text, question.severity, actions, False, True))
        self.setVisible(bool(questions))
        self._results.setVisible(not questions)

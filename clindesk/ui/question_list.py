"""The questions on the page before a run. An answered one keeps its place, and can be undone."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from clindesk.findings import Finding
from clindesk.findings.alike import together
from clindesk.study.planning import Preview
from clindesk.study.study import Study
from clindesk.text import quoted_list, tr
from clindesk.ui.notices import Action, Message, answered_text, finding_message
from clindesk.ui.session import Session

_MOST_LISTED = 30
_MOST_NAMED = 3  # columns


@dataclass(frozen=True)
class _Answer:
    question: Finding
    label: str
    height: int  # of the question, in pixels
    before: Study | None


class QuestionList:
    """Were the next question to move up, a double click would answer it unread."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._places: dict[str, _Answer | None] = {}  # by the finding's key, in the order shown

    def messages(self, known: Preview) -> list[QWidget]:
        asked, as_is = (
            {one.key: one for one in together(findings, least=3)[:_MOST_LISTED]}
            for findings in (known.questions, known.answered)
        )
        self._places |= dict.fromkeys(asked)
        past = self._session.state.history.past
        shown: list[QWidget] = []
        for key, answer in self._places.items():
            if key in asked:
                shown.append(self._question(asked[key]))
            elif answer and any(answer.before is study for study in past):
                again: list[Action] = []
                if key in as_is:
                    again = [self._ask_again(as_is.pop(key))]
                elif answer.before is past[0]:  # answers are undone from the last to the first
                    again = [(tr("Ask again"), self._session.undo)]
                shown.append(_answered(answer, again))
        earlier = as_is.values()
        return shown + [Message(answered_text(q), "note", [self._ask_again(q)]) for q in earlier]

    def _ask_again(self, question: Finding) -> Action:
        return tr("Ask again"), partial(self._session.ask_again, question)

    def _question(self, question: Finding) -> QWidget:
        message, before = finding_message(question, self._session, below=True), self._session.study

        def note(label: str, _: bool = False) -> None:
            self._places[question.key] = _Answer(question, label, message.height(), before)

        for button in message.findChildren(QPushButton):
            if not button.isCheckable():
                button.clicked.connect(partial(note, button.text()))
        return message


def _answered(answer: _Answer, actions: list[Action]) -> Message:
    columns = answer.question.columns
    about = f"{quoted_list(columns, _MOST_NAMED)}." if columns else ""
    text = tr("{finding} Your answer: “{answer}”.", finding=about, answer=answer.label)
    message = Message(text.strip(), "note", actions)
    message.setFixedHeight(answer.height)
    return message

"""Messages in the window: the banner below the page, and findings with their remedies."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLayout, QWidget

from clindesk.findings import Finding
from clindesk.findings.alike import Alike, parts_of
from clindesk.findings.questions import is_answered
from clindesk.text import Severity, tr, trn
from clindesk.text.messages import severity_name
from clindesk.ui.controls.layouts import clear, column, follow_in_tab_order, holder, row
from clindesk.ui.controls.widgets import Expander, Label, button, theme
from clindesk.ui.remedies import remedies
from clindesk.ui.session import Notice, Session

Action = tuple[str, Callable[[], object]]
_MOST_LISTED = 12  # a wide table can raise the same finding for hundreds of columns
_MOST_FOLDED = 50
_MOST_INLINE = 2  # more buttons than this go below the text


class Message(QWidget):
    def __init__(
        self,
        text: str,
        severity: Severity,
        actions: Sequence[Action],
        named: bool = True,
        below: bool = False,
    ) -> None:
        super().__init__()
        self._severity: Severity = severity
        self.label = Label(text)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        buttons = [button(_shortened(label), action, label) for label, action in actions]
        line = row(self.label)
        if named and severity != "note":
            line.insertWidget(0, Label(severity_name(severity), severity, wrap=False))
        line.setStretchFactor(self.label, 1)
        layout: QLayout = line
        if len(buttons) <= _MOST_INLINE and not below:
            for each in buttons:
                layout.addWidget(each)
        else:
            layout = column(
                layout, *(row(*buttons[at : at + 2], None) for at in range(0, len(buttons), 2))
            )
        layout.setContentsMargins(12, 5, 6, 5)
        self.setLayout(layout)

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = theme().severity(self._severity)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme().tint(colour))
            painter.fillRect(QRectF(0, 0, 3, self.height()), colour)


def _shortened(label: str) -> str:
    """A long label without its middle, since answers often differ only at their end."""
    return label if len(label) <= 48 else f"{label[:23]}…{label[-24:]}"


def answered_text(question: Finding) -> str:
    answer = question.as_is_answer or tr("Leave it as it is")
    return tr("{finding} Your answer: “{answer}”.", finding=question.text(), answer=answer)


def mend_message(mend: Finding, session: Session) -> Message:
    undo = (tr("Undo the mend"), lambda: session.undo_mends(parts_of(mend)))
    return Message(mend.as_mended(), "note", [undo])


def finding_message(
    finding: Finding, session: Session, more: Sequence[Action] = (), below: bool = False
) -> QWidget:
    """A finding with its answers. One that stands for several unfolds into them."""
    actions = [*remedies(finding, session), *more]
    message = Message(finding.text(), finding.severity, actions, not below, below)
    if not (isinstance(finding, Alike) and finding.parts[0].answers):
        return message
    parts = finding.parts[:_MOST_FOLDED]
    each = Expander(
        tr("One by one"),
        lambda: holder(column(*(finding_message(p, session, (), below) for p in parts), spacing=4)),
    )
    return holder(column(message, each, spacing=0))


class Banner(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._layout = column()
        self.setLayout(self._layout)
        self.text = ""
        self._is_news = False
        self.hide()
        session.noticed.connect(self._show)
        session.withdrawn.connect(self._withdraw)
        session.opened.connect(self.dismiss)

    def _withdraw(self, text: str) -> None:
        if text == self.text:
            self.dismiss()

    def dismiss(self) -> None:
        self.text = ""
        clear(self._layout)
        self.hide()

    def dismiss_news(self) -> None:
        """Closes news, which need not follow the user. A problem stays until it is closed."""
        if self._is_news:
            self.dismiss()

    def _show(self, notice: Notice) -> None:
        self.dismiss()
        self._is_news = notice.severity == "note"
        actions: list[Action] = [(tr("Close"), self.dismiss)]
        if notice.action:
            label, act = notice.action

            def act_once() -> None:
                self.dismiss()
                act()

            actions.insert(0, (label, act_once))
        self._layout.addWidget(Message(notice.text, notice.severity, actions, named=False))
        self.text = notice.text
        self.setAccessibleName(notice.text)
        self.show()


class FindingList(QWidget):
    """Shows findings. Notes are folded away once there are more than `open_notes`."""

    def __init__(self, session: Session, dismissible: bool = False, open_notes: int = 0) -> None:
        super().__init__()
        self._session, self._dismissible, self._open_notes = session, dismissible, open_notes
        self._layout = column(spacing=4)
        self.setLayout(self._layout)
        self._shown: object = None
        self._fold: Expander | None = None
        self.anchor: QWidget | None = None  # the control that its buttons follow when tabbing

    def show_findings(self, findings: Sequence[Finding], dismissed: Sequence[str] = ()) -> None:
        answered = [finding.key for finding in findings if self._is_answered(finding)]
        state = (repr(findings), tuple(dismissed), answered)
        if state == self._shown:
            return
        self._shown = state
        was_open = self._fold is not None and self._fold.toggle.isChecked()
        self._fold = None
        clear(self._layout)
        listed = [
            f for f in findings if f.severity != "note" and f.key not in (*dismissed, *answered)
        ]
        if len(findings) - len(listed) <= self._open_notes:
            listed = list(findings)
        listed = listed[:_MOST_LISTED]
        for finding in listed:
            self._layout.addWidget(self._message(finding, dismissed))
        if rest := [finding for finding in findings if finding not in listed]:
            self._fold = Expander(
                trn("{n} note", "{n} notes", len(rest)),
                lambda: holder(
                    column(*(self._message(f, dismissed) for f in rest[:_MOST_FOLDED]), spacing=4)
                ),
            )
            self._layout.addWidget(self._fold)
            self._fold.toggle.setChecked(was_open)
        if self.anchor:
            follow_in_tab_order(self.anchor, self)
        self.setVisible(bool(findings))

    def _is_answered(self, finding: Finding) -> bool:
        plan = self._session.plan
        return bool(plan and finding.is_question and is_answered(finding, plan.as_is))

    def _message(self, finding: Finding, dismissed: Sequence[str]) -> QWidget:
        def set_dismissed(keys: Sequence[str]) -> None:
            self._session.change_reporting(dismissed=tuple(keys))

        if self._is_answered(finding):
            again = (tr("Ask again"), lambda: self._session.ask_again(finding))
            return Message(answered_text(finding), "note", [again])
        if finding.key in dismissed:
            others = [key for key in dismissed if key != finding.key]
            text = tr("Dismissed: {finding}", finding=finding.text())
            return Message(text, "note", [(tr("Restore"), lambda: set_dismissed(others))])
        actions: list[Action] = []
        if self._dismissible and finding.severity != "note":
            actions.append((tr("Dismiss"), lambda: set_dismissed([*dismissed, finding.key])))
        return finding_message(finding, self._session, actions)

"""Messages in the window: the banner below the page, and findings with their remedies."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLayout, QWidget

from clindesk.findings import Finding
from clindesk.render.layout.theme import severity_name
from clindesk.text import Severity, tr, trn
from clindesk.ui.controls.layouts import clear, column, follow_in_tab_order, holder, row
from clindesk.ui.controls.widgets import Expander, Label, button, theme
from clindesk.ui.remedies import remedies
from clindesk.ui.session import Notice, Session

Action = tuple[str, Callable[[], object]]
_MOST_LISTED = 12  # a wide table can raise the same finding for hundreds of columns
_MOST_INLINE = 2  # more buttons than this go below the text


class Message(QWidget):
    def __init__(
        self, text: str, severity: Severity, actions: Sequence[Action], named: bool = True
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
        if len(buttons) <= _MOST_INLINE:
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
    return label if len(label) <= 48 else label[:47] + "…"


class Banner(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._layout = column()
        self.setLayout(self._layout)
        self.text = ""
        self._is_news = False
        self.hide()
        session.noticed.connect(self._show)
        session.opened.connect(self.dismiss)

    def dismiss(self) -> None:
        self.text = ""
        clear(self._layout)
        self.hide()

    def dismiss_news(self) -> None:
        """A problem stays until it is closed; news need not follow the user from page to page."""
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
    """Alarms are shown; notes are folded away once there are more than `open_notes`."""

    def __init__(self, session: Session, dismissible: bool = False, open_notes: int = 0) -> None:
        super().__init__()
        self._session, self._dismissible, self._open_notes = session, dismissible, open_notes
        self._layout = column(spacing=4)
        self.setLayout(self._layout)
        self._shown: object = None
        self._fold: Expander | None = None
        self.anchor: QWidget | None = None  # the control that its buttons follow when tabbing

    def show_findings(self, findings: Sequence[Finding], dismissed: Sequence[str] = ()) -> None:
        state = (repr(findings), tuple(dismissed))
        if state == self._shown:
            return
        self._shown = state
        was_open = self._fold is not None and self._fold.toggle.isChecked()
        self._fold = None
        clear(self._layout)
        listed = [f for f in findings if f.severity != "note" and f.key not in dismissed]
        if len(findings) - len(listed) <= self._open_notes:
            listed = list(findings)
        listed = listed[:_MOST_LISTED]
        for finding in listed:
            self._layout.addWidget(self._message(finding, dismissed))
        if rest := [finding for finding in findings if finding not in listed]:
            self._fold = Expander(
                trn("{n} note", "{n} notes", len(rest)),
                lambda: holder(
                    column(*(self._message(f, dismissed) for f in rest[:50]), spacing=4)
                ),
            )
            self._layout.addWidget(self._fold)
            self._fold.toggle.setChecked(was_open)
        if self.anchor:
            follow_in_tab_order(self.anchor, self)
        self.setVisible(bool(findings))

    def _message(self, finding: Finding, dismissed: Sequence[str]) -> Message:
        def set_dismissed(keys: Sequence[str]) -> None:
            self._session.change_reporting(dismissed=tuple(keys))

        if finding.key in dismissed:
            others = [key for key in dismissed if key != finding.key]
            text = tr("Dismissed: {finding}", finding=finding.text())
            return Message(text, "note", [(tr("Restore"), lambda: set_dismissed(others))])
        actions = remedies(finding, self._session)
        if self._dismissible and finding.severity != "note":
            actions.append((tr("Dismiss"), lambda: set_dismissed([*dismissed, finding.key])))
        return Message(finding.text(), finding.severity, actions)

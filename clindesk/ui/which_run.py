"""Which of the study's runs a page is about, and whether the set-up has moved on since."""

from clindesk.text import tr
from clindesk.ui.controls.widgets import Choice
from clindesk.ui.notices import Message
from clindesk.ui.session import Session


class RunChoice(Choice):
    def __init__(self, session: Session) -> None:
        super().__init__(tr("Run on show"), letters=12)
        self._session = session
        self.chosen.connect(lambda: session.show_run(self.value()))
        session.run_changed.connect(self.refresh)
        session.computing.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Lists the runs. Call it once in a layout: shown before that, it would be a window."""
        session = self._session
        count = len(session.study.runs) if session.study else 0
        self.offer((at, tr("Run {n} of {count}", n=at + 1, count=count)) for at in range(count))
        self.show_value(session.state.shown % count if count else None)
        self.setVisible(count > 1)
        self.setEnabled(not session.computing.busy)


class StaleNotice(Message):
    def __init__(self, session: Session) -> None:
        text = tr(
            "These results are from other settings or data than the present ones. They stay until "
            "you run again."
        )
        super().__init__(text, "warning", [], named=False)
        self._session = session
        session.run_changed.connect(self.refresh)
        session.checked.connect(self.refresh)

    def refresh(self) -> None:
        self.setVisible(self._session.stale)

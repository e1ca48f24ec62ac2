"""Keeps unsaved work through a crash, and offers it back."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from clindesk.jobs.pool import Pool
from clindesk.store.recovery import Recovery
from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.jobs import Request, Runner
from clindesk.ui.preferences import private_folder
from clindesk.ui.session import Session

_QUIET_MILLISECONDS = 1000


class Autosave(QObject):
    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._recovery = Recovery(private_folder() / "recovery")
        self.runner = Runner(Pool(1), self)
        self.runner.failed.connect(self._give_up)
        self._working = True
        self._timer = QTimer(self, singleShot=True, interval=_QUIET_MILLISECONDS)
        self._timer.timeout.connect(self._keep)
        session.changed.connect(self._timer.start)

    def offer_recovery(self) -> bool:
        """Whether the user chose to recover what a crash left behind."""
        for leftover in self._recovery.leftovers():
            answer = dialogs.ask(
                self._window,
                tr("ClinDesk did not close properly. Recover your work?"),
                tr(
                    "The set-up and the finished results were kept on {time}.",
                    time=leftover.kept.strftime("%Y-%m-%d %H:%M"),
                ),
                (tr("Recover"), tr("Delete it"), tr("Ask me next time")),
            )
            if answer == 0:
                self._session.filing.start(
                    Request(
                        tr("Recovering"),
                        lambda job, found=leftover: self._recovery.adopt(found),  # type: ignore[misc]
                        lambda study: self._session.begin(study, unsaved=True),
                    )
                )
                return True
            if answer == 1:
                self._recovery.discard(leftover)
        return False

    def close(self) -> None:
        self._timer.stop()
        self.runner.close()
        self._recovery.clear()

    def _keep(self) -> None:
        study = self._session.study if self._session.unsaved else None
        if self._working:
            self.runner.start_latest(
                Request(
                    "",
                    lambda job: self._recovery.keep(study) if study else self._recovery.clear(),
                    lambda _: None,
                )
            )

    def _give_up(self, reason: str) -> None:
        self._working = False  # once said is enough
        self._session.complain(reason)

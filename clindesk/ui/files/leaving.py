"""The one way by which a study leaves the window: on quitting, closing, or opening another."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.files.saving import Saver
from clindesk.ui.session import Session

_POLL_MILLISECONDS = 50


@dataclass(frozen=True, eq=False)
class Consent:
    """The work that the user has saved or given up. It does not cover what they do afterwards."""

    work: object = None  # a study, or a model that has none
    computing: bool = False


class Leaving:
    def __init__(self, parent: QWidget, session: Session, saver: Saver) -> None:
        self._parent, self._session, self._saver = parent, session, saver
        self.postponed = 0  # requests that wait for a dialog to close

    def ask(self, then: Callable[[Consent], object], given: Consent | None = None) -> None:
        """Go on once every file is written, and unsaved work is saved or given up.

        If a file cannot be written, the study stays, and so does the message that says why.
        """
        session = self._session
        if session.filing.writing:
            session.filing.after_writing(lambda: self.ask(then, given))
        elif dialogs.is_asking():  # its question is about the study on screen
            self.postponed += 1
            QTimer.singleShot(_POLL_MILLISECONDS, self._parent, lambda: self._resume(then, given))
        elif not self._would_lose_work(given or Consent()):
            then(self._present())
        elif (answer := self._question()) == 0:
            self._saver.save(lambda saved: self.ask(then, Consent(saved, computing=True)))
        elif answer == 1:
            self.ask(then, self._present())

    def _resume(self, then: Callable[[Consent], object], given: Consent | None) -> None:
        self.postponed -= 1
        self.ask(then, given)

    def _present(self) -> Consent:
        return Consent(
            self._session.study or self._session.model_work, self._session.computing.busy
        )

    def _would_lose_work(self, given: Consent) -> bool:
        session = self._session
        changed = session.unsaved and (session.study or session.model_work) != given.work
        running = session.computing.busy and not given.computing
        return changed or (session.study is not None and running)

    def _question(self) -> int:
        return dialogs.ask(
            self._parent,
            tr("Save this study first?"),
            tr(
                "Otherwise its set-up and results are lost. A study file contains the patient data."
            ),
            (tr("Save"), tr("Don't save"), tr("Cancel")),
        )

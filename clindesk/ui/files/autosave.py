"""Keeps unsaved work through a crash, and offers it back."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from clindesk.engine.applying.shared import SharedModel
from clindesk.jobs.pool import Pool
from clindesk.paths import private_folder
from clindesk.store.recovery import Recovery
from clindesk.study.applying import ModelStudy
from clindesk.study.study import Study
from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.widgets import Label, tip
from clindesk.ui.files.opening import Opener
from clindesk.ui.jobs import Request, Runner
from clindesk.ui.preferences import Preferences
from clindesk.ui.session import Notice, Session

_QUIET_MILLISECONDS = 1000
_RETRY_MILLISECONDS = 15_000


class Autosave(QObject):
    changed = Signal()  # of `problem`

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._recovery = Recovery(private_folder() / "recovery")
        self.runner = Runner(Pool(1), self)
        self.runner.failed.connect(self._try_later)
        self.problem = ""  # why the latest work is not kept
        self._had_comparison = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._keep)
        session.changed.connect(self._keep_soon)
        session.run_changed.connect(self._notice_comparison)

    def offer_recovery(self, wanted: Path | None, opener: Opener) -> bool:
        """Whether the user chose to recover what a crash left behind, ahead of `wanted`."""

        def recovered(work: Study | ModelStudy | SharedModel) -> None:
            self._session.begin(work, unsaved=True)
            if wanted:
                Preferences().add_recent(wanted)
                text = tr("This is your recovered work, not “{name}”.", name=wanted.name)
                action = tr("Open “{name}”", name=wanted.name), partial(opener.open, wanted)
                self._session.noticed.emit(Notice(text, "warning", action))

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
                        recovered,
                        writes=True,  # once adopted, the work would be cleared unseen on quitting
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

    def _keep_soon(self) -> None:
        self._timer.start(_QUIET_MILLISECONDS)

    def _notice_comparison(self) -> None:
        """Keeps a finished comparison while its permutation test goes on."""
        state = self._session.state
        had, self._had_comparison = self._had_comparison, state.kept is not state
        if self._had_comparison and not had:
            self._keep_soon()

    def _keep(self) -> None:
        kept = self._session.state.kept
        study = kept.study if kept.unsaved else self._session.unsaved_model
        self.runner.start_latest(
            Request(
                "",
                lambda job: self._recovery.keep(study) if study else self._recovery.clear(),
                lambda _: self._set_problem(""),
            )
        )

    def _try_later(self, reason: str) -> None:
        self._set_problem(reason)
        if not self._timer.isActive():
            self._timer.start(_RETRY_MILLISECONDS)

    def _set_problem(self, problem: str) -> None:
        self.problem = problem
        self.changed.emit()


class RecoveryStatus(Label):
    """A warning in the status bar, for as long as a crash would lose work."""

    def __init__(self, autosave: Autosave) -> None:
        super().__init__(tr("Crash recovery is off: save the study."), "serious", wrap=False)
        self._autosave = autosave
        autosave.changed.connect(self.refresh)

    def refresh(self) -> None:
        self.setToolTip(tip(self._autosave.problem))
        self.setVisible(bool(self._autosave.problem))

"""One save of a study at a time, whichever windows or commands are saving it."""

from PySide6.QtCore import QLockFile

from clindesk.store.atomic import LastCheck, check_writable, lock_beside
from clindesk.store.files import StudyFile, save_study
from clindesk.study.applying import ModelStudy
from clindesk.study.study import Study
from clindesk.text import InputError, mark

WAIT_MILLISECONDS = 10_000


class ChangedOnDisk(InputError):
    """Raised when saving would discard what someone else has saved."""


def save_in_turn(
    study: Study | ModelStudy, known: StudyFile, last_check: LastCheck = lambda: None
) -> StudyFile:
    """The file, saved over `known`. Raises `ChangedOnDisk` if something else is there by then."""
    path = known.path

    def check() -> None:
        last_check()
        if known.has_changed():
            raise ChangedOnDisk(
                mark(
                    "“{name}” was not saved, because another command or window has saved it "
                    "meanwhile. Run this again, or save under another name."
                ),
                name=path.name,
            )

    check_writable(path)
    lock = QLockFile(str(lock_beside(path)))
    if not lock.tryLock(WAIT_MILLISECONDS):
        raise InputError(
            mark("“{name}” is being saved by another command or window. Try again in a moment."),
            name=path.name,
        )
    try:
        return save_study(study, path, check)
    finally:
        lock.unlock()

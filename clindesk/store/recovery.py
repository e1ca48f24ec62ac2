"""Unsaved work, kept where it outlives a crash.

Each running program has a folder of its own, and holds a lock on a file in it. The system lets go
of the lock when the program ends, however it ends, so an unlocked folder has been abandoned.

The folder holds a whole study and, in a small file beside it, what has been added since.
"""

import contextlib
import datetime
import shutil
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from clindesk.engine.applying.shared import SharedModel
from clindesk.store import archive
from clindesk.store.atomic import replacing
from clindesk.store.codec import Encoder
from clindesk.store.files import (
    STUDY_SUFFIX,
    StudyFile,
    load_either,
    load_study,
    save_model,
    save_study,
)
from clindesk.store.tags import VOCABULARY
from clindesk.study.applying import ModelStudy
from clindesk.study.study import Study
from clindesk.text import InputError, mark

_PREFIX, _LOCK, _STUDY = "unsaved-", "lock", f"study{STUDY_SUFFIX}"
_SETTLING_SECONDS = 60  # a younger folder may be about to get its lock
_MOST_ADDED_BYTES = 1_000_000  # past this, the whole study is written again


@dataclass(frozen=True)
class Leftover:
    folder: Path
    kept: datetime.datetime


class Recovery:
    """Keeps unsaved work against a crash, from any thread. Call `clear` on a clean exit."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._own: tuple[Path, BinaryIO] | None = None
        self._whole: tuple[StudyFile, Encoder] | None = None
        self._turn = threading.RLock()

    def keep(self, study: Study | ModelStudy | SharedModel) -> None:
        with self._turn:
            if self._own and not (self._own[0] / _LOCK).exists():  # removed by a disk cleaner
                self.clear()
            self._own = self._own or self._new_folder()
            if isinstance(study, Study) and self._keep_additions(study):
                return
            folder, self._whole = self._own[0], None
            if isinstance(study, Study):
                self._whole = save_study(study, folder / _STUDY), Encoder(VOCABULARY, study)
            elif isinstance(study, ModelStudy):
                save_study(study, folder / _STUDY)
            else:
                save_model(study, folder / _STUDY)
            for outdated in folder.glob("added-*"):
                with contextlib.suppress(OSError):
                    outdated.unlink()

    def clear(self) -> None:
        """Remove what this program has kept."""
        with self._turn:
            if self._own:
                _remove(*self._own)
            self._own = self._whole = None

    def leftovers(self) -> list[Leftover]:
        """What programs that are no longer running had kept, the latest first."""
        found = []
        for folder in self._folder.glob(f"{_PREFIX}*"):
            with contextlib.suppress(OSError), _locked(folder) as lock:
                if (folder / _STUDY).exists():
                    kept = max(file.stat().st_mtime for file in folder.iterdir())
                    found.append(Leftover(folder, datetime.datetime.fromtimestamp(kept)))
                elif time.time() - folder.stat().st_mtime > _SETTLING_SECONDS:
                    _remove(folder, lock)
        return sorted(found, key=lambda leftover: leftover.kept, reverse=True)

    def adopt(self, leftover: Leftover) -> Study | ModelStudy | SharedModel:
        """The study, which now counts as kept by this program in place of any other."""
        with self._turn, contextlib.ExitStack() as on_failure:
            try:
                lock = on_failure.enter_context(_locked(leftover.folder))
            except OSError:
                raise InputError(
                    mark("Another ClinDesk window has already recovered this work. Look there.")
                ) from None
            whole = StudyFile.found_at(leftover.folder / _STUDY)
            added = _additions_to(whole)
            study = load_study(whole.path, added) if added.exists() else load_either(whole.path)
            on_failure.pop_all()
            self.clear()
            self._own = leftover.folder, lock
            return study

    def discard(self, leftover: Leftover) -> None:
        with contextlib.suppress(OSError):  # another window has taken it
            _remove(leftover.folder, _locked(leftover.folder))

    def _keep_additions(self, study: Study) -> bool:
        """Writes only what was added. False if the whole study must be written instead."""
        if self._whole is None:
            return False
        whole, encoder = self._whole
        if study.sheet is not encoder.root.sheet or StudyFile.found_at(whole.path) != whole:
            return False
        records, arrays = encoder.additions(study)
        if len(repr(records)) + sum(array.nbytes for array in arrays) > _MOST_ADDED_BYTES:
            return False
        with replacing(_additions_to(whole), private=True) as file:
            archive.write_archive(file, "clindesk-additions", records, arrays)
        return True

    def _new_folder(self) -> tuple[Path, BinaryIO]:
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            own = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=self._folder))  # for this user alone
            (own / _LOCK).touch(0o600)
            return own, _locked(own)
        except OSError:
            raise InputError(
                mark(
                    "Unsaved work cannot be kept in “{folder}”, so a crash would lose it. Save "
                    "the study yourself."
                ),
                folder=self._folder,
            ) from None


def _additions_to(whole: StudyFile) -> Path:
    """The path of a study's additions, named so as not to be taken for a later study's."""
    return whole.path.with_name(f"added-{whole.fingerprint}")


def _locked(folder: Path) -> BinaryIO:
    """The folder's lock, held until it is closed. Raises `OSError` if someone else holds it."""
    file = (folder / _LOCK).open("r+b")
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        file.close()
        raise
    return file


def _remove(folder: Path, lock: BinaryIO) -> None:
    with contextlib.suppress(OSError):
        (folder / _STUDY).unlink()  # while it is still locked, so that nobody is offered it
    lock.close()
    shutil.rmtree(folder, ignore_errors=True)

"""What is remembered from one start to the next. No patient data is."""

import contextlib
import os
import threading
from pathlib import Path

from PySide6.QtCore import QByteArray, QLocale, QSettings, QStandardPaths

from clindesk.jobs.capacity import all_cores
from clindesk.paths import private_folder
from clindesk.text import LANGUAGES

_RECENT_FILES = 8
_PATIENCE_SECONDS = 1


def _is_reachable(folder: Path) -> bool:
    """Whether a folder answers. A network share that has gone can refuse, or take minutes."""
    reached = threading.Event()

    def look() -> None:
        with contextlib.suppress(OSError), os.scandir(folder):
            reached.set()

    thread = threading.Thread(target=look, daemon=True)
    thread.start()
    thread.join(_PATIENCE_SECONDS)
    return reached.is_set()


class Preferences:
    def __init__(self) -> None:
        self._stored = QSettings(
            str(private_folder() / "preferences.ini"), QSettings.Format.IniFormat
        )

    def language(self) -> str:
        """The one chosen, or else the system's."""
        wanted = [str(self._stored.value("language")), *QLocale.system().uiLanguages()]
        return next((code[:2] for code in wanted if code[:2] in LANGUAGES), "en")

    def set_language(self, code: str) -> None:
        self._stored.setValue("language", code)

    def report_language(self) -> str | None:
        """The language of exported files. None is the window's."""
        stored = str(self._stored.value("report_language"))
        return stored if stored in LANGUAGES else None

    def set_report_language(self, code: str | None) -> None:
        self._stored.setValue("report_language", code or "")

    def workers(self) -> int | None:
        """How many processes may fit at once. None leaves it to the program."""
        stored = str(self._stored.value("workers"))
        return min(int(stored), all_cores()) or None if stored.isdecimal() else None

    def set_workers(self, count: int | None) -> None:
        self._stored.setValue("workers", count or 0)

    def geometry(self) -> QByteArray:
        stored = self._stored.value("geometry")
        return stored if isinstance(stored, QByteArray) else QByteArray()

    def set_geometry(self, geometry: QByteArray) -> None:
        self._stored.setValue("geometry", geometry)

    def folder(self) -> Path:
        documents = QStandardPaths.writableLocation(
            QStandardPaths.StandardLocation.DocumentsLocation
        )
        folder = Path(str(self._stored.value("folder", documents)))
        return folder if _is_reachable(folder) else Path.home()

    def set_folder(self, folder: Path) -> None:
        self._stored.setValue("folder", str(folder))

    def recent(self) -> list[Path]:
        return [Path(line) for line in str(self._stored.value("recent", "")).splitlines()]

    def add_recent(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent()])
        self._stored.setValue("recent", "\n".join(map(str, list(paths)[:_RECENT_FILES])))

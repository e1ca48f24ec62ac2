"""Starts the window or, failing that, leaves a message and a log. It needs no Qt to do so."""

import ctypes
import locale
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from clindesk.jobs.capacity import is_out_of_memory
from clindesk.jobs.job import out_of_memory
from clindesk.text import set_language, tr
from clindesk.ui.errors import log_error, log_path, write_log
from clindesk.ui.taskbar import claim_taskbar_identity

COULD_NOT_START = 70  # an exit status, which tells the Windows launcher that the user knows

_ERROR_ICON = 0x10
# Programs that show the text that follows, one of which most Linux desktops have.
_MESSAGE_PROGRAMS = (
    ("zenity", "--error", "--no-markup", "--title=ClinDesk", "--text"),
    ("kdialog", "--title", "ClinDesk", "--error"),
    ("notify-send", "--urgency=critical", "ClinDesk"),
    ("xmessage", "-center"),
)


def start_window(path: Path | None, language: str | None) -> int:
    """Runs the window, and returns the exit status once it has closed."""
    try:
        run = _prepare(path, language)
    except Exception as error:
        # No file has been opened yet, so the error's own words cannot quote a patient.
        log_error(error, with_message=True)
        _tell(language, is_out_of_memory(error))
        return COULD_NOT_START
    return run()


def _prepare(path: Path | None, language: str | None) -> Callable[[], int]:
    claim_taskbar_identity()
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler

    said: list[str] = []

    def hear(kind: QtMsgType, _context: object, text: str) -> None:
        print(text, file=sys.stderr)
        said.append(text)
        if kind == QtMsgType.QtFatalMsg:  # such as a missing display library; Qt would abort
            write_log("Qt could not start", said)
            _tell(language, memory=False)
            os._exit(COULD_NOT_START)

    earlier = qInstallMessageHandler(hear)
    try:
        from clindesk.ui.app import prepare_window

        return prepare_window(path, language)
    finally:
        qInstallMessageHandler(earlier)


def _tell(language: str | None, memory: bool) -> None:
    # "it_IT" or, on Windows, "Italian_Italy". The preferences cannot be read without Qt.
    italian = (locale.setlocale(locale.LC_CTYPE) or "").lower().startswith("it")
    set_language(language or ("it" if italian else "en"))
    text = (
        out_of_memory()
        if memory
        else tr(
            "ClinDesk could not start. Install it again and, if that does not help, send {path} to "
            "your IT service. It holds no patient data.",
            path=log_path(),
        )
    )
    print(f"clindesk: {text}", file=sys.stderr, flush=True)
    if not (sys.stderr and sys.stderr.isatty()) or sys.platform == "win32":
        _show(text)


def _show(text: str) -> None:
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, "ClinDesk", _ERROR_ICON)
    elif command := next((each for each in _MESSAGE_PROGRAMS if shutil.which(each[0])), None):
        subprocess.call([*command, text], stderr=subprocess.DEVNULL)

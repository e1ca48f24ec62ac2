"""An unexpected error becomes a plain message, and a log entry with no patient values."""

import contextlib
import datetime
import traceback
from pathlib import Path

from clindesk import __version__
from clindesk.text import tr
from clindesk.ui.preferences import private_folder


def log_path() -> Path:
    return private_folder() / "errors.log"


def unexpected(error: BaseException) -> str:
    """Logs where it happened, but not its message, which could quote a cell."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [
        f"{datetime.datetime.now():%Y-%m-%d %H:%M} ClinDesk {__version__} {type(error).__name__}",
        *(f"  {Path(frame.filename).name}:{frame.lineno} in {frame.name}" for frame in frames),
    ]
    with contextlib.suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with log_path().open("a", encoding="utf-8") as log:
            log.write("\n".join(lines) + "\n")
    return tr(
        "Something went wrong inside ClinDesk. Your table and results are unchanged. Details, "
        "without patient data, are in {path}.",
        path=log_path(),
    )

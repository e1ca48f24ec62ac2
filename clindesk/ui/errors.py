"""An unexpected error becomes a plain message, and a log entry with no patient values."""

import contextlib
import datetime
import traceback
from pathlib import Path

from clindesk import __version__
from clindesk.jobs.capacity import is_out_of_memory
from clindesk.jobs.job import out_of_memory
from clindesk.paths import private_folder
from clindesk.text import tr


def log_path() -> Path:
    return private_folder() / "errors.log"


def write_log(what: str, details: list[str]) -> None:
    heading = f"{datetime.datetime.now():%Y-%m-%d %H:%M} ClinDesk {__version__} {what}"
    with contextlib.suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with log_path().open("a", encoding="utf-8") as log:
            log.write("\n  ".join([heading, *details]) + "\n")


def log_error(error: BaseException, with_message: bool = False) -> None:
    """Logs where it happened but, by default, not its message, which could quote a cell."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{Path(frame.filename).name}:{frame.lineno} in {frame.name}" for frame in frames]
    write_log(type(error).__name__ + (f": {error}" if with_message else ""), places)


def unexpected(error: BaseException) -> str:
    """What to tell the user. All but a lack of memory is a fault of the program, and is logged."""
    if is_out_of_memory(error):
        return out_of_memory()
    log_error(error)
    return tr(
        "Something went wrong inside ClinDesk. Your table and results are unchanged. Details, "
        "without patient data, are in {path}.",
        path=log_path(),
    )

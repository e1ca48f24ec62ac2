"""Where the program's own files are."""

import os
import sys
from pathlib import Path

_PACKAGE = Path(__file__).parent
# Inside the package in a wheel, beside it in a checkout.
RESOURCES = (
    _PACKAGE / "resources" if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent / "resources"
)


def private_folder() -> Path:
    """The user's own folder for preferences, recovery files and the log.

    It is where Qt would put it, but is found without Qt, whose failure to load must be logged.
    """
    if chosen := os.environ.get("CLINDESK_HOME"):
        return Path(chosen)
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/ClinDesk"
    variable, usual = (
        ("LOCALAPPDATA", "AppData/Local") if os.name == "nt" else ("XDG_DATA_HOME", ".local/share")
    )
    return Path(os.environ.get(variable) or Path.home() / usual, "ClinDesk")

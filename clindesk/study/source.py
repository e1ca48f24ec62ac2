"""The file that a study's table came from: whether it has changed, and sparing it."""

import contextlib
import hashlib
from pathlib import Path

from clindesk.study.study import Study
from clindesk.tables.readers.limits import MAX_BYTES
from clindesk.tables.sheet import Origin, Sheet
from clindesk.text import InputError, mark


def digest_of(path: Path) -> str:
    """A digest of the file's bytes. Empty if there is no file there that could be a table."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return ""


def check_not_source(path: Path, study: Study | None, other: Sheet | None = None) -> None:
    """Raise if writing to `path` would replace one of the study's tables, or the `other`."""
    runs = study.runs if study else ()
    sheets = [*(study.sheets if study else ()), *([] if other is None else [other])]
    validated = {each.name for run in runs for each in run.external}
    digest = digest_of(path)
    if digest and (path.name in validated or any(_holds(path, digest, s) for s in sheets)):
        raise InputError(
            mark("That is the file of your table, which is never changed. Choose another name.")
        )


def _holds(path: Path, digest: str, sheet: Sheet) -> bool:
    if origin := sheet.origin:
        with contextlib.suppress(OSError, ValueError):
            return digest == origin.digest or path.samefile(origin.path)
    # The table has been moved, or its place was not recorded, so its name is all there is.
    return path.name.casefold() == sheet.name.casefold()


class SourceWatch:
    """Tells of each change once, and reads the file only when its size or time is new."""

    def __init__(self) -> None:
        self._seen: dict[Origin, tuple[int, int]] = {}

    def is_news(self, origin: Origin) -> bool:
        """Whether the file has changed. One out of reach has not: the study may have moved."""
        path = Path(origin.path)
        try:
            status = path.stat()
        except (OSError, ValueError):
            return False
        seen = (status.st_size, status.st_mtime_ns)
        if seen == self._seen.get(origin) or not (digest := digest_of(path)):
            return False
        self._seen[origin] = seen
        return digest != origin.digest

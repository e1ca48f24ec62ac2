"""Whether the file that a study's table came from is still as it was."""

import hashlib
from pathlib import Path

from clindesk.tables.readers.limits import MAX_BYTES
from clindesk.tables.sheet import Origin


def digest_of(path: Path) -> str:
    """Of the file's bytes. Empty if there is no such file, or none that could be a table."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            return ""
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return ""


class SourceWatch:
    """Tells of each change once, and reads the file only when its size or time is new."""

    def __init__(self) -> None:
        self._seen: object = None

    def is_news(self, origin: Origin) -> bool:
        """A file that cannot be reached is no news: the study may have been sent elsewhere."""
        path = Path(origin.path)
        try:
            status = path.stat()
        except (OSError, ValueError):
            return False
        seen = (origin, status.st_size, status.st_mtime_ns)
        if seen == self._seen or not (digest := digest_of(path)):
            return False
        self._seen = seen
        return digest != origin.digest

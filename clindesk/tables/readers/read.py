"""A file or pasted text becomes a Sheet. A file's content, not its suffix, picks the reader."""

import stat
from pathlib import Path

from clindesk.tables.readers.delimited import check_text, read_delimited, split_text
from clindesk.tables.readers.limits import check_bytes, damaged, password_protected
from clindesk.tables.sheet import Progress, ReadOptions, Sheet
from clindesk.text import InputError, mark

_AUTOMATIC = ReadOptions()
# Laboratory systems write text under the suffix .xls, but never under these.
_NEVER_TEXT = (".xlsx", ".xlsm", ".ods", ".sav", ".zsav", ".dta")


def _no_progress(share: float) -> None:
    pass


def read_sheet(
    path: Path, options: ReadOptions = _AUTOMATIC, progress: Progress | None = None
) -> Sheet:
    """A file's cells. Whatever stops that is raised as an `InputError`."""
    try:
        return _read(path, options, progress or _no_progress)
    except OSError as error:
        problem = why_unreadable(error)
    except MemoryError:
        problem = mark(
            "There is not enough memory to read “{name}”. Close other programs, or save a copy "
            "with only the rows and columns you need."
        )
    raise InputError(problem, name=path.name)


def why_unreadable(error: OSError) -> str:
    """A sentence about the file `{name}`, marked for translation."""
    if isinstance(error, FileNotFoundError):
        return mark("“{name}” was not found. Check that it has not been moved or renamed.")
    if isinstance(error, PermissionError):
        return mark(
            "“{name}” is locked by another program, or you may not read it. Close it there, or "
            "open a copy."
        )
    return mark("“{name}” could not be read from its drive. Copy it here and try again.")


def sheet_from_text(text: str, name: str) -> Sheet:
    """The cells of delimited text, such as a pasted table."""
    check_bytes(len(text))
    check_text(text, name)
    return split_text(text, name, None, "", _no_progress)


def _read(path: Path, options: ReadOptions, progress: Progress) -> Sheet:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError(mark("“{name}” is not a file. Choose a table's file."), name=path.name)
    check_bytes(status.st_size)
    with path.open("rb") as file:
        start = file.read(2000)
    suffix = path.suffix.lower()
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from clindesk.tables.readers.workbooks import read_workbook

        return read_workbook(path, start.startswith(b"PK"), options.sheet, progress)
    if start[8:17] == b"ENCRYPTED":
        raise password_protected(path.name)
    is_spss = start.startswith((b"$FL2", b"$FL3"))
    if is_spss or start.startswith(b"<stata_dta>") or (suffix == ".dta" and b"\0" in start):
        from clindesk.tables.readers.labelled import read_labelled

        return read_labelled(path, is_spss, options.encoding, progress)
    if start and suffix in _NEVER_TEXT:
        if b"\0" in start:
            raise damaged(path.name)
        check_text(start.decode("latin-1"), path.name)
        raise InputError(
            mark(
                "“{name}” holds plain text, though its name ends in {suffix}. If it is a table, "
                "change that ending to .csv."
            ),
            name=path.name,
            suffix=suffix,
        )
    return read_delimited(path.read_bytes(), path.name, options, progress)

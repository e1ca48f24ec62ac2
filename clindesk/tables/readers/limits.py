"""What is read, and the refusals that several readers share."""

from clindesk.text import InputError, mark

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".sav", ".zsav", ".dta")
MAX_CELLS = 10_000_000
MAX_BYTES = 500_000_000
MAX_COLUMNS = 50_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            mark(
                "The file holds more than {limit} MB of data, which is the most that ClinDesk "
                "reads. Save a copy with only the rows and columns you need."
            ),
            limit=MAX_BYTES // 1_000_000,
        )


def check_extent(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            mark(
                "The table has more than {limit} columns, which is the most that ClinDesk reads. "
                "Save a copy with only the columns you need."
            ),
            limit=MAX_COLUMNS,
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            mark(
                "The table reaches row {rows} and column {columns}: more than the {limit} million "
                "cells that ClinDesk reads. Delete any stray cells far from the data, or save a "
                "copy with only the rows and columns you need."
            ),
            rows=rows,
            columns=columns,
            limit=MAX_CELLS // 1_000_000,
        )


def damaged(name: str) -> InputError:
    """The refusal for a file that is cut short or corrupt."""
    return InputError(
        mark(
            "“{name}” is damaged or incomplete. Copy it again from where it came, or open it in "
            "the program that made it and save it again as xlsx or CSV."
        ),
        name=name,
    )


def reader_failed(name: str) -> InputError:
    """The refusal when a library gives up in a way that does not show the file to be at fault."""
    return InputError(
        mark(
            "ClinDesk's reader failed on “{name}”. The fault may be ClinDesk's own. Open the file "
            "in the program that made it, and save it again as xlsx or CSV."
        ),
        name=name,
    )


def other_format(name: str) -> InputError:
    return InputError(
        mark(
            "“{name}” is in a format that ClinDesk does not read. If it holds a table, open it in "
            "the program that made it and save it again as xlsx or CSV."
        ),
        name=name,
    )


def other_encoding(name: str) -> InputError:
    return InputError(
        mark(
            "The accents or symbols in “{name}” could not be read, because of the encoding that it "
            "was saved in. Choose another encoding, such as UTF-8 or the Mac's, or save it again "
            "as xlsx."
        ),
        name=name,
    )


def password_protected(name: str) -> InputError:
    return InputError(
        mark(
            "“{name}” is protected by a password. Open it in the program that made it and save "
            "a copy without the password."
        ),
        name=name,
    )

"""How much is read, and the refusals that several readers share."""

from clindesk.text import InputError, mark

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
    return InputError(
        mark(
            "“{name}” is damaged, or is not a table that ClinDesk can read. Open it in the "
            "program that made it and save it again as xlsx or CSV."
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

"""Opens a table in a worker, where a slow or crashing reader cannot harm the program."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from clindesk.jobs.job import Job, TaskFailed
from clindesk.jobs.pool import Task
from clindesk.jobs.worker import report_progress
from clindesk.study.source import digest_of
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.limits import reader_failed
from clindesk.tables.readers.read import read_sheet, sheet_from_text
from clindesk.tables.sheet import Origin, ReadOptions, Sheet, offering
from clindesk.tables.table import Table

_READING_SHARE = 0.6  # of the time, the rest going to typing the columns


def open_file(job: Job, path: Path, options: ReadOptions, recipe: Recipe) -> tuple[Sheet, Table]:
    """Reads and cleans it in a worker, so that it can be cancelled."""
    return _in_worker(job, _read_file, path, options, recipe)


def read_cells(job: Job, path: Path, options: ReadOptions) -> Sheet:
    """A sheet that is to be joined, read in a worker."""
    return _in_worker(job, _read_sheet, path, options)


def read_anew(job: Job, path: Path, earlier: Sheet, chosen: ReadOptions) -> Sheet:
    """A later version of a sheet, read as that one was but for what is `chosen`."""
    origin = earlier.origin
    options = origin.options if origin else ReadOptions(encoding=_chosen_encoding(earlier))
    if not origin or Path(origin.path).suffix.lower() != path.suffix.lower():
        options = replace(options, separator=None)
    options = ReadOptions(
        chosen.sheet, chosen.encoding or options.encoding, chosen.separator or options.separator
    )
    sheet = read_cells(job, path, options)
    wanted = earlier.sheet_name
    if not chosen.sheet and sheet.sheet_name != wanted and wanted in sheet.sheet_names:
        sheet = read_cells(job, path, replace(options, sheet=wanted))
    return sheet


def _chosen_encoding(sheet: Sheet) -> str | None:
    """The user's choice of encoding, if any, in a study from before origins were kept."""
    automatic = sheet.encoding.startswith("utf") or sheet.encoding in ("", "cp1252")
    return None if automatic else sheet.encoding


def _in_worker(job: Job, read: Callable[..., Any], path: Path, *more: object) -> Any:
    try:
        return job.gather(None, [Task(read, (path.absolute(), *more))])[0]
    except TaskFailed as error:
        if error.failure.cause == "died":  # the compiled readers can crash on a corrupt file
            raise reader_failed(path.name) from None
        raise


def open_text(job: Job, text: str | Callable[[], str], name: str) -> tuple[Sheet, Table]:
    """Reads pasted cells or an example, in a worker."""
    return job.gather(None, [Task(_read_text, (text, name))])[0]


def warm_up(worker: int) -> None:
    """Has a worker load this module, and does nothing more."""


def _read_sheet(_: None, path: Path, options: ReadOptions) -> Sheet:
    sheet = read_sheet(path, options, lambda share: report_progress(_READING_SHARE * share))
    return replace(sheet, origin=Origin(str(path), options, digest_of(path)))


def _read_file(_: None, path: Path, options: ReadOptions, recipe: Recipe) -> tuple[Sheet, Table]:
    def typing(share: float) -> None:
        report_progress(_READING_SHARE + (1 - _READING_SHARE) * share)

    sheet = _read_sheet(None, path, options)
    with offering(sheet.choices):
        return sheet, build_table(sheet, recipe, typing)


def _read_text(_: None, text: str | Callable[[], str], name: str) -> tuple[Sheet, Table]:
    sheet = sheet_from_text(text if isinstance(text, str) else text(), name)
    return sheet, build_table(sheet, Recipe(), report_progress)

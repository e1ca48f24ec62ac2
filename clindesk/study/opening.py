"""Opens a table in a worker, where a slow or crashing reader cannot harm the program."""

from collections.abc import Callable
from pathlib import Path

from clindesk.jobs.job import Job, TaskFailed
from clindesk.jobs.pool import Task
from clindesk.jobs.worker import report_progress
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.limits import damaged
from clindesk.tables.readers.read import read_sheet, sheet_from_text
from clindesk.tables.sheet import ReadOptions, Sheet
from clindesk.tables.table import Table

_READING_SHARE = 0.6  # of the time, the rest going to typing the columns


def open_file(job: Job, path: Path, options: ReadOptions, recipe: Recipe) -> tuple[Sheet, Table]:
    try:
        return job.gather(None, [Task(_read_file, (path.absolute(), options, recipe))])[0]
    except TaskFailed as error:
        if error.failure.cause == "died":  # the compiled readers can crash on a corrupt file
            raise damaged(path.name) from None
        raise


def open_text(job: Job, text: str | Callable[[], str], name: str) -> tuple[Sheet, Table]:
    return job.gather(None, [Task(_read_text, (text, name))])[0]


def warm_up(worker: int) -> None:
    """Nothing more than loading this module."""


def _read_file(_: None, path: Path, options: ReadOptions, recipe: Recipe) -> tuple[Sheet, Table]:
    def typing(share: float) -> None:
        report_progress(_READING_SHARE + (1 - _READING_SHARE) * share)

    sheet = read_sheet(path, options, lambda share: report_progress(_READING_SHARE * share))
    return sheet, build_table(sheet, recipe, typing)


def _read_text(_: None, text: str | Callable[[], str], name: str) -> tuple[Sheet, Table]:
    sheet = sheet_from_text(text if isinstance(text, str) else text(), name)
    return sheet, build_table(sheet, Recipe(), report_progress)

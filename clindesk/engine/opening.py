"""Tasks that open a table in a worker, where a slow or crashing reader cannot harm the window."""

from collections.abc import Callable
from pathlib import Path

from clindesk.engine.worker import report_progress
from clindesk.tables.build import build_table
from clindesk.tables.read import read_sheet, sheet_from_text
from clindesk.tables.recipe import Recipe
from clindesk.tables.sheet import ReadOptions, Sheet
from clindesk.tables.table import Table


def open_file(_: object, path: Path, options: ReadOptions, recipe: Recipe) -> tuple[Sheet, Table]:
    sheet = read_sheet(path, options, lambda share: report_progress(0.6 * share))
    return sheet, build_table(sheet, recipe, lambda share: report_progress(0.6 + 0.4 * share))


def open_text(_: object, text: str | Callable[[], str], name: str) -> tuple[Sheet, Table]:
    sheet = sheet_from_text(text if isinstance(text, str) else text(), name)
    return sheet, build_table(sheet, Recipe(), report_progress)


def warm_up() -> None:
    """Nothing more than loading this module."""

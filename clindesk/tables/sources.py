"""A sheet's named columns with their patients' cells, before any is read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from clindesk.findings import Finding
from clindesk.findings.about_layout import RENAMED_COLUMNS
from clindesk.tables.cleaning.recipe import IncludeRows, Recipe
from clindesk.tables.parsing.columns import ColumnReader, Settings
from clindesk.tables.parsing.kinds import is_redcap_export
from clindesk.tables.parsing.layout import Layout, find_layout
from clindesk.tables.parsing.non_patient_rows import drop_strays, unsplit_rows
from clindesk.tables.parsing.numbers import shows_decimal
from clindesk.tables.sheet import Sheet, SheetColumn, column_letters
from clindesk.tables.table import folded
from clindesk.text import InputError, mark


@dataclass(frozen=True, eq=False)
class Source:
    """One column as it is written, with what its sheet says about reading it."""

    name: str
    cells: SheetColumn  # one for each row of the table's sheet, even if joined from another
    file_rows: np.ndarray  # for each patient: the number of the row that the cell came from
    unit: str
    day_one: str
    in_redcap_export: bool
    file_mark: Callable[[], str | None]

    def reader(self, rows: np.ndarray, settings: Settings, name: str = "") -> ColumnReader:
        """This column's reader. `rows` are the patients' positions in the table's sheet."""
        settings.unit, settings.day_one = self.unit, self.day_one
        settings.in_redcap_export = self.in_redcap_export
        return ColumnReader(
            name or self.name, self.cells, rows, self.file_rows, settings, self.file_mark
        )


@dataclass
class Sources:
    """The columns of one sheet, and any that were joined to it."""

    sheet: Sheet
    layout: Layout
    columns: dict[str, Source]  # by folded name
    findings: list[Finding] = field(default_factory=list)


def sources_of(sheet: Sheet, recipe: Recipe) -> Sources:
    """Under distinct names, each column that has a name or any content."""
    layout = _layout(sheet, recipe)
    written = {
        at: name or f"[{column_letters(at)}]"
        for at, name in enumerate(layout.names)
        if name or sheet.columns[at].codes[layout.rows].any()
    }
    names, file_rows = _distinct(written), sheet.row_numbers[layout.rows].astype(np.int64)
    of_file = sheet.day_one, is_redcap_export(layout.names), cache(lambda: _file_mark(sheet))
    columns = {
        folded(name): Source(name, sheet.columns[at], file_rows, layout.units[at], *of_file)
        for at, name in names.items()
    }
    changed = tuple(name for at, name in names.items() if name != layout.names[at])
    renamed = [RENAMED_COLUMNS.found(changed)] if changed and layout.header_row else []
    return Sources(sheet, layout, columns, [*sheet.findings, *layout.findings, *renamed])


def under_other_names(names: list[str], renamed: Mapping[str, str]) -> list[str]:
    """The names, still distinct, after those in `renamed` have changed."""
    if not renamed:
        return names
    targets = {folded(old): new for old, new in renamed.items()}
    chosen = {at: targets[folded(name)] for at, name in enumerate(names) if folded(name) in targets}
    # A chosen column goes first, so that it gets the name even if another already has it.
    rest = {at: name for at, name in enumerate(names) if at not in chosen}
    return [name for _, name in sorted(_distinct(chosen | rest).items())]


def _layout(sheet: Sheet, recipe: Recipe) -> Layout:
    if sheet.column_names:
        return Layout(list(sheet.column_names), [""] * len(sheet.columns), np.arange(len(sheet)))
    included = {row for step in recipe.steps if isinstance(step, IncludeRows) for row in step.rows}
    layout, sample = find_layout(sheet, recipe.header_row, included)
    drop_strays(sheet, sample, layout, included)
    layout.findings += unsplit_rows(sample)
    if not len(layout.rows):
        raise InputError(
            mark(
                "“{name}” has column names but no rows of data. Choose a file or sheet with a "
                "row for each patient."
            ),
            name=sheet.name,
        )
    return layout


def _distinct(names: dict[int, str]) -> dict[int, str]:
    reserved = set(map(folded, names.values()))
    copies: dict[str, int] = {}
    distinct = {}
    for at, name in names.items():
        key, candidate = folded(name), name
        while key in copies and folded(candidate) in reserved:
            copies[key] += 1
            candidate = f"{name} ({copies[key]})"
        copies.setdefault(key, 1)
        reserved.add(folded(candidate))
        distinct[at] = candidate
    return distinct


def _file_mark(sheet: Sheet) -> str | None:
    """The decimal mark of the file as a whole, if it has just one."""
    shown = [
        decimal
        for decimal in ".,"
        if any(shows_decimal(column.joined_texts, decimal) for column in sheet.columns)
    ]
    if not shown and sheet.separator == ",":
        return "."
    return shown[0] if len(shown) == 1 else None

"""A Sheet and a Recipe become a Table."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from clindesk.findings import Finding, ranked
from clindesk.findings.about_cells import EMPTY_OR_NO, MISSING_CODES, NEAR_MISS
from clindesk.tables.cleaning import recipe as steps
from clindesk.tables.cleaning.column_steps import Cleaner
from clindesk.tables.cleaning.corrections import corrected
from clindesk.tables.cleaning.recipe import ColumnStep, Recipe, Replay, Step
from clindesk.tables.joining import join
from clindesk.tables.parsing.columns import Settings
from clindesk.tables.parsing.layout import Layout
from clindesk.tables.parsing.levels import lone_value, near_misses
from clindesk.tables.parsing.words import level_key, says_missing
from clindesk.tables.sheet import Progress, Sheet
from clindesk.tables.sources import Sources, sources_of, under_other_names
from clindesk.tables.table import Assumed, Column, Table, folded
from clindesk.text import InputError, mark

_AUTOMATIC = Recipe()
_GONE = mark("A cleaning step needs the column “{column}”, which is gone. Undo that step.")


class StepFailed(InputError):
    """Raised when a cleaning step cannot be carried out on this sheet."""

    def __init__(self, step: Step, sentence: str, /, **values: object) -> None:
        super().__init__(sentence, **values)
        self.step = step

    def __reduce__(self) -> tuple[object, ...]:  # it may come back from a worker
        return StepFailed, (self.step, *self.args), self.__dict__


def build_table(
    sheet: Sheet,
    recipe: Recipe = _AUTOMATIC,
    progress: Progress | None = None,
    replay: Replay | None = None,
) -> Table:
    """The sheet's table under `recipe`. `replay` first adds a study's names, kinds and steps."""
    own = [step for step in recipe.steps if not isinstance(step, steps.RowStep)]
    all_steps = [*(replay.steps if replay else ()), *own]
    settings = _settings(all_steps, replay or Replay(), recipe.decimal)
    sources = _sources(sheet, recipe, settings)
    layout, findings, written = sources.layout, sources.findings, list(sources.columns.values())
    names = under_other_names([each.name for each in written], replay.names if replay else {})
    file_rows = sheet.row_numbers[layout.rows].astype(np.int64)

    dropped = [
        row for step in recipe.steps if isinstance(step, steps.DropRows) for row in step.rows
    ]
    cleaner = Cleaner({}, ~np.isin(file_rows, dropped), file_rows)
    marks: set[str] = set()
    for done, (source, name) in enumerate(zip(written, names, strict=True), 1):
        key = folded(name)
        setting, cells = settings[key], source.cells
        reader = source.reader(layout.rows, setting, name)
        cleaner.columns[key] = reader.read()
        findings += reader.findings
        marks |= reader.marks
        # A second table's empty cells mean what they did in the study.
        if not (replay or setting.blank or cells.codes[layout.rows].all()):
            findings += _ticks(cleaner.columns[key])
        if progress and done % (len(names) // 100 + 1) == 0:
            progress(done / len(names))
    _clean(cleaner, all_steps, skip_absent=replay is not None)

    columns = cleaner.finished()
    findings = [*filter(cleaner.leaves_standing, findings), *cleaner.findings]
    for column in columns:
        if pairs := near_misses(column):
            findings.append(NEAR_MISS.found((column.name,), {"pairs": pairs}))
    return Table(
        sheet.name,
        tuple(columns),
        file_rows[cleaner.kept],
        cleaner.kept.nonzero()[0] + 1,
        len(file_rows),
        _arranged(findings),
        _assumed(sheet, layout, marks),
        tuple(cleaner.filtered),
    )


def with_derived(table: Table, derivations: Iterable[ColumnStep]) -> Table:
    """The table with the columns that those steps derive, without reading its sheet again."""
    columns = {folded(column.name): column for column in table.columns}
    cleaner = Cleaner(columns, np.ones(len(table), bool), table.file_rows)
    for step in derivations:
        cleaner.apply(step)
    return replace(table, columns=tuple(cleaner.columns.values()))


def cells_as_written(sheet: Sheet, recipe: Recipe, wanted: set[str]) -> dict[str, list[str]]:
    """Every patient's cell before any step, in those of the file's columns, by folded name."""
    plain = sources_of(sheet, recipe)
    if recipe.joins and not wanted <= {"", *plain.columns}:
        own = [step for step in recipe.steps if not isinstance(step, steps.RowStep)]
        joined = _sources(sheet, recipe, _settings(own, Replay(), recipe.decimal))
        plain.columns = joined.columns | plain.columns
    cells = {name: plain.columns[name].cells for name in wanted & plain.columns.keys()}
    return {name: column.cells(plain.layout.rows) for name, column in cells.items()}


def _sources(sheet: Sheet, recipe: Recipe, settings: dict[str, Settings]) -> Sources:
    """The file's columns and the joined ones, corrected. A join goes by the corrected codes."""
    sources = sources_of(sheet, recipe)
    edits: dict[str, list[steps.EditCell]] = defaultdict(list)
    for step in recipe.steps:
        if isinstance(step, steps.EditCell):
            edits[folded(step.column)].append(step)

    def correct() -> None:
        for key in edits.keys() & sources.columns.keys():
            source = sources.columns[key]
            cells = corrected(source.cells, sheet.row_numbers, edits.pop(key))
            sources.columns[key] = replace(source, cells=cells)

    correct()
    for step in recipe.joins:
        try:
            join(sources, step, settings)
        except InputError as error:
            raise StepFailed(step, error.args[0], **error.values) from None
        correct()
    for step, *_ in edits.values():
        raise StepFailed(step, _GONE, column=step.column)
    return sources


def _ticks(column: Column) -> list[Finding]:
    details = {"value": lone_value(column), "numeric": column.kind == "number"}
    return [EMPTY_OR_NO.found((column.name,), details)] if details["value"] else []


def _settings(
    all_steps: list[ColumnStep], replay: Replay, decimal: str | None
) -> dict[str, Settings]:
    """How to read each column. Steps that say so hold from the start, wherever they stand."""
    settings: dict[str, Settings] = defaultdict(lambda: Settings(decimal=decimal))
    for name, kind in replay.kinds.items():
        settings[folded(name)].kind = kind
    for name, levels in replay.levels.items():
        settings[folded(name)].spellings = levels
        settings[folded(name)].real = set(filter(says_missing, map(level_key, levels)))
    for step in all_steps:
        setting = settings[folded(step.column)]
        match step:
            case steps.SetKind():
                setting.kind = step.kind
            case steps.SetDecimal():
                setting.decimal = step.mark
            case steps.SetDateOrder():
                setting.date_order = step.order
            case steps.DeclareMissing():
                setting.missing.update(map(level_key, step.codes))
            case steps.KeepAsCategory():
                setting.real.update(map(level_key, step.codes))
                setting.missing -= set(map(level_key, step.codes))
            case steps.KeepSpellings():
                setting.keep_spellings = True
            case steps.FillEmpty():
                setting.blank = step.value
    return settings


def _clean(cleaner: Cleaner, all_steps: list[ColumnStep], skip_absent: bool) -> None:
    for step in all_steps:
        absent = [name for name in steps.columns_read(step) if folded(name) not in cleaner.columns]
        # A second table may come with a column of the study's ready made.
        ready_made = isinstance(step, steps.MakesColumn) and folded(step.name) in cleaner.columns
        if skip_absent and (absent or ready_made):
            continue
        if absent:
            raise StepFailed(step, _GONE, column=absent[0])
        try:
            cleaner.apply(step)
        except InputError as error:
            raise StepFailed(step, error.args[0], **error.values) from None
    if not cleaner.kept.any():
        raise InputError(mark("No row meets the conditions for keeping rows. Loosen or undo one."))


def _arranged(findings: list[Finding]) -> tuple[Finding, ...]:
    """The gravest first, and one finding for all the columns with codes such as n.d."""
    coded = MISSING_CODES.among(findings)
    findings = [finding for finding in findings if finding.definition is not MISSING_CODES]
    if coded:
        details = {
            "count": sum(finding.details["count"] for finding in coded),
            "codes": sorted({code for finding in coded for code in finding.details["codes"]}),
        }
        if rare := [code for finding in coded for code in finding.details.get("rare_codes", ())]:
            details["rare_codes"] = rare
        columns = tuple(finding.columns[0] for finding in coded)
        findings.append(MISSING_CODES.found(columns, details))
    return tuple(ranked(findings))


def _assumed(sheet: Sheet, layout: Layout, marks: set[str]) -> Assumed:
    skipped = np.delete(sheet.row_numbers, layout.rows).tolist()
    return Assumed(
        sheet.sheet_name,
        sheet.encoding,
        sheet.separator,
        tuple(sorted(marks)),
        layout.header_row,
        layout.units_row,
        tuple(row for row in skipped if row not in (layout.header_row, layout.units_row)),
    )

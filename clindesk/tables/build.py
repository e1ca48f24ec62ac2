"""A Sheet and a Recipe become a Table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np

from clindesk.findings import Finding, ranked
from clindesk.findings.about_cells import EMPTY_OR_NO, MISSING_CODES, NEAR_MISS
from clindesk.findings.about_layout import RENAMED_COLUMNS
from clindesk.tables.cleaning import recipe as steps
from clindesk.tables.cleaning.column_steps import Cleaner
from clindesk.tables.cleaning.corrections import corrected
from clindesk.tables.cleaning.recipe import ColumnStep, Recipe, Replay, Step
from clindesk.tables.parsing.columns import ColumnReader, Settings
from clindesk.tables.parsing.kinds import is_redcap_export
from clindesk.tables.parsing.layout import Layout, find_layout
from clindesk.tables.parsing.levels import lone_value, near_misses
from clindesk.tables.parsing.non_patient_rows import drop_strays, unsplit_rows
from clindesk.tables.parsing.numbers import shows_decimal
from clindesk.tables.parsing.words import level_key, says_missing
from clindesk.tables.sheet import Progress, Sheet, column_letters
from clindesk.tables.table import Assumed, Column, Table, folded
from clindesk.text import InputError, mark

_AUTOMATIC = Recipe()
_GONE = mark("A cleaning step needs the column “{column}”, which is gone. Undo that step.")


class StepFailed(InputError):
    """A cleaning step cannot be carried out on this sheet."""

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
    """`recipe` is about this sheet. `replay` adds a study's names, kinds and steps before it."""
    layout = _layout(sheet, recipe)
    names, findings = _column_names(sheet, layout, replay.names if replay else {})
    own = [step for step in recipe.steps if not isinstance(step, steps.RowStep)]
    all_steps = [*(replay.steps if replay else ()), *own]
    settings = _settings(all_steps, replay or Replay())
    file_rows = sheet.row_numbers[layout.rows].astype(np.int64)
    file_mark = cache(lambda: _file_mark(sheet))

    dropped = [
        row for step in recipe.steps if isinstance(step, steps.DropRows) for row in step.rows
    ]
    cleaner = Cleaner({}, ~np.isin(file_rows, dropped), file_rows)
    edits = _edits(recipe, names.values())
    marks: set[str] = set()
    from_redcap = is_redcap_export(layout.names)
    for done, (at, name) in enumerate(names.items(), 1):
        key = folded(name)
        setting = settings[key]
        setting.decimal, setting.unit = setting.decimal or recipe.decimal, layout.units[at]
        setting.day_one, setting.in_redcap_export = sheet.day_one, from_redcap
        cells = corrected(sheet.columns[at], sheet.row_numbers, edits[key])
        reader = ColumnReader(name, cells, layout.rows, file_rows, setting, file_mark)
        cleaner.columns[key] = reader.read()
        if reader.sides is not None:
            cleaner.sides[key] = reader.sides
        findings += reader.findings
        marks |= reader.marks
        # A second table's empty cells mean what they did in the study.
        if not (replay or setting.blank or cells.codes[layout.rows].all()):
            findings += _ticks(cleaner.columns[key])
        if progress and done % (len(names) // 100 + 1) == 0:
            progress(done / len(names))
    _clean(cleaner, all_steps, skip_absent=replay is not None)

    columns = cleaner.finished()
    findings += cleaner.findings
    for column in columns:
        if pairs := near_misses(column):
            findings.append(NEAR_MISS.found((column.name,), {"pairs": pairs}))
    return Table(
        sheet.name,
        tuple(columns),
        file_rows[cleaner.kept],
        cleaner.kept.nonzero()[0] + 1,
        len(file_rows),
        _arranged([*sheet.findings, *layout.findings, *findings]),
        _assumed(sheet, layout, marks),
        tuple(cleaner.filtered),
    )


def cells_as_written(sheet: Sheet, recipe: Recipe, wanted: set[str]) -> dict[str, list[str]]:
    """Every patient's cell before any step, in those of the file's columns, by folded name."""
    layout = _layout(sheet, recipe)
    names = {folded(name): at for at, name in _column_names(sheet, layout, {})[0].items()}
    return {name: sheet.columns[names[name]].cells(layout.rows) for name in wanted & names.keys()}


def _edits(recipe: Recipe, names: Iterable[str]) -> dict[str, list[steps.EditCell]]:
    """For each column, by its folded name."""
    edits: dict[str, list[steps.EditCell]] = {folded(name): [] for name in names}
    for step in recipe.steps:
        if isinstance(step, steps.EditCell):
            if folded(step.column) not in edits:
                raise StepFailed(step, _GONE, column=step.column)
            edits[folded(step.column)].append(step)
    return edits


def _ticks(column: Column) -> list[Finding]:
    details = {"value": lone_value(column), "numeric": column.kind == "number"}
    return [EMPTY_OR_NO.found((column.name,), details)] if details["value"] else []


def _layout(sheet: Sheet, recipe: Recipe) -> Layout:
    if sheet.column_names:
        return Layout(list(sheet.column_names), [""] * len(sheet.columns), np.arange(len(sheet)))
    included = {
        row for step in recipe.steps if isinstance(step, steps.IncludeRows) for row in step.rows
    }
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


def _column_names(
    sheet: Sheet, layout: Layout, renamed: Mapping[str, str]
) -> tuple[dict[int, str], list[Finding]]:
    """A distinct name for each column that has a name or any content, by its position."""
    written = {
        at: name or f"[{column_letters(at)}]"
        for at, name in enumerate(layout.names)
        if name or sheet.columns[at].codes[layout.rows].any()
    }
    names = _distinct(written)
    changed = tuple(name for at, name in names.items() if name != layout.names[at])
    findings = [RENAMED_COLUMNS.found(changed)] if changed and layout.header_row else []
    if renamed:
        targets = {folded(old): new for old, new in renamed.items()}
        chosen = {
            at: targets[folded(name)] for at, name in names.items() if folded(name) in targets
        }
        # A chosen column goes first, so that it gets the name even if another already has it.
        rest = {at: name for at, name in names.items() if at not in chosen}
        names = dict(sorted(_distinct(chosen | rest).items()))
    return names, findings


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


def _settings(all_steps: list[ColumnStep], replay: Replay) -> dict[str, Settings]:
    """Steps that say how to read a column hold from the start, wherever they stand in the list."""
    settings: dict[str, Settings] = defaultdict(Settings)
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

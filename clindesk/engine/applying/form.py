"""What is asked about one patient, and how the answers become the model's predictors."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clindesk.engine.applying import cohort
from clindesk.engine.applying.matching import Matching, predictor_values
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.dataset import Predictor
from clindesk.findings import Finding
from clindesk.findings.about_cells import BEYOND_CUTOFF, NEGATIVE_SPAN, NOT_DERIVED
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.corrections import cell_value
from clindesk.tables.cleaning.derivations import Derivation
from clindesk.tables.cleaning.recipe import DeclareMissing, FillEmpty, KeepRows, Recipe, Replay
from clindesk.tables.parsing.dates import iso_date
from clindesk.tables.parsing.numbers import parse_number, typed_value
from clindesk.tables.parsing.words import MISSING, level_key
from clindesk.tables.readers.packing import make_sheet, pack_rows
from clindesk.tables.table import folded


@dataclass(frozen=True)
class FormField:
    """A predictor or, in place of a derived one, a column that it is worked out from."""

    column: Predictor
    at: int | None = None  # among the model's predictors
    choices: tuple[tuple[str, str], ...] = ()  # each answer, and how it is shown
    extent: tuple[float, ...] = ()  # the training patients' lowest and highest
    is_date: bool = False


def form_fields(shared: SharedModel) -> list[FormField]:
    """The fields to fill in for one patient, in the predictors' order, each column once."""
    fields: dict[str, FormField] = {}
    for at in shared.used:
        predictor = shared.model.predictors[at]
        inputs = _typed_inputs(shared, predictor.name)
        for column in inputs:
            is_date = shared.kinds[column.name] == "date"
            fields.setdefault(column.name, FormField(column, is_date=is_date))
        if not inputs:
            fields[predictor.name] = _field(shared, at)
    return list(fields.values())


def _typed_inputs(shared: SharedModel, name: str) -> list[Predictor]:
    """The file's numbers and dates that give this column. None if it must be asked for itself."""
    step, found = shared.maker(name), []
    if not isinstance(step, Derivation):
        return []
    known = {folded(column.name): column for column in shared.inputs}
    for own in map(folded, step.inputs):
        if own not in known or shared.kinds.get(known[own].name) != step.takes:
            return []
        found += _typed_inputs(shared, own) or [known[own]]
    return found


def _field(shared: SharedModel, at: int) -> FormField:
    predictor = shared.model.predictors[at]
    if predictor.levels:
        levels = [predictor.levels[level] for level in shared.seen_levels(at)]
        return FormField(predictor, at, tuple(zip(levels, levels, strict=True)))
    choices = ((repr(value), predictor.value_text(value)) for value in predictor.two_values)
    extent = shared.cohort.quantiles[at, [cohort.LOWEST, cohort.HIGHEST]]
    return FormField(predictor, at, tuple(choices), tuple(extent.tolist()))


def patient_values(
    shared: SharedModel, answers: Mapping[str, str]
) -> tuple[np.ndarray, list[Finding]]:
    """The predictors, NaN where not known, and what deriving them found. `answers` is by column."""
    x = np.full(len(shared.model.predictors), np.nan)
    cells: dict[str, str | float] = {}
    fields = form_fields(shared)
    for field in fields:
        name, levels = field.column.name, field.column.levels
        text = " ".join(answers.get(name, "").split())
        cell: str | float
        if field.is_date:
            value, cell = math.nan, text and iso_date(text)
        elif field.choices and text not in dict(field.choices):
            value, cell = math.nan, ""
        elif field.choices:
            value = levels.index(text) if levels else float(text)
            cell = text if levels else value
        else:
            value = typed_number(shared, field, text)
            cell = "" if math.isnan(value) else cell_value(text, value)
        if field.at is not None:
            x[field.at] = value
        if any(name == column.name for column in shared.inputs):
            cells[name] = cell
    derived = sorted(set(shared.used) - {field.at for field in fields})
    if not derived or all(cell == "" for cell in cells.values()):
        return x, []
    values, findings = _derived(shared, cells)
    x[derived] = values[derived]
    return x, findings


def _derived(
    shared: SharedModel, cells: Mapping[str, str | float]
) -> tuple[np.ndarray, list[Finding]]:
    """The study's steps, replayed on a table of one row, in which empty means not known."""
    columns, widths = pack_rows(iter([list(cells.values())]), True, 1, lambda _: None)
    sheet = make_sheet("", columns, widths, column_names=tuple(cells))
    steps = tuple(step for step in shared.steps if not isinstance(step, KeepRows | FillEmpty))
    table = build_table(sheet, replay=Replay(Recipe(steps=steps), kinds=shared.kinds))
    kinds = (NOT_DERIVED, BEYOND_CUTOFF, NEGATIVE_SPAN)
    findings = [finding for kind in kinds for finding in kind.among(table.findings)]
    return predictor_values(shared, table, Matching())[0], findings


def typed_number(shared: SharedModel, field: FormField, text: str) -> float:
    """The number typed in a field: NaN for nothing, and for what the study counted as missing."""
    column, text = field.column, " ".join(text.split())
    if not text or level_key(text) in MISSING.union(map(level_key, _codes(shared, column.name))):
        return math.nan
    usual = () if field.at is None else (shared.model.preparation.fill[field.at],)
    value = typed_value(text, column.name, column.unit, *usual)
    return math.nan if value in missing_numbers(shared, column.name) else value


def missing_numbers(shared: SharedModel, column: str) -> list[float]:
    """The numbers that the study counted as missing in that column, such as 999."""
    declared = [code for code in map(parse_number, _codes(shared, column)) if code]
    readings = {each for code in declared if not code.limit for each in code[:2]}
    return sorted(each for each in readings if each is not None and math.isfinite(each))


def _codes(shared: SharedModel, column: str) -> list[str]:
    return [
        code
        for step in shared.steps
        if isinstance(step, DeclareMissing) and folded(step.column) == folded(column)
        for code in step.codes
    ]

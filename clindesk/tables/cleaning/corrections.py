"""Correcting single cells, before a column is read. The sheet itself stays as it is."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from clindesk.tables.cleaning.recipe import EditCell, MergeLevels, NameLevels, Recipe, columns_read
from clindesk.tables.parsing.dates import iso_date
from clindesk.tables.parsing.numbers import parse_number, typed_value
from clindesk.tables.parsing.words import level_key
from clindesk.tables.sheet import SheetColumn
from clindesk.tables.table import Column, folded, number_label


def correction(recipe: Recipe, column: Column, file_row: int, typed: str) -> EditCell:
    """The step that makes a cell of the cleaned `column` read as `typed`. Raises `InputError`."""
    text = " ".join(typed.replace("\0", "").split())
    value: str | float = text
    if text and column.kind == "date":
        value = iso_date(text)
    elif text and column.kind == "number":
        value = cell_value(text, typed_value(text, column.name, column.unit))
    elif text:
        value = _as_coded(recipe, column, text)
    return EditCell(file_row, column.name, value)


def cell_value(typed: str, value: float) -> str | float:
    """A typed number as a cell that no file's decimal mark can misread. <0.5 keeps its sign."""
    number = parse_number(typed)
    if number is None or not number.limit:
        return value
    return number.limit + re.sub(r"\.\d{3}$", r"\g<0>0", number_label(value))  # 1.234 may be 1234


def _as_coded(recipe: Recipe, column: Column, level: str) -> str:
    """The code for a name that the user gave it, which would be unreadable among numbers."""
    own = [step for step in recipe.steps if folded(column.name) in map(folded, columns_read(step))]
    for step in reversed(own):
        if isinstance(step, NameLevels):
            codes = (code for code, name in step.names if level_key(name) == level_key(level))
            level = next(codes, level)
        elif isinstance(step, MergeLevels) and level_key(step.into) == level_key(level):
            level = next(filter(parse_number, (level, *step.levels)), level)
    return level


def corrected(
    cells: SheetColumn, row_numbers: np.ndarray, edits: Iterable[EditCell]
) -> SheetColumn:
    """The cells with the edits, by the sheet's `row_numbers`. Of two to a cell, the later holds."""
    values = {edit.row: edit.value for edit in edits}
    if not values:
        return cells
    texts = {row: value for row, value in values.items() if isinstance(value, str) and value}
    numbers = {row: value for row, value in values.items() if not isinstance(value, str)}
    old_texts = cells.joined_texts.count("\0") + 1
    codes = np.where(cells.codes < old_texts, cells.codes, cells.codes + len(texts))
    entries = dict.fromkeys(values, 0) | {row: at for at, row in enumerate(texts, old_texts)}
    first_number = old_texts + len(texts) + len(cells.numbers)
    entries |= {row: at for at, row in enumerate(numbers, first_number)}
    for row, entry in entries.items():
        codes[row_numbers == row] = entry
    return replace(
        cells,
        joined_texts="\0".join([cells.joined_texts, *texts.values()]),
        numbers=np.append(cells.numbers, list(numbers.values())),
        codes=codes,
    )

"""SPSS and Stata files, with their value labels and user-defined missing values."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from clindesk.tables.parsing.words import MISSING, level_key
from clindesk.tables.readers.limits import MAX_CELLS, check_extent, damaged
from clindesk.tables.readers.packing import ColumnPacker, make_sheet
from clindesk.tables.sheet import Progress, Sheet, SheetColumn
from clindesk.tables.table import number_label

_SPECIAL_CODE = re.compile(r"-\d+|9+[6-9]|8{2,}|7{2,}|9")
_STATA_MONTHS = {"%tm": 1, "%tq": 3, "%th": 6}


def read_labelled(path: Path, is_spss: bool, encoding: str | None, progress: Progress) -> Sheet:
    def read(**options: Any) -> tuple[dict[str, list], Any]:
        reader = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
        with path.open("rb") as file:
            try:
                return reader(file, output_format="dict", encoding=_iconv(encoding), **options)
            except (
                pyreadstat.ReadstatError,
                pyreadstat.PyreadstatError,
                ValueError,
                OverflowError,
            ):
                raise damaged(path.name) from None

    _, about = read(metadataonly=True)
    width = max(1, about.number_columns)
    check_extent(about.number_rows or 0, width)
    # Some files do not say how many rows they have.
    data, about = read(row_limit=MAX_CELLS // width + 1)
    height = max(map(len, data.values()), default=0)
    check_extent(height, width)
    names = tuple(data)
    columns = []
    for name in names:
        cells = data.pop(name)
        written_as = (about.original_variable_types.get(name) or "").replace("-", "")
        if months := _STATA_MONTHS.get(written_as[:3]):
            cells = [_month(cell, months) for cell in cells]
        columns.append(_column(cells, about.variable_value_labels.get(name, {})))
        progress(0.5 + len(columns) / len(names) / 2)
    return make_sheet(path.name, columns, np.full(height, width, np.int32), column_names=names)


def _month(periods: float | None, months_in_each: int) -> str:
    """Stata counts months, quarters and half-years from 1960. This is the period's first month."""
    if periods is None or not np.isfinite(periods):
        return ""
    years, month = divmod(int(periods) * months_in_each, 12)
    return f"{1960 + years}-{month + 1:02}"


def _iconv(encoding: str | None) -> str | None:
    return encoding and {"mac_roman": "MACINTOSH"}.get(encoding, encoding.replace("_", "-").upper())


def _column(cells: list, labels: Mapping[Any, str]) -> SheetColumn:
    """Labels name categories. On a measurement they mark a scale's ends, or special codes."""
    labels = {value: label for value, label in labels.items() if label.strip()}
    is_category = False
    if labels:
        present = {cell for cell in cells if cell is not None and cell == cell and cell != ""}
        bare = present - labels.keys()
        real = {value for value in present - bare if level_key(labels[value]) not in MISSING}
        is_category = len(bare) < len(real) or (not bare and bool(real))
        if not is_category:
            labels = {v: label for v, label in labels.items() if _is_special(v, label, bare)}
        cells = [labels.get(cell, cell) for cell in cells]
    packer = ColumnPacker()
    packer.add_typed(cells)
    return packer.column(labelled=is_category)


def _is_special(value: Any, label: str, measured: set[Any]) -> bool:
    """Such as 999 "refused": a code that stands apart from the measured values."""
    if isinstance(value, str) or level_key(label) in MISSING:
        return True
    numbers = [cell for cell in measured if isinstance(cell, int | float)]
    if not numbers or not _SPECIAL_CODE.fullmatch(number_label(value)):
        return False
    return value > max(numbers) + 1 or value < 0 <= min(numbers) or value < min(numbers) - 1 < 0

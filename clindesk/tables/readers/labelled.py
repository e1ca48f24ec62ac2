"""SPSS and Stata files, with their value labels and user-defined missing values."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from clindesk.tables.parsing.levels import natural_order
from clindesk.tables.parsing.words import MISSING, level_key
from clindesk.tables.readers.labelled_times import with_times
from clindesk.tables.readers.limits import (
    MAX_CELLS,
    check_extent,
    damaged,
    other_encoding,
    reader_failed,
)
from clindesk.tables.readers.packing import ColumnPacker, make_sheet, tidied
from clindesk.tables.sheet import Progress, ReadChoices, Sheet, SheetColumn, offering
from clindesk.tables.table import number_label

_SPECIAL_CODE = re.compile(r"-\d+|9+[6-9]|8{2,}|7{2,}|9")
_FILLER = re.compile(r"[\s._·…–—-]+")
# The reader has one class for all its errors.
_ABOUT_ENCODING = re.compile("encoding|character set|codec")


def read_labelled(path: Path, is_spss: bool, encoding: str | None, progress: Progress) -> Sheet:
    def read(**options: Any) -> tuple[dict[str, list], Any]:
        reader = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
        with path.open("rb") as file:
            try:
                return reader(
                    file,
                    output_format="dict",
                    encoding=_iconv(encoding),
                    disable_datetime_conversion=True,
                    **options,
                )
            except pyreadstat.ReadstatError as error:
                if not _ABOUT_ENCODING.search(str(error)):
                    raise damaged(path.name) from None
            except (pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
                if not _ABOUT_ENCODING.search(str(error)):
                    raise reader_failed(path.name) from None
        with offering(ReadChoices(encoding=True)):
            raise other_encoding(path.name)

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
        labels = about.variable_value_labels.get(name, {})
        column = _column(data.pop(name), labels, about.original_variable_types.get(name) or "")
        (caption,) = tidied([about.column_names_to_labels.get(name) or ""])
        columns.append(replace(column, caption=caption))
        progress(0.5 + len(columns) / len(names) / 2)
    return make_sheet(path.name, columns, np.full(height, width, np.int32), column_names=names)


def _iconv(encoding: str | None) -> str | None:
    return encoding and {"mac_roman": "MACINTOSH"}.get(encoding, encoding.replace("_", "-").upper())


def _column(cells: list, labels: Mapping[Any, str], variable_format: str) -> SheetColumn:
    """A labelled column. Labels name categories, or a measurement's ends or special codes."""
    labels = {value: label for value, label in labels.items() if label.strip()}
    is_category, order = False, []
    if labels:
        present = {cell for cell in cells if cell is not None and cell == cell and cell != ""}
        steps = _unnamed_steps(labels, present)
        labels = {value: label for value, label in labels.items() if value not in steps}
        bare = present - labels.keys()
        real = {value for value in present - bare if level_key(labels[value]) not in MISSING}
        is_category = not steps and (len(bare) < len(real) or (not bare and bool(real)))
        if is_category:
            labels = _told_apart(labels, real)
            codes = sorted(present, key=lambda code: natural_order(_written(code)))
            order = tidied([labels.get(code) or _written(code) for code in codes])
        else:
            labels = {v: label for v, label in labels.items() if _is_special(v, label, bare)}
        cells = [labels.get(cell, cell) for cell in cells]
    packer = ColumnPacker()
    packer.add_typed(with_times(cells, variable_format))
    return replace(packer.column(labelled=is_category), level_order=tuple(order))


def _written(code: Any) -> str:
    return code if isinstance(code, str) else number_label(code)


def _unnamed_steps(labels: Mapping[Any, str], present: set[Any]) -> set[Any]:
    """The points of a scale whose label is only a filler, such as a dot between its two ends."""
    fillers = {value for value, label in labels.items() if _FILLER.fullmatch(label)}
    named = {value for value, label in labels.items() if level_key(label) not in MISSING}
    scale = (named | (present - labels.keys())) - fillers
    if not scale or any(isinstance(value, str) for value in scale | fillers):
        return set()
    ordinary = {value for value in fillers if not _SPECIAL_CODE.fullmatch(number_label(value))}
    within = {value for value in fillers if min(scale) < value < max(scale)}
    return within | ordinary if len(ordinary) > 1 else within


def _told_apart(labels: Mapping[Any, str], categories: set[Any]) -> dict[Any, str]:
    """The labels, with the code added where two share one, since they are still two categories."""
    uses = Counter(labels[value] for value in categories)
    return {
        value: f"{label} ({_written(value)})" if uses[label] > 1 else label
        for value, label in labels.items()
    }


def _is_special(value: Any, label: str, measured: set[Any]) -> bool:
    """Whether it is a code that stands apart from the measured values, such as 999 "refused"."""
    if isinstance(value, str) or level_key(label) in MISSING:
        return True
    numbers = [cell for cell in measured if isinstance(cell, int | float)]
    if not numbers or not _SPECIAL_CODE.fullmatch(number_label(value)):
        return False
    return value > max(numbers) + 1 or value < 0 <= min(numbers) or value < min(numbers) - 1 < 0

"""Tables for other programs, in which text is never a formula."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from numbers import Integral, Real

from clindesk.text import InputError, decimal_mark, mark

Rows = Iterable[Sequence[object]]

_XLSX_ROWS, _XLSX_COLUMNS = 1_048_576, 16_384
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
# Signs alone (+, ++, +/-), a signed number, or a formatted range of numbers: none calls anything.
_HARMLESS = re.compile(
    r"[+\-/ ]+|[+-][\d.,]+(?:[eE][+-]?\d+)?%?(?: \(?-?[\d.,]*%? ?[a-z]{1,2} -?[\d.,]+%?\)?)?"
)


def _value(cell: object) -> str | int | float:
    """Text or a finite number. What is missing or undefined is empty text."""
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, Integral):
        return int(cell)
    if isinstance(cell, Real):
        return float(cell) if math.isfinite(cell) else ""
    return "" if cell is None else str(cell)


def _spelt(cell: object, decimal: str) -> str:
    value = _value(cell)
    if not isinstance(value, str):
        return repr(value).removesuffix(".0").replace(".", decimal)
    return "'" + value if _FORMULA.match(value) and not _HARMLESS.fullmatch(value) else value


def csv_bytes(header: Sequence[object], rows: Rows) -> bytes:
    """UTF-8 with commas and decimal points, in every language."""
    # A spreadsheet that splits at semicolons or tabs would start a new cell after one.
    inner_formula = re.compile(r"([;\t\r\n])(?=\s*[=+\-@][^;]*[\w(])")
    text = io.StringIO()
    csv.writer(text).writerows(
        [inner_formula.sub(r"\1'", _spelt(cell, ".")) for cell in row]
        for row in chain([header], rows)
    )
    return text.getvalue().encode()


def tab_text(header: Sequence[object], rows: Rows) -> str:
    """For the clipboard: one line for each row, numbers with the language's decimal mark."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [re.sub(r"[\t\r\n]+", " ", _spelt(cell, decimal_mark())) for cell in row]
        for row in chain([header], rows)
    )
    return text.getvalue()


def _sheet_name(wanted: str, taken: list[str]) -> str:
    """Excel allows 31 characters, not all signs, and no name twice."""
    name = base = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", wanted)[:31].strip("' ") or "1"
    copy = 1
    while name.lower() in map(str.lower, taken):
        copy += 1
        name = f"{base[:25]} ({copy})"
    return name


def xlsx_bytes(sheets: Mapping[str, tuple[Sequence[object], Rows]]) -> bytes:
    import xlsxwriter

    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for wanted, (header, rows) in sheets.items():
            sheet = book.add_worksheet(_sheet_name(wanted, list(book.sheetnames)))
            sheet.freeze_panes(1, 0)
            for down, row in enumerate(chain([header], rows)):
                if down >= _XLSX_ROWS or len(row) > _XLSX_COLUMNS:
                    raise InputError(mark("The table is too large for Excel. Export it as CSV."))
                for across, value in enumerate(map(_value, row)):
                    if not isinstance(value, str):
                        sheet.write_number(down, across, value)
                    elif value.startswith("<r>") and value.endswith("</r>"):
                        # xlsxwriter would take this text for its own markup.
                        sheet.write_rich_string(down, across, value[:1], value[1:2], value[2:])
                    elif value:
                        sheet.write_string(down, across, value, None if down else bold)
            for across, title in enumerate(header):
                sheet.set_column(across, across, min(40, max(12, len(str(title)) + 2)))
    return output.getvalue()

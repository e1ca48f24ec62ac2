"""Tables for other programs, in which text is never a formula."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from numbers import Integral, Real
from typing import Any

from clindesk.tables.printed import PrintedNumber, printed_number
from clindesk.text import InputError, decimal_mark, mark

Rows = Iterable[Sequence[object]]

_XLSX_ROWS, _XLSX_COLUMNS = 1_048_576, 16_384
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
# Signs alone (+, ++, +/-), a signed number, or a formatted range of numbers: none calls anything.
_HARMLESS = re.compile(
    r"[+\-/ ]+|[+-][\d.,]+(?:[eE][+-]?\d+)?%?"
    r"(?: \(?(?:da )?-?[\d.,]*%? ?[a-z]{1,2} -?[\d.,]+%?\)?)?"
)


def _value(cell: object) -> str | int | float:
    """Text or a finite number. What is missing or undefined is empty text."""
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, PrintedNumber):
        return cell.value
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


def _plain_minus(cell: object) -> object:
    """The cell with a plain minus: to a spreadsheet, a number with a typographic one is text."""
    negative = isinstance(cell, str) and cell.startswith("−") and printed_number(cell)
    return str(cell).replace("−", "-") if negative else cell


def _delimited(rows: Rows, separator: str, decimal: str) -> bytes:
    # A spreadsheet that splits at another separator would start a new cell after one.
    other = ";" if separator == "," else ","
    inner_formula = re.compile(rf"([{other}\t\r\n])(?=\s*[=+\-@][^{other}]*[\w(])")
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(
        [inner_formula.sub(r"\1'", _spelt(cell, decimal)) for cell in row] for row in rows
    )
    return text.getvalue().encode()


def csv_bytes(header: Sequence[object], rows: Rows) -> bytes:
    """CSV for scripts: UTF-8 with commas and decimal points, in every language."""
    return _delimited(chain([header], rows), ",", ".")


def excel_csv_bytes(header: Sequence[object], rows: Rows) -> bytes:
    """CSV as Excel writes it in the current language, with the mark without which it reads ANSI."""
    decimal = decimal_mark()
    lines = ([_plain_minus(cell) for cell in row] for row in chain([header], rows))
    return codecs.BOM_UTF8 + _delimited(lines, ";" if decimal == "," else ",", decimal)


def tab_text(header: Sequence[object], rows: Rows) -> str:
    """Clipboard text: one line for each row, and numbers with the language's decimal mark."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [re.sub(r"[\t\r\n]+", " ", _spelt(_plain_minus(cell), decimal_mark())) for cell in row]
        for row in chain([header], rows)
    )
    return text.getvalue()


def _sheet_name(wanted: str, taken: list[str]) -> str:
    """A name that Excel allows: 31 characters, not all signs, and none twice."""
    name = base = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", wanted)[:31].strip("' ") or "1"
    copy = 1
    while name.lower() in map(str.lower, taken):
        copy += 1
        name = f"{base[:25]} ({copy})"
    return name


def check_fits_excel(rows: int, columns: int = 1) -> None:
    """Raises `InputError` if Excel cannot hold so many columns or rows, counting the header."""
    if rows > _XLSX_ROWS or columns > _XLSX_COLUMNS:
        raise InputError(mark("The table is too large for Excel. Export it as CSV."))


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """Writes into a cell of an xlsxwriter sheet, as text whatever it looks like."""
    if text.startswith("<r>") and text.endswith("</r>"):
        # xlsxwriter would take this text for its own markup.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def xlsx_bytes(sheets: Mapping[str, tuple[Sequence[object], Rows]]) -> bytes:
    """A workbook from a header and rows for each sheet's name. Text never becomes a formula."""
    import xlsxwriter

    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        formatted = cache(lambda code: book.add_format({"num_format": code}))
        for wanted, (header, rows) in sheets.items():
            sheet = book.add_worksheet(_sheet_name(wanted, list(book.sheetnames)))
            sheet.freeze_panes(1, 0)
            for down, row in enumerate(chain([header], rows)):
                check_fits_excel(down + 1, len(row))
                for across, cell in enumerate(row):
                    value = _value(cell)
                    if isinstance(cell, PrintedNumber):
                        sheet.write_number(down, across, value, formatted(cell.number_format))
                    elif not isinstance(value, str):
                        sheet.write_number(down, across, value)
                    elif value:
                        write_text(sheet, down, across, value, None if down else bold)
            for across, title in enumerate(header):
                sheet.set_column(across, across, min(40, max(12, len(str(title)) + 2)))
    return output.getvalue()

import codecs
import csv
import io
import re

import docx
import openpyxl
import pytest

from clindesk.render.outputs.clipboard import table_html
from clindesk.render.outputs.table_files import TABLE_FORMATS
from clindesk.report.blocks import Grid
from clindesk.text import number, percent, set_language

pytestmark = pytest.mark.usefixtures("qapp")

WORDS = ("Età", "=1+1", "007", "3/10", "1234567890123456789")
VALUES = [1.234, -0.5, 0.857, 303]


@pytest.fixture(params=["en", "it"])
def grid(request):
    set_language(request.param)
    numbers = (number(1.234, 3), "−" + number(0.5), percent(0.857, 1), "303")
    other_language = "1,234" if request.param == "en" else "1.234"
    return Grid("T", tuple("abcdefghij"), ((*numbers, *WORDS, other_language),))


def test_a_workbook_holds_numbers_as_printed_and_the_rest_as_text(grid):
    row = openpyxl.load_workbook(io.BytesIO(TABLE_FORMATS[".xlsx"](grid))).active[2]
    assert [cell.value for cell in row] == [*VALUES, *grid.rows[0][4:]]
    assert [cell.number_format for cell in row[:4]] == ["0.000", "0.00", "0.0%", "0"]
    assert {cell.data_type for cell in row[4:]} == {"s"}


def test_a_pasted_table_gives_excel_each_value_whatever_its_regional_settings(grid):
    page = table_html(grid.header, grid.rows, 0)
    assert list(map(float, re.findall('x:num="(.*?)"', page))) == VALUES
    assert page.count(r"mso-number-format:'\@'") == len(grid.header) + len(WORDS) + 1


def test_csv_is_marked_as_unicode_and_has_the_separator_of_the_language(grid):
    data, italian = TABLE_FORMATS[".csv"](grid), number(0.5, 1) == "0,5"
    assert data.startswith(codecs.BOM_UTF8)
    _, row = csv.reader(data.decode("utf-8-sig").splitlines(), delimiter=";" if italian else ",")
    # Excel reads only a hyphen as a minus sign.
    assert row[:6] == [
        number(1.234, 3),
        "-" + number(0.5),
        percent(0.857, 1),
        "303",
        "Età",
        "'=1+1",
    ]


def test_word_has_the_table_alone():
    (table,) = docx.Document(
        io.BytesIO(TABLE_FORMATS[".docx"](Grid("T", ("a",), (("1",),))))
    ).tables
    assert [cell.text for cell in table.columns[0].cells] == ["a", "1"]

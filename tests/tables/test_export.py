import csv
import io

import numpy as np
import openpyxl
import pytest

from clindesk.tables.export import csv_bytes, tab_text, xlsx_bytes
from clindesk.text import set_language

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-cmd|' /C calc'!A0"]
HARMLESS = [
    "-0,35 (da -1,68 a 1,15)",
    "+",
    "-",
    "-1",
    "++",
    "+/-",
    "-0,5",
    "-0.12 to 0.30",
    "-0.1 (-0.3 to 0.2)",
    "a=b",
    "{0}",
]


@pytest.mark.parametrize("text", FORMULAS)
def test_a_formula_is_disarmed(text):
    for cell in csv.reader(io.StringIO(csv_bytes([text], [[text]]).decode())):
        assert cell[0].startswith("'")
    assert [line[0] for line in tab_text([text], [[text]]).splitlines()] == ["'", "'"]


def test_a_formula_after_a_semicolon_is_disarmed():
    assert csv_bytes(["x"], [["a;=1+1"]]) == b"x\r\na;'=1+1\r\n"


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_labels_stay(text):
    assert list(csv.reader(io.StringIO(csv_bytes(["x"], [[text]]).decode()))) == [["x"], [text]]
    assert tab_text(["x"], [[text]]) == f"x\n{text}\n"


def test_only_the_clipboard_follows_the_language():
    set_language("it")
    row = [np.float64(-0.25), np.int64(3), 2.0, None, float("nan"), "sì"]
    assert csv_bytes("abcdef", [row]).decode().splitlines()[1] == "-0.25,3,2,,,sì"
    assert tab_text("abcdef", [row]).splitlines()[1] == "-0,25\t3\t2\t\t\tsì"


def test_xlsx_holds_text_as_text_and_numbers_as_numbers():
    texts = ["=1+1", "{=A1}", "007", "http://example.org", "<r>a&b</r>"]
    data = xlsx_bytes({"a/b": (["=x"], [[*texts, -1.5, np.nan, 1]]), "A:B": (["y"], [])})
    book = openpyxl.load_workbook(io.BytesIO(data))
    assert book.sheetnames == ["a b", "A B (2)"]
    assert [cell.value for cell in book.active[2]] == [*texts, -1.5, None, 1]
    assert [cell.data_type for cell in book.active[2]][:6] == [*"sssssn"]
    assert book.active["A1"].data_type == "s"

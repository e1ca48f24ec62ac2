import datetime
import io
import pickle

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt

from clindesk.tables.build import build_table
from clindesk.tables.readers.read import read_sheet
from clindesk.tables.sheet import ReadOptions
from clindesk.tables.summary import describe_table
from clindesk.text import InputError

CSV = """code,x,stage,smoker,seen,y
007,1.5,1,TRUE,2024-01-31,sì
012,,2b,FALSE,2024-02-01,no
013,3,2b,TRUE,2024-02-02,no
"""
ROWS = [
    ["code", "x", "stage", "smoker", "seen", "y"],
    ["007", 1.5, 1, True, datetime.date(2024, 1, 31), "sì"],
    ["012", None, "2b", False, datetime.date(2024, 2, 1), "no"],
    ["013", "3,0", "2b", True, datetime.date(2024, 2, 2), "no"],
]


def xlsx(sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(output := io.BytesIO())
    return output.getvalue()


def xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for down, row in enumerate(rows):
        for across, cell in enumerate(row):
            style = "YYYY-MM-DD" if isinstance(cell, datetime.date) else "General"
            sheet.write(down, across, cell, xlwt.easyxf(num_format_str=style))
    book.save(output := io.BytesIO())
    return output.getvalue()


def ods(rows):
    frame = pd.DataFrame(rows, dtype=object)
    frame.to_excel(output := io.BytesIO(), engine="odf", header=False, index=False)
    return output.getvalue()


WRITERS = {"xlsx": lambda rows: xlsx({"data": rows}), "xls": xls, "ods": ods}


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("margin", [0, 2])
def test_a_workbook_gives_the_same_table_as_csv(open_bytes, read, cells, suffix, margin):
    rows = [[None] * (6 + margin)] * margin + [[None] * margin + row for row in ROWS]
    table = open_bytes(WRITERS[suffix](rows), f"t.{suffix}")
    assert describe_table(table) == describe_table(read(CSV))
    assert cells(table, "code") == ["007", "012", "013"]
    assert table.file_rows.tolist() == [2 + margin, 3 + margin, 4 + margin]


@pytest.mark.parametrize(
    "data", [*(write(ROWS) for write in WRITERS.values()), CSV.encode()], ids=range(4)
)
def test_the_content_decides_the_format(open_bytes, cells, data):
    assert cells(open_bytes(data, "t.XLS")) == ["1.5", "", "3"]


def test_choice_of_sheet(open_bytes, codes):
    data = xlsx({"Notes": [["About"], ["this study"]], "A": ROWS, "B": ROWS[:3]})
    table = open_bytes(data, "t.xlsx")
    assert (table.assumed.sheet, codes(table)) == ("A", ["other-sheets"])
    assert len(open_bytes(data, "t.xlsx", ReadOptions(sheet=" b"))) == 2
    with pytest.raises(InputError, match="“Notes”, “A” and “B”"):
        open_bytes(data, "t.xlsx", ReadOptions(sheet="C"))


def test_passing_over_a_longer_sheet_is_a_warning(open_bytes):
    for first, second, severity in ((ROWS, ROWS[:3], "note"), (ROWS[:3], ROWS, "warning")):
        (found,) = open_bytes(xlsx({"A": first, "B": second}), "t.xlsx").findings
        assert (found.code, found.severity) == ("other-sheets", severity)


def test_cells_merged_downwards_hold_in_every_row(open_bytes, cells):
    rows = [["x", "y"], ["a", 1], [None, 2], ["b", 3]]
    data = xlsx({"s": rows}, lambda book: book["s"].merge_cells("A2:A3"))
    assert cells(open_bytes(data, "t.xlsx")) == ["a", "a", "b"]


def test_a_formula_without_a_result_is_reported(open_bytes, codes):
    data = xlsx({"s": [["x", "y"], [1, "=A2*2"], [2, 4]]})
    assert codes(open_bytes(data, "t.xlsx")) == ["uncalculated-formulas"]


def test_stored_numbers_are_never_reread_as_text(open_bytes, cells, codes):
    table = open_bytes(xlsx({"s": [["x"], [1.234], ["2,5"], [1.5]]}), "t.xlsx")
    assert (cells(table), codes(table)) == (["1.234", "2.5", "1.5"], [])


def test_stored_and_typed_percentages_share_a_scale(open_bytes, cells):
    table = open_bytes(xlsx({"s": [["x"], [0.45], ["<5%"], [0.5]]}), "t.xlsx")
    assert cells(table) == ["45", "5", "50"]


LABELS = {"y": {0: "sano", 1: "malato"}, "pain": {0: "none", 10: "worst", 99: "refused"}}
FRAME = {"y": [0, 1, 1, 0, 1, 0], "pain": [0, 3, 10, 99, 5, 6]}


def test_spss(tmp_path, cells):
    frame = pd.DataFrame(FRAME | {"x": [1.234, 999, 2, -1, 3, 4], "s": [*"abZaba"]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "età.sav",
        variable_value_labels=LABELS,
        missing_ranges={"x": [999, {"lo": -9, "hi": -1}], "s": ["Z"]},
    )
    table = build_table(read_sheet(tmp_path / "età.sav"))
    assert cells(table, "y")[:2] == ["sano", "malato"]
    assert cells(table) == ["1.234", "", "2", "", "3", "4"]
    assert cells(table, "s") == ["a", "b", "", "a", "b", "a"]
    assert cells(table, "pain") == ["0", "3", "10", "", "5", "6"]
    assert table.column("pain").unreadable_texts == ("refused",)


def test_stata(tmp_path, cells):
    days = [datetime.date(2024, 1, day) for day in range(1, 7)]
    frame = pd.DataFrame(FRAME | {"x": [1.5, "a", 2, 3, 4, 5], "seen": days})
    pyreadstat.write_dta(
        frame, tmp_path / "t.dta", variable_value_labels=LABELS, missing_user_values={"x": ["a"]}
    )
    table = build_table(read_sheet(tmp_path / "t.dta"))
    assert cells(table, "y")[:2] == ["sano", "malato"]
    assert cells(table)[:3] == ["1.5", "", "2"]
    assert cells(table, "seen")[0] == "2024-01-01"


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_variable_labels_become_captions(tmp_path, suffix):
    frame = pd.DataFrame({"v1": [61, None, 47], "v2": [0, None, 1]})
    write = getattr(pyreadstat, f"write_{suffix}")
    write(frame, tmp_path / f"t.{suffix}", column_labels=["Età  all'ingresso", None])
    table = build_table(read_sheet(tmp_path / f"t.{suffix}"))
    assert [column.caption for column in table.columns] == ["Età all'ingresso", ""]


def test_blocks_progress_and_copying_between_processes(tmp_path, monkeypatch, cells):
    monkeypatch.setattr("clindesk.tables.readers.packing.BLOCK_CELLS", 100)
    rows = [[at / 2 if at % 3 else f"{at / 2}", "ab "[at % 3]] for at in range(300)]
    (tmp_path / "t.xlsx").write_bytes(xlsx({"s": [["x", "y"], *rows]}))
    shares = []
    sheet = read_sheet(tmp_path / "t.xlsx", progress=shares.append)
    table = build_table(pickle.loads(pickle.dumps(sheet)))
    assert table.column("x").values.tolist() == [at / 2 for at in range(300)]
    assert cells(table, "y") == ["a", "b", ""] * 100
    assert len(shares) > 4 and shares == sorted(shares) and shares[-1] == 1

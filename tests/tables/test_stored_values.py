"""What workbooks, SPSS and Stata store in another form than the one that they show."""

import datetime
import io
import pickle
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe, SetDateOrder, SetKind
from clindesk.tables.readers.read import read_sheet
from clindesk.tables.sheet import ReadChoices, ReadOptions, Refusal
from tests.tables.test_formats import ROWS, xlsx
from tests.tables.test_refusals import zipped

DAY = 86_400
SPSS_2021 = (datetime.date(2021, 1, 1) - datetime.date(1582, 10, 14)).days * DAY
STATA_2021 = (datetime.date(2021, 1, 1) - datetime.date(1960, 1, 1)).days


@pytest.fixture
def labelled(tmp_path):
    def labelled(values, variable_format="", labels=None):
        suffix = "dta" if variable_format.startswith("%") else "sav"
        getattr(pyreadstat, f"write_{suffix}")(
            pd.DataFrame({"x": values, "y": range(len(values))}, dtype=float),
            tmp_path / f"t.{suffix}",
            variable_format={"x": variable_format} if variable_format else None,
            variable_value_labels={"x": labels} if labels else None,
        )
        return build_table(read_sheet(tmp_path / f"t.{suffix}"))

    return labelled


@pytest.mark.parametrize(
    ("variable_format", "stored", "meant"),
    [
        ("%tdDD/NN/CCYY", STATA_2021 + 40, "2021-02-10"),
        ("%-tdMon_dd,_CCYY", -1, "1959-12-31"),
        ("%dD_m_Y", STATA_2021, "2021-01-01"),
        ("%tcDDmonCCYY_HH:MM", (STATA_2021 * DAY + 3600) * 1000, "2021-01-01 01:00:00"),
        ("%tw", 61 * 52 + 2, "2021-01-15"),
        ("%ty", 2021, "2021"),
        ("%tcHH:MM", 90 * 60_000, "90"),
        ("EDATE10", SPSS_2021, "2021-01-01"),
        ("DATETIME20", SPSS_2021 + 60, "2021-01-01 00:01:00"),
        ("MOYR8", SPSS_2021, "2021-01"),
        ("QYR8", SPSS_2021 + 90 * DAY, "2021-04"),
        ("DTIME11", 2 * DAY + 90, "2881.5"),
        ("TIME8", 30 * 3600, "1800"),
    ],
)
def test_dates_and_times_in_any_format(labelled, cells, variable_format, stored, meant):
    table = labelled([stored, None, stored], variable_format)
    assert cells(table) == [meant, "", meant]
    assert table.column("x").kind == ("date" if "-" in meant else "number")


@pytest.mark.parametrize(("variable_format", "good"), [("DATE11", SPSS_2021), ("%td", STATA_2021)])
def test_an_impossible_date_costs_one_cell(labelled, cells, codes, variable_format, good):
    table = labelled([good, 6e11, good, good], variable_format)
    assert (cells(table)[:2], codes(table)) == (["2021-01-01", ""], ["unreadable-dates"])


@pytest.mark.parametrize(
    ("labels", "meant"),
    [
        ({1: "none", 2: ".", 3: ".", 4: ".", 5: "worst"}, "1|2|3|4|5"),
        ({1: "none", 2: "-", 3: "worst", 9: "."}, "1|2|3|"),
        ({1: ".", 2: ".", 3: "worst"}, "1|2|3"),
        ({0: "no", 1: "yes", 9: "."}, "no|yes|"),
        ({0: "-", 1: "+"}, "-|+"),
        ({1: "low", 2: "low", 3: "high"}, "low (1)|low (2)|high"),
    ],
)
def test_no_value_is_lost_to_its_label(labelled, cells, labels, meant):
    assert cells(labelled(list(labels), labels=labels)) == meant.split("|")


def test_single_precision_gives_the_numbers_as_entered(tmp_path, open_bytes):
    entered = np.arange(40, 90) / 10
    frame = pd.DataFrame({"x": entered.astype(np.float32), "exact": entered / 3})
    frame.to_stata(tmp_path / "t.dta", write_index=False)
    exported = xlsx({"s": [["x", "exact"], *frame.astype(float).to_numpy().tolist()]})
    for table in (build_table(read_sheet(tmp_path / "t.dta")), open_bytes(exported, "t.xlsx")):
        assert table.column("x").values.tolist() == entered.tolist()
        np.testing.assert_allclose(table.column("exact").values, entered / 3, rtol=1e-14)


@pytest.mark.parametrize("shown_as", ["h:mm", "[h]:mm", "h:mm:ss"])
def test_durations_in_a_workbook_are_minutes(open_bytes, shown_as):
    minutes = [0, 80, 5, 1440, 3000.5, 45]

    def formatted(book):
        for cell in book["s"]["A"][1:]:
            cell.number_format = shown_as

    data = xlsx({"s": [["x", "y"], *([each / 1440, 1] for each in minutes)]}, formatted)
    column = open_bytes(data, "t.xlsx").column("x")
    assert (column.values.tolist(), column.unit) == (minutes, "min")


@pytest.mark.parametrize(
    ("written", "meant", "findings"),
    [
        ("1:20|0:05|26:00|n.d.", "80|5|1560|", ["times-as-minutes", "missing-codes"]),
        ("01:20:30|PT26H20M00S", "80.5|1580", ["times-as-minutes"]),
        ("08:30|14:15|03:00", "08:30|14:15|03:00", ["times-of-day"]),
        ("1:20|1:40|0|1:10", "1:20|1:40|0|1:10", []),
    ],
)
def test_durations_as_text(read_cells, cells, codes, written, meant, findings):
    table = read_cells(written.split("|"))
    assert (cells(table), codes(table)) == (meant.split("|"), findings)


def test_times_of_day_are_minutes_on_request(read_cells, cells):
    assert cells(read_cells(["08:30", "14:15"], SetKind("x", "number"))) == ["510", "855"]


@pytest.mark.parametrize(
    ("typed", "order"), [("%d/%m/%Y", "day-first"), ("%m/%d/%Y", "month-first")]
)
def test_dates_that_a_spreadsheet_swapped_are_put_back(tmp_path, cells, codes, typed, order):
    days = [datetime.date(2021, 3, 1) + datetime.timedelta(3 * at) for at in range(14)]

    def sheet(stored):
        rows = [[stored(day) if day.day <= 12 else day.strftime(typed), 1] for day in days]
        (tmp_path / "t.xlsx").write_bytes(xlsx({"s": [["x", "y"], *rows]}))
        return read_sheet(tmp_path / "t.xlsx")

    swapped = sheet(lambda day: day.replace(month=day.day, day=day.month))
    table = build_table(swapped)
    assert (cells(table), codes(table)) == (list(map(str, days)), ["swapped-dates"])
    kept = build_table(swapped, Recipe(steps=(SetDateOrder("x", order),)))
    assert (cells(kept)[0], codes(kept)) == ("2021-01-03", [])
    late = build_table(sheet(lambda day: day.replace(day=day.day + 9)))
    assert (cells(late)[0], codes(late)) == ("2021-03-10", [])


@pytest.mark.parametrize("folder", ["", "book/"])
def test_a_workbook_may_keep_its_parts_anywhere(open_bytes, cells, folder):
    with zipfile.ZipFile(io.BytesIO(xlsx({"s": ROWS}))) as archive:
        moved = {
            name.replace("xl/", folder): archive.read(name).replace(b"xl/", folder.encode())
            for name in archive.namelist()
        }
    assert cells(open_bytes(zipped(moved), "t.xlsx")) == ["1.5", "", "3"]


def old_stata_file(path):
    """Before version 14, a file does not say that its text is UTF-8."""
    pyreadstat.write_dta(pd.DataFrame({"x": ["“no”", "sì"], "y": [0, 1]}), path, version=12)


def mac_file(path):
    path.write_bytes("x;y\n“no”;è\nsì;è\n".encode("mac_roman"))


@pytest.mark.parametrize(
    ("name", "write", "encoding"),
    [("t.dta", old_stata_file, "utf_8"), ("t.csv", mac_file, "mac_roman")],
)
def test_another_encoding_is_named_as_the_cause_and_offered(tmp_path, cells, name, write, encoding):
    write(tmp_path / name)
    with pytest.raises(Refusal, match="encoding") as refused:
        read_sheet(tmp_path / name)
    assert pickle.loads(pickle.dumps(refused.value)).choices.encoding
    table = build_table(read_sheet(tmp_path / name, ReadOptions(encoding=encoding)))
    assert cells(table) == ["“no”", "sì"]


def test_the_other_sheets_are_offered_when_one_is_refused(open_bytes):
    with pytest.raises(Refusal) as refused:
        open_bytes(xlsx({"A": ROWS, "B": []}), "t.xlsx", ReadOptions(sheet="B"))
    assert refused.value.choices == ReadChoices(("A", "B"), "B")

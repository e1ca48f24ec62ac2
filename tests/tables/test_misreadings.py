"""Columns and rows that pass for something else."""

import datetime
import random

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from clindesk.engine.data.proposals.roles import propose
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import IncludeRows, KeepAsCategory, SetKind
from clindesk.tables.readers import workbooks
from clindesk.tables.readers.read import read_sheet
from clindesk.text.spread import beside_spread

WARD = "no,weight,diabetes,grade\n" + "".join(
    f"{n},{50 + n * 7 % 43},{n % 2},{1 + n % 3}\n" for n in range(1, 41)
)


def drawn(seed, *choices):
    draw = random.Random(seed)
    return [",".join(draw.choice(each) for each in choices) for _ in range(40)]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(
    "choices",
    [
        (("male", "female"), ("never", "smoker"), ("cured", "failed")),
        (("left", "right"), ("yes", "no")),
        ([f"Dr {letter}{other}" for letter in "ABCDEF" for other in "aeiou"], "MF", ("yes", "no")),
        (("male", "female"), ("61", "", ""), ("cured", "failed")),
    ],
)
def test_a_table_of_words_with_no_header_keeps_every_row(read, codes, choices, seed):
    rows = drawn(seed, *choices)
    table = read("\n".join(rows))
    assert (len(table), "no-header" in codes(table)) == (40, True)
    assert len(read("\n".join(rows), header_row=1)) == 39


def test_a_header_of_words_may_name_a_category_and_be_repeated(read):
    rows, header = drawn(0, "MF", ("never", "smoker"), ("died", "alive")), "sex,smoker,died"
    table = read("\n".join([header, *rows[:20], header, *rows[20:]]))
    assert (len(table), table.columns[0].name) == (40, "sex")


@pytest.mark.parametrize(
    "key",
    [
        "\n,,Key,Key\n,,0: no,1: low\n,,1: yes,3: high\n",
        ",,0 = no,1 = low\n,,1 = yes,3 = high\n",
        "\nLegend,,,\n0,no,,\n1,yes,,\n",
        "\ndiabetes,0,no,\n,1,yes,\ngrade,1,low,\n,2,middle,\n,3,high,\n",
        "Total,2841,20,\n\n,Codes,,\n,diabetes,1=yes,0=no\n",
        "\n" + "".join(f"item {n},what it means,in detail,\n" for n in range(30)),
    ],
)
def test_a_key_under_the_table_is_not_patients(read, key):
    table = read(WARD + key)
    assert [column.kind for column in table.columns] == ["identifier", *["number"] * 3]
    assert len(table) == 40
    assert len(read(WARD + key, IncludeRows(tuple(range(42, 80))))) == 40 + len(
        key.strip().replace("\n\n", "\n").splitlines()
    )


@pytest.mark.parametrize("foot", ["\n41,pending,,\n42,pending,,\n", "\n41,80,1,?\n42,,,\n"])
def test_patients_of_whom_little_is_known_are_no_key(read, foot):
    assert len(read(WARD + foot)) == 42


@pytest.mark.parametrize(
    "levels",
    [
        ("0", "1", "2", ">2"),
        ("<1", "1", "2", "3", "≥4"),
        ("<2 cm", "2-5 cm", ">5 cm"),
        ("≤40", "41–60", "61–100", "100+"),
        ("under 40", "40 to 59", "60 or older"),
        ("none", "1-5", "6-10", "more than 10"),
        ("<6 months", "6-12 months", "1-2 years", ">2 years"),
        ("HbA1c <6,5", "HbA1c 6,5-8", "HbA1c >8"),
        ("low (<500)", "middle (500-1,000)", "high (>1,000)"),
        ("< -2.5", "-2.5 to -1", "> -1"),
    ],
)
def test_bands_are_categories_in_the_order_of_their_numbers(read_cells, levels):
    column = read_cells(sorted(levels) * 5).column("x")
    assert (column.kind, column.levels, column.ordered) == ("category", levels, True)


def test_a_laboratory_limit_among_measurements_is_no_band(read_cells):
    assert read_cells(["<5", *map(str, range(5, 30))] * 2).column("x").kind == "number"


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_labelled_categories_keep_the_order_of_their_codes(tmp_path, write):
    labels = {0: "None", 1: "Mild", 2: "Moderate", 10: "Severe"}
    frame, path = pd.DataFrame({"pain": [2, 10, 1, 0] * 5}), tmp_path / "t.dta"
    write(frame, path, variable_value_labels={"pain": labels}, column_labels=["Pain\x01 <b>"])
    column = build_table(read_sheet(path)).column("pain")
    assert (column.levels, column.caption) == (tuple(labels.values()), "Pain <b>")
    assert column.values[:4].tolist() == [2, 3, 1, 0]


@pytest.mark.parametrize(
    "absent", ["[Not Available]", "[Discrepancy]", "(missing)", "<unknown>", "'--", "NOT AVAILABLE"]
)
@pytest.mark.parametrize(("values", "kind"), [("0.5 1 2", "number"), ("I II III", "category")])
def test_an_exports_placeholder_is_an_empty_cell(read_cells, absent, values, kind):
    cells = [*values.split(), *[absent] * 5] * 4
    column = read_cells(cells).column("x")
    assert (column.kind, column.missing) == (kind, 20)
    assert read_cells(cells, KeepAsCategory("x", (absent,))).column("x").missing == 0


def test_padded_numbers_are_measurements_unless_they_behave_as_codes(read_cells, codes):
    sizes = [f"{round(random.Random(n).lognormvariate(3.2, 0.6)):03}" for n in range(120)]
    named, bare = read_cells(sizes, name="T (mm)"), read_cells(sizes, name="CS1")
    assert (codes(named), codes(bare)) == ([], ["padded-numbers"])
    for table in (named, bare):
        assert table.columns[0].values.tolist() == list(map(int, sizes))
    visits = [f"{3 * (n // 3) + 7:03}" for n in range(120)]
    centres = [f"{1 + n * 7 % 25:02}" for n in range(120)]
    assert {read_cells(each).column("x").kind for each in (visits, centres)} == {"identifier"}


@pytest.mark.parametrize("first", ["record_id", "redcap_event_name"])
def test_a_form_that_nobody_completed_is_not_the_outcome(read, first):
    rows = (f"{n},{50 + n % 23},{n % 2},{n // 2 % 2}" for n in range(40))
    assert propose(read("\n".join([f"{first},age,mi,visit_complete", *rows]))).outcome == "mi"
    assert read("age,course_complete\n" + "50,1\n61,0\n" * 9).columns[1].kind == "number"


@pytest.mark.parametrize("from_1904", [False, True])
@pytest.mark.parametrize("days", [[0, 1, 5, 12, 30], [3, 59, 61, 998, 2900], [36.5, 37.25, 39]])
def test_numbers_formatted_as_dates_are_numbers(tmp_path, days, from_1904):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", {"date_1904": from_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["stay", "age"])
        sheet.write_column(1, 0, days, book.add_format({"num_format": "dd/mm/yyyy"}))
        sheet.write_column(1, 1, [60] * len(days))
    assert build_table(read_sheet(tmp_path / "t.xlsx")).column("stay").values.tolist() == days


def test_early_dates_that_are_real_stay_dates(read_cells):
    early = ["28/03/1903", "14/07/1905", "30/11/1911"]
    assert read_cells(early).column("x").values[0] == 1183
    assert read_cells(early, name="born").columns[0].kind == "date"
    assert read_cells(early, SetKind("x", "date")).column("x").kind == "date"
    assert read_cells(["1900-01-01"] * 9 + ["2019-03-04", "2020-01-01"]).column("x").kind == "date"


NEXT_YEAR = datetime.date.today().year + 1


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("born", [1935, 1952, 1938, 1961]),
        ("x", [1935, 1952, 1938, 1961]),
        ("DOB", [1919, 1924, 1931, 1940, 1955]),
        ("born", [1945, 1960, 1990, 2005]),
        ("born", [2018, 2019, 2021]),
        ("surgery", [1998, 2003, 2018]),
        ("next visit", [2025, NEXT_YEAR]),
    ],
)
def test_years_of_two_digits_get_the_likely_century(read_cells, cells, name, years):
    table = read_cells([f"28/03/{year % 100:02}" for year in years], name=name)
    assert cells(table, name) == [f"{year}-03-28" for year in years]


def test_close_values_get_digits_that_tell_them_apart():
    assert [beside_spread(value, 0.008) for value in (1.016, 1.0204)] == ["1.016", "1.02"]
    assert (beside_spread(61.2345, 12), beside_spread(7.4123, 0)) == ("61.2", "7.41")


@pytest.mark.parametrize("error", [KeyError, ValueError])
def test_an_error_of_ours_is_not_called_damage(tmp_path, monkeypatch, error):
    def fail(*_):
        raise error

    pd.DataFrame({"a": [1, 2]}).to_excel(tmp_path / "t.xlsx")
    monkeypatch.setattr(workbooks, "pack_rows", fail)
    with pytest.raises(error):
        read_sheet(tmp_path / "t.xlsx")


def test_a_cell_merged_downwards_in_ods_holds_in_each_row(tmp_path, cells):
    rows = pd.MultiIndex.from_product([["P1", "P2"], [1, 2, 3]], names=["patient", "visit"])
    pd.DataFrame({"crp": range(6)}, rows).to_excel(tmp_path / "t.ods")
    table = build_table(read_sheet(tmp_path / "t.ods"))
    assert cells(table, "patient") == ["P1"] * 3 + ["P2"] * 3

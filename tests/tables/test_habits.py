"""What clinics' own habits, and their programs', put into a table."""

import io
import zipfile

import pandas as pd
import pyreadstat
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from clindesk.tables.build import build_table
from clindesk.tables.readers.delimited import read_delimited
from clindesk.tables.readers.read import read_sheet
from clindesk.tables.sheet import ReadOptions
from clindesk.text import InputError
from tests.tables.answers import answers
from tests.tables.test_formats import xlsx

SCATTERED = [10_007 + at * 37_813 % 89_000 for at in range(30)]


def decoded(cells, encoding):
    data = "".join(f"{cell};1\n" for cell in cells).encode(encoding)
    sheet = read_delimited(data, "t.csv", ReadOptions(separator=";"), lambda share: None)
    return sheet.columns[0].cells(slice(None))


@given(
    st.lists(st.text("≥≤−±µ°€×²àèéìÃЖ中065,aM", min_size=1, max_size=6), min_size=1, max_size=30)
)
@example(["<65", "≥65"] * 45)
@example(["charset=windows-1252", "è"])
def test_valid_utf_8_is_always_read_as_utf_8(cells):
    assert decoded(cells, "utf_8") == cells


@pytest.mark.parametrize("encoding", ["cp1252", "utf_16", "utf_8_sig"])
@pytest.mark.parametrize("cell", ["Età", "sì", "µg", "37°", "€", "Größe", "Unità coronarica"])
def test_short_samples_in_other_encodings(encoding, cell):
    assert decoded([cell], encoding) == [cell]


def test_an_apostrophe_may_stand_for_an_accent(read_cells, cells):
    assert cells(read_cells(["sì", "sì", "Si'", "si’", "no"])) == ["sì"] * 4 + ["no"]
    assert read_cells(["A", "A'", "A"]).column("x").levels == ("A", "A'")


def test_initials_are_offered_for_merging(read_cells):
    (finding,) = read_cells(["sì", "sì", "no", "no", "S", "N"]).findings
    assert sorted(finding.details["pairs"]) == [["N", "no"], ["S", "sì"]]


@pytest.mark.parametrize(
    ("name", "written", "kind", "findings"),
    [
        ("bp", [f"{110 + at}/{70 + at % 9}" for at in range(30)], "text", ["blood-pressure"]),
        ("acuity", ["20/20", "20/40"] * 5, "category", []),
        ("centre", ["01", "02", "03"] * 9, "category", []),
        ("patient_id", ["01", "02", "03"] * 9, "identifier", []),
        ("N.", [at * 7 % 45 for at in range(12)], "identifier", []),
        ("N", [0, 1, 2, 3] * 5, "number", []),
        ("x", [at for at in range(90) if at % 4 != 2], "identifier", []),
        ("month", ["gen-20", "feb-20", "Dec-21"], "date", []),
        ("redcap_event_name", ["baseline_arm_1", "fu_arm_1"] * 3, "text", ["redcap-column"]),
        ("demo_complete", [2, 0, 2], "text", ["redcap-column"]),
        ("Complete?", ["Complete", "Unverified"] * 3, "text", ["redcap-column"]),
        ("resection", ["Complete", "Incomplete"] * 3, "category", []),
        ("No_Pation", SCATTERED, "identifier", []),
        ("ref", SCATTERED, "number", ["possible-identifier"]),
        ("ref", sorted(code // 70 for code in SCATTERED), "number", ["possible-identifier"]),
        ("cost (EUR)", SCATTERED, "number", []),
        ("platelets", [code * 10 for code in SCATTERED], "number", []),
        ("ferritin", [code // 70 for code in SCATTERED], "number", []),
        ("therapy_complete", [1, 0, 1], "number", []),
    ],
)
def test_kinds(read_cells, codes, name, written, kind, findings):
    table = read_cells(written, name=name)
    assert (table.column(name).kind, codes(table)) == (kind, findings)


def test_stata_months_and_quarters(tmp_path, cells):
    frame = pd.DataFrame({"x": [720, None, -1], "q": [241, 0, 3]})
    pyreadstat.write_dta(frame, tmp_path / "t.dta", variable_format={"x": "%tm", "q": "%tq"})
    table = build_table(read_sheet(tmp_path / "t.dta"))
    assert (cells(table), cells(table, "q")[0]) == (["2020-01", "", "1959-12"], "2020-04")
    assert table.column("x").kind == "date"


@pytest.mark.parametrize(("stored", "beside"), [([621, 999], 1), ([621, 700, 850], "1,5")])
def test_the_provisional_reading_fits_the_stored_numbers(open_bytes, cells, codes, stored, beside):
    column = [f"3,{at:03}" for at in range(34, 60)] + stored
    table = open_bytes(xlsx({"s": [["x", "y"], *([cell, beside] for cell in column)]}), "t.xlsx")
    assert (cells(table)[0], codes(table)) == ("3034", ["ambiguous-number"])


@pytest.mark.parametrize(
    ("name", "written", "meant", "findings"),
    [
        ("x", "4,1|5,9 H|2,9 L|6,1*|7 HH", "4.1|5.9|2.9|6.1|7", ["laboratory-flags"]),
        ("x (mg/L)", "4|59 H|80 H", "4|59|80", ["laboratory-flags"]),
        ("x", "4 mmol/L|6 mmol/L H", "4|6", ["laboratory-flags"]),
        ("x", "2,9 L|3,1 L", "2.9|3.1", []),
        ("x", "500 mL|700 mL|1,2 L", "500|700|", ["mixed-units"]),
        ("x", "36,5°|37,2 °C|38°", "36.5|37.2|38", []),
        ("x", "36,5 °C|37 °C|99 °F", "36.5|37|", ["mixed-units"]),
    ],
)
def test_flags_and_units(read_cells, cells, codes, name, written, meant, findings):
    table = read_cells(written.split("|"), name=name)
    assert (cells(table, name), codes(table)) == (meant.split("|"), findings)


PATIENTS = "".join(f"P{at},{age},M\n" for at, age in enumerate([48, 72, 63, 55, 81, 70, 66]))


def test_section_headings_are_not_patients(read):
    text = f"name,age,sex\nCASI,,\n{PATIENTS}Gruppo 2,,\nP8,,\nP9,50,F\nP10,51,F\nP11,57,F\n"
    table = read(text)
    (finding,) = table.findings
    assert (finding.code, finding.details["rows"], len(table)) == ("section-rows", [2, 10], 11)
    assert len(read(text, answers(finding)[0])) == 13


@pytest.mark.parametrize(("last", "rows"), [("65.0", 7), ("65", 8), ("64.5", 8)])
def test_a_mean_without_a_label_is_not_a_patient(read, codes, last, rows):
    table = read(f"name,age,sex\n{PATIENTS},{last},\n")
    assert (len(table), "totals-row" in codes(table)) == (rows, rows == 7)


def test_whole_rows_in_one_column_are_reported(open_bytes, read, codes):
    pasted = xlsx({"s": [[line] for line in f"name,age,sex\n{PATIENTS}".split()]})
    assert codes(open_bytes(pasted, "t.xlsx")) == ["one-column"]
    assert codes(read('"age" "sex"\n"1" 48 "M"\n"2" 72 "F"\n')) == ["one-column"]


def test_a_study_is_not_called_damaged(open_bytes):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("objects.json", "[]")
    with pytest.raises(InputError, match="is a ClinDesk study"):
        open_bytes(data.getvalue(), "t.clindesk")


@pytest.mark.parametrize(("tick", "no"), [("x", "no"), ("1", "0")])
def test_a_column_of_ticks_asks_whether_empty_means_no(read_cells, cells, codes, tick, no):
    written = [tick, "", "n.d.", tick, ""]
    finding = read_cells(written).findings[0]
    assert (finding.code, finding.severity) == ("empty-or-no", "warning")
    table = read_cells(written, answers(finding)[0])
    assert cells(table) == [tick, no, "", tick, no]
    assert "empty-or-no" not in codes(table)

"""A table written in random conventions reads back as it was."""

import csv
import datetime
import io
from decimal import Decimal

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from clindesk.tables.build import build_table
from clindesk.tables.export import xlsx_bytes
from clindesk.tables.readers.read import read_sheet

NAMES = ["code", "Età", "marker, µmol", "seen", "esito"]
PATIENTS = st.lists(
    st.tuples(
        st.integers(18, 99),
        st.none() | st.decimals(-50, 3_000_000, places=2),
        st.dates(datetime.date(1941, 1, 1), datetime.date(2030, 1, 1)),
        st.sampled_from(["sì", "no", "None", 'a "b"; c']),
    ),
    min_size=3,
    max_size=25,
).map(lambda rows: [*rows, (50, Decimal("0.25"), datetime.date(2018, 3, 28), "no")])
CONVENTIONS = st.fixed_dictionaries(
    {
        "container": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252", "xlsx"]),
        "separator": st.sampled_from(",;\t|"),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        "marks": st.sampled_from([("", "."), ("", ","), (",", "."), (".", ","), ("\xa0", ",")]),
        "unit": st.sampled_from(["", "%", " mg/dL"]),
        "missing": st.sampled_from(["", "NA", "n.d.", "-", "?", ".", "#N/A"]),
        "date": st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y"]),
        "above": st.sampled_from([[], [["Studio 1, Città"], []], [["Date:", "2024-01-31"]]]),
        "units": st.sampled_from([[], [["", "years", "", "", ""]]]),
        "below": st.sampled_from([[], [[], ["Total", "", "12", "", ""]], [[""] * 5]]),
        "pad": st.sampled_from(["", " "]),
    }
)


def written(patients, way):
    def number(value):
        marks = dict(zip(map(ord, ",."), way["marks"], strict=True))
        return way["missing"] if value is None else f"{value:,f}".translate(marks) + way["unit"]

    body = [
        [f"{at:04}", age, number(marker), seen.strftime(way["date"]), label + way["pad"]]
        for at, (age, marker, seen, label) in enumerate(patients)
    ]
    rows = [*way["above"], NAMES, *way["units"], *body, *way["below"]]
    if way["container"] == "xlsx":
        return xlsx_bytes({"s": (rows[0], rows[1:])})
    text = io.StringIO()
    csv.writer(
        text, delimiter=way["separator"], lineterminator=way["line_end"], quoting=way["quoting"]
    ).writerows(rows)
    return text.getvalue().encode(way["container"])


@settings(max_examples=200)
@given(PATIENTS, CONVENTIONS)
def test_round_trip(tmp_path_factory, cells, patients, way):
    path = tmp_path_factory.getbasetemp() / "round-trip.txt"
    path.write_bytes(written(patients, way))
    table = build_table(read_sheet(path))
    ages, markers, dates, labels = zip(*patients, strict=True)
    assert [column.name for column in table.columns] == NAMES
    assert [c.kind for c in table.columns] == ["identifier", "number", "number", "date", "category"]
    assert cells(table, "code") == [f"{at:04}" for at in range(len(patients))]
    assert table.columns[1].values.tolist() == list(ages)
    np.testing.assert_array_equal(table.columns[2].values, np.array(markers, float))
    assert cells(table, "seen") == [date.isoformat() for date in dates]
    assert cells(table, "esito") == list(labels)
    assert {finding.severity for finding in table.findings} <= {"note"}


@settings(max_examples=200)
@given(
    st.lists(st.integers(1, 2_000_000), min_size=2, max_size=6),
    st.sampled_from([0, 3]),
    st.sampled_from([",.", ".,"]),
)
def test_a_number_is_right_or_questioned(read_cells, codes, digits, places, marks):
    values = [number / 10**places for number in digits]
    spelt = [f"{value:,.{places}f}".translate(str.maketrans(",.", marks)) for value in values]
    table = read_cells(spelt)
    assert table.column("x").values.tolist() == values or codes(table) == ["ambiguous-number"]

"""Every row of a file is a patient, or is named in a finding."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clindesk.tables.cleaning.recipe import IncludeRows
from clindesk.text import InputError

HEADER = ["age", "ward", "crp", "died"]
PATIENTS = [
    [str(40 + at * 7 % 31), "AB"[at % 2], f"{at % 9}.5", str(at % 3 % 2)] for at in range(24)
]


def text_of(*rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


@given(
    st.sets(st.integers(1, 23), min_size=1, max_size=9), st.integers(0, 3), st.sampled_from(",;\t")
)
def test_ditto_marks_swallow_no_row(read, dittos, column, separator):
    rows = [list(row) for row in PATIENTS]
    for at in dittos:
        rows[at][column] = '"'
    table = read(text_of(HEADER, *rows, separator=separator))
    (found,) = (each for each in table.findings if each.code == "stray-quotes")
    assert (len(table), found.details["rows"]) == (24, sorted(at + 2 for at in dittos))


def test_two_unrelated_quotation_marks_swallow_no_row(read, codes):
    rows = [list(row) for row in PATIENTS]
    rows[3][1], rows[9][1] = '"A', 'B"'
    table = read(text_of(HEADER, *rows))
    assert len(table) == 24 and "stray-quotes" in codes(table)


@pytest.mark.parametrize("note", ["fever,\ncough, rash, pain", "a\nb\nc\n\nd", 'said "no",\nleft'])
def test_a_note_of_several_lines_is_one_cell(read, cells, codes, note):
    csv.writer(text := io.StringIO()).writerows(
        [[*HEADER, "x"], *([*row, note] for row in PATIENTS)]
    )
    table = read(text.getvalue())
    assert (cells(table), codes(table)) == ([" ".join(note.split())] * 24, [])


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("name", ["{}", '"{}"', '"case_{}"'])
def test_row_names_with_nothing_above_them(read, cells, codes, separator, name):
    rows = [[name.format(3 * at + 1), *row] for at, row in enumerate(PATIENTS)]
    table = read(text_of(HEADER, *rows, separator=separator))
    assert [cells(table, column) for column in HEADER] == list(
        map(list, zip(*PATIENTS, strict=True))
    )
    assert (codes(table), len(table.columns)) == (["row-names"], 4)


def test_a_decimal_comma_in_every_row_is_not_taken_for_row_names(read):
    rows = [[str(at), str(60 + at % 5), "5", "yes"] for at in range(24)]
    with pytest.raises(InputError, match="Row 2 has 4 cells"):
        read(text_of(["id", "weight", "y"], *rows))


@pytest.mark.parametrize(
    ("foot", "left_out"),
    [
        ("\n1,3,2,2\n0.025,0.075,0.05,0.05\n", [27, 28]),
        ("\nEmpty,0,0,0\n", [27]),
        ("24,24,24,24\n", [26]),
        ("54.2,,4.1,0.33\n9.1,,2.6,0.48\n", [26, 27]),
        ("\n61,A,2.5,1\n", []),
        ("\n61,,2.5,9\n", []),
        ("61,2,2.5,1\n", []),
    ],
)
def test_summaries_with_no_label_are_not_patients(read, foot, left_out):
    text = text_of(HEADER, *PATIENTS) + foot
    table, written = read(text), 24 + len(foot.split())
    named = [
        row
        for each in table.findings
        if each.code == "summary-rows"
        for row in each.details["rows"]
    ]
    assert (named, len(table)) == (left_out, written - len(left_out))
    assert len(read(text, IncludeRows(tuple(left_out)))) == written


@given(
    st.lists(st.sampled_from(["Heart study", "By:,Dr Rossi", "", "Before,,After,"]), max_size=3),
    st.lists(
        st.sampled_from(["years,,mg/L,", "Age,Ward name,Last CRP,Died?", ",,,class"]), max_size=3
    ),
    st.lists(st.sampled_from(["", "Total,,99,8", "* at home", "1,3,2,2", "1,2,3,4,5"]), max_size=3),
)
def test_no_row_goes_without_a_word(read, above, below, foot):
    lines = [*above, ",".join(HEADER), *below, *map(",".join, PATIENTS), *foot]
    table = read("\n".join(lines))
    named = {
        row for each in table.findings if not each.columns for row in each.details.get("rows", ())
    }
    known = {table.assumed.header_row, *table.file_rows.tolist(), *named}
    assert {number for number, line in enumerate(lines, 1) if line} <= known

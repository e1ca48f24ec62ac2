"""A second sheet's cells reach the right patients, and no row is added or lost."""

import numpy as np
import pandas as pd
import pytest

from clindesk.tables.build import cells_as_written
from clindesk.tables.cleaning.recipe import EditCell, Join, Recipe, Replay
from clindesk.tables.readers.read import sheet_from_text
from clindesk.text import InputError

WARD = "id,age,surgery\nA1,50,2020-03-10\nA2,61,2020-06-01\nA3,72,2020-09-20\n,44,2020-01-01\n"
LABS = (
    "id,taken,crp\nA1,2020-03-11,9\nA1,2020-03-10 16:30,2\nA1,2020-01-05,1\nA1,,7\n"
    "A2,2020-07-01,8\nZ9,2020-01-01,5\n,2020-01-01,6\n"
)


def joining(text, **more):
    return Join(sheet_from_text(text, "labs.csv"), "id", "id", **more)


def named(table, code):
    return [one.details["codes"] for one in table.findings if one.code == code]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"take": "first"}, ["9", "8"]),
        ({"take": "first", "date": "taken"}, ["1", "8"]),
        ({"take": "first", "date": "taken", "start": "surgery"}, ["1", ""]),
        ({"take": "last", "date": "taken", "start": "surgery"}, ["2", ""]),
        ({"take": "last", "date": "taken"}, ["9", "8"]),
    ],
)
def test_one_row_is_taken_by_the_rule(read, cells, codes, rule, expected):
    table = read(WARD, joining(LABS, **rule))
    assert cells(table, "crp") == [*expected, "", ""]
    assert named(table, "join-unmatched") == [["A3", ""]]
    assert (named(table, "join-unused"), named(table, "join-repeated")) == ([["Z9", ""]], [["A1"]])
    assert named(table, "join-only-later") == [["A2"]] * ("start" in rule)
    assert ("join-later-rows" in codes(table)) == (rule == {"take": "last", "date": "taken"})


def test_repeated_rows_are_a_question_but_mere_copies_are_not(read, codes):
    (question,) = (one for one in read(WARD, joining(LABS)).findings if one.is_question)
    assert [(each.take, each.start) for each in question.answers] == [
        ("last", "surgery"),
        ("first", "surgery"),
        ("last", ""),
    ]
    assert "join-which-row" not in codes(read(WARD, joining("id,crp\nA1,2\nA2,3\nA1,2\n")))


def test_the_last_row_up_to_the_start_is_that_of_pandas(read):
    rng, day = np.random.default_rng(0), pd.Timestamp("2020-01-01")
    ward = pd.DataFrame({"id": rng.integers(60, size=150), "days": rng.integers(900, size=150)})
    labs = pd.DataFrame({"id": rng.integers(70, size=300), "days": rng.permutation(900)[:300]})
    labs["crp"] = rng.random(300).round(4)
    expected = pd.merge_asof(
        ward.reset_index().sort_values("days"), labs.sort_values("days"), on="days", by="id"
    ).sort_values("index")

    def text(frame, name):
        dates = {name: day + pd.to_timedelta(frame["days"], "D")}
        return frame.drop(columns="days").assign(**dates).to_csv(index=False)

    step = joining(text(labs, "taken"), take="last", date="taken", start="surgery")
    found = read(text(ward, "surgery"), step).column("crp").values
    np.testing.assert_array_equal(found, expected["crp"])


@pytest.mark.parametrize(
    ("own", "other", "expected"),
    [
        (["007", "012", "100"], ["12", "7.0", "100"], ["1", "0", "2"]),
        (["007", "7", "12"], ["7", "007", "012"], ["1", "0", ""]),
        (["ab-1", " È2", "NA"], ["NA", "AB-1 ", "è2"], ["1", "2", ""]),
    ],
)
def test_codes_match_as_a_spreadsheet_leaves_them(read, cells, own, other, expected):
    def text(name, codes):
        return f"id,{name}\n" + "".join(f"{code},{at}\n" for at, code in enumerate(codes))

    assert cells(read(text("age", own), joining(text("x", other)))) == expected


def test_joined_columns_are_corrected_named_and_reported_like_any_other(read, cells):
    step = joining("Labs\n\nid,age,crp\nA2,60,3\nA4,40,high\nA1,49,5\nA5,1,1\nA6,2,2\nA7,3,4\n")
    table = read(WARD, step, EditCell(4, "id", "A4"), EditCell(2, "age (labs.csv)", 50.0))
    assert cells(table, "age (labs.csv)") == ["50", "60", "40", ""]
    (unreadable,) = (one for one in table.findings if one.code == "unreadable-numbers")
    assert unreadable.details["rows"] == [5]
    written = cells_as_written(sheet_from_text(WARD, "t.csv"), Recipe(steps=(step,)), {"crp"})
    assert written == {"crp": ["5", "3", "", ""]}
    assert not Replay(Recipe(steps=(step,))).steps


@pytest.mark.parametrize("other", ["id,crp\nB1,2\nB2,3\n", "code,crp\nA1,2\nA2,3\n"])
def test_a_join_that_finds_nobody_is_refused(read, other):
    with pytest.raises(InputError, match=r"labs\.csv"):
        read(WARD, joining(other))

import pytest

from clindesk.tables.cleaning.derivations import Bands, Logarithm
from clindesk.tables.cleaning.recipe import (
    DeclareMissing,
    KeepRows,
    MergeLevels,
    OutcomeByClasses,
    OutcomeByCutoff,
    Recipe,
    Replay,
    SetDecimal,
    SetKind,
)
from clindesk.text import InputError

TEXT = """x;stage;ward;seen
7;1;north;2020-01-31
999,0;2;south;2020-06-30 10:00
<7;3;east;2021-01-01
;3;north;
lost;1;;2021-05-05
8,5;2;south;2022-02-02
"""


def test_a_declared_code_is_missing_wherever_the_step_stands(read, cells):
    steps = OutcomeByCutoff("x", "high", 7), DeclareMissing("X", ("999",))
    for order in (steps, steps[::-1]):
        table = read(TEXT, *order)
        assert cells(table) == ["7", "", "7", "", "", "8.5"]
        assert cells(table, "high") == ["≥ 7", "", "< 7", "", "", "≥ 7"]
        assert table.column("high").source == "x"


def test_the_cutoff_can_belong_to_the_low_class(read, cells):
    table = read(TEXT, OutcomeByCutoff("x", "y", 7, False, "ill", "well"))
    assert cells(table, "y") == ["well", "ill", "well", "", "", "ill"]


def test_a_limit_has_no_class_band_or_place_at_a_cutoff_beyond_it(read, cells):
    exact = [f"{value}.5" for value in range(10, 40)]
    text = "\n".join(["x;y", *(f"{cell};1" for cell in ("<7", "≤7", ">50", "≥50", *exact))])

    def classes(cutoff, is_high=True):
        return "|".join(
            cells(read(text, OutcomeByCutoff("x", "z", cutoff, is_high, "H", "L")), "z")[:4]
        )

    assert [*map(classes, (0, 5, 7, 50, 60))] == ["H|H|H|H", "||H|H", "L||H|H", "L|L|H|H", "L|L||"]
    assert [classes(7, False), classes(50, False)] == ["L|L|H|H", "L|L|H|"]
    assert cells(read(text, Bands("z", "x", (5, 20))), "z")[:4] == ["", "", "≥ 20", "≥ 20"]
    logged = read(text, Logarithm("ln", "x"), Bands("z", "ln", (1.5,)))
    assert cells(logged, "z")[:4] == ["", "", "≥ 1.5", "≥ 1.5"]
    assert cells(read(text, KeepRows("x", ">=", bound=5))) == ["50", "50", *exact]
    for step in (
        Bands("z", "x", (5, 20)),
        KeepRows("x", "<", bound=60),
        OutcomeByCutoff("x", "z", 5),
    ):
        (asked,) = (finding for finding in read(text, step).findings if finding.is_question)
        assert (asked.code, asked.details["rows"]) == ("beyond-cutoff", 2)
    assert not any(one.is_question for one in read(text, Bands("z", "x", (8, 20))).findings)


def test_an_outcome_by_merging_classes(read, cells):
    table = read(TEXT, OutcomeByClasses("stage", "late", {"no": ("1",), "yes": ("3",)}))
    assert cells(table, "late") == ["no", "", "yes", "yes", "no", ""]
    assert (table.column("late").source, table.column("stage").kind) == ("stage", "number")


def test_merging_and_renaming(read, cells):
    table = read(
        TEXT,
        MergeLevels("ward", ("SOUTH", "east"), "other"),
        MergeLevels("ward", ("north",), "N"),
        MergeLevels("stage", ("1",), "early"),
    )
    assert cells(table, "ward") == ["N", "other", "other", "N", "", "other"]
    assert table.column("stage").levels == ("2", "3", "early")


@pytest.mark.parametrize(
    ("step", "rows"),
    [
        (KeepRows("x", ">=", bound=7), [1, 2, 6]),
        (KeepRows("x", "<", bound=7), [3]),
        (KeepRows("x", "present"), [1, 2, 3, 6]),
        (KeepRows("ward", "in", ("North",)), [1, 4]),
        (KeepRows("ward", "not-in", ("north",)), [2, 3, 5, 6]),
        (KeepRows("stage", "in", ("1", "3")), [1, 3, 4, 5]),
        (KeepRows("seen", "<=", bound="2020-06-30"), [1, 2]),
    ],
)
def test_keeping_rows(read, step, rows):
    table = read(TEXT, step)
    assert (table.data_rows.tolist(), table.rows_read) == (rows, 6)
    assert table.file_rows.tolist() == [row + 1 for row in rows]


def test_a_filter_renumbers_levels_and_unreadable_cells(read, cells):
    table = read(TEXT, KeepRows("stage", "<", bound=3))
    assert table.column("ward").levels == ("north", "south")
    assert cells(table, "ward") == ["north", "south", "", "south"]
    assert table.file_rows[table.column("x").unreadable_rows].tolist() == [6]


def test_numbers_as_categories(read_cells):
    table = read_cells(["10", "2,0", "2", "NA", "1,5"], SetKind("x", "category"))
    assert (table.column("x").levels, table.column("x").missing) == (("1.5", "2", "10"), 1)


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (SetKind("absent", "number"), "“absent”"),
        (OutcomeByCutoff("ward", "y", 1), "does not hold numbers"),
        (OutcomeByCutoff("x", "Ward", 1), "name of its own"),
        (KeepRows("x", ">", bound=1e6), "No row"),
        (KeepRows("seen", ">", bound="01/02/2020"), "not a clear date"),
    ],
)
def test_a_step_that_cannot_apply_says_why(read, step, cause):
    with pytest.raises(InputError, match=cause):
        read(TEXT, step)


def test_replay_on_a_second_table(read, cells):
    study = Recipe(
        header_row=3,
        decimal=",",
        steps=(
            SetDecimal("x", ","),
            DeclareMissing("x", ("999",)),
            MergeLevels("ward", ("east",), "south"),
            OutcomeByCutoff("absent", "y", 1),
        ),
    )
    replay = Replay(
        study,
        names={"marker": "x"},
        kinds={"stage": "category", "empty": "number"},
        levels={"ward": ("north", "south")},
    )
    text = "Ward,x,Marker,stage,empty\nEAST,5,999,1,\nNORTH,6,1.234,2,\n"
    table = read(text, replay=replay)
    assert (cells(table), cells(table, "x (2)")) == (["", "1.234"], ["5", "6"])
    assert cells(table, "ward") == ["south", "north"]
    assert (table.column("stage").kind, table.column("empty").kind) == ("category", "number")
    assert table.find("y") is None


def test_a_missing_code_with_a_thousands_point_spares_the_decimal_like_it(read_cells, cells):
    table = read_cells(["1", "1.000", "1000", "2.500,5"], DeclareMissing("x", ("1.000",)))
    assert cells(table) == ["1", "", "", "2500.5"]

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from clindesk.study import updating
from clindesk.study.planning import first_plan
from clindesk.study.study import Study
from clindesk.study.updating import update
from clindesk.tables.build import build_table
from clindesk.tables.cleaning import recipe as steps
from clindesk.tables.cleaning.derivations import Logarithm
from clindesk.tables.cleaning.recipe import DropRows, EditCell, Recipe
from clindesk.tables.readers.read import sheet_from_text
from clindesk.text import InputError
from tests.engine.making import patients

FIRST_ROW = 2  # in the file, below the header


def sheet_of(frame):
    return sheet_from_text(frame.to_csv(index=False), "ward.csv")


def study_on(frame, *cleaning):
    sheet, recipe = sheet_of(frame), Recipe(steps=cleaning)
    table = build_table(sheet, recipe)
    return Study(sheet, recipe, table, first_plan(table))


@pytest.fixture(params=["with codes", "by content"])
def ward(request):
    frame = patients(60)
    frame.insert(0, "height", np.arange(60) * 23 % 61 + 140.5)
    frame.insert(0, "weight", np.arange(60) * 37 % 61 + 45.5)
    if request.param == "with codes":
        frame.insert(0, "patient_id", [f"P{n:03}" for n in range(60)])
    return frame


def test_corrections_follow_their_rows_through_a_sorted_and_longer_file(ward):
    others = (Logarithm("ln age", "age"), steps.LabelColumn("age", "Age", "years"))
    old = study_on(
        ward[:40], EditCell(FIRST_ROW + 7, "age", 33.0), DropRows((FIRST_ROW + 9,)), *others
    )
    new = ward.drop([3]).sort_values("noise")
    found = update(old, sheet_of(new))
    assert (len(found.added), found.removed, found.edited) == (20, (FIRST_ROW + 3,), ())
    assert not found.lapses

    new.loc[7, "age"] = 33
    fresh = study_on(new.drop([9]), *others)
    assert found.study.plan == fresh.plan
    for one, other in zip(found.study.table.columns, fresh.table.columns, strict=True):
        assert one.holds_the_same_as(other)


def test_steps_that_no_longer_apply_are_named_and_dropped(ward):
    cleaning = (
        EditCell(FIRST_ROW + 1, "age", 33.0),
        EditCell(FIRST_ROW + 2, "age", 34.0),
        Logarithm("ln marker", "marker"),
        steps.DeclareMissing("age", ("999",)),
    )
    new = ward.drop([2]).drop(columns="marker").assign(bmi=np.arange(59) % 7 + 20.5)
    new.loc[1, "age"], new.loc[5, "ward"] = 35, "south"
    found = update(study_on(ward, *cleaning), sheet_of(new))
    assert {lapse.step: lapse.reason for lapse in found.lapses} == {
        cleaning[0]: updating.CELL_CHANGED,
        cleaning[1]: updating.ROW_GONE,
        cleaning[2]: updating.COLUMN_GONE,
    }
    assert found.study.recipe.steps == found.idle == cleaning[3:]
    assert found.edited_cells == {"age": 1, "ward": 1}
    assert (found.new_columns, found.lost_columns) == (("bmi",), ("marker",))
    assert found.new_levels == {"ward": ("south",)}
    assert found.lost_roles == ("marker", "ln marker")
    assert found.study.plan.roles.predictors == ("weight", "height", "age", "noise", "ward")


def test_a_new_code_is_a_new_category_where_numbers_are_classes():
    frame = patients(60).assign(smoker=[0, 1] * 30, outcome=[0, 1, 2] * 20)
    old = study_on(frame)
    frame.loc[0, ["smoker", "outcome", "age"]] = 9
    assert update(old, sheet_of(frame)).new_levels == {"outcome": ("9",), "smoker": ("9",)}


def test_a_correction_never_lands_on_another_visit():
    frame = pd.DataFrame({"patient": np.repeat([f"P{n}" for n in range(20)], 3)}).join(patients(60))
    old = study_on(frame.drop([3]), EditCell(FIRST_ROW + 3, "age", 33.0))  # the frame's row 4
    ages = update(old, sheet_of(frame)).study.table.column("age").values
    assert np.flatnonzero(ages != frame["age"]).tolist() == [4]


def test_runs_keep_their_rows_and_an_update_can_be_undone(compared):
    found = update(compared.study, sheet_of(patients(120, classes=3)))
    state = compared.with_update(found.study)
    assert (len(state.study.table), len(state.run.result.table)) == (120, 90)
    assert not state.run.saw(state.study)
    assert state.undone().study is compared.study
    assert state.undone().redone().study is state.study


def test_a_table_without_the_class_to_detect_is_refused(study):
    roles = replace(study.plan.roles, positive="zeta")
    with pytest.raises(InputError, match="zeta"):
        update(replace(study, plan=replace(study.plan, roles=roles)), sheet_of(patients(60)))

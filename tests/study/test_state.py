"""The rules for changing a study."""

from dataclasses import replace

from clindesk.study.planning import preview, with_predictors
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.read import sheet_from_text
from tests.engine.making import patients


def checked(state):
    return state.with_preview(preview(state.study.table, state.study.plan, state.reusable))


def without_ward(state):
    frame = patients(90, classes=3).drop(columns="ward")
    sheet = sheet_from_text(frame.to_csv(index=False), "ward.csv")
    return state.with_table(sheet, Recipe(), build_table(sheet))


def test_only_a_real_change_is_unsaved(opened, study, result):
    assert not opened.unsaved
    assert opened.with_plan(replace(study.plan)) is opened
    assert not checked(opened).with_arriving(study, result).unsaved
    assert opened.with_plan(replace(study.plan, metric="accuracy")).unsaved
    assert opened.with_result(study, result).unsaved


def test_an_arriving_run_is_displayed_and_is_not_yet_a_run(compared, study, result, other_result):
    arriving = compared.with_arriving(study, other_result)
    assert (arriving.displayed.result, arriving.run.result) == (other_result, result)
    finished = arriving.with_result(study, other_result)
    assert [run.result for run in finished.runs] == [result, other_result]
    assert finished.displayed is finished.run is finished.runs[1]


def test_the_same_run_again_goes_back_to_its_twin(compared, study, result, other_result):
    again = compared.with_result(study, other_result).with_result(study, replace(result))
    assert (len(again.runs), again.run) == (2, compared.run)


def test_a_run_is_no_twin_on_another_table_or_version_or_after_a_failure(compared, study, result):
    cleaned = replace(study, recipe=Recipe(header_row=1))
    assert len(compared.with_result(cleaned, result).runs) == 2
    assert len(compared.with_result(study, replace(result, versions={"numpy": "9"})).runs) == 2
    failed = compared.with_run_changed(0, result=replace(result, failures={"tree": None}))
    assert len(failed.with_result(study, result).runs) == 2


def test_a_run_cut_short_leaves_only_its_fits(opened, study, result):
    half = replace(result, evaluations={"logistic": result.evaluations["logistic"]})
    stopped = opened.with_arriving(study, half).cut_short(study)
    assert (stopped.displayed, stopped.reusable, stopped.unsaved) == (None, [half], False)
    assert stopped.with_result(study, result).reusable == [result]


def test_a_run_cut_short_in_its_permutation_test_is_kept_without_it(opened, study, result):
    testing = replace(result, plan=replace(result.plan, permutations=99))
    stopped = opened.with_arriving(study, testing).cut_short(study)
    assert stopped.run.result.plan == result.plan
    assert stopped.arriving is None


def test_a_run_is_stale_while_the_set_up_differs(compared, study, other_result):
    assert not checked(compared).stale
    changed = checked(compared.with_plan(replace(study.plan, metric="accuracy")))
    assert changed.stale
    assert not changed.with_arriving(changed.study, other_result).stale
    assert not checked(changed.with_plan(study.plan)).stale
    assert checked(without_ward(compared)).stale


def test_the_check_of_an_earlier_set_up_is_dropped(opened, study):
    late = preview(study.table, study.plan, [])
    assert opened.with_preview(late).preview is late
    changed = opened.with_plan(replace(study.plan, metric="accuracy"))
    assert changed.with_preview(late).preview is None


def test_choices_of_predictors_carry_over_to_another_table(opened, study):
    unticked = opened.with_plan(with_predictors(study.table, study.plan, ["noise"], used=False))
    assert without_ward(unticked).study.plan.roles.predictors == ("age", "marker")


def test_reporting_carries_over_as_far_as_the_next_table_allows(compared, other_result):
    state = without_ward(compared.with_reporting(title="Ward", subgroups=("ward", "age")))
    state = state.with_result(state.study, replace(other_result, table=state.study.table))
    assert (state.run.reporting.title, state.run.reporting.subgroups) == ("Ward", ("age",))
    assert state.runs[0].reporting.subgroups == ("ward", "age")


def test_no_run_is_given_a_subgroup_that_its_table_lacks(opened, study, result):
    narrow = without_ward(opened)
    first = narrow.with_result(narrow.study, replace(result, table=narrow.study.table))
    assert first.with_reporting(subgroups=("ward",)) is first
    second = first.with_arriving(study, result).with_reporting(subgroups=("ward", "age"))
    assert second.displayed.reporting.subgroups == ("ward", "age")
    assert second.run.reporting.subgroups == ("age",)


def test_detecting_another_class_turns_both_the_run_and_the_set_up(compared, result):
    label = next(
        name for name in result.dataset.target.classes if name != result.plan.roles.positive
    )
    turned = checked(compared.detecting(label))
    target = turned.run.result.dataset.target
    assert target.classes[target.positive] == label
    assert turned.run.result.evaluations is result.evaluations
    assert not turned.stale

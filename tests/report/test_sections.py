import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.registry import metrics_for
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.subgroups import levels, subgroups
from clindesk.report.blocks import Grid
from clindesk.report.figures.matrices import whole_counts
from clindesk.report.figures.performance import Series, roc_plot
from clindesk.report.figures.shapes import Matrix, Plot, Style
from clindesk.report.figures.styles import thinned
from clindesk.report.sections.comparison.confusion import confusion_section, rows_in_cell
from clindesk.report.sections.comparison.measures import measures_section
from clindesk.report.sections.comparison.roc import curves_section
from clindesk.report.sections.patients import patients_section
from clindesk.report.sections.usefulness import (
    calibration_section,
    decision_section,
    threshold_section,
)
from clindesk.tables.table import Column


def of_kind(section, kind):
    return [block for block in section.blocks if isinstance(block, kind)]


@pytest.mark.parametrize("case", ["usual", "grouped", "classes", "hold-out"])
def test_the_rows_listed_for_a_cell_add_up_to_its_count(assessed, case):
    a = assessed(case)
    for matrix in of_kind(confusion_section(a), Matrix):
        for (true, called), count in np.ndenumerate(a.confusion(matrix.key)):
            header, rows = rows_in_cell(a, matrix.key, true, called)
            shares = [row[header.index("Repeats in this cell")].split("/") for row in rows]
            assert sum(int(n) / int(of) for n, of in shares) == pytest.approx(count)
            shown = next(word for word in matrix.texts[true][called].split() if word[0].isdigit())
            assert abs(int(shown) - count) < 1


def test_a_listed_row_is_that_row_of_the_file(run_of, assessed):
    sheet = run_of("hold-out").sheet
    header, rows = rows_in_cell(assessed("hold-out"), "logistic", 1, 1)
    at = np.array([int(row[0]) - 1 for row in rows])
    assert header[1] == "patient"
    assert sheet.columns[0].cells(at) == [row[1] for row in rows]
    assert set(sheet.columns[4].cells(at)) == {"ill"}


@given(st.lists(st.integers(0, 500), min_size=4, max_size=4).filter(any))
def test_natural_frequencies_add_up_and_stay_close(cells):
    counts = np.reshape(cells, (2, 2))
    scaled = whole_counts(counts, 100)
    assert scaled.sum() == 100
    assert np.abs(scaled - 100 * counts / counts.sum()).max() <= 1


@given(st.lists(st.lists(st.integers(0, 8), min_size=3, max_size=3), min_size=1))
def test_whole_patients_add_up_to_each_class(calls):
    counts = np.zeros((3, 3))
    for row, repeats in enumerate(calls):
        np.add.at(counts[row % 3], np.array(repeats) % 3, 1 / 3)
    whole = whole_counts(counts)
    assert whole.sum(axis=1) == pytest.approx(counts.sum(axis=1))
    assert np.abs(whole - counts).max() < 1


def test_a_model_has_one_roc_curve(assessed):
    a = assessed("usual")
    among_all, alone = (
        of_kind(s(a), Plot)[0].marks[1] for s in (curves_section, threshold_section)
    )
    np.testing.assert_array_equal([among_all.x, among_all.y], [alone.x, alone.y])


@pytest.mark.parametrize("shift", [0, 0.5])
def test_an_area_that_is_not_the_auc_is_explained(shift):
    rows = np.arange(40)
    outcome, folds = rows % 2, rows // 20
    risks = 0.1 + 0.2 * outcome + shift * folds
    predictions = Predictions(outcome, np.c_[1 - risks, risks][None], folds[None], rows, 1)
    plot = roc_plot("", "", [Series("it", Style(0), predictions)])
    assert plot.marks[1].label.startswith("it: AUC 1.00 (")
    assert ("area" in plot.caption) == bool(shift)


def test_the_threshold_moves_the_frequencies(assessed):
    assert (
        "finds 50 of the 50 cases and misses 0"
        in threshold_section(assessed("usual", risk=0)).blocks[0].text
    )
    assert "finds 0 of the 50" in threshold_section(assessed("usual", risk=1)).blocks[0].text


def test_predictive_value_at_a_prevalence_follows_bayes(assessed):
    a = assessed("usual", prevalence=0.1)
    (cleared, alarms), (missed, found) = a.confusion("logistic")
    right, wrong = 0.1 * found / (found + missed), 0.9 * alarms / (alarms + cleared)
    grid = next(b for b in threshold_section(a).blocks if "10% of" in getattr(b, "title", ""))
    assert grid.rows[0][2].startswith(f"{right / (right + wrong):.0%} ")


def test_a_threshold_says_where_it_was_picked(assessed):
    def rule(case):
        return threshold_section(assessed(case, rule="youden")).blocks[1].text

    assert "inside the training folds" in rule("usual")
    assert "optimistic" in rule("leave-one-out")


def test_net_benefit_is_claimed_for_a_signal_and_not_for_noise(assessed):
    assert "does clearly better than treating" in decision_section(assessed("usual")).blocks[0].text
    assert decision_section(assessed("noise")).blocks[0].text.startswith("At no threshold")


def test_risks_come_with_what_undermines_them(assessed):
    balanced = assessed("wide")
    evaluation = replace(balanced.result.evaluations["logistic"], weights_undone=False)
    older = Assessment(replace(balanced.result, evaluations={"logistic": evaluation}))
    assert "Class balancing" in calibration_section(older).blocks[1].text
    assert "Class balancing" not in repr(calibration_section(balanced))
    assert calibration_section(assessed("leak")).blocks[1].severity == "serious"


def test_a_subgroup_auc_is_that_of_its_rows(assessed):
    a = assessed("hold-out", subgroups=("WARD",))
    result, predictions = a.result, a.predictions("logistic")
    ward = result.table.column("ward")
    names = np.array(
        [ward.label(v) for v in ward.values[result.dataset.rows[result.splits.tested]]]
    )
    found = subgroups(a, "logistic")
    assert {one.level for one in found} == set(ward.levels)
    for one in found:
        rows = names == one.level
        expected = roc_auc_score(predictions.outcome[rows], predictions.risks[0, rows, 1])
        assert one.estimates["auc"].value == pytest.approx(expected)


def test_no_patient_becomes_a_subgroup(assessed):
    found = subgroups(assessed("grouped", subgroups=("patient",)), "tree")
    assert [one.level for one in found] == ["(other)"]


@given(st.lists(st.integers(-(10**6), 10**6).map(lambda n: n / 1000) | st.just(np.nan), min_size=1))
def test_levels_share_out_every_row_once(values):
    rows = np.arange(len(values))
    found = levels(Column("x", "number", np.array(values)), rows, rows)
    assert (np.sum([inside for _, inside in found], axis=0) == 1).all()


def test_ages_fall_into_round_bands():
    rows = np.arange(60)
    found = levels(Column("age", "number", rows + 31.0), rows, rows)
    assert [name for name, _ in found] == ["< 50", "50 to < 70", "≥ 70"]


def test_every_measure_is_listed_for_everyone_with_help(assessed):
    grids = [g for g in of_kind(measures_section(assessed("scores")), Grid) if g.row_help]
    assert sum(len(grid.header) - 1 for grid in grids) == 6
    assert {(len(grid.rows), len(grid.row_help)) for grid in grids} == {
        (len(metrics_for(None)),) * 2
    }


def test_the_flow_counts_rows_and_patients(assessed):
    flow, described = patients_section(assessed("grouped")).blocks
    numbers = [re.findall(r"\d+", line) for line in flow.in_words()]
    assert numbers[:3] == [["120"], ["1"], ["1"]] and set(numbers[3]) == {"119", "40"}
    assert described.header[1] == "All\n40 patients"


def test_characteristics_are_by_outcome_and_bounded(assessed):
    dataset = assessed("usual").result.dataset
    age = patients_section(assessed("usual")).blocks[1].rows[0]
    assert float(age[3].split()[0]) == np.nanmedian(dataset.x[dataset.target.outcome == 1, 0])
    assert age[4] == "1"
    assert len(patients_section(assessed("wide")).blocks[1].rows) < 20


def test_thinning_keeps_a_curve_and_its_area():
    steps = np.random.RandomState(0).rand(20_000) < np.linspace(0.95, 0.05, 20_000)
    x, y = (np.append(0, n.cumsum()) / n.sum() for n in (~steps, steps))
    few_x, few_y = thinned(x, y)
    assert len(few_x) < 500
    assert np.trapezoid(few_y, few_x) == pytest.approx(np.trapezoid(y, x), abs=1e-3)

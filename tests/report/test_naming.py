"""Labels, reference levels and yes/no columns in a report, and the steps that it may not quote."""

from dataclasses import replace

import numpy as np
import pytest

from clindesk.engine.analyses.interpretation import effects, rows_by_node
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.jobs.job import Job
from clindesk.report.bedside.equation import equation_rows
from clindesk.report.document import build_report
from clindesk.report.estimates import rows_are_patients
from clindesk.report.figures.effects import effect_name
from clindesk.report.figures.tree import tree_diagram
from clindesk.report.sections.model.tree import tree_path
from clindesk.report.sections.patients import patients_section
from clindesk.study.study import Run, Study, shared_model
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import (
    DropRows,
    EditCell,
    KeepRows,
    LabelColumn,
    NameLevels,
    Recipe,
)
from clindesk.tables.readers.read import sheet_from_text
from tests.engine.making import patients, plan_of

STEPS = (
    LabelColumn("age", "Age at entry", "years"),
    NameLevels("grade", (("3", "severe"), ("2", "moderate"), ("1", "mild")), "severe"),
    EditCell(77, "age", 61.8273),
    DropRows((93,)),
    KeepRows("patient_id", "not-in", ("ZX0040",)),
)


@pytest.fixture(scope="module")
def finished(shared_pool):
    frame, random = patients(200), np.random.default_rng(1)
    ill = frame["outcome"] == "yes"
    frame.insert(0, "patient_id", [f"ZX{n:04}" for n in range(200)])
    frame.insert(1, "smoker", (ill ^ (random.random(200) < 0.15)).astype(int))
    frame.insert(1, "side", random.choice([-1, 1], 200))
    frame.insert(1, "grade", random.choice([1, 2, 3], 200, p=[0.6, 0.25, 0.15]))
    sheet, recipe = sheet_from_text(frame.to_csv(index=False), "t.csv"), Recipe(steps=STEPS)
    table = build_table(sheet, recipe)
    return Run(sheet, recipe, run(table, plan_of(table, "logistic", "tree"), Job(shared_pool)))


def test_odds_ratios_compare_the_two_values_and_the_chosen_reference(finished):
    model, dataset = finished.result.evaluations["logistic"].final, finished.result.dataset
    found = {effect_name(model, effect): effect for effect in effects(model, dataset)}
    for name, values in {
        "smoker: yes (1) against no (0)": (0, 1),
        "side: 1 against -1": (-1, 1),
        "grade: mild against severe": (0, 2),
    }.items():
        x = np.repeat(model.preparation.fill[None], 2, axis=0)
        x[:, found[name].predictor] = values
        risks = model.risks(x)
        log_odds = np.log(risks[:, 1] / risks[:, 0])
        assert np.diff(found[name].log_odds) == pytest.approx(np.diff(log_odds))
    assert any(name.startswith("Age at entry, per ") for name in found)


def test_the_tree_asks_whether_it_is_yes_and_sends_those_patients_that_way(finished):
    result = finished.result
    model, x = result.evaluations["tree"].final, result.dataset.x
    root = tree_diagram(model, result, rows_by_node(model, x), "outcome").root
    at = [predictor.name for predictor in model.predictors].index("smoker")
    smokers = x[:, at] == 1
    assert (root.lines[0], root.children[0].branch) == ("smoker = yes (1)", "yes")
    observed = result.target.is_case[smokers].mean()
    assert root.children[0].shares[1] == pytest.approx(observed, abs=0.06)  # it is shrunk a little
    assert root.children[0].shares[1] > root.shares[1] > root.children[1].shares[1]
    assert tree_path(model, x[smokers][0])[0] == "smoker = yes (1)"
    assert tree_path(model, x[~smokers][0])[0] == "smoker = no (0)"


def test_the_equation_and_the_table_of_patients_use_the_same_words(finished):
    terms = [row[:2] for row in equation_rows(finished.result.evaluations["logistic"].final)[1]]
    assert ("smoker", "yes (1)") in terms and "Age at entry (years)" in repr(terms)
    described = repr(patients_section(Assessment(finished.result, finished.reporting)))
    assert "yes (1)" in described and "Age at entry (years)" in described
    assert described.index("severe") < described.index("moderate") < described.index("mild")


def test_no_step_about_one_patient_reaches_a_report_or_a_model(finished):
    study = Study(finished.sheet, finished.recipe, finished.result.table, runs=(finished,))
    report = repr(build_report(study, finished, True))
    assert "1 correction" in report
    assert not any(text in report for text in ("ZX0040", "61.8273", "ow 77", "ow 93"))
    assert shared_model(finished, "logistic").steps == (STEPS[1],)


def test_a_patient_column_with_one_row_each_counts_patients(run_of):
    result = run_of("usual").result
    roles = replace(result.plan.roles, group="patient")
    coded = replace(result, plan=replace(result.plan, roles=roles))
    assert coded.dataset.grouped and rows_are_patients(coded)
    assert not rows_are_patients(run_of("grouped").result)

"""Curves, empty cells, the lasso and the calculator, from the command line."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from clindesk.engine.checks.size import requirement
from clindesk.report.document import build_report
from clindesk.report.methods.command import arguments
from clindesk.report.view import Length
from clindesk.store.files import load_study
from tests.engine.making import patients

QUICK = ("--outcome", "outcome", "--folds", "3", "--repeats", "1", "--jobs", "1")


def test_a_study_keeps_its_terms_and_its_printed_command_repeats_it(as_json, table, tmp_path):
    saved, workbook = tmp_path / "a.clindesk", tmp_path / "a.xlsx"
    terms = ("--spline", "AGE=3", "--log", "marker", "--missing", "regression")
    result = as_json("compare", table, *QUICK, "--models", "lasso", *terms, "--save", saved)
    assert result["models"]["lasso"]["kept"]["age"] == {"folds": 1, "final": True}
    _, _, *options = arguments(load_study(saved).runs[-1])
    assert as_json("compare", table, *options, "--jobs", "1")["models"] == result["models"]
    assert as_json("report", saved, "--calculator", workbook) == result
    terms = {row[0] for row in openpyxl.load_workbook(workbook).worksheets[1].values}
    assert "ln(marker)" in terms


def test_codes_become_categories_against_the_chosen_level(as_json, tmp_path):
    frame = patients(200).dropna()
    frame["ward"] = frame["ward"].map({"east": 1, "north": 2, "west": 3})
    table, saved = tmp_path / "a.csv", tmp_path / "a.clindesk"
    frame.to_csv(table, index=False)
    asked = (*QUICK, "--models", "lasso", "--category", "Ward", "--reference", "ward=2")
    first = as_json("compare", table, *asked, "--regression")
    second = as_json("compare", table, *asked, "--versus", "ward=3", "--save", saved)
    assert first["models"] == second["models"]
    for result, reference in ((first, 2), (second, 3)):
        formula = f"y ~ age + marker + noise + C(ward, Treatment({reference}))"
        fit = smf.logit(formula, frame.assign(y=(frame["outcome"] == "yes") * 1)).fit(disp=0)
        terms = [term for term in result["regression"]["terms"] if term["column"] == "ward"]
        found = [term["adjusted"]["estimate"] for term in terms]
        assert found == pytest.approx(np.exp(fit.params.filter(like="ward")).tolist(), 1e-5)
    _, _, *options = arguments(load_study(saved).runs[-1])
    assert as_json("compare", table, *options, "--jobs", "1") == second
    assert as_json("apply", saved, table)["scored"] == len(frame)


@pytest.mark.parametrize(
    ("options", "more"),
    [
        (("--spline", "age=5", "--log", "marker"), 3),
        (("--spline", "age", "--models", "tree"), 0),
        (("--missing", "indicator"), 1),
        (("--interaction", "age:ward", "--interaction", "age:marker"), 3),
        (("--interaction", "age:ward", "--models", "tree"), 0),
    ],
)
def test_the_sample_size_counts_bends_indicators_and_interactions(as_json, tmp_path, options, more):
    frame = patients().dropna()
    frame.loc[frame.index[:9], "noise"] = None
    table, saved = tmp_path / "a.csv", tmp_path / "a.clindesk"
    frame.to_csv(table, index=False)
    as_json("compare", table, *QUICK, "--models", "logistic", *options, "--save", saved)
    result = load_study(saved).runs[0].result
    assert requirement(result.dataset, result.plan).parameters == 5 + more


def test_complete_cases_are_counted_apart_from_rows_with_no_outcome(as_json, table):
    result = as_json("compare", table, *QUICK, "--models", "logistic", "--missing", "complete")
    assert result["rows"] == len(pd.read_csv(table).dropna()) < 120
    codes = {finding["code"] for finding in result["findings"]}
    assert "incomplete-rows" in codes
    assert "missing-outcome" not in codes


def test_a_tree_that_asks_whether_a_cell_is_empty_says_so(as_json, tmp_path):
    frame = patients()
    frame.loc[(frame["outcome"] == "yes") & (frame.index % 4 > 0), "noise"] = None
    frame.to_csv(tmp_path / "a.csv", index=False)
    options = ("--models", "tree", "--missing", "indicator", "--diagnose", "inside")
    options += ("--as-is", "outcome-leak=noise")
    as_json("compare", tmp_path / "a.csv", *QUICK, *options, "--save", tmp_path / "a.clindesk")
    study = load_study(tmp_path / "a.clindesk")
    sections = build_report(study, study.runs[-1], Length.WITH_APPENDIX).sections
    [tree] = [repr(section) for section in sections if section.key == "tree"]
    assert "noise is not empty" in tree
    assert "nan" not in tree


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (("--spline", "ward"), "ward"),
        (("--spline", "age=9"), "--spline"),
        (("--spline", "outcome"), "not a predictor"),
        (("--category", "nothing"), "nothing"),
        (("--reference", "ward"), "COLUMN=LEVEL"),
        (("--reference", "ward=south"), "south"),
        (("--versus", "age=60"), "--versus"),
        (("--log", "noise"), "0 or less"),
        (("--calculator", "a.csv"), ".xlsx"),
        (("--models", "tree", "--calculator", "a.xlsx"), "needs a regression"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(clindesk, table, monkeypatch, options, named):
    monkeypatch.chdir(table.parent)
    status, _, errors = clindesk("compare", table, *QUICK, *options)
    assert status == 2
    assert named in errors

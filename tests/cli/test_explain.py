"""Explanations and curves side by side, from the command line."""

import numpy as np
import pandas as pd
import pytest

from clindesk.report.document import build_report
from clindesk.report.figures.shapes import Line, Plot
from clindesk.store.files import load_study, save_model
from clindesk.study.study import shared_model
from tests.engine.making import patients

QUICK = ("--outcome", "outcome", "--folds", "3", "--repeats", "1", "--jobs", "1")


@pytest.mark.parametrize("classes", [2, 3])
def test_a_study_and_its_model_file_explain_a_table_alike(as_json, tmp_path, classes):
    table, study, model = (tmp_path / name for name in ("a.csv", "a.clindesk", "a.clindesk-model"))
    patients(classes=classes).to_csv(table, index=False)
    options = ("--models", "forest", "--select", "2", "--explain", "--save", study)
    found = as_json("compare", table, *QUICK, *options)["explanation"]
    assert as_json("report", study)["explanation"] == found
    sizes = {each["column"]: each["mean_effect"] for each in found["predictors"]}
    assert len(sizes) == 2 and list(sizes.values()) == sorted(sizes.values(), reverse=True)

    save_model(shared_model(load_study(study).runs[-1], "forest"), model)
    for source in (study, model):
        risks = tmp_path / f"risks{source.suffix}.csv"
        applied = as_json("apply", source, table, "--explain", "--predictions", risks)
        assert [each["column"] for each in applied["explanation"]["predictors"]] == list(sizes)
        rows = pd.read_csv(risks)
        effects = rows.filter(like="effect_")
        np.testing.assert_allclose(rows["baseline"] + effects.sum(axis=1), rows["risk"])
        assert effects.abs().mean().tolist() == pytest.approx(list(sizes.values()))


def test_the_picked_classifiers_share_each_plot(as_json, table, tmp_path):
    options = ("--models", "logistic,tree,lasso", "--side-by-side", "tree,logistic")
    as_json("compare", table, *QUICK, *options, "--save", tmp_path / "a.clindesk")
    study = load_study(tmp_path / "a.clindesk")
    sections = {each.key: each for each in build_report(study, study.runs[-1]).sections}
    plots = [block for block in sections["side-by-side"].blocks if isinstance(block, Plot)]
    labels = [{mark.label for mark in plot.marks if isinstance(mark, Line)} for plot in plots]
    assert len(labels) == 2
    assert all({"Logistic regression", "Decision tree"} < each for each in labels)
    assert [len(each) for each in labels] == [3, 3]  # with the diagonal, or treating everyone

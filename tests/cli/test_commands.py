import csv
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from sklearn import metrics

from clindesk.study import self_test
from tests.engine.making import patients

QUICK = ("--outcome", "outcome", "--models", "logistic,tree", "--folds", "4")


def test_inspect(as_json, clindesk, table):
    read = as_json("inspect", table)
    frame = pd.read_csv(table)
    age, _, _, ward, _ = read["columns"]
    assert read["rows"] == 120
    assert age == {
        "name": "age",
        "kind": "number",
        "missing": 0,
        "mean": pytest.approx(frame["age"].mean()),
    }
    assert ward["levels"] == frame["ward"].value_counts().to_dict()
    assert "category" in clindesk("inspect", table)[1]


def test_the_figures_are_scikit_learns_for_the_exported_predictions(as_json, table, tmp_path):
    path = tmp_path / "predictions.csv"
    result = as_json("compare", table, *QUICK, "--threshold", "0.4", "--predictions", path)
    rows = pd.read_csv(path)
    assert list(rows) == ["row", "model", "repeat", "fold", "outcome", "predicted", "risk"]
    assert (rows["outcome"] == pd.read_csv(table)["outcome"][rows["row"] - 1].to_numpy()).all()
    for key, model in result["models"].items():
        own = rows[rows["model"] == key]
        true, called = own["outcome"] == "yes", own["predicted"] == "yes"
        folds = own.groupby(["repeat", "fold"])
        expected = {
            "auc": np.mean(
                [metrics.roc_auc_score(f["outcome"] == "yes", f["risk"]) for _, f in folds]
            ),
            "accuracy": metrics.accuracy_score(true, called),
            "balanced_accuracy": metrics.balanced_accuracy_score(true, called),
            "sensitivity": metrics.recall_score(true, called),
            "specificity": metrics.recall_score(~true, ~called),
            "precision": metrics.precision_score(true, called),
            "npv": metrics.precision_score(~true, ~called),
            "f1": metrics.f1_score(true, called),
            "mcc": metrics.matthews_corrcoef(true, called),
            "brier": metrics.brier_score_loss(true, own["risk"]),
        }
        assert {name: model["metrics"][name]["estimate"] for name in expected} == pytest.approx(
            expected
        )
        assert (called == (own["risk"] >= 0.4)).all()
        np.testing.assert_allclose(model["confusion"], metrics.confusion_matrix(true, called) / 3)


def test_the_json_is_the_same_for_any_jobs_and_from_a_saved_study(as_json, table, tmp_path):
    options = (
        *QUICK,
        "--search",
        "random",
        "--permutations",
        "9",
        "--score-low",
        "noise",
        "--subgroup",
        "ward",
        "--diagnose",
        "importance",
    )
    study = tmp_path / "work.clindesk"
    first = as_json("compare", table, *options, "--jobs", "1", "--save", study)
    assert first == as_json("compare", table, *options, "--jobs", "2")
    assert list(first["models"]) == ["logistic", "tree", "noise"]
    assert first["models"]["tree"]["permutation"]["count"] == 9
    assert sum(first["selection"]["chosen"].values()) == 12
    table.unlink()
    assert as_json("report", study) == first


def test_names_match_whatever_their_case(as_json, table):
    result = as_json(
        "compare",
        table,
        "--outcome",
        " OUTCOME ",
        "--positive",
        "No ",
        "--exclude",
        "Noise",
        "--models",
        "Logistic",
        "--set",
        "logistic.C=0.01",
    )
    assert result["positive"] == "no"
    assert result["predictors"] == ["age", "marker", "ward"]
    assert result["models"]["logistic"]["settings"]["C"] == 0.01


def test_apply(as_json, table, tmp_path):
    study, new, risks = tmp_path / "work.clindesk", tmp_path / "new.csv", tmp_path / "risks.csv"
    as_json("compare", table, *QUICK, "--save", study)
    frame = patients(seed=1).iloc[:, ::-1]
    frame.loc[0, "ward"] = "south"
    frame.to_csv(new, index=False)
    result = as_json("apply", study, new, "--model", "logistic", "--predictions", risks)
    with risks.open(encoding="utf-8") as file:
        predicted = [float(row["risk"]) for row in csv.DictReader(file)]
    auc = metrics.roc_auc_score(frame["outcome"] == "yes", predicted)
    assert result["models"]["logistic"]["metrics"]["auc"]["estimate"] == pytest.approx(auc)
    assert "unseen-level" in [finding["code"] for finding in result["findings"]]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--outcome", "age"], "continuous"),
        (["--outcome", "missing"], "no column “missing”"),
        (["--positive", "maybe"], "no class “maybe”"),
        (["--folds", "500"], "more folds"),
        (["--folds", "1"], "Folds"),
        (["--folds", "many"], "--folds"),
        (["--models", "oracle"], "oracle"),
        (["--set", "logistic.C=-1"], "C: choose"),
        (["--set", "logistic.C=nan"], "C: choose"),
        (["--set", "logistic.depth=1"], "no setting"),
        (["--set", "C=1"], "MODEL.NAME=VALUE"),
        (["--metric", "calibration_slope"], "cannot be ranked"),
        (["--score", "ward"], "no evident order"),
        (["--group", "outcome"], "both"),
        (["--threshold", "50"], "threshold"),
        (["--jobs", "0"], "--jobs"),
        (["--encoding", "hex"], "encoding"),
        (["--pdf", "no/such/folder/report.pdf"], "does not exist"),
        (
            [word for name in ("age", "marker", "noise", "ward") for word in ("--exclude", name)],
            "no usable predictor",
        ),
    ],
)
def test_bad_input_gets_one_message(clindesk, table, words, cause):
    status, output, errors = clindesk("compare", table, *QUICK, *words)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_the_table_is_never_an_output(clindesk, table):
    before = table.read_bytes()
    assert clindesk("compare", table, *QUICK, "--predictions", table)[0] == 2
    assert table.read_bytes() == before


def test_a_pdf_needs_no_display(table, tmp_path, monkeypatch):
    for name in ("DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    pdf = tmp_path / "report.pdf"
    command = [
        sys.executable,
        "-m",
        "clindesk",
        "compare",
        table,
        *QUICK,
        "--pdf",
        pdf,
        "--paper",
        "Letter",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Logistic regression" in done.stdout
    assert done.stderr == ""
    assert PdfReader(pdf).pages[0].mediabox.width == 612


def test_the_self_test_passes_and_can_fail(clindesk, monkeypatch, tmp_path):
    assert clindesk("self-test")[0] == 0
    wrong = tmp_path / "expected.json"
    wrong.write_text('{"logistic.auc": [0.5, 0.001]}')
    monkeypatch.setattr(self_test, "EXPECTED", wrong)
    monkeypatch.setattr(self_test, "all_figures", lambda job: {"logistic.auc": 0.502})
    status, output, _ = clindesk("self-test")
    assert status == 1
    assert "logistic.auc" in output


@pytest.mark.parametrize(
    ("name", "options", "rows", "least_auc"),
    [
        ("heart_cleveland", "--outcome disease", 303, 0.88),
        ("heart_hungarian", "--outcome disease --as-is outcome-leak=st_slope", 294, 0.87),
        ("parkinsons_voice", "--outcome status --group subject", 195, 0.6),
        ("asah", "--outcome outcome --exclude gos6 --score wfns --score s100b", 113, 0.78),
        ("dermatology", "--outcome diagnosis --as-is coded-category", 366, 0.99),
        ("wilms_tumour", "--outcome rel --exclude edrel --folds 3", 4028, 0.7),
        ("flchain", "--outcome death --exclude futime --exclude chapter --folds 2", 7874, 0.82),
        ("colon_alon", "--outcome tissue --folds 5", 62, 0.8),
    ],
)
def test_every_real_table_runs_to_a_pdf(
    as_json, real_tables, tmp_path, name, options, rows, least_auc
):
    pdf = tmp_path / "report.pdf"
    result = as_json(
        "compare", real_tables / f"{name}.csv", *options.split(), "--repeats", "1", "--pdf", pdf
    )
    assert result["rows"] == rows
    assert len(result["models"]) >= 6
    assert result["models"]["logistic"]["metrics"]["auc"]["estimate"] > least_auc
    assert "not a medical device" in " ".join(PdfReader(pdf).pages[0].extract_text().split())


@pytest.mark.parametrize(
    ("labels", "typed", "found"), [((0.0, 1.0), "0.0", "0"), (("no", "sì"), "SI", "sì")]
)
def test_the_class_to_detect_may_be_typed_as_the_file_has_it(as_json, table, labels, typed, found):
    frame = patients()
    frame["outcome"] = [labels[ill] for ill in (frame["outcome"] == "yes").astype(int)]
    frame.to_csv(table, index=False)
    assert as_json("compare", table, *QUICK, "--positive", typed)["positive"] == found

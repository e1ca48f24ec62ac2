import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from scipy.special import expit

from tests.engine.making import followed


def test_clevelands_model_is_recalibrated_on_the_hungarian_table(as_json, real_tables, tmp_path):
    study, model, pdf = tmp_path / "study", tmp_path / "model", tmp_path / "report.pdf"
    hungarian, quick = real_tables / "heart_hungarian.csv", ("--models", "logistic", "--jobs", 1)
    cleveland = real_tables / "heart_cleveland.csv"
    as_json("compare", cleveland, "--outcome", "disease", *quick, "--save", study)
    before = as_json("apply", study, hungarian, "--recalibrate", model, "--pdf", pdf)
    after = as_json("apply", model, hungarian)
    old, new = (each["models"]["logistic"]["metrics"] for each in (before, after))
    assert old["observed_expected"]["low"] > 1
    assert new["observed_expected"]["estimate"] == pytest.approx(1, abs=1e-6)
    assert new["auc"] == old["auc"]
    (record,) = after["origin"]["recalibrations"]
    assert record["intercept"] == pytest.approx(old["calibration_intercept"]["estimate"], abs=1e-4)
    assert (record["table"], record["cases"], record["slope"]) == (hungarian.name, 106, None)
    assert len(PdfReader(pdf).pages) <= 8


def test_an_equation_becomes_a_model_file(as_json, clindesk, tmp_path):
    frame, table, model = followed(200), tmp_path / "ward.csv", tmp_path / "model"
    frame.to_csv(table, index=False)
    typed = ("equation", table, "--equation=-1+0.8*psa", "--source", "Rossi", "--save", model)
    typed += ("--outcome", "outcome", "--positive", "relapse", "--column", "psa=marker")
    timed = ("--time", "follow_up_years", "--horizon", 5)
    assert clindesk(*typed, *timed)[0] == 2
    score = -1 + 0.8 * frame.marker
    for more, risks in (
        ((), expit(score)),
        ((*timed, "--baseline-survival", 0.5), 1 - 0.5 ** np.exp(score)),
    ):
        assert as_json(*typed, *more)["source"] == "Rossi"
        as_json("apply", model, table, "--predictions", tmp_path / "risks.csv")
        assert pd.read_csv(tmp_path / "risks.csv").risk.to_numpy() == pytest.approx(risks)

"""Short models and points scores, from the command line."""

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from clindesk.report.methods.command import arguments
from clindesk.store.files import load_study
from tests.engine.making import patients

QUICK = ("--outcome", "outcome", "--folds", "3", "--repeats", "1", "--jobs", "1")


def risks_by_card(card, frame):
    """From the JSON alone, as a reader of the card would."""

    def points(entry, value):
        if pd.isna(value):
            return entry["if_empty"]
        (band,) = (
            each
            for each in entry["bands"]
            if value in each.get("levels", ())
            or (
                "low" in each
                and (each["low"] is None or each["low"] <= value)
                and (each["high"] is None or value < each["high"])
            )
        )
        return band["points"]

    totals = sum(
        frame[each["column"]].map(lambda value, entry=each: points(entry, value))
        for each in card["predictors"]
    )
    return totals.map({each["total"]: each["risk"] for each in card["risks"]})


def test_a_points_score_is_saved_printed_validated_and_recalibrated(as_json, tmp_path):
    table, other, study = tmp_path / "a.csv", tmp_path / "b.csv", tmp_path / "a.clindesk"
    card, model, risks = tmp_path / "card.pdf", tmp_path / "model", tmp_path / "risks.csv"
    patients(400).to_csv(table, index=False)
    (frame := patients(400, seed=1, signal=0.5)).to_csv(other, index=False)
    options = ("--models", "short,points", "--set", "short.predictors=2", "--forbid", "noise")
    found = as_json("compare", table, *QUICK, *options, "--save", study, "--card", card)["models"]
    assert sum(each["final"] for each in found["short"]["kept"].values()) == 2
    assert found["points"]["kept"]["noise"] == {"folds": 0, "final": False}
    _, _, *repeated = arguments(load_study(study).runs[-1])
    assert as_json("compare", table, *repeated, "--jobs", "1")["models"] == found

    (page,) = PdfReader(card).pages
    printed, text = found["points"]["table"], page.extract_text()
    assert all(f"{each['risk']:.1%}" in text for each in printed["risks"])
    updating = ("--recalibrate", model, "--update", "slope", "--predictions", risks)
    as_json("apply", study, other, "--model", "points", *updating)
    np.testing.assert_allclose(pd.read_csv(risks)["risk"], risks_by_card(printed, frame))

    after = as_json("apply", model, other, "--card", card, "--predictions", risks)
    slope = after["models"]["points"]["metrics"]["calibration_slope"]["estimate"]
    assert slope == pytest.approx(1, abs=1e-3)
    (page,) = PdfReader(card).pages
    text = page.extract_text()
    assert all(f"{risk:.1%}" in text for risk in pd.read_csv(risks)["risk"])


@pytest.mark.parametrize(
    "options", [("--require", "age"), ("--select-by", "short"), ("--card", "card.pdf")]
)
def test_an_option_that_would_do_nothing_is_refused(clindesk, table, options, monkeypatch):
    monkeypatch.chdir(table.parent)
    assert clindesk("compare", table, *QUICK, "--models", "logistic", *options)[0] == 2

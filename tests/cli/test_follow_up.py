import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.engine.making import followed

TIMED = ("--outcome", "outcome", "--positive", "relapse", "--time", "follow_up_years")
QUICK = ("--models", "cox", "--folds", 3, "--repeats", 1, "--jobs", 1)


def numbered(frame, path):
    frame.assign(patient=np.arange(1, len(frame) + 1)).to_csv(path, index=False)
    return path


def codes(answer):
    return {finding["code"] for finding in answer["findings"]}


@pytest.fixture
def study(as_json, tmp_path):
    table, saved = numbered(followed(competing=0.03), tmp_path / "a.csv"), tmp_path / "a.clindesk"
    options = ("--horizon", 5, "--competing", "DEATH", "--save", saved)
    return as_json("compare", table, *TIMED, *QUICK, *options), saved


def test_a_saved_study_reports_the_same_and_its_weights_give_the_risk(as_json, study, tmp_path):
    (first, saved), rows = study, tmp_path / "risks.csv"
    again = as_json(
        "report", saved, "--predictions", rows, "--appendix", "--docx", tmp_path / "a.docx"
    )
    assert again == first
    assert first["predictors"] == ["marker", "stage", "noise"]
    rows = pd.read_csv(rows)
    assert rows.outcome.isna().sum() == first["follow_up"]["censored"] > 0
    risk = (rows.weight * (rows.outcome == "relapse")).mean()
    assert risk == approx(first["observed_risk"]["estimate"])
    assert np.sum(first["models"]["cox"]["confusion"][1]) == approx(risk * len(rows))


def test_a_second_table_is_judged_at_the_same_horizon(as_json, study, tmp_path):
    saved, frame = study[1], followed(400, seed=1, competing=0.03)

    def applied(frame, *answers):
        return as_json("apply", saved, numbered(frame, tmp_path / "b.csv"), *answers)

    sound = applied(frame)
    ratio = sound["models"]["cox"]["metrics"]["observed_expected"]["estimate"]
    assert ratio == approx(1, abs=0.2)
    assert "own-numbering" in codes(sound)
    assert "seen-codes" not in codes(sound)
    visit = followed(competing=0.03)
    assert "seen-codes" in codes(applied(visit.assign(noise=frame.noise[:300])))
    months = frame.assign(follow_up_years=frame.follow_up_years * 12)
    assert "other-time-unit" in codes(applied(months, "--as-is", "all"))
    converted = applied(months, "--convert", f"follow_up_years={1 / 12}")
    assert converted["observed_risk"] == approx(sound["observed_risk"], abs=1e-3)
    for cut, code in (
        (frame.drop(columns="follow_up_years"), "no-outcome"),
        (frame.assign(follow_up_years=1, outcome="censored"), "horizon-not-reached"),
    ):
        answer = applied(cut)
        assert code in codes(answer)
        assert "metrics" not in answer["models"]["cox"]


def test_a_time_needs_its_horizon(clindesk, tmp_path):
    status, _, errors = clindesk("compare", numbered(followed(), tmp_path / "a.csv"), *TIMED)
    assert status == 2
    assert "--horizon" in errors


def test_death_competes_in_mgus(as_json, real_tables):
    words = ("compare", real_tables / "clinical" / "mgus.csv", "--outcome", "status", *QUICK)
    words += ("--positive", "progression", "--time", "follow_up_months", "--horizon", 120)
    # With their deaths taken for censoring, the oldest patients seem never to reach the horizon.
    censoring = ("--as-is", "status-censored", "--as-is", "horizon-out-of-reach=age")
    right, wrong = as_json(*words), as_json(*words, *censoring)
    assert right["observed_risk"]["estimate"] == approx(0.0637221680)
    assert right["models"]["cox"]["metrics"]["observed_expected"]["estimate"] == approx(1, abs=0.05)
    assert wrong["observed_risk"]["estimate"] == approx(0.0952216594)
    assert "status-censored" in codes(wrong) - codes(right)

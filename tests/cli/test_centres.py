import shlex
from pathlib import Path

import numpy as np
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

from clindesk.engine.results.assessment import Assessment
from clindesk.report.document import build_report
from clindesk.report.methods.command import command
from clindesk.report.methods.procedure import validation
from clindesk.report.view import Length
from clindesk.store.files import load_study
from tests.engine.making import followed
from tests.engine.multicentre import hospitals

SCHEMES = {
    "centre": ("--centre", "hospital", "--cv", "centre"),
    "later": ("--date", "admitted", "--cv", "later", "--split-at", "2020"),
}
COMPARE = ("compare", "wards.csv", "--outcome", "outcome", "--models", "logistic", "--jobs", 1)


@pytest.fixture(autouse=True)
def wards(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = hospitals((200,) * 6, later_shift=1.0)
    frame.to_csv("wards.csv", index=False)
    return frame


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_report_names_the_scheme_and_its_command_repeats_the_run(as_json, scheme):
    first = as_json(*COMPARE, *SCHEMES[scheme], "--save", "wards.clindesk")
    study = load_study(Path("wards.clindesk"))
    run = study.runs[-1]
    assert as_json(*shlex.split(command(run))[1:], "--jobs", 1) == first
    methods = validation(run.result)
    assert f"“{SCHEMES[scheme][1]}”" in methods
    assert "-fold" not in methods
    keys = [section.key for section in build_report(study, run, Length.WITH_APPENDIX).sections]
    assert ("centres" in keys, "drift" in keys) == (scheme == "centre", scheme == "later")
    accuracy = Assessment(run.result).estimate("logistic", "accuracy")
    assert accuracy.high - accuracy.low < 0.11


def test_each_centre_has_figures_and_only_unseen_ones_predict_a_new_one(as_json, wards):
    found = as_json(*COMPARE, *SCHEMES["centre"])
    centres = found["models"]["logistic"]["centres"]
    cases = (wards.outcome == "yes").groupby(wards.hospital).sum().to_dict()
    assert "hospital" not in found["predictors"]
    assert {name: each["cases"] for name, each in centres["each"].items()} == cases
    auc = centres["pooled"]["auc"]
    assert auc["prediction_low"] < auc["low"] < auc["high"] < auc["prediction_high"]
    mixed = as_json(*COMPARE, "--centre", "hospital", "--repeats", 1)
    assert mixed["models"]["logistic"]["centres"]["pooled"]["auc"]["prediction_low"] is None
    assert "centres-mixed" in [finding["code"] for finding in mixed["findings"]]


def test_a_rise_in_the_event_rate_shows_as_drift(as_json, wards):
    periods = as_json(*COMPARE, *SCHEMES["later"])["models"]["logistic"]["periods"]
    tested = [period for period in periods if period["metrics"]]
    assert sum(period["rows"] for period in tested) == (wards.admitted >= "2020").sum()
    assert sum(period["rows"] for period in periods) == len(wards)
    assert all(period["metrics"]["observed_expected"]["estimate"] > 1.1 for period in tested)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_score_with_empty_cells_is_judged_on_the_rows_that_have_it(as_json, wards, scheme):
    wards.loc[::7, "marker"] = None
    wards.to_csv("wards.csv", index=False)
    score = as_json(*COMPARE, *SCHEMES[scheme], "--score", "marker")["models"]["marker"]
    parts = score["centres"]["each"].values() if scheme == "centre" else score["periods"]
    judged = wards.marker.notna() & ((wards.admitted >= "2020") | (scheme == "centre"))
    assert sum(part["rows"] for part in parts if part["metrics"]) == judged.sum()


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (("--cv", "centre"), "--centre"),
        (("--cv", "later", "--split-at", "2020"), "--date"),
        (("--cv", "later", "--date", "admitted"), "--split-at"),
        (("--date", "admitted", "--split-at", "2020"), "--cv later"),
        (("--cv", "later", "--date", "admitted", "--split-at", "2030"), "2021-12"),
        (("--centre", "hospital", "--group", "hospital"), "hospital"),
    ],
)
def test_what_is_missing_is_named(clindesk, words, named):
    status, _, errors = clindesk(*COMPARE, *words)
    assert (status, named in errors) == (2, True)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_both_schemes_follow_a_time_to_an_event(as_json, scheme):
    frame = followed(900)
    frame["hospital"] = np.repeat([*"ABCDEFGH"], [148] * 6 + [9, 3])
    frame["admitted"] = np.resize([2017, 2018, 2019, 2020, 2021], 900)
    frame.loc[frame.hospital == "G", "outcome"] = "censored"
    frame.loc[frame.hospital == "F", "follow_up_years"] *= 0.3  # nobody there reaches the horizon
    frame.drop(columns="hospital" if scheme == "later" else "admitted").to_csv(
        "wards.csv", index=False
    )
    timed = ("--positive", "relapse", "--time", "follow_up_years", "--horizon", 5)
    searched = ("--models", "cox,logistic", "--search", "grid", "--save", "wards.clindesk")
    found = as_json(*COMPARE, *timed, *searched, *SCHEMES[scheme])
    study = load_study(Path("wards.clindesk"))
    assert as_json(*shlex.split(command(study.runs[-1]))[1:], "--jobs", 1) == found
    assert build_report(study, study.runs[-1], Length.WITH_APPENDIX).sections
    assert found["recommendation"]["model"] == "cox"
    if scheme == "centre":
        pooled = found["selection"]["centres"]["pooled"]
        auc, short = pooled["auc"], found["selection"]["centres"]["each"]["F"]
        assert short["cases"] == ((frame.hospital == "F") & (frame.outcome == "relapse")).sum()
        assert short["metrics"]["observed_expected"]["estimate"] is None
        assert 0.5 < auc["prediction_low"] < auc["estimate"] and auc["centres"] == 5
    else:
        for period in found["selection"]["periods"]:
            own = frame[frame.admitted == int(period["name"])]
            curve = SurvfuncRight(own.follow_up_years, own.outcome == "relapse")
            risk = 1 - curve.surv_prob[curve.surv_times <= 5][-1]
            assert period["rate"]["estimate"] == pytest.approx(risk)

import json

import pandas as pd
import pytest

from clindesk.report.methods.command import arguments
from clindesk.store.files import load_study

QUICK = ("--outcome", "outcome", "--models", "logistic", "--folds", 3, "--repeats", 1, "--jobs", 1)
SAMPLED = (*QUICK, "--sampled-separately", "yes")


def test_it_stops_for_the_prevalence(clindesk, table):
    status, output, _ = clindesk("compare", table, *SAMPLED, "--json")
    (question,) = json.loads(output)["questions"]
    assert (status, question["code"], question["answers"][0][0]) == (
        2,
        "case-control",
        "--prevalence",
    )


def test_the_study_and_its_use_share_the_correction(qapp, as_json, table, tmp_path):
    study, tested, applied = tmp_path / "a.clindesk", tmp_path / "a.csv", tmp_path / "b.csv"
    outputs = ("--save", study, "--predictions", tested, "--pdf", tmp_path / "a.pdf", "--appendix")
    found = as_json("compare", table, *SAMPLED, "--prevalence", 0.03, *outputs)
    assert [mend["code"] for mend in found["mended"]] == ["case-control"]
    assert found["models"]["logistic"]["threshold"] == 0.03
    as_json("apply", study, table, "--predictions", applied, "--as-is", "all")
    means = [pd.read_csv(path).risk.mean() for path in (tested, applied)]
    assert means[0] < 0.15 and means[1] == pytest.approx(means[0], abs=0.02)

    typed = as_json("compare", table, *SAMPLED, "--prevalence", 0.03, "--threshold", 0.5)
    assert typed["models"]["logistic"]["threshold"] == 0.5
    waived = as_json("compare", table, *SAMPLED, "--prevalence", 0.03, "--as-is", "case-control")
    assert not waived["mended"] and "case-control" in [one["code"] for one in waived["findings"]]


def test_with_follow_up_it_stops_and_then_hands_over_no_model(clindesk, as_json, table, tmp_path):
    frame, timed = pd.read_csv(table), tmp_path / "timed.csv"
    months = frame.index * 7 % 30 + 1 + 30 * (frame["outcome"] != "yes")
    frame.assign(months=months).to_csv(timed, index=False)
    words = ("compare", timed, *QUICK, "--time", "months", "--horizon", 36)
    assert as_json(*words)["recommendation"]["model"] == "logistic"
    sampled = (*words, "--sampled-separately", "yes", "--prevalence", 0.03)
    status, output, _ = clindesk(*sampled, "--json")
    (question,) = json.loads(output)["questions"]
    assert (status, question["code"]) == (2, "case-control")
    going_on = (*sampled, *question["answers"][0])
    assert as_json(*going_on)["recommendation"]["model"] is None
    assert clindesk(*going_on, "--calculator", tmp_path / "risks.xlsx")[0] == 2
    assert not (tmp_path / "risks.xlsx").exists()


@pytest.mark.parametrize(
    "more",
    [
        ("--prevalence", 0.03),
        ("--prevalence", 0.03, "--threshold", 0.5),
        ("--as-is", "case-control", "--known-at-decision", "no", "--same-follow-up", "yes"),
    ],
)
def test_the_printed_command_gives_the_same_results(as_json, table, monkeypatch, more):
    monkeypatch.chdir(table.parent)
    first = as_json("compare", table, *SAMPLED, *more, "--save", "s.clindesk")
    run = load_study(table.parent / "s.clindesk").runs[0]
    assert as_json(*arguments(run)) == as_json(*arguments(run.anonymous())) == first

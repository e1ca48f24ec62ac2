import json

import pandas as pd
import pytest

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

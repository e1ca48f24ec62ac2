"""A fixed model's figures against those of R's pROC, epiR, glm and pmsampsize, and dcurves."""

import json
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from clindesk.engine.metrics import sample_size, thresholds
from clindesk.engine.metrics.comparisons import compare
from clindesk.engine.metrics.confusion import confusion
from clindesk.engine.metrics.estimates import estimate, estimate_all
from clindesk.engine.metrics.plot_points import decision_curve

MODELS = ["risk_a", "risk_b"]


@pytest.fixture
def reference(reference_values):
    return json.loads((reference_values / "reference.json").read_text())


@pytest.fixture
def models(reference_values, binary):
    table = pd.read_csv(reference_values / "predictions.csv")
    return {name: binary(table.outcome, table[name], fixed=True) for name in MODELS}


def assert_matches(ours, theirs):
    assert ours.value == approx(theirs["value"], abs=1e-7)
    if "ci95" in theirs:
        assert [ours.low, ours.high] == approx(theirs["ci95"], abs=1e-5)


def assert_paired(ours, theirs):
    assert (ours.difference, ours.low, ours.high, ours.p_unadjusted) == approx(
        (theirs["auc_difference"], *theirs["ci95"], theirs["p_two_sided"])
    )
    assert ours.verdict


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("threshold", ["0.5", "0.2"])
def test_every_metric(reference, models, name, threshold):
    expected = reference["models"][name] | reference["models"][name]["at_threshold"][threshold]
    expected["precision"] = expected["ppv"]
    ours = estimate_all(models[name], float(threshold))
    for metric in ours.keys() - {"fpr", "fnr", "log_loss", "observed_expected"}:
        assert_matches(ours[metric], expected[metric])
    for error, success in ("fpr", "specificity"), ("fnr", "sensitivity"):
        assert [1 - ours[error].high, 1 - ours[error].low] == approx(expected[success]["ci95"])
    cells = [expected["confusion"][cell] for cell in ("tn", "fp", "fn", "tp")]
    assert confusion(models[name], float(threshold)).ravel().tolist() == cells


@pytest.mark.parametrize("name", MODELS)
def test_youden_and_net_benefit(reference, models, name):
    model, benefit = models[name], reference["net_benefit"]
    chosen = thresholds.youden(model.outcome == 1, model.risks[0, :, 1])
    assert chosen == reference["models"][name]["youden"]["threshold_observed"]
    curve = decision_curve(model, np.array(benefit["thresholds"]))
    assert curve.model.y == approx(benefit[name])
    assert curve.treat_all.y == approx(benefit["treat_all"])


def test_paired_delong(reference, models):
    (pair,) = compare(models, "auc", dict.fromkeys(models, 0.5))
    assert_paired(pair, reference["paired_delong_a_minus_b"])


def test_markers_are_ranked_by_their_own_values(reference, real_tables, binary):
    table, expected = pd.read_csv(real_tables / "asah.csv"), reference["asah"]
    flat = np.full(len(table), 0.4)
    existing_scores = {
        name: binary(table.outcome == "Poor", flat, fixed=True, ranking=table[name].to_numpy())
        for name in ("s100b", "ndka", "wfns")
    }
    for name, existing in existing_scores.items():
        assert_matches(estimate(existing, "auc", 0.5), expected["auc"][name])
    for pair in compare(existing_scores, "auc", dict.fromkeys(existing_scores, 0.5))[:2]:
        assert_paired(pair, expected[f"paired_delong_{pair.a}_minus_{pair.b}"])


@pytest.mark.parametrize(
    ("parameters", "prevalence", "r2", "criteria"),
    [
        (24, 0.174, 0.288, (623, 662, 221)),
        (30, 0.05, 0.05, (5249, 1770, 73)),
        (8, 0.35, 0.3, (198, 181, 350)),
        (10, 0.1, 0.3, (247, 347, 139)),
        (18, 0.46, 0.45, (260, 351, 382)),
    ],
)
def test_riley_from_r2(parameters, prevalence, r2, criteria):
    size = sample_size.from_r2(parameters, prevalence, r2)
    assert astuple(size) == criteria
    assert size.needed == max(criteria)


@pytest.mark.parametrize(
    ("parameters", "prevalence", "c", "criteria"),
    [
        (24, 0.174, 0.89, (617, 661, 221)),
        (8, 0.35, 0.83, (206, 183, 350)),
        (12, 0.1, 0.75, (1387, 477, 139)),
    ],
)
def test_riley_from_c_is_close_to_the_simulation_in_r(parameters, prevalence, c, criteria):
    size = sample_size.from_c_statistic(parameters, prevalence, c)
    assert astuple(size) == approx(criteria, rel=0.015)


def test_riley_at_the_extremes():
    assert sample_size.from_c_statistic(10, 0.3, 1.0).needed == 323
    with pytest.raises(ValueError, match="chance"):
        sample_size.from_c_statistic(10, 0.3, 0.5)
    with pytest.raises(ValueError, match="range"):
        sample_size.from_r2(10, 0.3, 0.9)

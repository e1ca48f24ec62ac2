import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit

from clindesk.engine.data.centres import Centres
from clindesk.engine.metrics.by_centre import by_centre
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.random_effects import pool


def figures(outcome, risk, centre, unseen=True):
    names, of_rows = np.unique(centre, return_inverse=True)
    risks = np.column_stack([1 - risk, risk])[None]
    predictions = Predictions(outcome, risks, of_rows[None], np.arange(len(risk)), 1)
    return by_centre(predictions, Centres("centre", tuple(map(str, names)), of_rows), 0.5, unseen)


def simulated(sizes, seed=0):
    random = np.random.default_rng(seed)
    risk = expit(random.normal(-0.8, 1.2, sum(sizes)))
    outcome = (random.random(len(risk)) < risk).astype(int)
    return outcome, risk, np.repeat(np.arange(len(sizes)), sizes)


# Both intervals by metafor's test = "adhoc", where Hartung and Knapp's error is the smaller.
TRUNCATED = {
    "slope": (0.836486061, 1.179658547, 0.456937876, 1.559206732),
    "intercept": (-0.202574374, 0.178361042, -0.662962253, 0.638748921),
    "logit_auc_centres_6_to_12": (0.811510233, 1.129081672, 0.803485005, 1.137106900),
}


@pytest.fixture(scope="module")
def stroke(reference_values):
    folder = reference_values / "clinical"
    rows = pd.read_csv(folder / "stroke_predictions.csv")
    found = figures(*(rows[name].to_numpy() for name in ("outcome", "risk", "hospital")))
    return found, json.loads((folder / "clinical.json").read_text())["stroke"]


@pytest.mark.parametrize(
    ("metric", "name"),
    [("auc", "logit_auc"), ("calibration_slope", "slope"), ("observed_expected", "log_oe")],
)
def test_each_centre_and_the_summary_equal_proc_and_metafor(stroke, metric, name):
    found, expected = stroke
    for centre, theirs in zip(found.each, expected["centres"], strict=True):
        value, variance = centre.contributions[metric]
        assert (centre.name, centre.cases) == (theirs["hospital"], theirs["events"])
        assert (value, variance**0.5) == pytest.approx((theirs[name], theirs[f"{name}_se"]), 1e-4)
    ours, theirs = found.pooled[metric], expected["pooled"][name]
    shown = theirs["original_scale"]
    assert (
        *(ours.mean.value, ours.mean.low, ours.mean.high),
        *(ours.prediction_low, ours.prediction_high, 100 * ours.i_squared),
    ) == pytest.approx(
        (
            shown["estimate"],
            *TRUNCATED.get(name, (*shown["interval"], *shown["prediction_t_k_minus_2"])),
            theirs["i2_percent"],
        ),
        1e-4,
    )


@pytest.mark.parametrize(
    ("entry", "name", "which"),
    [
        ("intercept", "intercept", slice(None)),
        ("slope_centres_1_to_4", "slope", slice(4)),
        ("logit_auc_centres_6_to_12", "logit_auc", slice(5, 12)),
    ],
)
def test_pooling_equals_metafor(stroke, entry, name, which):
    centres, theirs = stroke[1]["centres"][which], stroke[1]["pooled"][entry]
    values, errors = (np.array([c[key] for c in centres]) for key in (name, f"{name}_se"))
    ours = pool(values, errors**2)
    assert (ours.mean, ours.between_variance, *ours.interval, *ours.prediction) == pytest.approx(
        (
            theirs["estimate"],
            theirs["tau2"],
            *TRUNCATED.get(entry, (*theirs["interval"], *theirs["prediction_t_k_minus_2"])),
        ),
        abs=1e-7,
    )


@pytest.mark.parametrize("seed", range(8))
def test_the_variance_between_maximises_the_restricted_likelihood(seed):
    random = np.random.default_rng(seed)
    variances = np.exp(random.normal(-3, 1, 8))
    values = random.normal(0, np.sqrt(variances + 0.05 * (seed % 3)))

    def deviance(between):
        covariance = np.diag(variances + between)
        contrasts = np.diff(np.eye(len(values)), axis=0)
        spread, z = contrasts @ covariance @ contrasts.T, contrasts @ values
        return np.linalg.slogdet(spread)[1] + z @ np.linalg.solve(spread, z)

    best = minimize_scalar(deviance, bounds=(0, 5), options={"xatol": 1e-10})
    assert pool(values, variances).between_variance == pytest.approx(best.x, abs=1e-6)


@pytest.mark.parametrize(
    ("count", "unseen", "predicts"), [(4, True, False), (5, True, True), (8, False, False)]
)
def test_a_prediction_interval_needs_five_centres_that_the_model_had_not_met(
    count, unseen, predicts
):
    found = figures(*simulated([150] * count), unseen)
    assert [pooled.predicts for pooled in found.pooled.values()] == [predicts] * 3
    assert all(math.isfinite(pooled.mean.low) for pooled in found.pooled.values())


def test_a_tiny_centre_has_no_figures_and_one_without_events_pulls_the_ratio_down():
    outcome, risk, centre = simulated([200] * 5 + [4, 80])
    usual = figures(outcome, risk, centre)
    outcome[centre == 6] = 0
    found = figures(outcome, risk, centre)
    tiny, eventless = found.each[5:]
    assert (tiny.rows, tiny.cases, tiny.contributions) == (4, None, {})
    assert math.isnan(eventless.estimates["auc"].value)
    assert [pooled.centres for pooled in found.pooled.values()] == [5, 5, 6]
    ratios = (each.pooled["observed_expected"] for each in (found, usual))
    assert np.less(*(ratio.prediction_low for ratio in ratios))


def test_a_centre_that_is_ranked_perfectly_still_counts():
    outcome, risk, centre = simulated([100] * 5)
    outcome[centre == 0] = risk[centre == 0] > 0.4
    assert figures(outcome, risk, centre).pooled["auc"].centres == 5

"""Measures, Cox's fit, pooling and penalised fits against R's, for `tests/reference/measures.R`."""

import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from clindesk.engine.data.centres import Centres
from clindesk.engine.metrics.by_centre import by_centre
from clindesk.engine.metrics.comparisons import compare
from clindesk.engine.metrics.estimates import estimate_all
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.regression.ratios import ratio_table
from clindesk.engine.results.reporting import TableOne
from clindesk.engine.results.table_one.characteristics import Groups
from clindesk.engine.run import run, set_up
from clindesk.engine.survival.cox import RiskSets, absolute_risk, fit_ridge
from clindesk.engine.survival.follow_up import FollowUp
from tests.engine.making import plan_of, table_of

FOLDER = Path(__file__).parents[1] / "reference"
R = json.loads((FOLDER / "measures.json").read_text())
ROWS = pd.read_csv(FOLDER / "measures.csv")
TERMS = ["age", "marker", "smoker"]


def fixed(outcome, risk="risk_a"):
    risks, each = np.stack([1 - ROWS[risk], ROWS[risk]], -1)[None], np.arange(len(ROWS))
    return Predictions(np.asarray(outcome, int), risks, 0 * each[None], each, 1, fixed=True)


def set_up_on(*names, key="logistic"):
    table = table_of(ROWS[[*names, "outcome"]])
    return table, plan_of(table, key)


@pytest.mark.parametrize("metric", R["yes_no"])
def test_a_yes_no_measure_and_its_interval(metric):
    ours = estimate_all(fixed(ROWS.outcome), 0.3)[metric]
    assert astuple(ours) == approx(R["yes_no"][metric], abs=1e-5)


def test_delongs_paired_test():
    both = {risk: fixed(ROWS.outcome, risk) for risk in ("risk_a", "risk_b")}
    (pair,) = compare(both, "auc", dict.fromkeys(both, 0.3))
    assert (pair.difference, pair.low, pair.high, pair.p) == approx(R["paired"])


@pytest.mark.parametrize(("kind", "causes"), [("competing", 2), ("any_event", 1)])
def test_measures_at_a_horizon(kind, causes):
    follow_up = FollowUp(
        ROWS.time.to_numpy(float), ROWS.status.to_numpy().clip(max=causes), R["horizon"]
    )
    predictions = fixed(follow_up.is_case).followed(follow_up)
    ours, theirs = estimate_all(predictions, 0.3), R[kind]
    assert (ours["auc"].value, ours["brier"].value) == approx((theirs["auc"], theirs["brier"]))
    errors = follow_up.weights * (follow_up.is_case - ROWS.risk_a.to_numpy()) ** 2
    parts = follow_up.allowing_for_weights(errors)
    assert parts.std(ddof=1) / len(ROWS) ** 0.5 == approx(theirs["brier_se"], rel=0.005)
    assert predictions.observed_share == approx(theirs["observed"])
    if causes == 1:
        assert (ours["c_index"].value, ours["uno_c"].value) == approx((R["c_index"], R["uno_c"]))


def test_coxs_coefficients_and_risks_with_ties():
    x = ROWS[TERMS].to_numpy(float)
    sets = RiskSets(x, ROWS.time.to_numpy(float), ROWS.status.to_numpy() > 0)
    fit, _ = fit_ridge(sets, 0)
    assert fit.coefficients == approx(R["cox"]["coef"], rel=1e-5)
    assert np.sqrt(np.diag(np.linalg.inv(fit.information))) == approx(R["cox"]["se"], rel=1e-5)
    baseline = fit.baseline[None, sets.times <= R["horizon"]]
    risks = absolute_risk((x[:5] @ fit.coefficients)[:, None], baseline)
    assert risks == approx(R["cox"]["risks"], rel=1e-5)


def test_the_auc_pooled_over_centres():
    centres = Centres("centre", tuple("123456"), ROWS.centre.to_numpy() - 1)
    pooled = by_centre(fixed(ROWS.outcome), centres, 0.3, unseen=True).pooled["auc"]
    assert (*astuple(pooled.mean), pooled.i_squared) == approx(R["pooled_auc"], abs=1e-5)


@pytest.mark.parametrize("fit", R["penalised"], ids=lambda fit: fit["alpha"])
def test_the_lasso_and_elastic_net(fit):
    fitter = set_up(*set_up_on(*TERMS, key="elastic-net"))
    settings = {"lambda": fit["lambda"], "l1_ratio": fit["alpha"], "select": None, "pca": None}
    whole = fitter.splits.whole()
    model, _ = fitter.fit("elastic-net", settings, whole.train, whole.test)
    risks = model.risks(ROWS[TERMS].to_numpy(float))[:, 1]
    assert np.log(risks / (1 - risks)) == approx(
        fit["coef"][0] + ROWS[TERMS] @ fit["coef"][1:], abs=1e-5
    )


def test_firths_coefficients_under_separation():
    ratios = ratio_table(set_up(*set_up_on("age", "rare")).dataset, 0).of_complete.adjusted
    assert [ratio.value for ratio in ratios.values()] == approx(R["firth"], rel=1e-5)


def test_the_tests_of_table_one(job):
    result = run(*set_up_on(*TERMS, "rare"), job)

    def p(name, means=False):
        return (
            Groups(result, TableOne(None, means, True)).describe(result.table.column(name)).test.p
        )

    ours = {"age": p("age"), "age_means": p("age", True), "smoker": p("smoker"), "rare": p("rare")}
    assert ours == approx(R["table_one"], rel=1e-6)

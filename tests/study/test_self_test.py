"""The self-test's expected figures are right by other libraries, not merely unchanged."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import cross_val_score
from statsmodels.duration.survfunc import CumIncidenceRight

from clindesk.engine.models.mlp.fast_path import batch_size
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.study.examples import synthetic_follow_up, synthetic_visits
from clindesk.study.self_test import EXPECTED, known_study
from tests.engine.making import outer_folds, recipe


def test_expected_aucs(job):
    result, expected = known_study(job).result, json.loads(EXPECTED.read_text())
    frame = pd.read_csv(io.StringIO(synthetic_visits())).drop(columns="patient")
    frame = frame.rename(columns={"kidney_disease": "outcome"})
    folds = [(fold.train, fold.test) for fold in outer_folds(result)]
    for key in ("svm-linear", "svm-rbf"):
        pipeline, x = recipe(frame, CLASSIFIERS[key].estimator(CLASSIFIERS[key].defaults(), 0))
        auc = cross_val_score(
            pipeline, x, result.target.outcome, cv=folds, scoring="roc_auc"
        ).mean()
        value, tolerance = expected[f"{key}.auc"]
        assert value == pytest.approx(auc, abs=tolerance)


def expected_figure(name):
    value, tolerance = json.loads(EXPECTED.read_text())[name]
    return pytest.approx(value, abs=tolerance)


def test_expected_odds_ratio():
    frame = pd.read_csv(io.StringIO(synthetic_visits())).drop(columns="patient").dropna()
    ill = frame.pop("kidney_disease") == "yes"
    x = sm.add_constant(pd.get_dummies(frame, drop_first=True, dtype=float))
    assert np.exp(sm.Logit(ill, x).fit(disp=0).params["age"]) == expected_figure("odds_ratio")


def test_expected_hazard_ratio_and_observed_risk():
    frame = pd.read_csv(io.StringIO(synthetic_follow_up()))
    time, status = (
        frame.follow_up_months,
        frame.status.map({"censored": 0, "relapse": 1, "death": 2}),
    )
    x = frame[["cea", "age", "positive_nodes"]]
    cox = sm.PHReg(time, x, status == 1, strata=frame.stage.factorize()[0], ties="efron").fit()
    assert np.exp(cox.params[0]) == expected_figure("hazard_ratio")
    with np.errstate(all="ignore"):  # its variance divides by zero at the last patient
        incidence = CumIncidenceRight(time.to_numpy(), status.to_numpy())
    assert incidence.cinc[0][incidence.times <= 60][-1] == expected_figure("observed_risk")


def test_expected_marker():
    frame = pd.read_csv(io.StringIO(synthetic_visits()))
    ill = frame.kidney_disease == "yes"
    assert roc_auc_score(ill, frame.creatinine) == expected_figure("marker_auc")
    alarms, found, cutoffs = roc_curve(ill, frame.creatinine)
    assert cutoffs[np.argmax(found - alarms)] == expected_figure("marker_cutoff")


def test_expected_network(job):
    result, network = known_study(job).result, CLASSIFIERS["mlp"]
    frame = pd.read_csv(io.StringIO(synthetic_visits())).drop(columns="patient")
    frame, outcome = frame.rename(columns={"kidney_disease": "outcome"}), result.target.outcome
    aucs = []
    for fold in outer_folds(result):
        estimator = network.estimator(network.defaults(), 0)
        pipeline, x = recipe(frame, estimator.set_params(batch_size=batch_size(len(fold.train))))
        risks = pipeline.fit(x.iloc[fold.train], outcome[fold.train]).predict_proba(x)[:, 1]
        aucs.append(roc_auc_score(outcome[fold.test], risks[fold.test]))
    value, _ = json.loads(EXPECTED.read_text())["mlp.auc"]
    assert value == pytest.approx(np.mean(aucs), abs=0.01)  # another seed and order of columns

"""The self-test's expected figures are right by scikit-learn, not merely unchanged."""

import io
import json

import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score

from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.study.examples import synthetic_visits
from clindesk.study.self_test import EXPECTED, known_study
from tests.engine.making import outer_folds, recipe


def test_expected_aucs(job):
    result, expected = known_study(job).result, json.loads(EXPECTED.read_text())
    frame = pd.read_csv(io.StringIO(synthetic_visits())).drop(columns="patient")
    frame = frame.rename(columns={"kidney_disease": "outcome"})
    folds = [(fold.train, fold.test) for fold in outer_folds(result)]
    for key in ("logistic", "svm-linear", "svm-rbf"):
        pipeline, x = recipe(frame, CLASSIFIERS[key].estimator(CLASSIFIERS[key].defaults(), 0))
        auc = cross_val_score(
            pipeline, x, result.target.outcome, cv=folds, scoring="roc_auc"
        ).mean()
        value, tolerance = expected[f"{key}.auc"]
        assert value == pytest.approx(auc, abs=tolerance)

"""Shuffles of many classes or many terms are solved together, to scikit-learn's answers."""

import numpy as np
import pytest

from clindesk.engine.models.classifier import Training
from clindesk.engine.models.linear import descent
from clindesk.engine.models.linear.logistic import Logistic


@pytest.mark.parametrize(("features", "classes", "c"), [(40, 6, 2.0), (160, 4, 0.01)])
def test_no_shuffle_needs_newtons_method(monkeypatch, features, classes, c):
    random = np.random.default_rng(0)
    x = random.normal(size=(300, features))
    outcomes = np.array([random.permutation(300) % classes for _ in range(8)])
    reference = Logistic().estimator({"C": c}, 0)
    monkeypatch.delattr(descent, "newton")
    monkeypatch.setattr(Logistic, "estimator", None)
    risks = Logistic().score_many(Training(x, outcomes, classes, 0), [{"C": c}], x[:20])[0]
    for own, outcome in zip(risks[:2], outcomes, strict=False):
        fitted = reference.fit(x, outcome)
        assert own == pytest.approx(fitted.predict_proba(x[:20]), abs=3e-5)

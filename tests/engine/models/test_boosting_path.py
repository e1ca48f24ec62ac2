"""Compiled boosting must grow scikit-learn's very trees, or saved runs would not repeat."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.features.preparation import learn_preparation
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.models.trees import boosting_path

BOOSTING = CLASSIFIERS["boosting"]


@given(
    seed=st.integers(0, 10_000),
    shape=st.sampled_from([(100, 6), (12, 4), (30, 80), (700, 3)]),
    classes=st.sampled_from([2, 4]),
    weighted=st.booleans(),
    quirk=st.sampled_from([None, "separable", "idle columns", "repeated rows"]),
    settings=st.fixed_dictionaries(
        {
            "n_estimators": st.just(12),
            "learning_rate": st.sampled_from([0.05, 1.0]),
            "max_depth": st.sampled_from([1, 2, 3, 6, None]),
            "min_samples_leaf": st.sampled_from([1, 3, 10]),
        }
    ),
)
def test_risks_are_scikit_learns_ties_and_all(
    seed, shape, classes, weighted, quirk, settings, make, reference
):
    training, x = make(seed, *shape, classes, weighted, quirk)
    risks = BOOSTING.score(BOOSTING.fit(training, settings), x)
    np.testing.assert_allclose(risks, reference(BOOSTING, training, settings, x)[1], atol=1e-12)


def test_a_yes_no_predictor_is_no_tie(make, reference, monkeypatch):
    training, x = make(rows=400)
    mirrored, x = (np.insert(each, 2, 1 - each[:, 1], axis=1) for each in (training.x, x))
    training = replace(training, x=mirrored, mirrors=(2,))
    settings = BOOSTING.defaults() | {"max_depth": 1}
    fitted, expected = reference(BOOSTING, training, settings, x)
    assert fitted.feature_importances_[1:3].all()
    monkeypatch.setattr(boosting_path, "_settled", lambda *_: pytest.fail("a tie"))
    risks = BOOSTING.score(BOOSTING.fit(training, settings), x)
    np.testing.assert_allclose(risks, expected, atol=1e-12)


def test_two_categories_are_no_mirrors_if_a_test_row_may_hold_a_third():
    predictors = (
        Predictor("age"),
        Predictor("ward", ("a", "b", "c")),
        Predictor("sex", ("f", "m")),
    )
    x = np.array([[50.0, 0, 0], [60, 1, 1], [70, 1, 0]])
    assert learn_preparation(x, predictors).mirrors(predictors) == (4,)

"""The fast logistic regression and SVMs against scikit-learn, solved tightly."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clindesk.engine.models.linear import descent
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.models.svm import free_rows, smo
from tests.engine.making import YES_NO_CLASSIFIERS

LOGISTIC, LINEAR, RBF = (CLASSIFIERS[key] for key in ("logistic", "svm-linear", "svm-rbf"))
# A sigmoid of slope 2 turns this into 1e-4 in risk.
DECISION_TOLERANCE = 2e-4

tables = st.builds(
    lambda shape, **rest: {"rows": shape[0], "features": shape[1], **rest},
    shape=st.sampled_from([(120, 6), (25, 4), (30, 80), (300, 12)]),
    seed=st.integers(0, 10_000),
    classes=st.sampled_from([2, 2, 3, 5]),
    weighted=st.booleans(),
    quirk=st.sampled_from([None, "separable", "idle columns", "repeated rows"]),
)
cs = st.sampled_from([1e-6, 1e-3, 0.1, 1.0, 30.0, 1e3, 1e6])
# Asked for more digits than it can reach, scikit-learn warns and returns its best.
past_its_precision = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.filterwarnings("ignore::scipy.linalg.LinAlgWarning")
@past_its_precision
@given(table=tables, c=cs)
def test_logistic_risks(table, c, make, reference):
    training, x = make(**table)
    _, expected = reference(LOGISTIC, training, {"C": c}, x, solver="newton-cholesky", tol=1e-14)
    arrays = LOGISTIC.fit(training, {"C": c})
    assert arrays["converged"]
    np.testing.assert_allclose(LOGISTIC.score(arrays, x), expected, atol=1e-4)


@pytest.mark.parametrize("classifier", [LOGISTIC, LINEAR], ids=["logistic", "svm"])
@pytest.mark.parametrize("classes", [2, 3])
def test_coefficients_are_those_of_the_defining_estimator(classifier, classes, make, reference):
    training, x = make(classes=classes, quirk="idle columns")
    fitted, _ = reference(classifier, training, {"C": 1.0}, x)
    arrays = classifier.fit(training, {"C": 1.0})
    np.testing.assert_allclose(arrays["coef"], fitted.coef_, atol=1e-4)
    np.testing.assert_allclose(arrays["intercept"], fitted.intercept_, atol=1e-4)


def hinge_objective(arrays, training, c):
    signs = np.where(training.outcomes[0][:, None] == np.arange(training.classes), 1, -1)
    shortfall = np.maximum(1 - signs * LINEAR.score(arrays, training.x), 0)[
        :, -len(arrays["coef"]) :
    ]
    weights = 1 if training.weights is None else training.weights.T
    size = (arrays["coef"] ** 2).sum() + (arrays["intercept"] ** 2).sum()
    return size / 2 + c * (weights * shortfall**2).sum()


@past_its_precision
@given(table=tables, c=cs)
def test_linear_svm_values(table, c, make, reference):
    training, x = make(**table)
    fitted, expected = reference(LINEAR, training, {"C": c}, x, tol=1e-12, max_iter=500)
    arrays = LINEAR.fit(training, {"C": c})
    assert arrays["converged"]
    theirs = hinge_objective(LINEAR.extract(fitted), training, c)
    assert hinge_objective(arrays, training, c) <= theirs * (1 + 1e-9)
    if c < 1e3 and fitted.n_iter_ < 500:  # otherwise liblinear stops short of the minimum
        np.testing.assert_allclose(LINEAR.score(arrays, x), expected, atol=DECISION_TOLERANCE)


@pytest.mark.parametrize("classifier", [LOGISTIC, LINEAR], ids=["logistic", "svm"])
@given(table=tables, path=st.lists(cs, min_size=1, max_size=2))
def test_shuffles_solved_together_match_single_fits(classifier, table, path, make):
    training, x = make(**table, vectors=9)
    found = classifier.score_many(training, [{"C": c} for c in path], x)
    tolerance = 1e-4 if classifier.traits.gives_risks else DECISION_TOLERANCE
    for vector in (0, 4, 8):
        for scores, c in zip(found[:, vector], path, strict=True):
            expected = classifier.score(classifier.fit(training.only(vector), {"C": c}), x)
            np.testing.assert_allclose(scores, expected, atol=tolerance)


def test_ordinary_shuffles_need_no_newton_and_ignore_their_order(make, monkeypatch):
    classifier, (training, x) = LOGISTIC, make(rows=3000, vectors=70)
    monkeypatch.delattr(descent, "newton")
    forwards = classifier.score_many(training, [{"C": 1.0}], x)
    backwards = replace(training, outcomes=training.outcomes[::-1])
    np.testing.assert_allclose(
        classifier.score_many(backwards, [{"C": 1.0}], x)[:, ::-1], forwards, atol=2e-6
    )


@pytest.mark.parametrize("steps", [free_rows._LEAST_STEPS, 5], ids=["usual", "many jumps"])
@given(table=tables, c=cs, gamma=st.sampled_from(["scale", 0.003, 0.3, 50.0]))
def test_rbf_svm_values(table, c, gamma, steps, make, reference):
    training, x = make(**table)
    # Both solvers hold the kernel in single precision, and C magnifies that rounding where the
    # classes overlap.
    settings = {"C": c if table["features"] > table["rows"] else min(c, 30.0), "gamma": gamma}
    fitted, _ = reference(RBF, training, settings, x, tol=1e-7, decision_function_shape="ovo")
    with patch.object(free_rows, "_LEAST_STEPS", steps):
        arrays = RBF.fit(training, settings)
    assert arrays["converged"]
    expected = fitted.decision_function(x).reshape(len(x), -1) * (-1) ** (training.classes > 2)
    kernel = np.exp(-arrays["gamma"] * ((x[:, None] - arrays["support"]) ** 2).sum(axis=2))
    found = kernel @ arrays["dual"] + arrays["intercept"]
    # Balanced classes can leave every row at a limit, and then a range of intercepts is best.
    weights = training.weights[0, fitted.support_, None] if table["weighted"] else 1
    used = abs(RBF.extract(fitted)["dual"]) / (settings["C"] * weights)
    undecided = (np.minimum(used, 1 - used) < 1e-9).all(axis=0)
    found += (expected - found).mean(axis=0) * undecided
    np.testing.assert_allclose(found, expected, atol=DECISION_TOLERANCE)


@pytest.mark.parametrize("seed", range(6))
def test_jumps_do_not_move_an_intercept_that_no_row_decides(seed, make):
    training, _ = make(seed=seed, weighted=True, quirk="repeated rows" if seed % 2 == 0 else None)
    for settings in ({"C": 0.1, "gamma": "scale"}, {"C": 1.0, "gamma": 0.003}):
        usual = RBF.fit(training, settings)["intercept"]
        with patch.object(free_rows, "_LEAST_STEPS", 5):
            assert RBF.fit(training, settings)["intercept"] == pytest.approx(usual, abs=2e-4)


def test_jumps_finish_an_rbf_svm_on_close_rows_in_fewer_steps(make, monkeypatch):
    training, _ = make(rows=1500, features=2)
    settings = {"C": 10.0, "gamma": 10.0}
    monkeypatch.setattr("clindesk.engine.models.svm.rbf._MOST_STEPS", 150_000)
    assert RBF.fit(training, settings)["converged"]
    monkeypatch.setattr(free_rows, "_MOST_FREE", 0)
    assert not RBF.fit(training, settings)["converged"]


def test_rbf_svm_with_more_rows_in_play_than_its_cache_holds(make, reference):
    training, x = make(rows=2000)
    _, expected = reference(RBF, training, RBF.defaults(), x)
    found = RBF.score_many(training, [RBF.defaults()], x)[0, 0]
    np.testing.assert_allclose(found, expected, atol=DECISION_TOLERANCE)


@pytest.mark.parametrize("classifier", [LOGISTIC, LINEAR, RBF], ids=["logistic", "svm", "rbf"])
def test_scikit_learn_fits_what_is_too_large(classifier, make, reference, monkeypatch):
    monkeypatch.setattr(smo, "MOST_ROWS", 100)
    training, x = make(rows=610, features=610)
    settings = classifier.defaults() | {"C": 0.01}
    _, expected = reference(classifier, training, settings, x)
    np.testing.assert_allclose(classifier.score_many(training, [settings], x)[0, 0], expected)


@pytest.mark.parametrize("classifier", YES_NO_CLASSIFIERS.values(), ids=YES_NO_CLASSIFIERS)
def test_constant_predictors_give_everyone_the_same_score(classifier, make):
    training, x = make(rows=30, vectors=1)
    blank = replace(training, x=np.zeros_like(training.x))
    scores = classifier.score(classifier.fit(blank, classifier.defaults()), np.zeros_like(x))
    assert np.isfinite(scores).all()
    np.testing.assert_allclose(scores, np.tile(scores[0], (len(x), 1)))

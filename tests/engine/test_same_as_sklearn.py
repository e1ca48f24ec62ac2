"""Whole runs against scikit-learn's recipe on the same splits."""

import numpy as np
import pytest
from sklearn.calibration import _sigmoid_calibration
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_validate
from sklearn.svm import SVC

from clindesk.engine.fitting.sigmoid import fit_sigmoid
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.engine.spec.plan import SELECTION, ClassifierSpec, Options
from clindesk.engine.spec.search_kinds import GRID
from tests.engine.making import (
    PLAIN,
    PLAIN_LOGISTIC,
    inner_splits,
    logistic_penalties,
    outer_folds,
    patients,
    plan_of,
    recipe,
    table_of,
)


def logistic(**settings):
    return LogisticRegression(tol=1e-10, max_iter=10_000, **settings)


def pairs(result):
    return [(fold.train, fold.test) for fold in outer_folds(result)]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    ("options", "steps"),
    [
        (Options(), [logistic()]),
        (Options(pca=3), [PCA(3), logistic()]),
    ],
)
def test_out_of_fold_and_final_risks(job, classes, options, steps):
    frame = patients(classes=classes)
    table = table_of(frame)
    result = run(table, plan_of(table, PLAIN_LOGISTIC, options=options), job)
    pipeline, x = recipe(frame, *steps)
    y, evaluation = result.target.outcome, result.evaluations["logistic"]

    expected = cross_val_predict(pipeline, x, y, cv=pairs(result), method="predict_proba")
    np.testing.assert_allclose(evaluation.risks[0], expected, atol=1e-4)
    final = pipeline.fit(x, y).predict_proba(x)
    np.testing.assert_allclose(evaluation.final.risks(result.dataset.x), final, atol=1e-4)
    matrix = confusion_matrix(y, expected.argmax(axis=1))
    np.testing.assert_array_equal(Assessment(result).confusion("logistic"), matrix)


@pytest.mark.parametrize("classes", [2, 3])
def test_class_weights_give_scikit_learns_log_odds_but_for_the_intercept(job, classes):
    frame = patients(classes=classes)
    table = table_of(frame)
    result = run(table, plan_of(table, PLAIN_LOGISTIC, options=Options(balance=True)), job)
    pipeline, x = recipe(frame, logistic(class_weight="balanced"))
    y, evaluation = result.target.outcome, result.evaluations["logistic"]
    expected = cross_val_predict(pipeline, x, y, cv=pairs(result), method="predict_proba")
    both = [(evaluation.risks[0][test], expected[test]) for _, test in pairs(result)]
    both.append((evaluation.final.risks(result.dataset.x), pipeline.fit(x, y).predict_proba(x)))
    for ours, theirs in both:
        assert np.ptp(np.diff(np.log(ours / theirs)), axis=0).max() < 1e-3


def test_strongest_predictors_are_select_k_best(job):
    frame = patients().drop(columns="ward")
    table = table_of(frame)
    result = run(table, plan_of(table, PLAIN_LOGISTIC, options=Options(select=1)), job)
    pipeline, x = recipe(frame, SelectKBest(k=1), logistic())
    expected = cross_val_predict(
        pipeline, x, result.target.outcome, cv=pairs(result), method="predict_proba"
    )
    np.testing.assert_allclose(result.evaluations["logistic"].risks[0], expected, atol=1e-4)


@pytest.mark.parametrize("key", ["logistic", "svm-linear", "svm-rbf"])
@pytest.mark.parametrize("signal", [0, 1])
def test_auc_is_that_of_the_decision_function(job, key, signal):
    frame = patients(signal=signal)
    table = table_of(frame)
    settings = PLAIN if key == "logistic" else CLASSIFIERS[key].defaults()
    result = run(table, plan_of(table, ClassifierSpec(key, settings), repeats=2), job)
    pipeline, x = recipe(frame, CLASSIFIERS[key].estimator(settings, 0))
    scores = cross_validate(
        pipeline,
        x,
        result.target.outcome,
        cv=pairs(result),
        scoring="roc_auc",
        return_train_score=True,
    )
    assert Assessment(result).estimate(key, "auc").value == pytest.approx(
        scores["test_score"].mean()
    )
    np.testing.assert_allclose(
        result.evaluations[key].training_auc, scores["train_score"], atol=1e-3
    )


@pytest.mark.parametrize(
    ("key", "estimator", "space"),
    [
        ("logistic", logistic(), {"C": (0.003, 0.1, 10.0)}),
        ("svm-rbf", SVC(tol=1e-6), {"C": (0.3, 10.0), "gamma": (0.03, 1.0)}),
    ],
)
def test_nested_grid_search(job, key, estimator, space):
    frame = patients()
    table = table_of(frame)
    spec = ClassifierSpec(key, PLAIN if key == "logistic" else {}, space)
    plan = plan_of(table, spec, search=GRID, tune_by="auc")
    result = run(table, plan, job)
    pipeline, x = recipe(frame, estimator)
    y, evaluation, scores = result.target.outcome, result.evaluations[key], []
    space = dict([logistic_penalties(space["C"])]) if key == "logistic" else space
    grid = {f"model__{name}": list(values) for name, values in space.items()}
    for number, fold in enumerate(outer_folds(result)):
        search = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=inner_splits(fold))
        search.fit(x.iloc[fold.train], y[fold.train])
        np.testing.assert_allclose(
            evaluation.trace[number, 0], search.cv_results_["mean_test_score"]
        )
        assert evaluation.chosen[number] == search.best_index_
        scores.append(search.score(x.iloc[fold.test], y[fold.test]))
    assert Assessment(result).estimate(key, "auc").value == pytest.approx(np.mean(scores))


def test_nested_choice_of_classifier(job):
    frame = patients(seed=3)
    table = table_of(frame)
    result = run(table, plan_of(table, PLAIN_LOGISTIC, "svm-rbf", repeats=2), job)
    pipeline, x = recipe(frame, logistic())
    y, winners, scores = result.target.outcome, [], []
    for fold in outer_folds(result):
        models = {"model": [logistic(), SVC(tol=1e-6)]}
        search = GridSearchCV(pipeline, models, scoring="roc_auc", cv=inner_splits(fold))
        search.fit(x.iloc[fold.train], y[fold.train])
        winners.append(("logistic", "svm-rbf")[search.best_index_])
        scores.append(roc_auc_score(y[fold.test], search.decision_function(x.iloc[fold.test])))
    assert list(result.selection.winners) == winners
    assert Assessment(result).estimate(SELECTION, "auc").value == pytest.approx(np.mean(scores))


@pytest.mark.parametrize(("gap", "cases"), [(1, 40), (30, 40), (3, 2), (500, 3)])
def test_sigmoid_is_platts(gap, cases):
    outcome = (np.arange(400) < cases).astype(int)
    values = np.random.default_rng(0).standard_t(3, 400) + gap * outcome
    decisions = np.column_stack([-values, values])
    slope, intercept = _sigmoid_calibration(values, outcome)
    expected = 1 / (1 + np.exp(slope * values + intercept))
    np.testing.assert_allclose(
        fit_sigmoid(decisions, outcome).risks(decisions)[:, 1], expected, atol=1e-3
    )


def test_sigmoid_never_runs_backwards():
    values = np.array([0.9, 0.8, 0.2, 0.1])
    decisions = np.column_stack([-values, values])
    risks = fit_sigmoid(decisions, np.array([0, 0, 1, 1])).risks(decisions)[:, 1]
    assert (np.diff(risks) < 0).all()

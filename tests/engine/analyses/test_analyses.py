import threading
from dataclasses import asdict

import numpy as np
import pytest
from sklearn import model_selection
from sklearn.compose import make_column_transformer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from clindesk.engine.analyses import folds, importance, learning_curves, refits
from clindesk.engine.analyses.registry import KINDS, add_diagnostic, applies, diagnostic_cost
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.leave_one_out import LeaveOneOut
from clindesk.engine.resampling.validation import SCHEMES, Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.spec.plan import ClassifierSpec, Options
from clindesk.engine.spec.search_kinds import GRID
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Cancelled, Pool
from clindesk.text import InputError
from tests.engine.making import PLAIN_LOGISTIC, logistic_penalties


def pipeline():
    columns = make_column_transformer((StandardScaler(), [0, 2]), (OneHotEncoder(), [1]))
    return make_pipeline(columns, LogisticRegression(tol=1e-10, max_iter=10_000))


def outer_folds(result):
    found = (result.splits.fold(*at, result.target.outcome) for at in result.splits.positions())
    return [(fold.train, fold.test) for fold in found]


@pytest.fixture(scope="module")
def plain(result_of):
    return result_of(PLAIN_LOGISTIC, "tree")


@pytest.fixture
def part(job):
    def measure(result, kind, key, parameter=None):
        return add_diagnostic(result, kind, key, job, parameter).diagnostics[-1]

    return measure


def test_validation_curve_equals_scikit_learns(plain, part):
    curve = part(plain, "validation-curve", "logistic")
    name, penalties = logistic_penalties(curve.values)
    training, test = model_selection.validation_curve(
        pipeline(),
        plain.dataset.x,
        plain.dataset.target.outcome,
        param_name=f"logisticregression__{name}",
        param_range=penalties,
        cv=outer_folds(plain),
        scoring="roc_auc",
    )
    assert curve.training == pytest.approx(training.mean(axis=1), abs=1e-3)
    assert curve.test[:, 0] == pytest.approx(test.mean(axis=1), abs=1e-3)


def test_stumps_underfit_and_deep_trees_overfit(result_of, part):
    result = result_of(
        ClassifierSpec("tree", {"min_samples_leaf": 1, "prior": 0}), table={"patients": 600}
    )
    curve = part(result, "validation-curve", "tree")
    first, last = curve.best_zone
    assert 0 < first <= curve.best <= last < len(curve.values) - 1
    assert curve.training[-1] > 0.99 > curve.test[-1, 2]


@pytest.mark.parametrize("scheme", ["stratified", "kfold", "loo", "holdout"])
def test_learning_curve_ends_at_the_headline_score(result_of, part, scheme):
    result = result_of(
        ClassifierSpec("svm-linear", space={"C": (0.001, 1.0), "select": (1, 3)}),
        table={"patients": 24, "visits": 2},
        validation=Validation(SCHEMES[scheme].taking(folds=3, repeats=2)),
        search=GRID,
        metric="brier",
    )
    curve = part(result, "learning-curve", "svm-linear")
    assert curve.test[-1, 0] == pytest.approx(
        Assessment(result).estimate("svm-linear", "brier").value
    )
    assert (np.diff(curve.patients) > 0).all()
    assert curve.gain[0] == pytest.approx(curve.test[curve.half, 0] - curve.test[-1, 0])


def test_small_training_sets_keep_patients_whole_and_every_class(result_of):
    result = result_of("logistic", table={"patients": 90, "visits": 3, "classes": 3})
    fitter, dataset = refits.first_repeats(result), result.dataset
    for number in range(4):
        fold = learning_curves._thinned(fitter, number, 0.1)
        assert set(np.bincount(dataset.patients[fold.train])) == {0, 3}
        assert np.bincount(dataset.target.outcome[fold.train]).tolist() == [15, 15, 15]
        assert not set(dataset.patients[fold.train]) & set(dataset.patients[fold.test])


def test_importance_agrees_with_scikit_learn(result_of, part):
    result = result_of("logistic", table={"patients": 800})
    x, y = result.dataset.x, result.target.outcome
    expected = [
        permutation_importance(
            pipeline().fit(x[train], y[train]),
            x[test],
            y[test],
            scoring="roc_auc",
            n_repeats=10,
            random_state=0,
        ).importances_mean
        for train, test in outer_folds(result)
    ]
    drops = part(result, "importance", "logistic").drops
    assert drops[:, 0] == pytest.approx(np.mean(expected, axis=0), abs=0.02)
    assert drops[1, 1] > 0 > drops[2, 1]


def test_importance_is_seen_when_a_fold_is_one_patient(result_of, part):
    table = {"patients": 30, "visits": 3, "signal": 3}
    result = result_of(PLAIN_LOGISTIC, table=table, validation=Validation(LeaveOneOut()))
    assert part(result, "importance", "logistic").drops[0, 0] > 0.25


def test_importance_is_bounded_on_a_wide_and_long_table(result_of, part, monkeypatch):
    monkeypatch.setattr(importance, "MOST_PREDICTORS", 10)
    monkeypatch.setattr(importance, "_MOST_ROWS", 60)
    result = result_of("logistic", table={"extra": 40}, options=Options(select=1))
    found = part(result, "importance", "logistic")
    assert (len(found.predictors), found.rows, found.predictors[0]) == (10, 60, 0)
    assert found.drops[0, 0] > 0.2
    assert not found.drops[1:].any()  # never kept, so never used


def test_each_k_scores_as_a_run_with_that_k_does(result_of, part):
    table = {"patients": 24}
    curve = part(result_of(PLAIN_LOGISTIC, table=table), "folds", "logistic")
    assert curve.folds.tolist() == [2, 3, 4, 5, 7, 10, 12]
    five = result_of(PLAIN_LOGISTIC, table=table, validation=Validation(StratifiedKFold(folds=5)))
    expected = model_selection.cross_val_score(
        pipeline().set_params(columntransformer__onehotencoder__handle_unknown="ignore"),
        five.dataset.x,
        five.dataset.target.outcome,
        cv=outer_folds(five),
        scoring="roc_auc",
    )
    assert curve.scores[3].mean() == pytest.approx(expected.mean())
    alone = Assessment(result_of(PLAIN_LOGISTIC, table=table, validation=Validation(LeaveOneOut())))
    scores = [alone.estimate("logistic", metric).value for metric in ("auc", "accuracy")]
    assert curve.leave_one_out[:2] == pytest.approx(scores)


@pytest.mark.parametrize(
    ("means", "suggested"),
    [
        ({2: 0.8, 5: 0.8, 10: 0.8, 20: 0.8}, 5),
        ({2: 0.6, 5: 0.7, 10: 0.8, 20: 0.8}, 10),
        ({2: 0.8, 5: 0.9, 7: 0.8, 10: 0.8}, 7),  # never the lucky best
        ({2: 0.8, 3: 0.8}, 3),
        ({5: np.nan, 10: np.nan}, 10),
    ],
)
def test_suggested_k(means, suggested):
    scores = np.array(list(means.values()))[:, None] + [-0.001, 0, 0.001]
    assert folds.suggest(np.array(list(means)), scores) == suggested


def test_out_of_bag_score_is_not_inflated_by_repeated_rows(result_of, part):
    forest = ClassifierSpec("forest", {"n_estimators": 20, "min_samples_leaf": 1})
    result = result_of(forest, table={"patients": 60, "visits": 5, "signal": 0})
    found, dataset = part(result, "inside", "forest"), result.dataset
    fitted = result.evaluations["forest"].final.risks(dataset.x)[:, 1]
    assert 20 in found.trees
    assert found.scores[-1] < 0.7 < 0.95 < roc_auc_score(dataset.target.outcome, fitted)


def test_every_fold_splits_first_on_the_strong_predictor(plain, part):
    found = part(plain, "inside", "tree")
    assert found.sources[:, 0].tolist() == [0] * 4
    assert found.thresholds[:, 0] == pytest.approx(60, abs=12)


def test_a_part_replaces_only_its_own_kind_key_and_parameter(plain, job):
    result = plain
    for parameter in (None, "min_samples_leaf", "max_depth"):
        result = add_diagnostic(result, "validation-curve", "tree", job, parameter)
    result = add_diagnostic(result, "learning-curve", "tree", job)
    assert [each.parameter for each in result.diagnostics[:-1]] == ["min_samples_leaf", "max_depth"]
    assert [each.key for each in result.diagnostics] == ["tree"] * 3
    assert plain.diagnostics == ()


def test_workers_give_the_same_parts_as_one_process(plain, job):
    pool = Pool(2)
    try:
        for kind in KINDS:
            ours, theirs = (
                asdict(add_diagnostic(plain, kind, "tree", each).diagnostics[0])
                for each in (job, Job(pool))
            )
            for name in ours.keys() - {"seconds", "leave_one_out"}:
                np.testing.assert_equal(ours[name], theirs[name])
        cancel = threading.Event()
        cancel.set()
        with pytest.raises(Cancelled):
            add_diagnostic(plain, "importance", "tree", Job(pool, cancel))
    finally:
        pool.close()


def test_cost_counts_the_fits(plain):
    assert diagnostic_cost(plain, "validation-curve", "tree").fits == 4 * 9
    assert diagnostic_cost(plain, "importance", "tree").fits == 4


@pytest.mark.parametrize(
    ("kind", "key", "parameter"),
    [
        ("inside", "logistic", None),
        ("importance", "forest", None),
        ("validation-curve", "tree", "C"),
        ("folds", "tree", "calibration_slope"),
    ],
)
def test_what_cannot_be_done_is_refused(plain, job, kind, key, parameter):
    with pytest.raises(InputError, match="Choose"):
        add_diagnostic(plain, kind, key, job, parameter)


def test_only_classifiers_have_diagnostics():
    assert [kind for kind in KINDS if not applies(kind, "mlp")] == ["inside"]
    assert not any(applies(kind, key) for kind in KINDS for key in ("selection", "score:age"))

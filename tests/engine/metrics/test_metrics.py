import math
from dataclasses import astuple, replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics as sk

from clindesk.engine.metrics import plot_points
from clindesk.engine.metrics.comparisons import compare
from clindesk.engine.metrics.confusion import (
    confusion,
    fold_scores,
    folds_lacking_a_class,
    predicted,
)
from clindesk.engine.metrics.estimates import estimate, estimate_all, per_class
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.registry import metrics_for, score
from clindesk.engine.metrics.thresholds import predictive_values


def kernel(p, metric, outcomes=None, risks=None):
    return score(
        metric,
        p.outcome if outcomes is None else outcomes,
        p.risks[0] if risks is None else risks,
        p.folds[0],
        positive=p.positive,
        threshold=0.5,
        pooled=p.pooled,
    )


def by_scikit_learn(is_case, called, risk, folds):
    lr_positive, lr_negative = sk.class_likelihood_ratios(is_case, called)
    aucs = [sk.roc_auc_score(is_case[folds == k], risk[folds == k]) for k in np.unique(folds)]
    return {
        "auc": np.mean(aucs),
        "sensitivity": sk.recall_score(is_case, called),
        "specificity": sk.recall_score(~is_case, ~called),
        "fpr": called[~is_case].mean(),
        "fnr": 1 - called[is_case].mean(),
        "precision": sk.precision_score(is_case, called),
        "npv": sk.precision_score(~is_case, ~called),
        "f1": sk.f1_score(is_case, called),
        "lr_positive": lr_positive,
        "lr_negative": lr_negative,
        "average_precision": sk.average_precision_score(is_case, risk),
        "brier": sk.brier_score_loss(is_case, risk),
    }


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (2, 1), (4, 2)])
def test_values_equal_scikit_learn(simulated, classes, positive, ties):
    p = simulated(300, classes, ties=ties, positive=positive)
    y, risks = p.outcome, p.risks[0]
    binary = np.where(risks[:, positive] >= 0.5, positive, 1 - positive)
    called = binary if classes == 2 else risks.argmax(1)
    each = [
        by_scikit_learn(y == k, called == k, risks[:, k], p.folds[0])
        for k in ([positive] if classes == 2 else range(classes))
    ]
    expected = {metric: np.mean([one[metric] for one in each]) for metric in each[0]} | {
        "accuracy": sk.accuracy_score(y, called),
        "balanced_accuracy": sk.balanced_accuracy_score(y, called),
        "mcc": sk.matthews_corrcoef(y, called),
    }
    assert {metric: estimate(p, metric, 0.5).value for metric in expected} == approx(expected)
    assert confusion(p, 0.5) == approx(sk.confusion_matrix(y, called))
    if classes > 2:
        for ours, theirs in zip(per_class(p), each, strict=True):
            assert {metric: ours[metric].value for metric in theirs} == approx(theirs)


@pytest.mark.parametrize("signal", [0, 1, 4])
@pytest.mark.parametrize("stretch", [0.01, 1])
def test_calibration_equals_statsmodels(simulated, binary, signal, stretch):
    p = simulated(400, signal=signal)
    logit = stretch * np.log(p.risks[0, :, 1] / p.risks[0, :, 0]) - 2
    ours = estimate_all(binary(p.outcome, 1 / (1 + np.exp(-logit)), fixed=True), 0.5)
    for metric, x, offset in (
        ("calibration_slope", sm.add_constant(logit), None),
        ("calibration_intercept", np.ones(400), logit),
    ):
        fit = sm.GLM(p.outcome, x, sm.families.Binomial(), offset=offset).fit(tol=1e-12)
        assert astuple(ours[metric]) == approx((fit.params[-1], *fit.conf_int()[-1]), rel=1e-5)


@pytest.mark.parametrize(("lowest", "zero"), [(0.2, 0.005), (0.001, 0.001)])
def test_exact_risks_count_as_half_a_percent_or_the_most_extreme_other(binary, lowest, zero):
    outcome = np.random.RandomState(0).rand(400) < np.tile([0.1, 0.2, 0.6, 0.9], 100)
    p = binary(outcome, np.tile([0, lowest, 0.6, 1], 100), fixed=True)
    x = sm.add_constant(sm.families.links.Logit()(np.tile([zero, lowest, 0.6, 0.995], 100)))
    fit = sm.GLM(p.outcome, x, sm.families.Binomial()).fit(tol=1e-12)
    assert estimate_all(p, 0.5)["calibration_slope"].value == approx(fit.params[1])


@pytest.mark.parametrize("metric", metrics_for(None))
@pytest.mark.parametrize("classes", [2, 3])
def test_leading_axes_broadcast(simulated, metric, classes):
    p = simulated(60, classes, repeats=3, ties=True)
    p = replace(p, folds=p.folds * 3 + 1)
    shuffles = np.array([np.random.RandomState(seed).permutation(p.outcome) for seed in range(4)])
    expected = [[kernel(p, metric, y, risks) for y in shuffles] for risks in p.risks]
    np.testing.assert_allclose(kernel(p, metric, shuffles, p.risks[:, None]), expected, atol=1e-12)


def test_auc_tells_apart_the_closest_risks_and_takes_decision_values(binary):
    assert kernel(binary([0, 1, 0, 1], [-0.0, 5e-324, 0.5, np.nextafter(0.5, 1)]), "auc") == 0.75
    assert kernel(binary([0, 1, 0, 1], [-3, -2, -1, 40]), "auc") == 0.75


@st.composite
def awkward(draw):
    """Tiny tables with absent classes, constant risks, risks of 0 and 1, and one-class folds."""
    rows, classes = draw(st.integers(1, 12)), draw(st.integers(2, 3))

    def integers(count, most):
        return np.array(draw(st.lists(st.integers(0, most), min_size=count, max_size=count)))

    odds = integers(rows * classes, 3).reshape(1, rows, classes).astype(float)
    odds[odds.sum(-1) == 0] = 1
    return Predictions(
        integers(rows, classes - 1),
        odds / odds.sum(-1, keepdims=True),
        integers(rows, 2)[None],
        integers(rows, 4) if draw(st.booleans()) else np.arange(rows),
        positive=draw(st.integers(0, classes - 1)),
        pooled=draw(st.booleans()),
    )


@settings(max_examples=80)
@given(awkward())
def test_any_table_gives_consistent_figures_and_no_warning(p):
    estimates = estimate_all(p, 0.5)
    for metric, e in estimates.items():
        assert float(kernel(p, metric)) == approx(e.value, nan_ok=True), metric
        assert math.isnan(e.value) or e.low <= e.value <= e.high, metric
        # Rows that all have the same loss leave a mean loss no spread to measure.
        assert math.isnan(e.value) or e.low < e.high or metric == "log_loss", metric
    pooled = estimate_all(replace(p, pooled=True), 0.5)
    for metric, curve in (
        ("auc", plot_points.roc(p)),
        ("average_precision", plot_points.precision_recall(p)),
    ):
        assert curve.area == approx(pooled[metric].value, nan_ok=True)
    smooth = plot_points.smooth_calibration(p)
    assert ((smooth.low <= smooth.y) & (smooth.y <= smooth.high)).all()
    for e in predictive_values(p, 0.5, 0.1):
        assert math.isnan(e.value) or 0 <= e.low <= e.value <= e.high <= 1
    points = plot_points.calibration_points(p)
    assert (points.low < points.high).all()
    models = {"a": p, "b": replace(p, risks=p.risks[:, ::-1])}
    for metric in (m.key for m in metrics_for(None).values() if m.selectable):
        (pair,) = compare(models, metric, {"a": 0.5, "b": 0.5})
        assert math.isnan(pair.difference) or 0 < pair.p <= 1


def test_figures_are_the_positive_classes_not_an_average(binary):
    outcome = [1] * 10 + [0] * 90
    ours = estimate_all(binary(outcome, [1] * 2 + [0] * 8 + [1] + [0] * 89), 0.5)
    assert (ours["sensitivity"].value, ours["precision"].value) == approx((0.2, 2 / 3))


def test_the_order_of_the_classes_changes_nothing(simulated):
    p = simulated(repeats=2)
    swapped = replace(p, outcome=1 - p.outcome, risks=p.risks[..., ::-1], positive=0)
    for metric, e in estimate_all(p, 0.3).items():
        assert astuple(estimate(swapped, metric, 0.3)) == approx(astuple(e))


def test_a_backwards_model_is_not_flipped(binary):
    assert estimate(binary([0, 0, 1, 1], [0.9, 0.8, 0.2, 0.1]), "auc", 0.5).value == 0


def test_a_class_that_is_never_predicted_has_no_precision():
    risks = np.eye(3)[[[0, 0, 1, 1]]]
    p = Predictions(np.array([0, 0, 1, 2]), risks, np.zeros((1, 4), int), np.arange(4), 0)
    assert confusion(p, 0.5).tolist() == [[2, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert estimate(p, "accuracy", 0.5).value == 0.75
    precisions = [figures["precision"].value for figures in per_class(p)]
    assert precisions == approx([1, 0.5, math.nan], nan_ok=True)
    assert math.isnan(estimate(p, "precision", 0.5).value)


def test_a_class_with_no_rows_is_left_out_of_a_macro_mean():
    risks = np.eye(3)[[[0, 0, 1, 2]]]
    p = Predictions(np.array([0, 0, 1, 1]), risks, np.zeros((1, 4), int), np.arange(4), 0)
    assert estimate(p, "sensitivity", 0.5).value == 0.75


def test_folds_with_one_class_are_skipped_and_counted(binary):
    p = binary([0, 1, 0, 1, 0, 0], [0.1, 0.2, 0.4, 0.4, 0.9, 0.9], folds=[0, 0, 1, 1, 2, 2])
    np.testing.assert_equal(fold_scores(p, "auc", 0.5), [[1, 0.5, np.nan]])
    assert folds_lacking_a_class(p) == 1
    assert estimate(p, "auc", 0.5).value == 0.75
    assert estimate(replace(p, pooled=True), "auc", 0.5).value == 2.5 / 8


def test_thresholds_by_row_and_counts_averaged_over_repeats(binary):
    p = binary([0, 1], [[0.3, 0.3], [0.3, 0.3]], folds=[[0, 1], [0, 1]])
    thresholds = np.array([[0.3, 0.3], [0.4, 0.2]])
    assert predicted(p, thresholds).tolist() == [[1, 1], [0, 1]]
    assert confusion(p, thresholds).tolist() == [[0.5, 0.5], [0, 1]]
    assert fold_scores(p, "accuracy", thresholds).tolist() == [[0, 1], [1, 1]]
    assert estimate(p, "specificity", thresholds).value == 0.5

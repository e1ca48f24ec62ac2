"""Row weights: against no weights, dropped rows, scikit-learn, statsmodels and R."""

from dataclasses import astuple, replace

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from sklearn import metrics as sk

from clindesk.engine.metrics import plot_points, thresholds
from clindesk.engine.metrics.comparisons import compare
from clindesk.engine.metrics.confusion import confusion, fold_scores, folds_lacking_a_class
from clindesk.engine.metrics.estimates import Performance, estimate_all
from clindesk.engine.metrics.intervals import Z
from clindesk.engine.metrics.registry import metrics_for, score
from clindesk.engine.metrics.subgroups import subgroup_estimates, subset

SETTINGS = [{"repeats": 3}, {"ties": True, "fixed": True}, {"classes": 3, "pooled": True}]


def weighted(p, seed=1):
    random = np.random.RandomState(seed)
    weights = random.uniform(1, 3, len(p.outcome)) * (random.rand(len(p.outcome)) > 0.3)
    return replace(p, weights=weights / weights.mean())


def values(estimates):
    return {key: estimates[key].value for key in OF_KNOWN_ROWS}


def scored(p, metric, outcomes, weights):
    options = {"positive": 1, "threshold": 0.5, "pooled": p.pooled or p.fixed}
    return score(metric, outcomes, p.risks[0], p.folds[0], weights=weights, **options)


# Censoring hides a row's outcome but not its risk, so the expected share is that of all rows.
OF_KNOWN_ROWS = [key for key in metrics_for(None) if key != "observed_expected"]


def point_estimates(p):
    is_case, risks = p.outcome == 1, p.risks[..., 1]
    calibration, grid = plot_points.calibration_points(p), np.linspace(0.001, 0.998, 50) + 1e-7
    drawn = plot_points.roc(p), plot_points.precision_recall(p)
    return np.hstack(
        [
            *values(estimate_all(p, 0.5)).values(),
            *(fold_scores(p, metric, 0.5).ravel() for metric in OF_KNOWN_ROWS),
            *(np.interp(grid, curve.x, curve.y) for curve in drawn),
            confusion(p, 0.5).ravel(),
            folds_lacking_a_class(p),
            calibration.x,
            calibration.y,
            plot_points.smooth_calibration(p).y,
            plot_points.decision_curve(p).model.y,
            *astuple(plot_points.risk_histograms(p)),
            thresholds.youden(is_case, risks, p.weights),
            thresholds.for_sensitivity(is_case, risks, 0.8, p.weights),
            thresholds.for_specificity(is_case, risks, 0.8, p.weights),
        ]
    )


def intervals(p):
    models = {"a": p, "b": replace(p, risks=np.roll(p.risks, 1, axis=1))}
    selectable = [key for key, metric in metrics_for(None).items() if metric.selectable]
    pairs = [compare(models, key, {"a": 0.5, "b": 0.5})[0] for key in selectable]
    bands = plot_points.calibration_points(p), plot_points.decision_curve(p).model
    estimates = estimate_all(p, 0.5), subgroup_estimates(p, np.arange(60), 0.5)
    ends = [*pairs, *bands, *(one for group in estimates for one in group.values())]
    return np.hstack([end for one in ends for end in (one.low, one.high)])


@pytest.mark.parametrize("setting", SETTINGS)
def test_weights_of_one_change_nothing(simulated, setting):
    p = replace(simulated(**setting), patients=np.arange(120) // 2)
    ones = replace(p, weights=np.ones(120))
    for figures in point_estimates, intervals:
        assert figures(ones) == approx(figures(p), rel=1e-12, abs=1e-14, nan_ok=True)


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_weight_of_zero_drops_the_row(simulated, setting):
    p = weighted(simulated(**setting))
    dropped = replace(subset(p, p.weights > 0), pooled=p.pooled)
    assert point_estimates(p) == approx(point_estimates(dropped), nan_ok=True)
    assert not np.isnan(intervals(p)).any()


def test_a_class_that_weighs_nothing_is_absent(simulated):
    p = simulated(classes=3, fixed=True)
    p = replace(p, weights=1.3 * (p.outcome != 2))
    expected = values(estimate_all(subset(p, p.outcome != 2), 0.5))
    assert values(estimate_all(p, 0.5)) == approx(expected)
    assert {key: scored(p, key, p.outcome, p.weights) for key in expected} == approx(expected)
    nobody = subgroup_estimates(p, p.outcome == 2, 0.5)
    assert np.isnan(list(values(nobody).values())).all()


@pytest.mark.parametrize("ties", [False, True])
def test_weighted_figures_are_scikit_learns_and_statsmodels(simulated, ties):
    p = weighted(simulated(ties=ties, fixed=True))
    y, risk, w = p.outcome, p.risks[0, :, 1], {"sample_weight": p.weights}
    called, logit = (risk >= 0.5).astype(int), np.log(risk / (1 - risk))
    glm = {"family": sm.families.Binomial(), "freq_weights": p.weights}
    expected = {
        "auc": sk.roc_auc_score(y, risk, **w),
        "accuracy": sk.accuracy_score(y, called, **w),
        "balanced_accuracy": sk.balanced_accuracy_score(y, called, **w),
        "sensitivity": sk.recall_score(y, called, **w),
        "specificity": sk.recall_score(y, called, pos_label=0, **w),
        "fpr": 1 - sk.recall_score(y, called, pos_label=0, **w),
        "fnr": 1 - sk.recall_score(y, called, **w),
        "precision": sk.precision_score(y, called, **w),
        "npv": sk.precision_score(y, called, pos_label=0, **w),
        "f1": sk.f1_score(y, called, **w),
        "mcc": sk.matthews_corrcoef(y, called, **w),
        "lr_positive": sk.class_likelihood_ratios(y, called, **w)[0],
        "lr_negative": sk.class_likelihood_ratios(y, called, **w)[1],
        "average_precision": sk.average_precision_score(y, risk, **w),
        "brier": sk.brier_score_loss(y, risk, **w),
        "calibration_slope": sm.GLM(y, sm.add_constant(logit), **glm).fit().params[1],
        "calibration_intercept": sm.GLM(y, np.ones(120), offset=logit, **glm).fit().params[0],
    }
    estimates = estimate_all(p, 0.5)
    assert {key: estimates[key].value for key in expected} == approx(expected)
    assert {key: scored(p, key, y, p.weights) for key in expected} == approx(expected)
    assert confusion(p, 0.5) == approx(sk.confusion_matrix(y, called, **w))
    for curve, key in (
        (plot_points.roc(p), "auc"),
        (plot_points.precision_recall(p), "average_precision"),
    ):
        assert sk.auc(curve.x, curve.y) == approx(expected[key])
    fpr, tpr, levels = sk.roc_curve(y, risk, drop_intermediate=False, **w)
    assert thresholds.youden(y, risk, p.weights) == levels[np.argmax(tpr - fpr)]
    assert thresholds.for_sensitivity(y, risk, 0.8, p.weights) == levels[np.argmax(tpr >= 0.8)]


@pytest.mark.parametrize("classes", [2, 3])
def test_each_outcome_vector_has_its_own_weights(simulated, classes):
    p = weighted(simulated(classes=classes, ties=True))
    orders = np.array([np.random.RandomState(seed).permutation(120) for seed in range(3)])
    each = [replace(p, outcome=p.outcome[order], weights=p.weights[order]) for order in orders]
    expected = [values(estimate_all(one, 0.5)) for one in each]
    for key in OF_KNOWN_ROWS:
        together = scored(p, key, p.outcome[orders], p.weights[orders])
        assert together == approx([one[key] for one in expected], nan_ok=True), key


@pytest.mark.parametrize(
    "metric", [key for key in OF_KNOWN_ROWS if key not in ("brier", "log_loss")]
)
def test_influence_is_the_effect_of_a_rows_weight(simulated, metric):
    """That of a mean over all rows, such as the Brier score, is checked against R's."""
    p = weighted(simulated(rows=600, fixed=True))
    whole = Performance.at(p, 0.5).linear(metric)
    for row in range(8):
        heavier = replace(p, weights=p.weights * (1 + 1e-3 * (np.arange(600) == row)))
        change = Performance.at(heavier, 0.5).linear(metric).value - whole.value
        assert whole.influence[0, row] == approx(change / 1e-3, rel=0.01, abs=1e-7)


def test_censoring_weights_give_the_figures_of_r(binary):
    """riskRegression 2022.11.28 with conservative = TRUE; glm with sandwich 3.0-2 (HC0)."""
    y = np.isin(np.arange(16), [0, 1, 5, 8])
    risk = np.array([8, 6, 5, 4, 3, 4, 7, 2, 3, 6, 1, 2, 4, 3, 1, 5]) / 10
    weights = [1, 1, 0, 1, 0, 13 / 12, 143 / 120, 0, 1.340625, 0, 0, 1.340625, *[2.0109375] * 4]
    p = binary(y, risk, fixed=True, weights=np.array(weights))
    performance = Performance.at(p, 0.4)

    def error(influence):  # R divides by one less than all rows
        return np.sqrt(np.square(influence).sum() * 16 / 15)

    auc, brier = performance.linear("auc"), performance.linear("brier")
    as_delong = np.sqrt(np.where(y, 4 / 3, 7 / 6))  # by one less than each class's
    assert (auc.value, error(auc.influence / as_delong)) == approx((0.688157309, 0.166884729))
    assert (brier.value, error(brier.influence)) == approx((0.191876628, 0.0570313707))
    found = performance.estimate_all()
    assert found["sensitivity"].value == approx(0.696962562)
    assert found["specificity"].value == approx(0.463241249)
    for key, expected in {
        "calibration_slope": (0.976688605, 0.668624874),
        "calibration_intercept": (-0.639205992, 0.697963415),
    }.items():
        one = found[key]
        assert (one.value, (one.high - one.value) / Z) == approx(expected, rel=1e-4)
    benefit = plot_points.decision_curve(p, np.array([0.4]))
    assert (*benefit.model.y, *benefit.treat_all.y) == approx((-0.0661892361, -0.205837674))

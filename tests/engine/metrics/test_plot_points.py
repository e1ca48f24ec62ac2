from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.special import expit
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve
from statsmodels.nonparametric.smoothers_lowess import lowess
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import DescrStatsW

from clindesk.engine.metrics import plot_points, thresholds
from clindesk.engine.metrics.estimates import estimate, estimate_all


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("ties", [False, True])
def test_areas_equal_the_figures_of_all_folds_together(simulated, classes, pooled, ties):
    p = simulated(50, classes, repeats=3, ties=ties, pooled=pooled)
    roc, recall = plot_points.roc(p), plot_points.precision_recall(p)
    assert roc.area == approx(estimate(replace(p, pooled=True), "auc", 0.5).value)
    assert np.trapezoid(recall.y, recall.x) == approx(estimate(p, "average_precision", 0.5).value)
    assert (roc.x[0], roc.y[0], roc.x[-1], roc.y[-1]) == approx((0, 0, 1, 1))
    assert np.diff(roc.y).min() > -1e-12


def test_a_fixed_models_roc_is_scikit_learns(simulated):
    p = simulated(ties=True, fixed=True)
    x, y, _ = roc_curve(p.outcome, p.risks[0, :, 1])
    ours = plot_points.roc(p)
    between = np.random.RandomState(0).rand(500)
    assert np.interp(between, ours.x, ours.y) == approx(np.interp(between, x, y))


def test_the_roc_takes_a_repeats_rows_together_and_averages_the_repeats(simulated):
    p, between = simulated(50, repeats=3, ties=True), np.random.RandomState(0).rand(500)
    each = [np.interp(between, *roc_curve(p.outcome, risks[:, 1])[:2]) for risks in p.risks]
    ours = plot_points.roc(p)
    assert np.interp(between, ours.x, ours.y) == approx(np.mean(each, axis=0))


def test_the_smooth_calibration_curve_is_statsmodels_lowess(simulated):
    p = simulated(400, fixed=True)
    smooth = plot_points.smooth_calibration(p)
    expected = lowess(p.outcome, p.risks[0, :, 1], frac=0.75, it=0, xvals=smooth.x)
    assert smooth.y == approx(expected.clip(0, 1), abs=1e-4)


@pytest.mark.parametrize("centre", [0, -3])
def test_the_calibration_band_holds_the_truth(binary, centre):
    random, held = np.random.RandomState(0), []
    for _ in range(100):
        risks = expit(centre + 1.3 * random.randn(400))
        band = plot_points.smooth_calibration(binary(random.rand(400) < risks, risks, fixed=True))
        held.append((band.low <= band.x) & (band.x <= band.high))
    assert 0.92 < np.mean(held) < 0.99


def test_a_few_distinct_risks_are_not_smoothed(binary):
    assert not len(plot_points.smooth_calibration(binary([0, 1] * 50, [0.1, 0.4, 0.8, 0.9] * 25)).x)


def test_the_slope_is_found_where_a_full_newton_step_diverges(binary):
    random = np.random.RandomState(0)
    logits = np.append(0.1 * random.randn(580) - 3, random.uniform(-2, 9, 20))
    outcome = random.rand(600) < expit(0.7 * logits - 1)
    expected = sm.GLM(outcome, sm.add_constant(logits), sm.families.Binomial()).fit().params[1]
    assert estimate(binary(outcome, expit(logits)), "calibration_slope", 0.5).value == approx(
        expected
    )


def test_the_gain_over_treating_everyone_is_paired(binary):
    random = np.random.RandomState(0)
    risks = random.uniform(0.2, 0.8, 600)
    outcome = random.rand(600) < np.where(risks < 0.3, 0.5, risks)
    gains = (risks < 0.3) * np.where(outcome, -1, 0.3 / 0.7)
    gain = plot_points.decision_curve(binary(outcome, risks, fixed=True), np.array([0.3])).over_all
    assert (*gain.low, *gain.high) == approx(DescrStatsW(gains).zconfint_mean(), abs=1e-4)


@pytest.mark.parametrize(("cleared", "clear"), [(10, False), (80, True)])
def test_a_gain_needs_enough_cleared_patients_and_not_bands_that_part(binary, cleared, clear):
    outcome, risks = [0] * cleared + [0, 1] * 200, [0.01] * cleared + [0.5] * 400
    curve = plot_points.decision_curve(binary(outcome, risks, fixed=True), np.array([0.1]))
    assert curve.model.low[0] < curve.treat_all.y[0]
    assert curve.clearly_better[0] == clear


def test_calibration_points(simulated):
    p = simulated(300, fixed=True)
    observed, mean = calibration_curve(p.outcome, p.risks[0, :, 1], n_bins=10, strategy="quantile")
    points = plot_points.calibration_points(p)
    np.testing.assert_allclose([points.x, points.y], [mean, observed])
    wilson = proportion_confint(observed * 30, 30, method="wilson")
    np.testing.assert_allclose([points.low, points.high], wilson, atol=1e-9)


def test_equal_risks_share_a_calibration_point(binary):
    points = plot_points.calibration_points(binary([0, 1] * 50, [0.1] * 90 + [0.8] * 10))
    assert points.x == approx([0.1, 0.8])


@pytest.mark.parametrize("strays", [[], [0.2, 0.4, 0.6, 0.8]])
def test_no_calibration_point_lies_between_distant_risks(binary, strays):
    risks = np.concatenate([np.linspace(0, 0.02, 55), strays, np.linspace(0.98, 1, 45)])
    points = plot_points.calibration_points(binary(risks > 0.5, risks))
    assert np.abs(points.x[:, None] - risks).min(1).max() < 0.125
    between = (points.x > 0.25) & (points.x < 0.75)  # only the strays, so next to no evidence
    assert (points.high - points.low)[between].min(initial=1) > 0.8


def test_net_benefit_has_the_interval_of_a_mean(simulated):
    p = simulated(400, fixed=True)
    gains = (p.risks[0, :, 1] >= 0.2) * np.where(p.outcome, 1, -0.25)
    band = plot_points.decision_curve(p, np.array([0.2])).model
    assert (*band.low, *band.high) == approx(DescrStatsW(gains).zconfint_mean(), abs=1e-4)


def test_histograms_count_each_row_once(binary):
    shown = plot_points.risk_histograms(binary([0, 0, 1], [[0, 0.3, 1], [0, 0.29, 1]]), bins=10)
    assert shown.controls.tolist() == [1, 0, 0.5, 0.5, 0, 0, 0, 0, 0, 0]
    assert shown.cases.tolist() == [0] * 9 + [1]


@pytest.mark.parametrize("target", [0.1, 0.7, 0.9, 1])
def test_thresholds_just_reach_their_targets(simulated, target):
    p = simulated(ties=True)
    is_case, risks = p.outcome == 1, p.risks[0, :, 1]
    cut = thresholds.for_sensitivity(is_case, risks, target)
    assert (risks[is_case] > cut).mean() < target <= (risks[is_case] >= cut).mean()
    cut = thresholds.for_specificity(is_case, risks, target)
    lower = risks[risks < cut].max()
    assert (risks[~is_case] < lower).mean() < target <= (risks[~is_case] < cut).mean()


def test_full_specificity_may_need_a_threshold_above_every_risk():
    assert thresholds.for_specificity(np.array([True, False]), np.array([0.2, 0.9]), 1) > 0.9


@pytest.mark.parametrize("classes", [2, 3])
def test_predictive_values_at_the_tables_own_prevalence(simulated, classes):
    p = simulated(classes=classes)
    is_case = p.outcome == 1
    flagged = p.risks[0].argmax(1) == 1
    ppv, npv = thresholds.predictive_values(p, 0.5, is_case.mean())
    assert (ppv.value, npv.value) == approx((is_case[flagged].mean(), 1 - is_case[~flagged].mean()))


def test_predictive_values_follow_the_likelihood_ratios(simulated):
    p = simulated(2000, fixed=True)
    ratios = estimate_all(p, 0.5)
    ppv, npv = thresholds.predictive_values(p, 0.5, 0.01)
    assert 99 * ppv.low / (1 - ppv.low) == approx(ratios["lr_positive"].low, rel=0.005)
    assert 99 * (1 - npv.low) / npv.low == approx(ratios["lr_negative"].high, rel=0.005)


def test_no_false_alarms_in_a_few_patients_do_not_promise_a_high_ppv(binary):
    ppv, _ = thresholds.predictive_values(binary([0, 1] * 10, [0, 1] * 10), 0.5, 0.01)
    assert ppv.value == ppv.high == 1
    assert ppv.low < 0.05

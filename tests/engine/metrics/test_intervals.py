import math
from dataclasses import astuple, replace

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.stats import norm
from sklearn.metrics import roc_auc_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from clindesk.engine.metrics.comparisons import compare, holm
from clindesk.engine.metrics.estimates import Performance, estimate, estimate_all, per_class
from clindesk.engine.metrics.registry import metrics_for
from clindesk.engine.metrics.subgroups import subgroup_estimates, subset


def width(e):
    return e.high - e.low


def pair_of(a, b, metric="auc"):
    (pair,) = compare({"a": a, "b": b}, metric, {"a": 0.5, "b": 0.5})
    return pair


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("metric", [m.key for m in metrics_for(None).values() if m.selectable])
def test_a_rows_influence_is_what_leaving_it_out_changes(simulated, metric, classes):
    p = simulated(1500, classes, fixed=True, ties=True)
    whole = Performance.at(p, 0.5).linear(metric)
    without = [subset(p, np.arange(1500) != row) for row in range(8)]
    changes = [whole.value - Performance.at(part, 0.5).linear(metric).value for part in without]
    assert whole.influence[0, :8] == approx(changes, abs=0.05 * np.abs(changes).max())


def test_copies_of_a_patients_row_add_no_precision(simulated):
    p = simulated(repeats=3)
    copied = replace(subset(p, np.arange(120).repeat(5)), pooled=False)
    ours = estimate_all(copied, 0.5)
    for metric, e in estimate_all(p, 0.5).items():
        assert astuple(ours[metric]) == approx(astuple(e), abs=0.002), metric


def test_clustered_variance_is_the_sandwich_of_statsmodels(simulated):
    p = simulated(600, fixed=True)
    right = (p.risks[0].argmax(1) == p.outcome).astype(float)
    order = (right + np.random.RandomState(0).randn(600)).argsort().argsort()
    p = replace(p, patients=order // 4)
    options = {"groups": p.patients, "use_correction": False}
    fit = sm.OLS(right, np.ones(600)).fit(cov_type="cluster", cov_kwds=options)
    e = estimate(p, "accuracy", 0.5)
    assert (e.low, e.high) == approx(fit.conf_int()[0], abs=0.004)
    assert width(e) > 1.1 * width(estimate(replace(p, patients=order), "accuracy", 0.5))


def test_a_perfect_result_counts_patients_not_rows(binary):
    outcome = np.repeat([0, 1], 60)
    rows = estimate_all(binary(outcome, outcome, patients=np.arange(120) // 6, fixed=True), 0.5)
    patients = estimate_all(binary(outcome[::6], outcome[::6], fixed=True), 0.5)
    assert rows["sensitivity"].low == approx(proportion_confint(10, 10, method="wilson")[0])
    assert rows["auc"].low == approx(patients["auc"].low, abs=0.005)
    assert math.isnan(rows["lr_positive"].value)
    assert rows["lr_negative"].value == 0 < rows["lr_negative"].high


def test_an_auc_of_one_has_newcombes_limit(binary):
    outcome = np.repeat([0, 1], [60, 40])
    e = estimate(binary(outcome, outcome, fixed=True), "auc", 0.5)
    shape = (1 - e.low) / (2 - e.low) + e.low / (1 + e.low)
    variance = e.low * (1 - e.low) * (1 + 49 * shape) / 2400
    assert (1 - e.low) / math.sqrt(variance) == approx(norm.ppf(0.975), abs=1e-4)
    assert e.value == e.high == 1


def test_cross_validation_widens_every_interval(simulated):
    p = simulated(repeats=3, pooled=True)
    fixed = estimate_all(replace(p, fixed=True), 0.5)
    for metric, e in estimate_all(p, 0.5).items():
        assert width(e) > width(fixed[metric]), metric


def test_the_auc_of_noise_with_30_events_in_90_rows_is_narrow_enough(binary):
    e = estimate(binary([1, 0, 0] * 30, np.full(90, 0.3), folds=np.arange(90) // 9), "auc", 0.5)
    assert 0.3 < width(e) < 0.37


def test_folds_that_disagree_widen_a_trees_specificity(binary):
    outcome, row = np.tile([0, 1], 200), np.arange(400)
    alike, apart = (
        estimate(binary(outcome, (row < 120) * 0.6, folds=folds), "specificity", 0.5)
        for folds in (row // 2 % 10, row // 40)
    )
    assert width(apart) > 3 * width(alike)
    assert 0 < apart.low < alike.low < alike.high < apart.high


def test_a_smooth_models_sensitivity_is_steady_over_splits(simulated):
    p, random = simulated(signal=0.3), np.random.RandomState(0)
    splits = [replace(p, folds=random.permutation(120)[None] % 10) for _ in range(50)]
    widths = [width(estimate(split, "sensitivity", 0.5)) for split in splits]
    assert min(widths) < max(widths) < 1.6 * min(widths)


@pytest.mark.parametrize("errors", [1, 2, 5, 20])
def test_likelihood_ratios_with_a_small_cell_agree_with_their_table(binary, errors):
    outcome = np.repeat([0, 1], [72, 41])
    risks = np.tile(0.1 + 0.7 * outcome + np.arange(113) / 1000, (3, 1))
    risks[0, :errors], risks[1, -errors:] = 0.7, 0.3
    e = estimate_all(binary(outcome, risks, folds=np.tile(np.arange(113) % 10, (3, 1))), 0.5)
    for ratio, top, bottom in (
        ("lr_positive", "sensitivity", "fpr"),
        ("lr_negative", "fnr", "specificity"),
    ):
        assert e[top].low / e[bottom].high <= e[ratio].low < e[ratio].value < e[ratio].high
        assert e[bottom].low == 0 or e[ratio].high <= e[top].high / e[bottom].low


def test_a_macro_likelihood_ratio_with_small_cells_has_the_mean_limits(simulated):
    p = simulated(60, classes=3, repeats=3)
    each = [astuple(figures["lr_positive"]) for figures in per_class(p)]
    assert astuple(estimate(p, "lr_positive", 0.5)) == approx(np.mean(each, axis=0))


def test_holm_equals_statsmodels_and_skips_the_undefined():
    p = [0.01, 0.04, 0.03, 0.005, 0.7, 0.6]
    assert holm([math.nan, *p]) == approx(
        [math.nan, *multipletests(p, method="holm")[1]], nan_ok=True
    )


def test_every_pair_is_compared_and_adjusted(simulated):
    models = {f"m{signal}": simulated(repeats=3, signal=signal) for signal in (0, 0.1, 2)}
    pairs = compare(models, "auc", dict.fromkeys(models, 0.5))
    assert [(pair.a, pair.b) for pair in pairs] == [("m0", "m0.1"), ("m0", "m2"), ("m0.1", "m2")]
    assert [pair.p for pair in pairs] == holm([pair.p_unadjusted for pair in pairs])
    aucs = [estimate(models[name], "auc", 0.5).value for name in ("m0", "m2")]
    assert pairs[1].difference == approx(aucs[0] - aucs[1])


def test_accuracies_are_compared_by_mcnemars_test(simulated):
    a, b = (simulated(300, signal=signal, fixed=True) for signal in (1, 0.8))
    right = [p.risks[0].argmax(1) == p.outcome for p in (a, b)]
    table = np.bincount(2 * right[0] + right[1]).reshape(2, 2)
    assert pair_of(a, b, "accuracy").p == approx(mcnemar(table, False, False).pvalue)


def test_cross_validation_doubles_the_variance_of_a_difference(simulated):
    a, b = (simulated(signal=signal, pooled=True) for signal in (1, 0.5))
    fixed = pair_of(replace(a, fixed=True), replace(b, fixed=True))
    assert width(pair_of(a, b)) == approx(math.sqrt(2) * width(fixed))


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ({"repeats": 3}, True),
        ({"repeats": 2}, False),
        ({"pooled": True}, False),
        ({"fixed": True}, True),
    ],
)
def test_which_schemes_get_a_verdict(simulated, options, verdict):
    assert pair_of(simulated(**options), simulated(signal=2, **options)).verdict is verdict


def test_a_handful_of_patients_prove_no_difference(binary):
    perfect, flat = (binary([0, 0, 1, 1], r, fixed=True) for r in ([0, 0, 1, 1], [0.5] * 4))
    assert pair_of(perfect, flat).p > 0.05
    assert pair_of(flat, flat).p == 1


def test_a_small_subgroup_is_ranked_across_folds(simulated):
    p, rows = simulated(), np.arange(120) < 14
    ours = subgroup_estimates(p, rows, np.full((1, 120), 0.4))
    assert ours["auc"].value == approx(roc_auc_score(p.outcome[rows], p.risks[0, rows, 1]))
    assert ours["sensitivity"].value == (p.risks[0, rows & (p.outcome == 1), 1] >= 0.4).mean()


def test_subgroups_of_everyone_one_class_and_nobody(simulated):
    p = simulated(repeats=2)
    assert subgroup_estimates(p, np.arange(120), 0.5) == estimate_all(p, 0.5)
    cases = subgroup_estimates(p, p.outcome == 1, 0.5)
    assert cases["sensitivity"].value == estimate(p, "sensitivity", 0.5).value
    assert math.isnan(cases["auc"].value)
    assert all(math.isnan(e.value) for e in subgroup_estimates(p, p.outcome == 9, 0.5).values())

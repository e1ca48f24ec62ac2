import numpy as np
import pytest

from clindesk.engine.survival.cox import PartialLikelihood, RiskSets, absolute_risk, fit_ridge


def breast_terms(rows):
    return np.column_stack(
        [
            rows["age"],
            rows["menopause"] == "post",
            rows["tumour_size"] == "21 to 50 mm",
            rows["tumour_size"] == "over 50 mm",
            rows["grade"] == "grade 3",
            *(rows[name] for name in ("positive_nodes", "pgr", "er")),
            rows["hormone_therapy"] == "yes",
        ]
    ).astype(float)


def assert_terms(fit, terms):
    assert fit.coefficients == pytest.approx([term["coef"] for term in terms], rel=1e-4)
    errors = np.sqrt(np.diag(np.linalg.inv(fit.information)))
    assert errors == pytest.approx([term["se"] for term in terms], rel=1e-4)


@pytest.mark.parametrize(("model", "cut"), [("plain", 1e9), ("plain_censored_at_horizon", 1826.25)])
def test_coefficients_and_risks_are_rs(from_r, clinical, model, cut):
    rows, expected = clinical("breast_rotterdam"), from_r["rotterdam"][model]
    time = rows["follow_up_days"]
    sets = RiskSets(
        breast_terms(rows), time, (rows["recurrence_or_death"] == "yes") & (time <= cut)
    )
    fit, converged = fit_ridge(sets, 0)
    assert converged
    assert fit.value == pytest.approx(expected["loglik"])
    assert_terms(fit, expected["terms"])
    linear = breast_terms(clinical("breast_gbsg"))[:10] @ fit.coefficients
    risks = absolute_risk(linear[:, None], fit.baseline[None, sets.times <= 1826.25])
    assert risks == pytest.approx(expected["risk_first_10_gbsg"], rel=1e-5)


def test_competing_causes_with_many_ties_are_rs(from_r, clinical):
    rows, expected = clinical("mgus"), from_r["mgus"]["cause_specific_cox"]
    measured = (rows[name] for name in ("haemoglobin", "creatinine", "m_spike"))
    x = np.column_stack([rows["age"], rows["sex"] == "male", *measured])
    complete = ~np.isnan(x).any(axis=1)
    x, time, status = x[complete], rows["follow_up_months"][complete], rows["status"][complete]
    linear, efron, breslow = [], [], []
    for cause in ("progression", "death"):
        fit, _ = fit_ridge(RiskSets(x, time, status == cause), 0)
        assert_terms(fit, expected[cause])
        efron.append(fit.baseline[fit.sets.times <= 120].sum())
        linear.append(x @ expected["coef_if_breslow_ties"][cause])
        breslow.append(
            [
                ((time == month) & (status == cause)).sum()
                / np.exp(linear[-1][time >= month]).sum()
                for month in range(121)
            ]
        )
    assert efron == pytest.approx(
        list(expected["baseline_cumulative_hazard_at_all_terms_zero"].values()), rel=1e-5
    )
    risks = absolute_risk(np.transpose(linear)[:10], np.array(breslow))
    assert risks == pytest.approx([each["progression_bounded"] for each in expected["first_10"]])


@pytest.mark.parametrize("tied", [True, False])
def test_the_derivatives_are_those_of_the_likelihood(tied):
    random = np.random.default_rng(0)
    time = random.integers(0, 8, 60) if tied else random.random(60)
    sets = RiskSets(random.normal(size=(60, 3)), time, random.random(60) < 0.7)
    at = random.normal(size=3)
    point = PartialLikelihood(sets, at)

    def slope(of):
        ends = [[of(PartialLikelihood(sets, at + s * d)) for d in np.eye(3)] for s in (1e-5, -1e-5)]
        return np.subtract(*ends) / 2e-5

    assert point.gradient == pytest.approx(slope(lambda p: p.value))
    assert point.row_scores.sum(axis=0) == pytest.approx(point.gradient)
    assert np.allclose(point.information, -slope(lambda p: p.gradient))
    assert np.allclose(point.information_diagonal, np.diag(point.information))
    volume = slope(lambda p: np.linalg.slogdet(p.information)[1])
    assert point.log_determinant_gradient(np.linalg.inv(point.information)) == pytest.approx(volume)


def test_the_penalty_keeps_a_perfect_predictor_finite():
    time = np.arange(30.0)
    fit, converged = fit_ridge(RiskSets(-time[:, None] / 10, time, time < 20), 1.0)
    assert converged
    assert fit.gradient == pytest.approx(fit.coefficients, abs=1e-4)

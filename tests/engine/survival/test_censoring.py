"""Censoring that depends on the predictors, against a simulated truth."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.duration.hazard_regression import PHReg

from clindesk.engine.analyses.permutation.shuffles import Shuffler
from clindesk.engine.applying.applied import ValidationEstimates
from clindesk.engine.applying.apply import apply_model
from clindesk.engine.applying.shared import share
from clindesk.engine.checks.follow_up import follow_up_findings
from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.metrics.kinds.timed import observed_risk
from clindesk.engine.metrics.risk_groups import risk_groups
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.engine.survival.incidence import cumulative_incidence
from clindesk.study.remedies import with_remedy
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.read import sheet_from_text
from tests.engine.making import followed, table_of, timed_plan, with_roles


def two_techniques(rows=1500, longest=6.0, seed=0):
    """The technique sets the length of follow-up, and has no bearing on relapse."""
    random = np.random.default_rng(seed)
    marker, new = random.normal(size=rows).round(3), random.random(rows) < 0.5
    relapse = random.exponential(size=rows) / (0.07 * np.exp(0.7 * marker))
    seen = np.where(new, random.uniform(1, longest, rows), random.uniform(5, 12, rows))
    return pd.DataFrame(
        {
            "marker": marker,
            "technique": np.where(new, "robotic", "open"),
            "follow_up_years": np.minimum(relapse, seen).round(2),
            "outcome": np.where(relapse <= seen, "relapse", "censored"),
        }
    )


def fitter_of(frame, **more):
    table = table_of(frame)
    return set_up(table, timed_plan(table, "cox", **more))


def test_the_weights_are_those_of_a_cox_model_of_censoring():
    random = np.random.default_rng(0)
    x = random.normal(size=(3000, 1))
    times = random.exponential(size=(2, 3000)) / [0.1 * np.exp(0.5 * x[:, 0]), 0.1 + 0 * x[:, 0]]
    follow_up = FollowUp(times.min(axis=0), times.argmin(axis=0), 5).given(x, [0])
    fit = PHReg(follow_up.time, x, follow_up.is_censored).fit()
    baseline = fit.baseline_cumulative_hazard_function[0](follow_up.time.clip(max=5))
    expected = np.exp(baseline * np.exp(x @ fit.params)) * ~follow_up.is_censored
    assert follow_up.weights == approx(expected / expected.mean(), rel=0.02)
    assert follow_up.weights != approx(follow_up.pooled.weights, rel=0.2)


def test_many_weak_predictors_are_found_and_noise_is_not():
    def modelled(effect, seed):
        random = np.random.default_rng(seed)
        x = random.normal(size=(500, 30))
        time = random.exponential(size=500) / np.exp(effect * x.sum(axis=1))
        return bool(FollowUp(time, np.zeros(500, int), 0.7).given(x, [0] * 30).leaving)

    assert sum(modelled(0.1, seed) for seed in range(20)) == 20
    assert sum(modelled(0, seed) for seed in range(40)) <= 6


def test_like_patients_get_like_risks_and_the_auc_is_true(job):
    table = table_of(two_techniques(3000))
    plan = timed_plan(table, "cox", "logistic", folds=3)
    old = with_roles(plan, timing=replace(plan.roles.timing, one_curve=True))
    result, biased = run(table, plan, job), run(table, old, job)
    pair, true = np.array([[0.0, 0], [0, 1]]), -np.expm1(-0.35)
    assert result.evaluations["logistic"].final.risks(pair)[:, 1] == approx(true, abs=0.05)
    assert np.ptp(biased.evaluations["logistic"].final.risks(pair)[:, 1]) > 0.2
    risks = np.sort(-np.expm1(-0.35 * np.exp(0.7 * result.dataset.x[:, 0])))
    auc = risks @ np.cumsum(1 - risks) / risks.sum() / (1 - risks).sum()
    assert Assessment(result).estimate("logistic", "auc").value == approx(auc, abs=0.03)
    follow_up = result.target.follow_up
    observed = cumulative_incidence(follow_up).at(5)
    assert observed_risk(follow_up, result.dataset.patients).value == approx(observed)
    assert result.target.prevalence == approx(observed)


def test_a_training_fold_s_weights_owe_nothing_to_its_test_rows():
    frame = two_techniques(400)
    alone = fitter_of(frame.iloc[:300]).target.outcomes.weights
    assert fitter_of(frame).target.outcomes.take(np.arange(300)).weights == approx(alone)


def test_shuffles_keep_each_technique_s_follow_up_and_lose_the_marker_s_effect():
    fitter = fitter_of(frame := two_techniques())
    shuffler, real = Shuffler(fitter.dataset, fitter.splits, 0, free=False), fitter.target.follow_up
    shuffles = shuffler.outcomes(0, 21).follow_up
    assert (shuffles[0].time == real.time).all()
    assert (shuffler.outcomes(7, 9).follow_up.time == shuffles[7:9].time).all()
    new, high, drawn = (frame.technique == "robotic").values, frame.marker.values > 0, shuffles[1:]
    for rows in (new, ~new):
        assert drawn.is_censored[:, rows].mean() == approx(real.is_censored[rows].mean(), abs=0.03)
    for rows in (new, high, ~high):
        risks = [cumulative_incidence(drawn[at][rows]).at(4) for at in range(20)]
        assert np.mean(risks) == approx(cumulative_incidence(real).at(4), abs=0.015)


@pytest.mark.parametrize("coded", ["category", "number", "year"])
def test_a_group_that_cannot_reach_the_horizon_is_asked_about_until_it_can(coded):
    frame = two_techniques(600, longest=4)
    new = frame.technique == "robotic"
    if coded != "category":
        frame["technique"] = new * 10 + (coded == "year") * (np.arange(600) % 5)
    table = table_of(frame)

    def asked(plan):
        return [f for f in follow_up_findings(table, set_up(table, plan).dataset) if f.is_question]

    (question,) = asked(plan := timed_plan(table, "cox"))
    assert (question.code, question.columns) == ("horizon-out-of-reach", ("technique",))
    assert question.answers[0].options == ("--horizon", "3")
    assert not asked(with_remedy(table, plan, question.answers[0]))


def test_shorter_follow_up_that_reaches_the_horizon_is_no_question():
    table = table_of(two_techniques())
    found = follow_up_findings(table, set_up(table, timed_plan(table, "cox")).dataset)
    assert not any(finding.is_question for finding in found)


@pytest.mark.parametrize("key", ["tree", "forest"])
def test_heavy_censoring_does_not_raise_the_risks_of_trees(key):
    errors = []
    for seed in range(8):
        table = table_of(followed(900, seed, lost=0.25))
        spec = ClassifierSpec(key, {"n_estimators": 30} if key == "forest" else {})
        fitter = set_up(table, timed_plan(table, spec))
        train, test = np.arange(300), np.arange(300, 900)
        settings = {**fitter.plan.spec(key).settings, "select": None, "pca": None}
        model, part = fitter.fit(key, settings, train, test)
        observed = cumulative_incidence(fitter.target.follow_up[train]).at(5)
        errors.append(model.risks_of_features(part.test)[:, 1].mean() - observed)
    assert abs(np.mean(errors)) < 0.008


def test_patients_of_one_stage_share_a_risk_group(job):
    frame = followed(600)
    frame["stage"] = pd.qcut(frame.marker, [0, 0.3, 0.7, 1], ["I", "II", "III"]).astype(str)
    table = table_of(frame.drop(columns=["marker", "noise"]))
    result = run(table, timed_plan(table, "cox", folds=10), job)
    groups = risk_groups(result.predictions("cox"), result.dataset.x)
    assert [set(frame.stage[group.rows]) for group in groups] == [{"I"}, {"II"}, {"III"}]


def test_a_second_table_is_judged_with_its_own_model_of_censoring(job):
    table = table_of(two_techniques(600))
    result = run(table, timed_plan(table, "cox", folds=2), job)
    shared = share(Assessment(result), Recipe(), "cox")

    def applied(frame):
        return apply_model(shared, sheet_from_text(frame.to_csv(index=False), "other"))

    other = two_techniques(2000, seed=1)
    validated = ValidationEstimates(shared, applied(other))
    weights, pooled = validated.predictions.weights, validated.by_one_curve
    assert pooled["brier"].value != approx(validated.estimates["brier"].value, abs=1e-4)
    observed = cumulative_incidence(validated.predictions.follow_up).at(5)
    expected = validated.predictions.risks[..., 1].mean()
    assert pooled["observed_expected"].value == approx(observed / expected, abs=0.02)
    assert weights[other.technique == "robotic"].mean() == approx(1, abs=0.1)  # one curve: 0.6
    short = applied(two_techniques(600, longest=4, seed=1))
    assert "group-out-of-reach" in {finding.code for finding in short.findings}


def test_censoring_may_depend_on_a_score_that_is_no_predictor():
    table = table_of(two_techniques(400).replace({"open": 0, "robotic": 1}))
    plan = with_roles(timed_plan(table, "cox"), predictors=("marker",))
    scored = with_roles(plan, existing_scores=(ExistingScore("technique"),))
    alone, beside = (set_up(table, each).target for each in (plan, scored))
    assert beside.follow_up.leaving and not alone.follow_up.leaving
    assert alone.fingerprint != beside.fingerprint

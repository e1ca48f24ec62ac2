"""Whole runs on outcomes with follow-up times."""

from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from statsmodels.duration.survfunc import SurvfuncRight

from clindesk.engine.analyses.permutation.shuffles import Shuffler
from clindesk.engine.analyses.registry import KINDS, add_diagnostic, applies
from clindesk.engine.checks.before import check_before
from clindesk.engine.checks.size import requirement
from clindesk.engine.metrics.estimates import estimate_all
from clindesk.engine.metrics.kinds.timed import observed_risk
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.subgroups import subset
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.diagnostics import Importance, diagnostics_of
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import ClassifierSpec, Options
from clindesk.engine.spec.search import candidates
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.text import InputError
from tests.engine.making import (
    PLAIN_LOGISTIC,
    YES_NO_CLASSIFIERS,
    followed,
    plan_of,
    recipe,
    table_of,
    timed_plan,
    with_roles,
)

WEIGHTED = [key for key, one in YES_NO_CLASSIFIERS.items() if not one.objection(timed=True)]


def found(frame, **more):
    table = table_of(frame)
    fitter = set_up(table, timed_plan(table, "cox", **more))
    return {f.code: f for f in check_before(table, fitter.dataset, fitter.plan, fitter.splits)}


def test_with_nobody_censored_the_figures_are_those_of_the_yes_no_outcome(job):
    frame = followed(150, lost=0)
    plain = frame.assign(
        outcome=np.where((frame.outcome == "relapse") & (frame.follow_up_years <= 5), "yes", "no")
    ).drop(columns="follow_up_years")
    timed, yes_no, keys = table_of(frame), table_of(plain), ("logistic", "tree", "svm-linear")
    a = Assessment(run(timed, timed_plan(timed, *keys, permutations=19), job))
    b = Assessment(run(yes_no, plan_of(yes_no, *keys, permutations=19), job))
    for key in (*keys, "selection"):
        for metric, expected in b.estimates(key).items():
            assert astuple(a.estimates(key)[metric]) == approx(astuple(expected), nan_ok=True)
        assert a.result.permutations[key].p == b.result.permutations[key].p
    assert requirement(a.result.dataset, a.result.plan) == requirement(
        b.result.dataset, b.result.plan
    )


@pytest.mark.parametrize("competing", [0, 0.1])
def test_heavy_censoring_leaves_the_mean_risk_true(job, competing):
    table = table_of(frame := followed(4000, lost=0.2, competing=competing))
    plan = timed_plan(table, "cox", "logistic", folds=2, competing=("death",) * bool(competing))
    result = run(table, plan, job)
    own = 0.08 * np.exp(0.8 * frame.marker + 0.5 * (frame.stage == "late"))
    truth = own / (own + competing) * -np.expm1(-5 * (own + competing))
    assert result.target.follow_up.is_censored.mean() > 0.4
    for key, error in (("cox", 0.03), ("logistic", 0.04)):
        risks = result.evaluations[key].risks[0, :, 1]
        assert risks.mean() == approx(truth.mean(), abs=0.02)
        assert np.abs(risks - truth).mean() < error
    assert result.target.is_case.mean() < truth.mean() - 0.08


def test_a_classifier_learns_from_the_weights_of_its_own_training_rows(job):
    table = table_of(frame := followed())
    result = run(table, timed_plan(table, PLAIN_LOGISTIC), job)
    fold = result.splits.fold(0, 0, result.target.outcome)
    train = frame.iloc[fold.train]
    time, lost = train.follow_up_years.to_numpy(), (train.outcome == "censored").to_numpy()
    curve = SurvfuncRight(time + 1e-6 * lost, lost)  # events leave first
    in_view = np.append(1, curve.surv_prob)[np.searchsorted(curve.surv_times, time.clip(max=5))]
    known = ~lost | (time >= 5)
    weights = 1 / in_view[known]
    model, x = recipe(frame.drop(columns="follow_up_years"), LogisticRegression(tol=1e-10))
    features = model[0].fit(x.iloc[fold.train]).transform(x)
    model[-1].fit(
        features[fold.train][known], (~lost & (time <= 5))[known], weights / weights.mean()
    )
    expected = model[-1].predict_proba(features[fold.test])
    assert result.evaluations["logistic"].risks[0, fold.test] == approx(expected, abs=1e-5)


@pytest.mark.parametrize("key", ["cox", *(key for key in WEIGHTED if key != "boosting")])
@pytest.mark.parametrize("options", [Options(), Options(select=2, balance=True)])
def test_shuffles_fitted_together_score_as_each_does_alone(key, options):
    table = table_of(followed(90))
    fitter = set_up(table, timed_plan(table, key, options=options))
    shuffles = Shuffler(fitter.dataset, fitter.splits, 0, free=False).outcomes(0, 3)
    fold, tried = fitter.splits.fold(0, 0, fitter.target.outcome), candidates(fitter.plan, key)[-1:]
    together = fitter.scores(key, tried, fold.train, fold.test, shuffles)
    alone = fitter.scores(key, tried, fold.train, fold.test, shuffles[2:])
    assert together[:, 2:] == approx(alone, abs=1e-4)
    assert together[:, 0] != approx(alone[:, 0], abs=1e-4)


def test_a_time_is_shuffled_with_its_status_and_a_patient_with_all_their_rows():
    frame = followed(60).assign(patient=np.arange(60) // 2)
    table = table_of(frame)
    fitter = set_up(table, timed_plan(table, "cox", group="patient"))
    shuffles = Shuffler(fitter.dataset, fitter.splits, 0, free=True).outcomes(0, 2).follow_up
    real, moved = np.stack([shuffles.time, shuffles.status], -1).reshape(2, 30, 4).tolist()
    assert real != moved
    assert sorted(real) == sorted(moved)
    assert (np.ptp(fitter.splits.folds[0].reshape(30, 2), axis=1) == 0).all()


def test_another_horizon_is_fitted_afresh(job):
    table = table_of(followed(80))
    first = run(table, timed_plan(table, "cox"), job)
    same_cases = run(table, timed_plan(table, "cox", horizon=5.0001), job, [first])
    assert same_cases.evaluations["cox"] is not first.evaluations["cox"]


@pytest.mark.parametrize(("key", "scheme"), [("cox", "loo"), ("forest", "holdout")])
def test_every_analysis_runs_and_ranks_by_the_c_index(job, key, scheme):
    table = table_of(followed(60, signal=2.5))
    spec = ClassifierSpec(key, {"n_estimators": 10} if key == "forest" else {})
    result = run(table, timed_plan(table, spec, scheme=scheme, metric="c_index"), job)
    for kind in (kind for kind in KINDS if applies(kind, key)):
        result = add_diagnostic(result, kind, key, job)
    (importance,) = diagnostics_of(result.diagnostics, Importance, key)
    assert importance.drops[:, 0].argmax() == 0
    assert 0.7 < Assessment(result).estimate(key, "c_index").value < 1


@pytest.mark.parametrize("model", ["published", "published_with_pgr"])
def test_the_published_validation_is_reproduced(from_r, scored, model):
    rows = scored("gbsg_predictions")

    def estimates(horizon):
        follow_up = FollowUp(rows["time"], rows["status"].astype(int), horizon)
        risks = np.stack([1 - rows[model], rows[model]], -1)[None]
        outcome, each = follow_up.is_case.astype(int), np.arange(len(rows))
        plain = Predictions(outcome, risks, 0 * each[None], each, 1, fixed=True)
        return estimate_all(plain.followed(follow_up), 0.23)

    ours, r, paper = estimates(1826.25), from_r["gbsg"][model], from_r["gbsg_as_published"][model]
    for key in ("auc", "brier"):
        assert ours[key].value == approx(r[key])
        assert (ours[key].high - ours[key].low) / 3.92 == approx(r[f"{key}_se"], rel=0.07)
        assert astuple(estimates(4.99 * 365.25)[key]) == approx(paper[key], abs=0.002)
    assert ours["calibration_slope"].value == approx(r["ipcw_logistic_slope"])
    assert ours["observed_expected"].value == approx(paper["observed_over_expected"][0], abs=1e-3)
    for key, name in (("c_index", "harrell_c"), ("uno_c", "uno_c")):
        assert astuple(ours[key]) == approx(paper[name], abs=0.003)
    # The paper's two slopes share one interval width, so R's own errors are the reference.
    slope = ours["cox_slope"]
    assert slope.value == approx(paper["cox_slope"][0], abs=1e-3)
    assert (slope.high - slope.low) / 3.92 == approx(r["cox_slope_se"], rel=1e-3)


def test_a_subgroup_has_its_own_observed_risk_or_none(job):
    table = table_of(frame := followed())
    predictions = run(table, timed_plan(table, "cox"), job).predictions("cox")
    late = frame[frame.stage == "late"]
    curve = SurvfuncRight(late.follow_up_years, late.outcome == "relapse")
    risk = 1 - curve.surv_prob[curve.surv_times <= 5][-1]
    part = subset(predictions, late.index.to_numpy())
    assert observed_risk(part.follow_up, part.patients).value == approx(risk)
    assert part.observed_share == approx(risk, abs=0.02)
    early = (frame.follow_up_years < 3) & (frame.follow_up_years < 2).where(
        frame.outcome == "relapse", True
    )
    short = subset(predictions, early.to_numpy(bool))
    assert np.isnan(estimate_all(short, 0.5)["observed_expected"].value)


def test_censoring_raises_the_sample_size():
    def needed(lost):
        table = table_of(followed(3000, lost=lost))
        fitter = set_up(table, timed_plan(table, "cox"))
        return requirement(fitter.dataset, fitter.plan).size.against_overfitting

    assert 1.3 < needed(0.2) / needed(0) < 1.7


@pytest.mark.parametrize(
    ("change", "more", "named"),
    [
        (lambda f: f.assign(follow_up_years=f.follow_up_years - 0.5), {}, "row"),
        (lambda f: f.assign(follow_up_years=f.stage), {}, "column"),
        (lambda f: f, {"horizon": 13}, "longest"),
        (lambda f: f, {"horizon": 1e-4}, "proposed"),
        (lambda f: f, {"horizon": float("nan")}, "column"),
        (lambda f: f, {"competing": ("relapse",)}, "name"),
        (lambda f: f, {"competing": ("emigrated",)}, "classes"),
    ],
)
def test_follow_up_that_cannot_be_used_is_refused(change, more, named):
    with pytest.raises(InputError) as refusal:
        found(change(followed()), **more)
    assert named in refusal.value.values


def test_a_model_that_does_not_suit_the_outcome_says_why():
    table = table_of(followed())
    timed = timed_plan(table, "knn")
    untimed = with_roles(timed_plan(table, "cox"), timing=None)
    for plan in (timed, untimed):
        with pytest.raises(InputError) as refusal:
            set_up(table, plan)
        assert refusal.value.values["reason"]
    with pytest.raises(InputError):
        set_up(table, replace(plan_of(table, "logistic"), metric="c_index"))


def test_what_limits_the_analysis_is_found_and_sound_follow_up_is_not():
    frame = followed(600, competing=0.03)
    assert {f.severity for f in found(frame, competing=("death",)).values()} <= {"note"}
    assert "status-censored" in found(frame)
    assert "few-at-risk" in found(frame, horizon=11.9, competing=("death",))
    untimed = frame.assign(follow_up_years=frame.follow_up_years.where(frame.outcome != "censored"))
    assert found(untimed)["missing-time"].severity == "serious"
    leaving = (frame.noise > 0.5) & (frame.follow_up_years > 1)
    biased = pd.concat(
        [frame[~leaving], frame[leaving].assign(follow_up_years=1, outcome="censored")]
    )
    assert found(biased)["dependent-censoring"].columns == ("noise",)


@pytest.mark.parametrize(("lost", "severity"), [(0.15, "serious"), (0, "note")])
def test_ignoring_the_times_is_serious_if_anyone_left_early(lost, severity):
    table = table_of(followed(lost=lost))
    plan = with_roles(plan_of(table, "logistic"), positive="relapse", predictors=("marker",))
    fitter = set_up(table, plan)
    findings = check_before(table, fitter.dataset, fitter.plan, fitter.splits)
    assert [f.severity for f in findings if f.code == "follow-up-time"] == [severity]

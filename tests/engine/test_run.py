from dataclasses import replace

import numpy as np
import pytest

from clindesk.engine.data.roles import ExistingScore
from clindesk.engine.metrics.confusion import predicted
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import ClassifierSpec, Options
from clindesk.engine.spec.search import candidates, edges
from clindesk.engine.spec.search_kinds import SEARCHES
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.text import InputError
from tests.engine.making import YES_NO_CLASSIFIERS, outer_folds, patients, plan_of, table_of, visits


def test_the_spelling_of_the_outcome_changes_nothing(job):
    risks = []
    for labels in (("0", "1"), ("1", "2"), ("sano", "malato")):
        frame = patients()
        frame["outcome"] = frame["outcome"].map(dict(zip(("no", "yes"), labels, strict=True)))
        table = table_of(frame)
        result = run(table, plan_of(table, "forest", "mlp"), job)
        assert result.target.classes == labels
        assert result.plan.roles.positive == labels[1]
        risks.append(result.selection.risks)
    assert (risks[0] == risks[1]).all()
    assert (risks[0] == risks[2]).all()


def test_results_do_not_depend_on_the_number_of_workers(job):
    table = table_of(patients(rows=60))
    plan = plan_of(table, "logistic", "forest", "mlp", permutations=9)
    alone = Pool(1)
    one, two = run(table, plan, Job(alone)), run(table, plan, job)
    alone.close()
    for key, test in one.permutations.items():
        assert (one.predictions(key).risks == two.predictions(key).risks).all()
        assert (test.shuffled == two.permutations[key].shuffled).all()


def test_adding_a_classifier_refits_no_other(job):
    table = table_of(patients())
    first = run(table, plan_of(table, "logistic"), job)
    second = run(table, plan_of(table, "logistic", "tree"), job, [first])
    assert second.evaluations["logistic"].risks is first.evaluations["logistic"].risks
    fresh = run(table, plan_of(table, "logistic", "tree"), job)
    assert second.selection.winners == fresh.selection.winners

    deeper = ClassifierSpec("tree", {"max_depth": 9})
    third = run(table, plan_of(table, "logistic", deeper, metric="brier"), job, [second])
    assert third.evaluations["logistic"] is second.evaluations["logistic"]
    assert third.evaluations["tree"].final.settings["max_depth"] == 9


@pytest.mark.parametrize(
    "change",
    [{"seed": 1}, {"folds": 5}, {"options": Options(balance=True)}, {"options": Options(pca=2)}],
)
def test_a_setting_that_matters_is_never_served_from_an_earlier_run(job, change):
    table = table_of(patients())
    first = run(table, plan_of(table, "logistic"), job)
    second = run(table, plan_of(table, "logistic", **change), job, [first])
    assert (second.evaluations["logistic"].risks != first.evaluations["logistic"].risks).any()


def test_selecting_inside_the_folds_leaves_noise_at_chance(job):
    scores = []
    for seed in range(4):
        x = np.random.default_rng(seed).normal(size=(50, 1500)).round(4)
        table = table_of(
            {**{f"g{at}": x[:, at] for at in range(1500)}, "outcome": ["no", "yes"] * 25}
        )
        result = run(table, plan_of(table, "logistic", folds=5, options=Options(select=100)), job)
        scores.append(Assessment(result).estimate("logistic", "accuracy").value)
    assert 0.35 < np.mean(scores) < 0.65


def test_grouping_removes_the_flattery_of_repeated_patients(job):
    table = table_of(visits(people=40, each=5))
    aucs = [
        Assessment(
            run(
                table,
                plan_of(table, ClassifierSpec("forest", {"min_samples_leaf": 1}), group=group),
                job,
            )
        )
        .estimate("forest", "auc")
        .value
        for group in (None, "patient")
    ]
    assert aucs[0] > 0.95
    assert aucs[1] < 0.75


@pytest.mark.parametrize("scheme", ["stratified", "kfold", "loo", "holdout"])
def test_every_classifier_copes_with_a_handful_of_rows(job, scheme):
    table = table_of(
        {"x": [1.5, 2, 9, 4, 7, 3.2], "outcome": ["no", "no", "yes", "no", "yes", "no"]}
    )
    result = run(table, plan_of(table, *YES_NO_CLASSIFIERS, folds=10, scheme=scheme), job)
    assert not result.failures
    for key in YES_NO_CLASSIFIERS:
        predictions = result.predictions(key)
        assert (predicted(predictions, 0.5) == (predictions.risks[..., 1] >= 0.5)).all()


@pytest.mark.parametrize("search", ["grid", "random", "halving-grid", "halving-random"])
def test_searches_run_with_a_rare_class_and_three_classes(job, search):
    frame = patients(rows=200)
    frame.loc[:5, "outcome"] = "zeta"
    table = table_of(frame)
    space = {"max_depth": (1, 3, None), "min_samples_leaf": (1, 20), "pca": (2, None)}
    result = run(
        table, plan_of(table, ClassifierSpec("tree", space=space), search=SEARCHES[search]), job
    )
    evaluation = result.evaluations["tree"]
    tried = (~np.isnan(evaluation.trace[0])).sum(axis=1).tolist()
    expected = {
        "grid": [12],
        "random": [20],
        "halving-grid": [12, 4, 2],
        "halving-random": [20, 7, 3],
    }
    assert tried == expected[search]
    last = evaluation.trace[-1, -1]
    assert last[evaluation.chosen[-1]] == pytest.approx(np.nanmin(last))  # of the log-loss
    assert evaluation.final.settings == evaluation.candidates[evaluation.chosen[-1]]


def test_random_draws_span_the_range_and_a_fixed_setting_is_not_searched():
    table = table_of(patients())
    spec = ClassifierSpec("svm-rbf", {"gamma": 0.2})
    plan = set_up(table, plan_of(table, spec, search=SEARCHES["random"], draws=200)).plan
    drawn = candidates(plan, "svm-rbf")
    low, high = min(plan.classifiers[0].space["C"]), max(plan.classifiers[0].space["C"])
    assert {each["gamma"] for each in drawn} == {0.2}
    assert np.median([each["C"] for each in drawn]) == pytest.approx((low * high) ** 0.5, rel=0.6)
    assert edges(plan, "svm-rbf", max(drawn, key=lambda each: each["C"])) == ["C"]
    assert edges(plan, "svm-rbf", sorted(drawn, key=lambda each: each["C"])[50]) == []


def test_an_existing_score_keeps_its_direction(job):
    table = table_of(patients())
    plan = plan_of(table, "logistic")
    aucs = []
    for low_is_risk in (False, True):
        existing = ExistingScore("age", low_is_risk)
        result = run(
            table, replace(plan, roles=replace(plan.roles, existing_scores=(existing,))), job
        )
        aucs.append(Assessment(result).estimate(existing.key, "auc").value)
    assert aucs[0] > 0.6
    assert sum(aucs) == pytest.approx(1)


def test_a_threshold_is_picked_inside_the_training_folds_or_called_optimistic(job):
    table = table_of(patients())
    reporting = Reporting(rule="sensitivity", target=0.9)
    alone = Assessment(run(table, plan_of(table, "logistic"), job), reporting)
    assert alone.cutoff("logistic").optimistic

    result = run(table, plan_of(table, "logistic", "tree"), job)
    cutoff, fold = Assessment(result, reporting).cutoff("logistic"), outer_folds(result)[0]
    case_risks = result.evaluations["logistic"].inner[0][result.target.outcome[fold.train] == 1, 1]
    (used,) = set(cutoff.applied[0, fold.test])
    assert not cutoff.optimistic
    assert (case_risks >= used).mean() >= 0.9 > (case_risks > used).mean()


def test_what_is_out_of_reach_is_refused_before_it_starts():
    table = table_of(patients(rows=CLASSIFIERS["svm-rbf"].traits.max_rows + 1))
    with pytest.raises(InputError, match=r"RBF SVM is out of reach.*random forest"):
        set_up(table, plan_of(table, "svm-rbf"))
    with pytest.raises(InputError, match=r"out of reach.*10-fold"):
        set_up(table, plan_of(table, "logistic", scheme="loo"))

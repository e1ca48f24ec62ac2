"""The model that is handed over, against a simulated truth."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from clindesk.engine.analyses.permutation.shuffles import Shuffler
from clindesk.engine.applying.shared import share
from clindesk.engine.checks.after import findings
from clindesk.engine.checks.recommendation import recommended
from clindesk.engine.fitting.nested_choice import simplest_within_margin
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import plan_cost, run, set_up
from clindesk.engine.spec.plan import BEST_OF_ALL, SELECTION, ClassifierSpec, Plan
from clindesk.engine.spec.search_kinds import GRID
from clindesk.tables.cleaning.recipe import Recipe
from tests.engine.making import logistic_penalties, outer_folds, plan_of, table_of

TRUTHS = {
    "linear": lambda x: x[:, 0] + 0.7 * x[:, 1] - 0.8,
    "u-shaped": lambda x: 1.5 * x[:, 0] ** 2 - 2,
    "crossed": lambda x: 3 * x[:, 0] * x[:, 1],
    "null": lambda x: 0 * x[:, 0] - 0.5,
}


def drawn(truth, rows, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4)).round(4)
    return x, (random.random(rows) < expit(TRUTHS[truth](x))).astype(int)


def assessed(job, truth, *classifiers, rows=200, seed=0, test_within=0, **more):
    x, y = drawn(truth, rows, seed)
    table = table_of(pd.DataFrame(x, columns=list("abcd")).assign(outcome=y))
    plan = plan_of(table, *classifiers, folds=5, **more)
    return Assessment(run(table, plan, job, test_within=test_within))


def new_risks(assessment, truth):
    x, y = drawn(truth, 5_000, seed=99)
    return y, assessment.result.evaluations[assessment.result.pick].final.risks(x)[:, 1]


@pytest.mark.parametrize(
    ("metric", "margin", "scores", "picked"),
    [
        ("auc", 0.02, (0.80, 0.82, 0.81), 0),
        ("auc", 0.02, (0.79, 0.81, 0.82), 1),
        ("auc", 0.0, (0.80, 0.81, 0.82), 2),
        ("brier", 0.01, (0.20, 0.155, 0.15), 1),
        ("auc", 0.02, (math.nan, 0.6, 0.7), 2),
    ],
)
def test_the_rule_picks_the_simplest_within_the_margin(metric, margin, scores, picked):
    plan = Plan(None, (), metric=metric, margin=margin)
    assert simplest_within_margin(plan, np.array(scores)) == picked


@pytest.mark.parametrize(
    ("truth", "simple"), [("linear", True), ("u-shaped", True), ("crossed", False)]
)
def test_the_recommended_model_does_as_quoted_on_new_patients(job, truth, simple):
    assessment = assessed(job, truth, "logistic", "tree", "svm-rbf")
    key, quoted = recommended(assessment), assessment.estimate(SELECTION, "auc")
    assert (key == "logistic") == simple
    assert quoted.low < roc_auc_score(*new_risks(assessment, truth)) < quoted.high
    assert share(assessment, Recipe(), key).auc == quoted


def test_the_quoted_interval_is_newcombes_with_its_variance_doubled(job):
    assessment = assessed(job, "linear", "logistic", "tree")
    quoted, (n, m) = assessment.estimate(assessment.quoted, "auc"), assessment.target.counts
    for end in (quoted.low, quoted.high):
        shape = 1 + ((m + n) / 2 - 1) * ((1 - end) / (2 - end) + end / (1 + end))
        error = math.sqrt(2 * end * (1 - end) * shape / (m * n))
        assert abs(quoted.value - end) == pytest.approx(1.96 * error, rel=0.01)


def test_noise_gets_no_model_and_no_equation_and_its_test_stops_early(job):
    assessment = assessed(job, "null", "logistic", "tree", test_within=math.inf)
    test = assessment.result.permutations[BEST_OF_ALL]
    assert recommended(assessment) is None
    assert not share(assessment, Recipe(), "logistic").has_equation
    assert test.stopped_early and test.p == min(2 * 5 / len(test.shuffled), 1)


@pytest.mark.parametrize("seed", range(3))
def test_a_search_hands_over_sound_risks(job, seed):
    assessment = assessed(job, "linear", "logistic", rows=400, seed=seed, search=GRID)
    y, risks = new_risks(assessment, "linear")
    assert 0.67 < LogisticRegression().fit(logit(risks)[:, None], y).coef_.item() < 1.5


def test_shrunken_final_risks_are_warned_of_and_no_wider_search_is_advised(job):
    timid = ClassifierSpec("logistic", space={"C": (0.001, 0.002, 0.003)})
    assessment = assessed(job, "linear", timid, rows=400, search=GRID, tune_by="auc")
    codes = {finding.code for finding in findings(assessment)}
    assert "poor-calibration" in codes
    chosen = assessment.result.evaluations["logistic"].final.settings["C"]
    assert ("search-edge" in codes) == (chosen == 0.003)


def test_each_shuffle_keeps_the_best_candidates_auc(job):
    spec = ClassifierSpec("logistic", {"shapes": "straight"}, {"C": (0.01, 100.0)})
    result = assessed(job, "linear", spec, search=GRID, test_within=math.inf).result
    test, folds = result.permutations[BEST_OF_ALL], outer_folds(result)

    def auc(c, outcome):
        name, (value,) = logistic_penalties([c])
        model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10, **{name: value}))
        pairs = [(fold.train, fold.test) for fold in folds]
        return cross_val_score(model, result.dataset.x, outcome, cv=pairs, scoring="roc_auc").mean()

    real, *shuffled = Shuffler(result.dataset, result.splits, 0, free=False).outcomes(0, 4).classes
    final = result.evaluations["logistic"].final.settings["C"]
    assert test.observed == pytest.approx(auc(final, real), abs=1e-3)
    best = [max(auc(c, outcome) for c in (0.01, 100.0)) for outcome in shuffled]
    assert test.shuffled[:3] == pytest.approx(best, abs=1e-3)
    assert test.p == 1 / 200


def test_a_slow_test_is_left_out_and_a_finished_one_is_not_repeated(job):
    result = assessed(job, "linear", "tree", test_within=1e-9).result
    assert not result.permutations
    tested = run(result.table, result.plan, job, [result], test_within=math.inf)
    fitter = set_up(result.table, result.plan)
    assert plan_cost(fitter, [result], math.inf).fits > 0
    assert plan_cost(fitter, [tested], math.inf).fits == 0


def test_a_hold_out_set_plays_no_part_in_the_pick(job):
    result = assessed(job, "crossed", "logistic", "svm-rbf", scheme="holdout").result
    spoilt = {
        key: replace(each, risks=each.risks[..., ::-1]) for key, each in result.evaluations.items()
    }
    assert replace(result, evaluations=spoilt).pick == result.pick == "svm-rbf"

import math
from dataclasses import replace

import numpy as np
import pytest

from clindesk.engine.data.roles import Roles
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.engine.spec.plan import BEST_OF_ALL, ClassifierSpec, Options, Plan
from clindesk.report.sections.permutation import chance_method
from tests.engine.making import table_of


def compared(job, truth, keys, within=math.inf, settings=None, **more):
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 150))
    table = table_of(
        {"a": a, "b": b, "y": np.where(random.logistic(size=150) < truth(a, b), "yes", "no")}
    )
    specs = tuple(ClassifierSpec(key, settings or {}) for key in keys)
    plan = Plan(
        Roles("y", "yes", ("a", "b")), specs, Validation(StratifiedKFold(folds=4, repeats=1))
    )
    return run(table, replace(plan, **more), job, test_within=within)


@pytest.mark.parametrize(
    ("truth", "pick", "family"),
    [
        (lambda a, b: 2 * a, "logistic", ["logistic"]),
        (lambda a, b: 5 * a * b, "svm-rbf", ["tree", "svm-rbf"]),
    ],
)
def test_only_the_picks_family_is_tested_and_its_p_is_doubled(job, truth, pick, family):
    result = compared(job, truth, ["logistic", "tree", "svm-rbf"])
    test, alone = (
        result.permutations[BEST_OF_ALL],
        compared(job, truth, family).permutations[BEST_OF_ALL],
    )
    assert result.pick == pick and (test.p, alone.p) == (2 / 200, 1 / 200)
    assert test.shuffled == pytest.approx(alone.shuffled)


def test_a_regression_is_tested_however_long_it_takes_and_another_pick_is_not(job):
    keys = ["logistic", "svm-rbf"]
    assert compared(job, lambda a, b: 2 * a, keys, 1e-9).permutations
    assert not compared(job, lambda a, b: 5 * a * b, keys, 1e-9).permutations
    assert not compared(job, lambda a, b: 2 * a, keys, 0).permutations


@pytest.mark.parametrize(
    ("keys", "options"),
    [(["short", "logistic"], Options()), (["logistic"], Options(select=1, select_as_short=True))],
)
def test_the_whole_regression_is_tested_for_a_short_list_and_never_skipped(job, keys, options):
    short = compared(job, lambda a, b: 2 * a, keys, 1e-9, options=options)
    test = short.permutations[BEST_OF_ALL]
    whole = compared(job, lambda a, b: 2 * a, ["logistic"]).permutations[BEST_OF_ALL]
    assert short.pick == keys[0] and (test.p, test.observed) == (whole.p, whole.observed)
    assert test.shuffled == pytest.approx(whole.shuffled)
    assert "every predictor" in chance_method(Assessment(short), BEST_OF_ALL)
    assert Assessment(short).name(BEST_OF_ALL) == Assessment(short).name("logistic")


def test_the_real_outcomes_get_the_shuffles_fixed_penalty_and_a_bend_is_found(job):
    tuned, tight, loose = (
        compared(job, lambda a, b: 1.5 * (a**2 - 1), ["logistic"], settings=settings).permutations[
            BEST_OF_ALL
        ]
        for settings in (None, {"C": 1 / 2}, {"C": 100 / 2})
    )
    assert tuned.observed == max(tight.observed, loose.observed) and tuned.p == 1 / 200
    assert tuned.shuffled == pytest.approx(np.maximum(tight.shuffled, loose.shuffled), abs=2e-3)

from collections import Counter

import numpy as np
import pytest

from clindesk.engine.analyses.permutation.run import add_permutation
from clindesk.engine.analyses.permutation.shuffles import Shuffler
from clindesk.engine.analyses.permutation.trials import WholeProcedure, score_shuffles
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import SELECTION, Options
from clindesk.engine.spec.search_kinds import GRID, SEARCHES
from tests.engine.making import patients, plan_of, table_of, visits


def shuffler_of(frame, **more):
    table = table_of(frame)
    fitter = set_up(table, plan_of(table, "logistic", **more))
    return fitter, Shuffler(fitter.dataset, fitter.splits, 0, free=False)


def test_shuffles_stay_inside_folds_and_move_whole_patients():
    fitter, shuffler = shuffler_of(visits(people=60, each=3), group="patient")
    real, folds = fitter.target.outcome, fitter.splits.folds[0]
    shuffles = shuffler.outcomes(0, 30).classes
    assert (shuffles[0] == real).all()
    assert len({one.tobytes() for one in shuffles}) == 30
    for one in shuffles:
        assert (np.ptp(one.reshape(60, 3), axis=1) == 0).all()
        assert (np.bincount(folds, one) == np.bincount(folds, real)).all()
    assert (shuffler.outcomes(17, 20).classes == shuffles[17:20]).all()


def test_every_arrangement_is_equally_likely():
    fitter, _ = shuffler_of(
        {"x": [1.5, 3, 2, 7, 5], "outcome": ["yes", "yes", "no", "no", "no"]}, folds=2
    )
    shuffler = Shuffler(fitter.dataset, fitter.splits, 0, free=True)
    counts = Counter(one.tobytes() for one in shuffler.outcomes(1, 5001).classes)
    assert len(counts) == round(np.exp(shuffler.log_arrangements())) == 10
    assert 430 < min(counts.values()) <= max(counts.values()) < 570


def test_outcomes_that_vary_within_patients_are_exchanged_as_whole_runs():
    frame = visits(people=40, each=3)
    frame["outcome"] = np.random.default_rng(0).choice(["no", "yes"], 120)
    _, shuffler = shuffler_of(frame, group="patient")
    real, shuffled = shuffler.outcomes(0, 2).classes.reshape(2, 40, 3).tolist()
    assert real != shuffled
    assert sorted(real) == sorted(shuffled)


def test_a_perfect_signal_between_patients_gives_the_smallest_p(job):
    table = table_of(visits(people=20, each=3, signal=8))
    result = run(
        table, plan_of(table, "logistic", group="patient", folds=10, permutations=199), job
    )
    assert result.permutations["logistic"].new_folds
    assert result.permutations["logistic"].p <= 3 / 200


@pytest.mark.parametrize("metric", ["auc", "accuracy"])
@pytest.mark.parametrize(
    "more",
    [{}, {"search": GRID}, {"search": SEARCHES["halving-grid"]}, {"options": Options(select=2)}],
)
def test_a_shuffle_scores_as_a_whole_run_on_that_outcome_would(job, metric, more):
    table = table_of(patients())
    plan = plan_of(table, "logistic", "svm-linear", metric=metric, **more)
    result = run(table, plan, job)
    fitter = set_up(table, plan)
    trial = WholeProcedure(("logistic", "svm-linear"), metric, 0.5, False, selection=True)
    batch = score_shuffles(fitter, trial, 0, 4)
    outcome = Shuffler(fitter.dataset, fitter.splits, 0, free=False).outcomes(3, 4)[0]
    shuffled = Fitter(fitter.dataset.with_outcomes(outcome), fitter.plan, fitter.splits)
    alone = score_shuffles(shuffled, trial, 0, 1)
    for key in ("logistic", "svm-linear", SELECTION):
        assert batch[key][0] == pytest.approx(
            Assessment(result).estimate(key, metric).value, abs=1e-3
        )
        assert batch[key][3] == pytest.approx(alone[key][0], abs=1e-3)


def test_a_test_is_added_without_touching_the_rest(job):
    table = table_of(patients())
    result = run(table, plan_of(table, "logistic", "tree"), job)
    tested = add_permutation(result, "tree", 49, "brier", 0.5, job)
    test = tested.permutations["tree"]
    assert tested.evaluations is result.evaluations
    assert len(test.shuffled) == 49
    assert test.p == ((test.shuffled <= test.observed).sum() + 1) / 50

"""Runs a permutation test on the pool, and attaches it to a result."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from clindesk.engine.analyses.permutation.shuffles import needs_new_folds
from clindesk.engine.analyses.permutation.trials import (
    BestOfAll,
    Scores,
    Trial,
    WholeProcedure,
    score_shuffles,
)
from clindesk.engine.fitting.cost import Cost
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.results.permutation import REGRESSIONS, Permutation, is_regression, tested_as
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import PERMUTATION, SELECTION
from clindesk.engine.spec.search import candidates
from clindesk.jobs.job import Job, checked
from clindesk.jobs.pool import Task

DEFAULT_TEST_SHUFFLES = 199

_PARTIAL_SECONDS = 0.3
_PAUSE_FOR_A_ROW = 1e-3  # seconds more between partial results, each of which is assessed afresh
_BATCH_BYTES = 96 << 20
_MOST_SHUFFLES_AT_ONCE = 250
_TASK_SECONDS, _LONGEST_TASK_SECONDS = 1.5, 6


def likely_pick(fitter: Fitter) -> str:
    """The classifier that the rule will probably pick: a regression, if there is one."""
    keys = [spec.key for spec in fitter.plan.classifiers]
    return next((key for key in keys if key in REGRESSIONS), keys[0])


def default_test_cost(fitter: Fitter, pick: str) -> Cost:
    """The default test's cost if that classifier is picked, and the test does not stop early."""
    keys, fitter = [spec.key for spec in fitter.plan.classifiers], _for_test(fitter, pick)
    return _cost(fitter, _best_of_family(fitter, keys, pick), DEFAULT_TEST_SHUFFLES)


def add_default_test(result: Result, job: Job) -> Result:
    """Test the rule's pick against the best that luck gives any classifier of its family."""
    fitter = _for_test(result.fitter(), result.pick)
    key = tested_as(result.plan, result.pick)
    named = (key, int(result.evaluations[key].chosen[-1]))
    trial = replace(_best_of_family(fitter, list(result.evaluations), result.pick), named=named)
    return _tested(result, fitter, trial, DEFAULT_TEST_SHUFFLES, job)


def procedure_test_cost(fitter: Fitter, keys: Sequence[str], count: int, metric: str) -> Cost:
    """The cost of `add_permutation`, for these classifiers."""
    return _cost(fitter, _procedure(fitter, keys, count, metric, fitter.plan.threshold), count)


def permutation_cost(result: Result, key: str, count: int, metric: str) -> Cost:
    """The cost of `add_permutation`, on a finished result."""
    fitter = result.fitter()
    return procedure_test_cost(fitter, _keys(result, key), count, metric)


def add_permutation(
    result: Result, key: str, count: int, metric: str, threshold: float, job: Job
) -> Result:
    """Test one classifier's whole procedure. Testing the selection tests them all on the way."""
    fitter = result.fitter()
    trial = _procedure(fitter, _keys(result, key), count, metric, threshold)
    return _tested(result, fitter, trial, count, job)


def _keys(result: Result, key: str) -> list[str]:
    return list(result.evaluations) if key == SELECTION else [key]


def _for_test(fitter: Fitter, pick: str) -> Fitter:
    """The default test's fitter, in which a regression is not held to a short model's choice."""
    plan = fitter.plan
    if not (plan.options.select_as_short and is_regression(plan, pick)):
        return fitter
    options = replace(plan.options, select=None, select_as_short=False)
    return Fitter(fitter.dataset, replace(plan, options=options), fitter.splits)


def _best_of_family(fitter: Fitter, keys: Sequence[str], pick: str) -> BestOfAll:
    """The trial of the pick's family alone: each family has half the error rate (Bonferroni)."""
    keys = [key for key in keys if tested_as(fitter.plan, key) == key]
    own = tuple(key for key in keys if (key in REGRESSIONS) == is_regression(fitter.plan, pick))
    new_folds = needs_new_folds(fitter.dataset, fitter.splits, DEFAULT_TEST_SHUFFLES)
    families = 1 if len(own) == len(keys) else 2
    return BestOfAll(own, "auc", fitter.plan.threshold, new_folds, families)


def _procedure(
    fitter: Fitter, keys: Sequence[str], count: int, metric: str, threshold: float
) -> WholeProcedure:
    new_folds = needs_new_folds(fitter.dataset, fitter.splits, count)
    return WholeProcedure(tuple(keys), metric, threshold, new_folds, selection=len(keys) > 1)


def _shuffles_per_task(fitter: Fitter, trial: Trial) -> int:
    """A batch size that shares work yet shows progress, whatever the number of workers."""
    most = _MOST_SHUFFLES_AT_ONCE
    each = trial.cost(fitter, most).seconds / most
    options = sum(len(candidates(fitter.plan, key)) for key in trial.keys) + len(trial.keys)
    held = 8 * len(fitter.dataset) * len(fitter.target.classes) * options
    # Regressions are far slower in a batch that is too small to be solved together.
    longest = math.inf if set(trial.keys) <= set(REGRESSIONS) else _LONGEST_TASK_SECONDS
    wanted = max(_TASK_SECONDS / each, min(trial.together, longest / each))
    return max(1, min(most, int(wanted), _BATCH_BYTES // held))


def _cost(fitter: Fitter, trial: Trial, count: int) -> Cost:
    size = min(_shuffles_per_task(fitter, trial), count + 1)
    batch = trial.cost(fitter, size)
    return Cost(batch.fits * count // size, batch.seconds * (count + 1) / size)


def _tested(result: Result, fitter: Fitter, trial: Trial, count: int, job: Job) -> Result:
    batches = math.ceil((count + 1) / _shuffles_per_task(fitter, trial))
    seconds = _cost(fitter, trial, count).seconds / batches
    ends = pairwise(number * (count + 1) // batches for number in range(batches + 1))
    tasks = [Task(score_shuffles, (trial, *both), PERMUTATION, seconds) for both in ends]
    # Shuffles count in their own order, however the workers finish.
    early: dict[Task, Scores] = {}
    counted: list[Scores] = []
    tests: dict[str, Permutation] = {}
    stopped: set[str] = set()
    due = time.monotonic() + _PARTIAL_SECONDS
    with job.answers(fitter, tasks, dropped=stopped) as answers:
        for task, answer in answers:
            early[task] = checked(answer)
            while early and tasks[len(counted)] in early:
                counted.append(early.pop(tasks[len(counted)]))
                tests = _so_far(trial, count, counted)
            if tests and all(test.finished for test in tests.values()):
                stopped.add(PERMUTATION)
            elif tests and job.on_partial and time.monotonic() > due:
                job.on_partial(replace(result, permutations={**result.permutations, **tests}))
                due = time.monotonic() + _PARTIAL_SECONDS + _PAUSE_FOR_A_ROW * len(fitter.dataset)
    return replace(result, permutations={**result.permutations, **tests})


def _so_far(trial: Trial, count: int, batches: list[Scores]) -> dict[str, Permutation]:
    tests = {}
    for key in batches[0]:
        scores = np.concatenate([batch[key] for batch in batches])
        whole = Permutation(
            trial.metric, trial.threshold, float(scores[0]), scores[1:], count, trial.new_folds
        )
        tests[key] = replace(whole, families=trial.families).stopping_at(
            trial.stop_at // trial.families
        )
    return tests

"""Runs a permutation test on the pool, and attaches it to a result."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clindesk.engine.analyses.permutation.scoring import Trial, score_shuffles
from clindesk.engine.analyses.permutation.shuffles import needs_new_folds
from clindesk.engine.fitting.cost import Cost, fold_cost
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.fitting.tuning import ranks_suffice
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.permutation import Permutation
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import SELECTION
from clindesk.engine.spec.search import candidates
from clindesk.jobs.job import Job, checked
from clindesk.jobs.pool import Task

_PARTIAL_SECONDS = 0.3


def trial_cost(fitter: Fitter, trial: Trial, count: int) -> Cost:
    size = min(shuffles_per_task(fitter, trial), count + 1)
    batch = shuffle_cost(fitter, trial, size)
    return Cost(batch.fits * count // size, batch.seconds * (count + 1) / size)


def trial_for(
    fitter: Fitter, keys: Sequence[str], selection: bool, count: int, metric: str, threshold: float
) -> Trial:
    new_folds = needs_new_folds(fitter.dataset, fitter.splits, count)
    return Trial(tuple(keys), selection, metric, threshold, new_folds)


def _trial(
    result: Result, key: str, count: int, metric: str, threshold: float
) -> tuple[Fitter, Trial]:
    fitter = Fitter(result.dataset, result.plan, result.splits)
    keys = tuple(result.evaluations) if key == SELECTION else (key,)
    return fitter, trial_for(fitter, keys, key == SELECTION, count, metric, threshold)


def permutation_cost(result: Result, key: str, count: int, metric: str) -> Cost:
    return trial_cost(*_trial(result, key, count, metric, result.plan.threshold), count)


def add_permutation(
    result: Result, key: str, count: int, metric: str, threshold: float, job: Job
) -> Result:
    """Test one classifier. Testing the selection tests each of its classifiers on the way."""
    fitter, trial = _trial(result, key, count, metric, threshold)
    size = shuffles_per_task(fitter, trial)
    seconds = trial_cost(fitter, trial, count).seconds * size / (count + 1)
    tasks = [
        Task(score_shuffles, (trial, start, min(start + size, count + 1)), key, seconds)
        for start in range(0, count + 1, size)
    ]
    batches: dict[int, dict[str, np.ndarray]] = {}
    shown = time.monotonic()
    with job.answers(fitter, tasks) as answers:
        for task, answer in answers:
            batches[task.arguments[1]] = checked(answer)
            if job.on_partial and 0 in batches and time.monotonic() - shown > _PARTIAL_SECONDS:
                job.on_partial(_attached(result, trial, count, batches))
                shown = time.monotonic()
    return _attached(result, trial, count, batches)


def _attached(
    result: Result, trial: Trial, count: int, batches: dict[int, dict[str, np.ndarray]]
) -> Result:
    tests = dict(result.permutations)
    for key in batches[0]:
        scores = np.concatenate([batches[start][key] for start in sorted(batches)])
        tests[key] = Permutation(
            trial.metric, trial.threshold, float(scores[0]), scores[1:], count, trial.new_folds
        )
    return replace(result, permutations=tests)


_BATCH_BYTES = 96 << 20
_MOST_SHUFFLES_AT_ONCE = 125
_TASK_SECONDS = 0.6


def shuffle_cost(fitter: Fitter, trial: Trial, vectors: int) -> Cost:
    uncalibrated = ranks_suffice(fitter, trial.metric) and not fitter.splits.pooled
    batches, batch = (vectors, 1) if trial.new_folds else (1, vectors)
    cost = Cost()
    for key in trial.keys:
        inner = trial.selection or not (CLASSIFIERS[key].traits.gives_risks or uncalibrated)
        cost += fold_cost(fitter, key, inner, batch) * (fitter.splits.count * batches)
    return cost


def shuffles_per_task(fitter: Fitter, trial: Trial) -> int:
    """Enough to share work, few enough to show progress. Never depends on the number of workers."""
    most = _MOST_SHUFFLES_AT_ONCE
    each = shuffle_cost(fitter, trial, most).seconds / most
    options = max(len(candidates(fitter.plan, key)) for key in trial.keys) + len(trial.keys)
    held = 8 * len(fitter.dataset) * len(fitter.target.classes) * options
    return max(1, min(most, int(_TASK_SECONDS / each), _BATCH_BYTES // held))

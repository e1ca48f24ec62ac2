"""Runs a permutation test on the pool, and attaches it to a result."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clindesk.engine.effort import Effort, shuffle_effort, shuffles_per_task
from clindesk.engine.fitter import Fitter
from clindesk.engine.job import Job, checked
from clindesk.engine.permutation import Permutation, Trial, score_shuffles
from clindesk.engine.plan import SELECTION
from clindesk.engine.pool import Task
from clindesk.engine.result import Result
from clindesk.engine.shuffles import needs_new_folds

_PARTIAL_SECONDS = 0.3


def trial_effort(fitter: Fitter, trial: Trial, count: int) -> Effort:
    size = min(shuffles_per_task(fitter, trial), count + 1)
    batch = shuffle_effort(fitter, trial, size)
    return Effort(batch.fits * count // size, batch.seconds * (count + 1) / size)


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


def permutation_effort(result: Result, key: str, count: int, metric: str) -> Effort:
    return trial_effort(*_trial(result, key, count, metric, result.plan.threshold), count)


def add_permutation(
    result: Result, key: str, count: int, metric: str, threshold: float, job: Job
) -> Result:
    """Test one classifier. Testing the selection tests each of its classifiers on the way."""
    fitter, trial = _trial(result, key, count, metric, threshold)
    size = shuffles_per_task(fitter, trial)
    seconds = trial_effort(fitter, trial, count).seconds * size / (count + 1)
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

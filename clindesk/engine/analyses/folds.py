"""Score and training time against the number of folds, beside leave-one-out."""

import time
from dataclasses import replace
from functools import cache

import numpy as np

from clindesk.engine.analyses import refits
from clindesk.engine.fitting.cost import Cost
from clindesk.engine.fitting.evaluation import fit_fold, fit_number
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.registry import score
from clindesk.engine.models.parameters import Settings
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.k_fold import DEFAULT_FOLDS, as_k_fold
from clindesk.engine.resampling.leave_one_out import LeaveOneOut
from clindesk.engine.resampling.scheme import MAX_LEAVE_ONE_OUT, Scheme
from clindesk.engine.resampling.validation import draw_splits
from clindesk.engine.results.diagnostics import NEGLIGIBLE, FoldsCurve
from clindesk.engine.results.result import Result
from clindesk.engine.spec.completion import complete_plan
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Task

_USUAL = (2, 3, 5, 7, 10, 15, 20)
_MOST_FOLDS = 50
_FEWEST_SUGGESTED = 5
_REPEATS = 3
_LEAVE_ONE_OUT_SECONDS = 120


def folds_curve(result: Result, key: str, job: Job, parameter: str | None) -> FoldsCurve:
    metric = parameter or result.plan.metric
    complete_plan(
        replace(result.plan, metric=metric), result.table, result.dataset
    )  # checks the metric
    settings = result.evaluations[key].final.settings
    counts, fitters = _counts(result), _fitters(result, key)
    tasks = []
    for at, fitter in enumerate(fitters):
        expected = refits.refit_cost(fitter, key, settings).seconds
        numbers = range(refits.fold_total(fitter))
        tasks += [Task(_timed_fit, (at, key, settings, n), key, expected) for n in numbers]
    answers = iter(job.gather(fitters, tasks))

    scores, accuracy, seconds = [], [], []
    for fitter in fitters:
        job.advance(1.0)
        risks, times = zip(*(next(answers) for _ in range(refits.fold_total(fitter))), strict=True)
        predictions = refits.out_of_fold(fitter, risks)
        scores.append(_by_repeat(predictions, metric, result.plan.threshold))
        accuracy.append(_by_repeat(predictions, "accuracy", result.plan.threshold))
        seconds.append(float(np.median(times)) * fitter.splits.count)
    leave_one_out = None
    if len(fitters) > len(counts):
        leave_one_out = (scores.pop()[0], accuracy.pop()[0], seconds.pop())
    return FoldsCurve(
        key,
        metric,
        counts,
        np.array(scores),
        np.array(accuracy),
        np.array(seconds),
        leave_one_out,
        suggest(counts, np.array(scores)),
    )


def folds_cost(result: Result, key: str) -> Cost:
    settings = result.evaluations[key].final.settings
    costs = (
        refits.refit_cost(fitter, key, settings) * refits.fold_total(fitter)
        for fitter in _fitters(result, key)
    )
    return sum(costs, Cost())


def suggest(counts: np.ndarray, scores: np.ndarray) -> int:
    """The fewest folds from five up at which the score has settled. Never the best-scoring k.

    Settled is as near to the level of the largest values of k as the repeats are to each other.
    """
    usual = min(DEFAULT_FOLDS, int(counts[-1]))
    if not np.isfinite(scores).all():
        return usual
    means = scores.mean(axis=1)
    noise = np.sqrt(scores.var(axis=1, ddof=1).mean())
    settled = np.abs(means - means[counts >= usual].mean()) <= max(noise, NEGLIGIBLE)
    enough = counts[settled & (counts >= _FEWEST_SUGGESTED)]
    return int(enough[0]) if len(enough) else usual


def _counts(result: Result) -> np.ndarray:
    most = result.dataset.patients_by_class.min()
    own = [result.splits.count] if 2 <= result.splits.count <= _MOST_FOLDS else []
    return np.unique(np.minimum([*_USUAL, *own], most))


def _fitters(result: Result, key: str) -> list[Fitter]:
    """A fitter for each k, then for leave-one-out if it is within reach."""
    dataset, own = result.dataset, result.plan.validation
    schemes: list[Scheme] = [
        as_k_fold(own.scheme, folds=int(count), repeats=_REPEATS) for count in _counts(result)
    ]
    settings = result.evaluations[key].final.settings
    each = refits.refit_cost(refits.first_repeats(result), key, settings).seconds
    if dataset.patient_count <= min(MAX_LEAVE_ONE_OUT, _LEAVE_ONE_OUT_SECONDS / each):
        schemes.append(LeaveOneOut())
    return [
        Fitter(dataset, replace(result.plan, validation=each), draw_splits(dataset, each))
        for each in (replace(own, scheme=scheme) for scheme in schemes)
    ]


def _by_repeat(predictions: Predictions, metric: str, threshold: float) -> list[float]:
    p = predictions
    return [
        float(
            score(
                metric,
                p.outcome,
                risks,
                folds,
                positive=p.positive,
                threshold=threshold,
                pooled=p.pooled,
                weights=p.weights,
                follow_up=p.follow_up,
            )
        )
        for risks, folds in zip(p.risks, p.folds, strict=True)
    ]


@cache
def _load(key: str) -> None:
    CLASSIFIERS[key].warm_up()


def _timed_fit(
    fitters: list[Fitter], at: int, key: str, settings: Settings, number: int
) -> tuple[np.ndarray, float]:
    _load(key)  # loading libraries is not training time
    # A fitter of its own, so that the caches of all the schemes do not add up.
    fitter = Fitter(fitters[at].dataset, fitters[at].plan, fitters[at].splits)
    started = time.perf_counter()
    fit = fit_fold(fitter, key, [settings], fit_number(fitter, number))
    seconds = time.perf_counter() - started
    return fit.model.risks_of_features(fit.part.test), seconds

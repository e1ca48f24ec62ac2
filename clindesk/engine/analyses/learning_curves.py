"""Training and test scores against a model's complexity, and against the number of patients."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.analyses import refits
from clindesk.engine.fitting.cost import Cost
from clindesk.engine.fitting.evaluation import fit_fold, fit_number
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.fitting.tuning import merit, subsample
from clindesk.engine.metrics.comparisons import allows_verdict
from clindesk.engine.metrics.counts import mean_where
from clindesk.engine.metrics.intervals import Z
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.models.parameters import Settings, Space
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.splits import Fold
from clindesk.engine.results.diagnostics import NEGLIGIBLE, LearningCurve, ValidationCurve
from clindesk.engine.results.result import Result
from clindesk.engine.spec.completion import feature_count
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Task
from clindesk.text import InputError, listing, mark

_SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class _Step:
    """One point of a curve: what it changes in every fold."""

    changes: Settings
    share: float = 1.0  # of the training patients


@dataclass(frozen=True, eq=False)
class _Traced:
    """A curve's figures: each field has one entry for each step."""

    patients: np.ndarray
    training: np.ndarray
    test: np.ndarray
    predictions: list[Predictions]


def complexities(result: Result, key: str) -> Space:
    """The hyper-parameters that a validation curve can vary. The first is the default."""
    return CLASSIFIERS[key].complexity(feature_count(result.plan, result.dataset))


def validation_curve(result: Result, key: str, job: Job, parameter: str | None) -> ValidationCurve:
    parameter, steps = _validation_steps(result, key, parameter)
    fitter, metric = refits.first_repeats(result), refits.bounded_metric(result)
    traced = _trace(result, key, steps, job)
    best = int(merit(metric, traced.test[:, 0]).argmax())
    close = []
    for other in traced.predictions:
        job.advance(1.0)
        behind, _, high = refits.gain(fitter, metric, other, traced.predictions[best])
        # The one-standard-error rule, on the paired difference.
        close.append(behind <= max((high - behind) / Z, NEGLIGIBLE))
    first = last = best
    while first > 0 and close[first - 1]:
        first -= 1
    while last + 1 < len(close) and close[last + 1]:
        last += 1
    values = np.array([step.changes[parameter] for step in steps], dtype=float)
    return ValidationCurve(
        key, metric, parameter, values, traced.training, traced.test, best, (first, last)
    )


def learning_curve(result: Result, key: str, job: Job, parameter: str | None) -> LearningCurve:
    fitter, metric = refits.first_repeats(result), refits.bounded_metric(result)
    traced = _trace(result, key, _learning_steps(result), job)
    sizes, whole = traced.patients, traced.predictions[-1]
    half, gain = 0, np.full(3, math.nan)
    if len(sizes) > 1:
        half = int(np.abs(sizes[:-1] - sizes[-1] / 2).argmin())
        gain = refits.gain(fitter, metric, traced.predictions[half], whole)
    return LearningCurve(
        key, metric, sizes, traced.training, traced.test, half, gain, allows_verdict(whole)
    )


def validation_cost(result: Result, key: str) -> Cost:
    return _cost(result, key, _validation_steps(result, key, None)[1])


def learning_cost(result: Result, key: str) -> Cost:
    return _cost(result, key, _learning_steps(result))


def _validation_steps(result: Result, key: str, parameter: str | None) -> tuple[str, list[_Step]]:
    space = complexities(result, key)
    parameter = parameter or next(iter(space))
    if parameter not in space:
        raise InputError(
            mark("There is no validation curve for “{name}”. Choose among {names}."),
            name=parameter,
            names=listing(space),
        )
    return parameter, [_Step({parameter: value}) for value in space[parameter]]


def _learning_steps(result: Result) -> list[_Step]:
    """The shares of the patients to train on. Of those that give the same ones, the largest."""
    fitter = refits.first_repeats(result)
    by_size = {_patient_count(fitter, _thinned(fitter, 0, share)): share for share in _SHARES}
    return [_Step({}, share) for share in by_size.values()]


def _step_cost(result: Result, key: str, step: _Step) -> Cost:
    settings = {**result.evaluations[key].final.settings, **step.changes}
    whole = refits.refit_cost(refits.first_repeats(result), key, settings)
    return Cost(whole.fits, whole.seconds * step.share)


def _cost(result: Result, key: str, steps: Sequence[_Step]) -> Cost:
    each = sum((_step_cost(result, key, step) for step in steps), Cost())
    return each * refits.fold_total(refits.first_repeats(result))


def _trace(result: Result, key: str, steps: Sequence[_Step], job: Job) -> _Traced:
    fitter, metric = refits.first_repeats(result), refits.bounded_metric(result)
    seconds = [_step_cost(result, key, step).seconds for step in steps]
    tasks = [
        Task(
            _fit_step, (key, number, {**chosen, **step.changes}, step.share, metric), key, expected
        )
        for number, chosen in enumerate(refits.fold_choices(result, key, fitter))
        for step, expected in zip(steps, seconds, strict=True)
    ]
    sizes, scores, risks = zip(*job.gather(fitter, tasks), strict=True)
    count = len(steps)
    training = np.reshape(scores, (-1, count)).T
    predictions = [refits.out_of_fold(fitter, risks[at::count]) for at in range(count)]
    test = []
    for each in predictions:
        job.advance(1.0)
        test.append(refits.interval(fitter, metric, each))
    return _Traced(
        np.reshape(sizes, (-1, count)).mean(axis=0),
        mean_where(training, ~np.isnan(training)),
        np.array(test),
        predictions,
    )


def _fit_step(
    fitter: Fitter, key: str, number: int, settings: Settings, share: float, metric: str
) -> tuple[int, float, np.ndarray]:
    """The number of training patients, the score on their rows, and the test rows' risks."""
    fold = _thinned(fitter, number, share)
    fit = fit_fold(fitter, key, [settings], fold)
    seen, unseen = (fit.model.risks_of_features(x) for x in (fit.part.train, fit.part.test))
    training = refits.pooled_score(fitter, metric, fold.train, seen)
    return _patient_count(fitter, fold), training, unseen


def _thinned(fitter: Fitter, number: int, share: float) -> Fold:
    fold, dataset = fit_number(fitter, number), fitter.dataset
    if share >= 1:
        return fold
    # Each fold draws its own patients, or the whole curve would rest on one lucky or unlucky few.
    random = np.random.RandomState([fitter.plan.validation.seed, number])
    splits = replace(fitter.splits, priority=random.permutation(len(dataset)))
    kept = subsample(
        Fitter(dataset, fitter.plan, splits), fold.train, dataset.target.outcomes.strata, share
    )
    return Fold(kept, fold.test, fold.inner[np.isin(fold.train, kept)])


def _patient_count(fitter: Fitter, fold: Fold) -> int:
    return len(np.unique(fitter.dataset.patients[fold.train]))

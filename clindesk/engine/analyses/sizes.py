"""A short model's AUC against its number of predictors, beside the full regression's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clindesk.engine.analyses import refits
from clindesk.engine.fitting.cost import Cost, candidates_cost
from clindesk.engine.fitting.evaluation import Evaluation, fit_number
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.fitting.short.shortener import full_regression
from clindesk.engine.models.parameters import Settings
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.models.short import PREDICTORS
from clindesk.engine.results.diagnostics import SizeCurve
from clindesk.engine.results.result import Result
from clindesk.engine.spec.search import candidates
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Task


def add_size_curves(result: Result, job: Job, earlier: Sequence[Result] = ()) -> Result:
    """The result with each short model's size curve, reused if it or an earlier run has it."""
    done = {
        each.evaluations[curve.key].fingerprint: curve
        for each in (*earlier, result)
        for curve in each.size_curves
    }
    curves = []
    for key, evaluation in result.evaluations.items():
        if evaluation.fingerprint in done:
            curves.append(done[evaluation.fingerprint])
        elif evaluation.final.classifier.traits.shortens:
            tasks = size_tasks(fitter := result.fitter(), key, evaluation.final.settings)
            curves.append(size_curve(fitter, evaluation, job.gather(fitter, tasks)))
    return replace(result, size_curves=tuple(curves))


def size_curve_cost(fitter: Fitter, key: str) -> Cost:
    """The time of that classifier's size curve, if it has one."""
    if not CLASSIFIERS[key].traits.shortens:
        return Cost()
    sizes = CLASSIFIERS[key].complexity(len(fitter.dataset.predictors))[PREDICTORS.name]
    tried = candidates(fitter.plan, key)[:1] * len(sizes)
    one_fold = candidates_cost(fitter, key, 1, among=tried)
    return Cost(0, one_fold.seconds * refits.fold_total(fitter))


def _sizes(fitter: Fitter, key: str, settings: Settings) -> np.ndarray:
    options, own = fitter.plan.options, int(settings[PREDICTORS.name] or 0)
    most = len(fitter.dataset.predictors) - len(options.forbidden)
    most = min(most, options.select or most)
    usual = np.array([*CLASSIFIERS[key].complexity(most)[PREDICTORS.name], own], dtype=int)
    return np.unique(usual.clip(max(1, len(options.required)), most))


def size_tasks(fitter: Fitter, key: str, settings: Settings) -> list[Task]:
    """For each outer fold, the task of its risks at every size. Its number is its bundle."""
    tried = [{**settings, PREDICTORS.name: size} for size in _sizes(fitter, key, settings).tolist()]
    numbers = range(refits.fold_total(fitter))
    seconds = size_curve_cost(fitter, key).seconds / len(numbers)
    return [Task(_fold_risks, (key, tried, number), key, seconds, number) for number in numbers]


def size_curve(fitter: Fitter, evaluation: Evaluation, answers: Sequence[np.ndarray]) -> SizeCurve:
    """A short model's curve, from the answers to its `size_tasks`."""
    *short, full = (refits.out_of_fold(fitter, risks) for risks in zip(*answers, strict=True))
    return SizeCurve(
        evaluation.final.key,
        _sizes(fitter, evaluation.final.key, evaluation.final.settings),
        np.array([refits.interval(fitter, "auc", each) for each in short]),
        refits.interval(fitter, "auc", full),
        refits.gain(fitter, "auc", replace(full, risks=evaluation.risks), full),
    )


def _fold_risks(fitter: Fitter, key: str, tried: list[Settings], number: int) -> np.ndarray:
    """A fold's risks: (those tried, then the full regression) × test rows × classes."""
    fold, outcomes = fit_number(fitter, number), fitter.real
    full, settings = full_regression(fitter.dataset)
    # The longest goes first, since the others' predictors are among its own.
    short = fitter.scores(key, tried[::-1], fold.train, fold.test, outcomes)[::-1]
    whole = fitter.scores(full, [settings], fold.train, fold.test, outcomes)
    return np.concatenate([short, whole])[:, 0]

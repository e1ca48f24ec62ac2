"""A short model's AUC against its number of predictors, beside the full regression's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clindesk.engine.analyses import refits
from clindesk.engine.fitting.cost import Cost, candidates_cost, fold_cost
from clindesk.engine.fitting.evaluation import fit_number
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
    """The result with each short model's size curve, reused where an earlier run had its fits."""
    done = {
        each.evaluations[curve.key].fingerprint: curve
        for each in earlier
        for curve in each.size_curves
    }
    curves = (
        done.get(evaluation.fingerprint) or _size_curve(result, key, job)
        for key, evaluation in result.evaluations.items()
        if evaluation.final.classifier.traits.shortens
    )
    return replace(result, size_curves=tuple(curves))


def size_curve_cost(fitter: Fitter, key: str) -> Cost:
    """The time of that classifier's size curve, if it has one."""
    if not CLASSIFIERS[key].traits.shortens:
        return Cost()
    sizes = CLASSIFIERS[key].complexity(len(fitter.dataset.predictors))[PREDICTORS.name]
    tried = candidates(fitter.plan, key)[:1] * len(sizes)
    one_fold = fold_cost(fitter, key, inner=False) + candidates_cost(fitter, key, 1, among=tried)
    return Cost(0, one_fold.seconds * refits.fold_total(fitter))


def _size_curve(result: Result, key: str, job: Job) -> SizeCurve:
    fitter, final = (
        result.fitter(),
        result.evaluations[key].final,
    )
    options, own = result.plan.options, int(final.settings[PREDICTORS.name] or 0)
    most = len(result.dataset.predictors) - len(options.forbidden)
    most = min(most, options.select or most)
    usual = np.array([*final.classifier.complexity(most)[PREDICTORS.name], own], dtype=int)
    sizes = np.unique(usual.clip(max(1, len(options.required)), most))
    tried = [{**final.settings, PREDICTORS.name: size} for size in sizes.tolist()]
    numbers = range(refits.fold_total(fitter))
    seconds = size_curve_cost(fitter, key).seconds / len(numbers)
    tasks = [Task(_fold_risks, (key, tried, number), key, seconds) for number in numbers]
    by_size = zip(*job.gather(fitter, tasks), strict=True)
    *short, full = (refits.out_of_fold(fitter, risks) for risks in by_size)
    return SizeCurve(
        key,
        sizes,
        np.array([refits.interval(fitter, "auc", each) for each in short]),
        refits.interval(fitter, "auc", full),
        refits.gain(fitter, "auc", replace(full, risks=result.evaluations[key].risks), full),
    )


def _fold_risks(fitter: Fitter, key: str, tried: list[Settings], number: int) -> np.ndarray:
    """A fold's risks: (those tried, then the full regression) × test rows × classes."""
    fold, outcomes = fit_number(fitter, number), fitter.target.outcomes[None]
    full, settings = full_regression(fitter.dataset)
    # The longest goes first, since the others' predictors are among its own.
    short = fitter.scores(key, tried[::-1], fold.train, fold.test, outcomes)[::-1]
    whole = fitter.scores(full, [settings], fold.train, fold.test, outcomes)
    return np.concatenate([short, whole])[:, 0]

"""Fits a run's classifier again without some predictors, on the very same folds."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from clindesk.engine.analyses.refits import fold_total
from clindesk.engine.fitting.cost import fold_cost
from clindesk.engine.fitting.evaluation import by_row, evaluate_fit
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.diagnostics import Reduced
from clindesk.engine.results.result import Result
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Task
from clindesk.text import InputError, mark, quoted_list


def new_positions(predictors: tuple[str, ...], names: Iterable[str]) -> tuple[int, ...]:
    """Raises `InputError` unless the names are some, but not all, of the predictors."""
    names = set(names)
    if unused := sorted(names.difference(predictors)):
        raise InputError(
            mark("“{column}” is not a predictor in this run. Choose among {names}."),
            column=unused[0],
            names=quoted_list(predictors, 20),
        )
    if len(names) == len(predictors):
        raise InputError(
            mark("Every predictor is marked as new. Leave at least one to compare them with.")
        )
    return tuple(at for at, name in enumerate(predictors) if name in names)


def add_reduced(result: Result, key: str, names: Iterable[str], job: Job) -> Result:
    """The result with `key` tuned and fitted afresh without `names`. No names undoes that."""
    dataset = result.dataset
    left_out = new_positions(result.plan.roles.predictors, names)
    if not left_out:
        return replace(result, reduced=None)
    kept = tuple(one for at, one in enumerate(dataset.predictors) if at not in left_out)
    dataset = replace(dataset, x=np.delete(dataset.x, left_out, axis=1), predictors=kept)
    fitter = Fitter(dataset, result.plan, result.splits)
    seconds = fold_cost(fitter, key, not CLASSIFIERS[key].traits.gives_risks).seconds
    tasks = [Task(evaluate_fit, (key, at, False), key, seconds) for at in range(fold_total(fitter))]
    risks = by_row(result.splits, [fit.risks for fit in job.gather(fitter, tasks)])
    return replace(result, reduced=Reduced(key, left_out, risks))

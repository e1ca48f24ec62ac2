"""Looks inside a model that need fits of their own: a forest's growth, a tree's steadiness."""

import math

import numpy as np

from clindesk.engine.analyses import refits
from clindesk.engine.analyses.interpretation import Split, split_at
from clindesk.engine.fitting.cost import Cost
from clindesk.engine.fitting.evaluation import fit_number
from clindesk.engine.fitting.fitter import Fitter, own_settings
from clindesk.engine.models.parameters import Settings
from clindesk.engine.models.trees.forest import Forest
from clindesk.engine.models.trees.tree import DecisionTree
from clindesk.engine.results.diagnostics import OutOfBag, TreeStability
from clindesk.engine.results.result import Result
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Task

KEYS = (Forest.key, DecisionTree.key)
_FEWEST_TREES = 10
_NO_SPLIT = Split(-1, False, -1, math.nan, True, -1, -1)


def inside(result: Result, key: str, job: Job, parameter: str | None) -> OutOfBag | TreeStability:
    return (_out_of_bag if key == Forest.key else _stability)(result, key, job)


def inside_cost(result: Result, key: str) -> Cost:
    fitter, settings = refits.first_repeats(result), result.evaluations[key].final.settings
    if key == Forest.key:
        grown = {**settings, "n_estimators": _sizes(settings)[-1]}
        return refits.refit_cost(fitter, key, grown)
    return refits.refit_cost(fitter, key, settings) * refits.fold_total(fitter)


def _sizes(settings: Settings) -> list[int]:
    """Numbers of trees to try, past the forest's own, to show what more would bring."""
    own = int(settings["n_estimators"] or 0)
    spread = np.geomspace(_FEWEST_TREES, max(3 * own, 300), 20).round().astype(int)
    return sorted({*spread.tolist(), own})


def _out_of_bag(result: Result, key: str, job: Job) -> OutOfBag:
    settings, metric = result.evaluations[key].final.settings, refits.bounded_metric(result)
    task = Task(_bagged_scores, (settings, metric), key, inside_cost(result, key).seconds)
    (scores,) = job.gather(refits.first_repeats(result), [task])
    return OutOfBag(key, metric, np.array(_sizes(settings)), scores)


def _bagged_scores(fitter: Fitter, settings: Settings, metric: str) -> np.ndarray:
    whole, outcome = fitter.splits.whole(), fitter.target.outcomes
    part = fitter.prepared(Forest.key, whole.train, whole.test, outcome, settings)
    training = fitter.training(Forest.key, part, whole.train, outcome[None])
    scores = []
    for risks in Forest().out_of_bag(training, own_settings(settings), _sizes(settings)):
        rows = np.flatnonzero(~np.isnan(risks[:, 0]))
        scored = refits.pooled_score(fitter, metric, rows, risks[rows]) if len(rows) else math.nan
        scores.append(scored)
    return np.array(scores)


def _stability(result: Result, key: str, job: Job) -> TreeStability:
    fitter = refits.first_repeats(result)
    seconds = inside_cost(result, key).seconds / refits.fold_total(fitter)
    tasks = [
        Task(_top_splits, (key, settings, number), key, seconds)
        for number, settings in enumerate(refits.fold_choices(result, key, fitter))
    ]
    tops = job.gather(fitter, tasks)
    fields = ("source", "component", "level", "threshold")
    arrays = (
        np.array([[getattr(split, name) for split in top] for top in tops]) for name in fields
    )
    return TreeStability(key, *arrays)


def _top_splits(fitter: Fitter, key: str, settings: Settings, number: int) -> list[Split]:
    fold = fit_number(fitter, number)
    model, _ = fitter.fit(key, settings, fold.train, fold.test)
    first = split_at(model, 0)
    if first is None:
        return [_NO_SPLIT] * 3
    return [first, *(split_at(model, node) or _NO_SPLIT for node in (first.yes, first.no))]

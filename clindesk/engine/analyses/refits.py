"""What the diagnostics share: a result's own folds and choices, fitted again and scored."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np

from clindesk.engine.fitting.cost import Cost, fold_cost
from clindesk.engine.fitting.evaluation import by_row
from clindesk.engine.fitting.fitter import Fitter, own_settings
from clindesk.engine.metrics.comparisons import REPEATS_FOR_A_VERDICT, compare
from clindesk.engine.metrics.estimates import estimate
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.models.parameters import Settings
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.result import Result
from clindesk.engine.spec.plan import ClassifierSpec, Options
from clindesk.engine.spec.search_kinds import NO_SEARCH


def first_repeats(result: Result) -> Fitter:
    """The result's own folds, in no more repeats than a comparison needs."""
    splits, kept = result.splits, slice(REPEATS_FOR_A_VERDICT)
    splits = replace(splits, folds=splits.folds[kept], blocks=splits.blocks[kept])
    return Fitter(result.dataset, result.plan, splits)


def fold_total(fitter: Fitter) -> int:
    return fitter.splits.repeats * fitter.splits.count


def fold_choices(result: Result, key: str, fitter: Fitter) -> list[Settings]:
    """What each of the fitter's outer folds chose, from its training rows alone."""
    evaluation = result.evaluations[key]
    return [evaluation.candidates[at] for at in evaluation.chosen[: fold_total(fitter)]]


def bounded_metric(result: Result) -> str:
    """The plan's metric, unless that is a ratio, which has no best value to measure error from."""
    return "auc" if METRICS[result.plan.metric].is_ratio else result.plan.metric


def refit_cost(fitter: Fitter, key: str, settings: Settings) -> Cost:
    """The cost of one outer fold with these settings and no search."""
    select, pca = (int(settings[name] or 0) or None for name in ("select", "pca"))
    classifiers = (ClassifierSpec(key, own_settings(settings), {}),)
    plan = replace(
        fitter.plan, classifiers=classifiers, options=Options(select, pca), search=NO_SEARCH
    )
    calibrated = not CLASSIFIERS[key].traits.gives_risks
    return fold_cost(Fitter(fitter.dataset, plan, fitter.splits), key, calibrated)


def pooled_score(fitter: Fitter, metric: str, rows: np.ndarray, risks: np.ndarray) -> float:
    """One model's metric on these rows."""
    return float(fitter.score(metric, fitter.target.outcomes[rows], risks))


def predictions_of(
    fitter: Fitter, rows: np.ndarray, risks: np.ndarray, folds: np.ndarray
) -> Predictions:
    dataset, scheme = fitter.dataset, fitter.plan.validation.scheme
    outcome, patients = dataset.target.outcomes[rows], dataset.patients[rows]
    return Predictions(
        outcome.classes,
        risks,
        folds,
        patients,
        dataset.target.positive,
        scheme.one_test_set,
        fitter.splits.pooled,
        uneven=scheme.uneven_folds,
    ).followed(outcome.follow_up)


def out_of_fold(fitter: Fitter, fold_risks: Sequence[np.ndarray]) -> Predictions:
    splits = fitter.splits
    risks = by_row(splits, fold_risks)
    return predictions_of(fitter, splits.tested, risks, splits.folds[:, splits.tested])


def interval(fitter: Fitter, metric: str, predictions: Predictions) -> np.ndarray:
    return np.array(astuple(estimate(predictions, metric, fitter.plan.threshold)))


def gain(fitter: Fitter, metric: str, over: Predictions, of: Predictions) -> np.ndarray:
    """How much better `of` scores than `over`, with the interval of that paired difference."""
    pair = (of, over) if METRICS[metric].higher_is_better else (over, of)
    models = dict(zip("ab", pair, strict=True))
    (found,) = compare(models, metric, dict.fromkeys(models, fitter.plan.threshold))
    return np.array([found.difference, found.low, found.high])

"""How much the held-out score drops when one of the table's columns is shuffled."""

from dataclasses import replace

import numpy as np

from clindesk.engine.analyses import refits
from clindesk.engine.features.preparation import learn_preparation, strongest
from clindesk.engine.fitting.cost import Cost
from clindesk.engine.fitting.evaluation import fit_fold, fit_number
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.fitting.tuning import subsample
from clindesk.engine.models.parameters import Settings
from clindesk.engine.results.diagnostics import Importance
from clindesk.engine.results.result import Result
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Task

MOST_PREDICTORS = 100
_MOST_ROWS = 4_000
_MOST_SHUFFLES = 12
_RISKS_HELD = 2_000_000  # more than one shuffle a repeat is made only up to this


def importance(result: Result, key: str, job: Job, parameter: str | None) -> Importance:
    fitter, metric = refits.first_repeats(result), refits.bounded_metric(result)
    rows, columns, draws = _rows(fitter), _columns(fitter), _draws(fitter)
    seconds = importance_cost(result, key).seconds / refits.fold_total(fitter)
    folds = fitter.splits.folds[:, rows]
    positions, tasks = [], []
    for number, settings in enumerate(refits.fold_choices(result, key, fitter)):
        repeat, fold = divmod(number, fitter.splits.count)
        if (tested := folds[repeat] == fold).any():
            positions.append((repeat, tested))
            arguments = (key, settings, number, rows[tested], columns, draws)
            tasks.append(Task(_shuffled_risks, arguments, key, seconds))

    # The first is the unshuffled table. Each shuffle then counts as a repeat.
    risks = np.empty((len(columns) + 1, len(folds), draws, len(rows), len(fitter.target.classes)))
    for (repeat, tested), answer in zip(positions, job.gather(fitter, tasks), strict=True):
        risks[:, repeat][:, :, tested] = answer
    unshuffled, *by_column = risks.reshape(len(risks), -1, *risks.shape[3:])
    intact = refits.predictions_of(fitter, rows, unshuffled, folds.repeat(draws, axis=0))
    drops = []
    for shuffled in by_column:
        job.advance(1.0)
        drops.append(refits.gain(fitter, metric, replace(intact, risks=shuffled), intact))
    return Importance(key, metric, columns, np.array(drops), len(intact.risks), len(rows))


def importance_cost(result: Result, key: str) -> Cost:
    fitter, dataset = refits.first_repeats(result), result.dataset
    fit = refits.refit_cost(fitter, key, result.evaluations[key].final.settings)
    columns = min(len(dataset.predictors), MOST_PREDICTORS)
    scored = _draws(fitter) * min(len(fitter.splits.tested), _MOST_ROWS) / fitter.splits.count
    # Scoring a row costs a small part of what fitting to it does.
    each = 1e-8 * dataset.features + 0.05 * fit.seconds / fit.fits / len(dataset)
    return (fit + Cost(0, columns * (2e-4 + scored * each))) * refits.fold_total(fitter)


def _rows(fitter: Fitter) -> np.ndarray:
    tested = fitter.splits.tested
    return subsample(fitter, tested, fitter.target.outcomes.strata, _MOST_ROWS / len(tested))


def _columns(fitter: Fitter) -> np.ndarray:
    dataset = fitter.dataset
    if len(dataset.predictors) <= MOST_PREDICTORS:
        return np.arange(len(dataset.predictors))
    preparation = learn_preparation(dataset.x, dataset.predictors)
    features, outcomes = preparation.apply(dataset.x), dataset.target.outcomes
    kept = strongest(preparation, features, outcomes.classes, MOST_PREDICTORS, outcomes.weights)
    return np.unique(preparation.source[kept])


def _draws(fitter: Fitter) -> int:
    """How many times each predictor is shuffled in each repeat."""
    dataset, splits = fitter.dataset, fitter.splits
    columns = min(len(dataset.predictors), MOST_PREDICTORS)
    each = columns * min(len(splits.tested), _MOST_ROWS) * len(dataset.target.classes)
    return max(1, min(_MOST_SHUFFLES, _RISKS_HELD // each) // splits.repeats)


def _shuffled_risks(
    fitter: Fitter,
    key: str,
    settings: Settings,
    number: int,
    rows: np.ndarray,
    columns: np.ndarray,
    draws: int,
) -> np.ndarray:
    """Risks, intact and with each column shuffled: (1 + columns) × draws × rows × classes.

    Values come from anywhere in the table: a fold may hold a single patient, and shuffling within
    it would then change nothing.
    """
    model = fit_fold(fitter, key, [settings], fit_number(fitter, number)).model
    table = fitter.dataset.x
    random = np.random.RandomState([fitter.plan.validation.seed, number // fitter.splits.count])
    donors = np.concatenate([random.permutation(len(table))[rows] for _ in range(draws)])
    x = np.tile(table[rows], (draws, 1))
    risks = [model.risks(x)]
    for column in columns:
        if column not in model.used:
            risks.append(risks[0])
            continue
        intact = x[:, column].copy()
        x[:, column] = table[donors, column]
        risks.append(model.risks(x))
        x[:, column] = intact
    return np.reshape(risks, (len(risks), draws, len(rows), -1))

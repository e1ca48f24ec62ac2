"""The inner cross-validation of one training set: it tunes, calibrates and feeds the selection."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.outcomes import Outcomes
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.fitting.sigmoid import expit, fit_sigmoid
from clindesk.engine.metrics.kinds.threshold_free import LogLoss
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.models.parameters import Settings
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.splits import Fold
from clindesk.engine.spec.search import rounds

_LEAST_PATIENTS = 5  # of each class, in the smallest round of halving


@dataclass(frozen=True, eq=False)
class Tuned:
    chosen: np.ndarray  # vectors: the winning candidate
    scores: np.ndarray  # vectors × training rows × classes: the winner's, out of fold
    trace: np.ndarray  # rounds × candidates: the first vector's metric; NaN once dropped


def merit(metric: str, values: np.ndarray) -> np.ndarray:
    """The metric turned so that higher is better and undefined worst, rounded so that ties tie."""
    signed = values if METRICS[metric].higher_is_better else -values
    return np.where(np.isnan(signed), -np.inf, np.round(signed, 12))


def ranks_suffice(fitter: Fitter, metric: str) -> bool:
    """Whether a rising sigmoid leaves this metric as it is, within a fold."""
    return METRICS[metric].ranks_within_folds and not fitter.target.is_multiclass


def judge(
    fitter: Fitter, key: str, metric: str, fold: Fold, outcomes: Outcomes, scores: np.ndarray
) -> np.ndarray:
    """A metric for inner scores of shape (…, vectors, training rows, classes)."""
    trained = outcomes.take(fold.train)
    weights = fitter.weights(key, trained)
    if not CLASSIFIERS[key].traits.gives_risks:
        by_ranks = ranks_suffice(fitter, metric)
        scores = (
            as_ranks(scores)
            if by_ranks
            else fit_sigmoid(scores, trained.classes, weights).risks(scores)
        )
    # Unweighted, the loss that a balanced model minimises would punish it for being balanced.
    own_loss = isinstance(METRICS[metric], LogLoss)
    return fitter.score(metric, trained, scores, fold.inner, weights=weights if own_loss else None)


def as_ranks(decisions: np.ndarray) -> np.ndarray:
    """Decision values between 0 and 1, in the same order."""
    return expit(np.arcsinh(decisions))


def tune(
    fitter: Fitter, key: str, candidates: Sequence[Settings], fold: Fold, outcomes: Outcomes
) -> Tuned:
    """The best candidate for each vector of `outcomes`, by the fold's training rows alone."""
    schedule = rounds(fitter.plan, len(candidates))
    if len(schedule) > 1 and len(outcomes) > 1:  # subsamples and survivors depend on the outcome
        each = [tune(fitter, key, candidates, fold, one[None]) for one in outcomes]
        chosen = np.concatenate([one.chosen for one in each])
        return Tuned(chosen, np.concatenate([one.scores for one in each]), each[0].trace)

    trace = np.full((len(schedule), len(candidates)), np.nan)
    alive, merits = np.arange(len(candidates)), np.zeros((len(candidates), len(outcomes)))
    for at, (size, share) in enumerate(schedule):
        alive = np.sort(alive[np.argsort(-merits[:, 0], kind="stable")[:size]])
        scores = _out_of_fold(
            fitter, key, [candidates[one] for one in alive.tolist()], fold, outcomes, share
        )
        if len(candidates) > 1:
            values = judge(fitter, key, fitter.plan.tune_by, fold, outcomes, scores)
            trace[at, alive], merits = values[:, 0], merit(fitter.plan.tune_by, values)
    best = merits.argmax(axis=0)
    return Tuned(alive[best], scores[best, np.arange(len(outcomes))], trace)


def subsample(fitter: Fitter, rows: np.ndarray, outcome: np.ndarray, share: float) -> np.ndarray:
    """About that share of the rows: whole patients, some of every class, nested as it grows."""
    if share >= 1:
        return rows
    patients, kept = fitter.dataset.patients[rows], []
    for label in np.unique(outcome[rows]):
        members = np.unique(patients[outcome[rows] == label])
        count = max(_LEAST_PATIENTS, math.ceil(share * len(members)))
        kept.append(members[np.argsort(fitter.splits.priority[members])[:count]])
    return rows[np.isin(patients, np.concatenate(kept))]


def _out_of_fold(
    fitter: Fitter,
    key: str,
    candidates: Sequence[Settings],
    fold: Fold,
    outcomes: Outcomes,
    share: float,
) -> np.ndarray:
    classes = len(fitter.target.classes)
    scores = np.full((len(candidates), len(outcomes), len(fold.train), classes), 1 / classes)
    for number in range(fitter.splits.inner_folds):
        testing = fold.inner == number
        if testing.any() and not testing.all():
            train = subsample(fitter, fold.train[~testing], outcomes[0].strata, share)
            tested = fitter.scores(key, candidates, train, fold.train[testing], outcomes)
            scores[:, :, np.flatnonzero(testing)] = tested
    return scores

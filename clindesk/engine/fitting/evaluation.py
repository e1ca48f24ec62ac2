"""One classifier through the outer folds, and its final model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from clindesk.engine.data.background import background_of
from clindesk.engine.fitting.adjustment import offset_risks
from clindesk.engine.fitting.fitter import Fitter, Prepared
from clindesk.engine.fitting.model import Model
from clindesk.engine.fitting.offsets import matching_offsets, with_offsets
from clindesk.engine.fitting.sigmoid import fit_sigmoid
from clindesk.engine.fitting.tuning import tune
from clindesk.engine.models.parameters import Settings, Value
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.splits import Fold, Splits
from clindesk.engine.spec.search import candidates


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A classifier's fits: the outer folds, in `Splits.positions` order, then the final model."""

    fingerprint: str  # of all that it depends on, so that a later run can reuse it
    risks: np.ndarray  # repeats × tested rows × classes, out of fold
    training_auc: np.ndarray  # outer folds: on the rows that the model was fitted to
    unconverged: int  # outer folds whose fit stopped at its limit of iterations
    candidates: tuple[Mapping[str, Value], ...]
    chosen: np.ndarray  # fits: positions in `candidates`
    trace: np.ndarray  # fits × rounds × candidates: the inner metric; NaN where not tried
    inner: tuple[np.ndarray, ...]  # fits: training rows × classes, out of fold; () if not needed
    final: Model
    kept: np.ndarray | None = None  # outer folds × predictors: whether the fit gave it a weight
    weights_undone: bool = False  # of the classes; before format 3 they stayed in the risks
    also_at: Mapping[float, np.ndarray] = field(default_factory=dict)  # `risks` by other horizons


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    part: Prepared
    chosen: int
    trace: np.ndarray
    inner: np.ndarray | None


@dataclass(frozen=True, eq=False)
class FitSummary:
    """What a worker sends back about one fit."""

    risks: np.ndarray
    training_auc: float
    converged: bool
    chosen: int
    trace: np.ndarray
    inner: np.ndarray | None
    final: Model | None
    kept: np.ndarray  # predictors
    also_at: Mapping[float, np.ndarray]


def fit_number(fitter: Fitter, number: int) -> Fold:
    """The rows of an outer fold or, for the number after the last, of the final model."""
    repeat, fold = divmod(number, fitter.splits.count)
    if repeat == fitter.splits.repeats:
        return fitter.splits.whole()
    return fitter.splits.fold(repeat, fold, fitter.target.outcome)


def fit_fold(
    fitter: Fitter, key: str, options: Sequence[Settings], fold: Fold, want_inner: bool = False
) -> Fit:
    """Tune among `options`, fit and calibrate, all on the fold's training rows.

    Class weights move each kind of model by another amount, so the inner folds measure that.
    """
    margins, balanced = not CLASSIFIERS[key].traits.gives_risks, fitter.plan.balances(key)
    chosen, trace, inner, sigmoid, offsets = 0, np.full((1, 1), np.nan), None, None, None
    if want_inner or margins or balanced or len(options) > 1:
        tuned = tune(fitter, key, options, fold, fitter.real)
        chosen, trace, inner = int(tuned.chosen[0]), tuned.trace, tuned.scores[0]
        trained = fitter.target.outcomes[fold.train]
        if margins:
            weights = fitter.censoring_weights(trained[None])
            sigmoid = fit_sigmoid(inner, trained.classes, None if weights is None else weights[0])
            inner = sigmoid.risks(inner)
        elif balanced:
            offsets = matching_offsets(inner, trained.classes, trained.weights)
            inner = offset_risks(inner, offsets)
    model, part = fitter.fit(key, options[chosen], fold.train, fold.test)
    model = replace(model, sigmoid=sigmoid) if offsets is None else with_offsets(model, offsets)
    return Fit(model, part, chosen, trace, inner)


def evaluate_fit(fitter: Fitter, key: str, number: int, want_inner: bool) -> FitSummary:
    fold = fit_number(fitter, number)
    fit = fit_fold(fitter, key, candidates(fitter.plan, key), fold, want_inner)
    model, final = fit.model, len(fold.test) == 0
    risks, training_auc = np.empty(0), np.nan
    if not final:
        risks = model.risks_of_features(fit.part.test)
        if not np.isfinite(risks).all():
            raise FloatingPointError("the risks are not finite numbers")
        fitted = model.risks_of_features(fit.part.train)
        training_auc = float(fitter.score("auc", fitter.target.outcomes[fold.train], fitted))
    else:
        dataset = fitter.dataset
        background = background_of(dataset.x, dataset.patients, dataset.predictors, model.risks)
        model = replace(model, background=background)
    search, whole = (fit.chosen, fit.trace, fit.inner), model if final else None
    further = fitter.target.also_at if model.classifier.traits.learns_from_times else ()
    also_at = {at: model.at(at).risks_of_features(fit.part.test) for at in further if not final}
    return FitSummary(risks, training_auc, model.converged, *search, whole, model.kept, also_at)


def inner_risks(fitter: Fitter, key: str, number: int) -> np.ndarray:
    """What the selection needs from a classifier that first ran alone, untuned and uncalibrated."""
    fold, outcomes = fit_number(fitter, number), fitter.real
    return tune(fitter, key, candidates(fitter.plan, key), fold, outcomes).scores[0]


def by_row(splits: Splits, fold_risks: Sequence[np.ndarray]) -> np.ndarray:
    """Repeats × tested rows × classes, from each outer fold's risks for its own test rows."""
    folds = splits.folds[:, splits.tested]
    risks = np.empty((*folds.shape, fold_risks[0].shape[1]))
    for (repeat, fold), tested in zip(splits.positions(), fold_risks, strict=True):
        risks[repeat, folds[repeat] == fold] = tested
    return risks


def assemble(fitter: Fitter, key: str, fingerprint: str, fits: Sequence[FitSummary]) -> Evaluation:
    *outer, last = fits
    assert last.final is not None
    return Evaluation(
        fingerprint=fingerprint,
        risks=by_row(fitter.splits, [fit.risks for fit in outer]),
        training_auc=np.array([fit.training_auc for fit in outer]),
        unconverged=sum(not fit.converged for fit in outer),
        candidates=candidates(fitter.plan, key),
        chosen=np.array([fit.chosen for fit in fits]),
        trace=np.array([fit.trace for fit in fits]),
        inner=tuple(fit.inner for fit in fits if fit.inner is not None),
        final=last.final,
        kept=np.array([fit.kept for fit in outer]),
        weights_undone=fitter.plan.balances(key),
        also_at={
            horizon: by_row(fitter.splits, [fit.also_at[horizon] for fit in outer])
            for horizon in outer[0].also_at
        },
    )

"""A group of patients in summary, and how far two such groups are apart."""

import operator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from clindesk.engine.data.outcomes import Outcomes, class_counts
from clindesk.engine.data.rounding import rounded_out
from clindesk.engine.features.terms import Log, Spline, Term
from clindesk.engine.fitting.model import Model
from clindesk.engine.survival.summary import FollowUpSummary

QUANTILES = (0.0, 0.025, 0.25, 0.5, 0.75, 0.975, 1.0)
LOWEST, LOW_TAIL, LOWER_QUARTILE, MEDIAN, UPPER_QUARTILE, HIGH_TAIL, HIGHEST = range(len(QUANTILES))


@dataclass(frozen=True, eq=False)
class Cohort:
    """A summary of patients. Arrays run over predictors, NaN for categories and empty columns."""

    rows: int
    patients: int
    class_counts: tuple[int, ...]
    present: np.ndarray  # cells that hold a value, in a predictor of either kind
    mean: np.ndarray
    sd: np.ndarray
    quantiles: np.ndarray  # predictors × `QUANTILES`
    level_counts: tuple[tuple[int, ...], ...]  # unseen categories are in `present` alone
    follow_up: FollowUpSummary | None = None  # with it, `class_counts` are estimates


def summarise(model: Model, x: np.ndarray, outcomes: Outcomes, patients: np.ndarray) -> Cohort:
    """Counts, means and ranges of `x` (rows × predictors), which hold no patient's row."""
    is_category = np.array([bool(predictor.levels) for predictor in model.predictors])
    numbers = np.where(is_category, np.nan, x)
    present = (~np.isnan(numbers)).sum(axis=0)
    total = np.nansum(numbers, axis=0)
    mean = np.divide(total, present, out=np.full(len(total), np.nan), where=present > 0)
    length = np.hypot.reduce(np.nan_to_num(numbers - mean), axis=0)  # squares could underflow
    quantiles = np.full((len(present), len(QUANTILES)), np.nan)
    if present.any():
        quantiles[present > 0] = np.nanquantile(numbers[:, present > 0], QUANTILES, axis=0).T
    known = outcomes[outcomes.classes >= 0]
    return Cohort(
        rows=len(x),
        patients=len(np.unique(patients)),
        class_counts=tuple(class_counts(known, len(model.classes)).tolist()),
        follow_up=outcomes.summary,
        present=(~np.isnan(x)).sum(axis=0),
        mean=mean,
        sd=np.where(present > 0, length / np.sqrt(np.maximum(present - 1, 1)), np.nan),
        quantiles=quantiles,
        level_counts=tuple(
            _counts(values, len(predictor.levels)) if predictor.levels else ()
            for predictor, values in zip(model.predictors, x.T, strict=True)
        ),
    )


def without_individuals(cohort: Cohort, model: Model, named: list[list[bool]]) -> Cohort:
    """The cohort with counts of `named` levels only, and its ranges' ends (someone's) rounded."""
    quantiles = cohort.quantiles.copy()
    for at, (own, predictor) in enumerate(zip(quantiles, model.predictors, strict=True)):
        if not predictor.two_values:
            width, allowed = own[HIGHEST] - own[LOWEST], partial(_is_defined, model, at)
            for end in (LOWEST, LOW_TAIL, HIGH_TAIL, HIGHEST):
                own[end] = rounded_out(own[end], width, end > MEDIAN, allowed)
    counts = zip(cohort.level_counts, named, strict=True)
    level_counts = tuple(tuple(map(operator.mul, *pair)) for pair in counts)
    return replace(cohort, quantiles=quantiles, level_counts=level_counts)


def without_extremes(model: Model, exact: Cohort, rounded: Cohort) -> Model:
    """The model with `rounded` ends of ranges in place of `exact` ones, which older fits hold."""
    old, new = (each.quantiles[:, [LOWEST, HIGHEST]] for each in (exact, rounded))
    prepared = model.preparation

    def safe(term: Term) -> Term:
        if isinstance(term, Spline) and isinstance(term.base, Log):
            return replace(term, base=safe(term.base))  # type: ignore[arg-type]
        if isinstance(term, Log) and term.lowest == old[term.predictor, 0]:
            return replace(term, lowest=float(new[term.predictor, 0]))
        return term

    if filling := prepared.imputation:
        limits = np.where(
            filling.limits == old[filling.source], new[filling.source], filling.limits
        )
        prepared = replace(prepared, imputation=replace(filling, limits=limits))
    return replace(model, preparation=replace(prepared, terms=tuple(map(safe, prepared.terms))))


def _is_defined(model: Model, at: int, value: float) -> bool:
    x = np.full((1, len(model.predictors)), np.nan)
    x[0, at] = value
    return bool(np.isfinite(model.preparation.expand(x)).all())


def _counts(codes: np.ndarray, size: int) -> tuple[int, ...]:
    return tuple(np.bincount(codes[codes >= 0].astype(int), minlength=size).tolist())


def _standardised(difference: float, sd_a: float, sd_b: float) -> float:
    spread = np.hypot(sd_a, sd_b) / np.sqrt(2)
    if spread > 0:
        return float(difference / spread)
    return 0.0 if difference == 0 else np.nan


def mean_difference(old: Cohort, new: Cohort, predictor: int) -> float:
    """The standardised mean difference, new minus old."""
    shift = new.mean[predictor] - old.mean[predictor]
    return _standardised(shift, old.sd[predictor], new.sd[predictor])


def share_difference(old_count: int, old_total: int, new_count: int, new_total: int) -> float:
    """The standardised difference of two shares, new minus old."""
    if not (old_total and new_total):
        return np.nan
    old, new = old_count / old_total, new_count / new_total
    return _standardised(new - old, np.sqrt(old * (1 - old)), np.sqrt(new * (1 - new)))

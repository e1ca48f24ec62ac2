"""Crude, adjusted and multiply imputed ratios for every term, whatever the kind of outcome."""

import contextlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.small_counts import is_small
from clindesk.engine.regression.collinearity import HIGH_INFLATION, Collinearity
from clindesk.engine.regression.design import Design, build_design
from clindesk.engine.regression.hazards import HazardResponse, Proportionality
from clindesk.engine.regression.imputation import imputation_count, imputations
from clindesk.engine.regression.inference import Fit, JointTest, LogRatio
from clindesk.engine.regression.interactions import InteractionRatios, interaction_ratios
from clindesk.engine.regression.likelihood import CentreMethod, RatioWording
from clindesk.engine.regression.logistic import centres_are_small
from clindesk.engine.regression.pooling import PooledFit
from clindesk.engine.regression.ratio_curves import RatioCurve, ratio_curve
from clindesk.engine.regression.sample import Obstacle, Sample, Size
from clindesk.engine.regression.skewed import p_as_logarithms

MANY_INCOMPLETE = 0.05  # of the rows
MOSTLY_EMPTY = 0.6  # of a predictor's cells
MOST_IMPUTING = 100_000_000  # rows × parameters × predictors with empty cells

NotImputed = Literal["mostly-empty", "too-large", "unstable"]


@dataclass(frozen=True, eq=False)
class Ratios:
    """One analysis. Ratios are keyed by their term's position in the design, or absent."""

    crude: dict[int, LogRatio] = field(default_factory=dict)
    adjusted: dict[int, LogRatio] = field(default_factory=dict)
    curves: dict[int, RatioCurve] = field(default_factory=dict)  # by predictor with no one ratio
    interactions: tuple[InteractionRatios, ...] = ()
    redundant: tuple[tuple[int, ...], ...] = ()  # see `Collinearity.redundant`
    inflated: dict[int, float] = field(default_factory=dict)  # by predictor
    firth: bool = False  # whether any of them called for Firth's method

    def interaction(self, pair: tuple[int, int]) -> InteractionRatios | None:
        return next((found for found in self.interactions if found.pair == pair), None)


@dataclass(frozen=True, eq=False)
class RatioTable:
    """The ratios of the complete rows and, where many are incomplete, those of all rows."""

    wording: RatioWording
    design: Design
    complete: Size  # the rows with no empty cell
    whole: Size
    obstacle: Obstacle | None  # to the adjusted ratios of the complete rows
    of_complete: Ratios = field(default_factory=Ratios)
    of_imputed: Ratios = field(default_factory=Ratios)
    imputations: int = 0
    not_imputed: NotImputed | None = None  # why not, although many rows are incomplete
    proportionality: Proportionality | None = None  # of hazards, in the complete rows
    competes: bool = False  # so hazard ratios are cause-specific
    centre_method: CentreMethod | None = None
    of_centres: tuple[int, ...] = ()  # predictors that never differ within a centre
    # By predictor whose reference level has no complete row: the one most often empty there.
    unmatched: dict[int, int] = field(default_factory=dict)
    lost_references: tuple[int, ...] = ()  # predictors whose chosen reference level has no row
    kept_by: str | None = None  # the classifier that chose the predictors
    as_logarithms: dict[int, float] = field(default_factory=dict)  # see `p_as_logarithms`

    @property
    def leading(self) -> Ratios:
        """The ones to quote: complete rows alone are biased by whatever made the others empty."""
        return self.of_imputed if self.imputations else self.of_complete

    @property
    def declined(self) -> bool:
        return self.obstacle is not None and not (self.imputations or self.of_complete.crude)

    @property
    def firth(self) -> bool:
        return self.of_complete.firth or self.of_imputed.firth

    @property
    def clustered(self) -> bool:
        return self.whole.patients < self.whole.rows


class CompleteCases:
    """A dataset's rows with no empty cell. A predictor that is empty in all is passed over."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.centres = _with_centres(dataset)
        self.empty = np.isnan(self.dataset.x)
        self.empty[:, self.empty.all(axis=0)] = False
        rows = np.flatnonzero(~self.empty.any(axis=1))
        self.design = build_design(self.dataset, rows)
        self.sample, self.x = Sample(self.dataset, rows, self.centres), self.dataset.x[rows]
        self.matrix = self.design.matrix(self.x)
        self.size = self.sample.size(self.matrix)


def _with_centres(dataset: Dataset) -> tuple[Dataset, np.ndarray | None]:
    """The dataset, and each row's centre if that is to be adjusted for apart from the predictors.

    Rows with no centre count as one more. Large centres that are a predictor keep their ratios.
    """
    if dataset.centres is None or len(np.unique(dataset.centres.of_rows)) < 2:
        return dataset, None
    centres = np.unique(dataset.centres.of_rows, return_inverse=True)[1]
    own = [one.name == dataset.centres.column for one in dataset.predictors]
    if any(own) and dataset.predictors[own.index(True)].levels and not centres_are_small(centres):
        return dataset, None
    return replace(dataset, x=np.where(own, np.nan, dataset.x)), centres


def ratio_table(
    dataset: Dataset, seed: int, progress: Callable[[float], None] = lambda share: None
) -> RatioTable:
    """The crude and adjusted ratios, of complete rows and of imputed ones, which `seed` draws."""
    cases = CompleteCases(dataset)
    dataset = cases.dataset
    everyone = Sample(dataset, np.arange(len(dataset)), cases.centres)
    whole = everyone.size(cases.design.matrix(dataset.x))
    table = RatioTable(
        everyone.response.wording,
        cases.design,
        cases.size,
        whole,
        cases.size.obstacle,
        competes=dataset.target.has_competing,
        centre_method=cases.sample.within.centre_method,
        of_centres=_of_centres(dataset.x, cases.centres),
        unmatched=_unmatched(cases),
    )
    barred: list[int] = []
    if not table.obstacle:
        collinearity = cases.sample.collinearity(cases.matrix, cases.design.source)
        # Imputation would blur an exact relation between predictors, and so seem to part them.
        table, barred = _with_complete_cases(table, cases, collinearity), collinearity.repeats
    if cases.size.rows >= (1 - MANY_INCOMPLETE) * whole.rows or whole.obstacle:
        return table
    if cases.empty.mean(axis=0).max() > MOSTLY_EMPTY:
        return replace(table, not_imputed="mostly-empty")
    if whole.rows * whole.parameters * cases.empty.any(axis=0).sum() > MOST_IMPUTING:
        return replace(table, not_imputed="too-large")
    count = imputation_count(1 - cases.size.rows / whole.rows)
    try:
        imputed = _imputed(cases, everyone, whole, barred, count, seed, progress)
    except np.linalg.LinAlgError:
        return replace(table, not_imputed="unstable")
    imputed = replace(imputed, redundant=table.of_complete.redundant or imputed.redundant)
    method = everyone.within.centre_method
    return replace(table, of_imputed=imputed, imputations=count, centre_method=method)


def _of_centres(x: np.ndarray, centres: np.ndarray | None) -> tuple[int, ...]:
    if centres is None:
        return ()
    highest = np.full((centres.max() + 1, x.shape[1]), np.nan)
    np.fmax.at(highest, centres, x)
    between = np.fmax.reduce(highest) > np.fmin.reduce(highest)
    return tuple(np.flatnonzero(between & ~(x < highest[centres]).any(axis=0)).tolist())


def _unmatched(cases: CompleteCases) -> dict[int, int]:
    found = {}
    for at, level in cases.design.references.items():
        own = cases.dataset.x[:, at] == level
        if (
            len(cases.x)
            and level not in cases.x[:, at]
            and not is_small(cases.dataset.patients[own])
        ):
            found[at] = int(cases.empty[own].sum(axis=0).argmax())
    return found


def _crude_terms(design: Design, matrix: np.ndarray) -> dict[int, np.ndarray]:
    """By predictor, the terms of its crude fit. Without its reference level it has none."""
    varies, found = np.ptp(matrix, axis=0) > 0, {}
    for predictor in range(len(design.predictors)):
        terms = np.flatnonzero(varies & (design.source == predictor))
        unmatched = predictor in design.references and matrix[:, terms].any(axis=1).all()
        if len(terms) and not unmatched and design.has_ratio(terms[0]):
            found[predictor] = terms
    return found


def _with_complete_cases(
    table: RatioTable, cases: CompleteCases, collinearity: Collinearity
) -> RatioTable:
    design, sample, kept = cases.design, cases.sample, collinearity.kept
    alone: dict[int, Fit] = {}
    crude = _crude_terms(design, cases.matrix)
    for predictor, terms in crude.items():
        with contextlib.suppress(np.linalg.LinAlgError):
            alone[predictor] = sample.crude(cases.matrix[:, terms])
    found = _with_crude(Ratios(), alone, crude)
    if not len(kept):
        return replace(table, of_complete=found, obstacle="no-terms")
    try:
        fit = sample.adjusted(cases.matrix[:, kept])
        found = _with_adjusted(found, design, fit, collinearity, cases.x, sample.patients)
    except np.linalg.LinAlgError:
        return replace(table, of_complete=found, obstacle="unstable")
    checked = None
    if isinstance(sample.within, HazardResponse) and not fit.firth:
        x, patients = cases.matrix[sample.compared][:, kept], sample.patients[sample.compared]
        checked = sample.within.proportionality(x, fit.coefficients, design.source[kept], patients)
    logged = {} if fit.firth else p_as_logarithms(design, sample, cases.matrix, kept)
    return replace(table, of_complete=found, proportionality=checked, as_logarithms=logged)


def _with_crude(found: Ratios, fits: Mapping[int, Fit], terms: Mapping[int, np.ndarray]) -> Ratios:
    crude = {
        term: fit.contrast(unit)
        for predictor, fit in fits.items()
        for term, unit in zip(terms[predictor].tolist(), np.eye(len(terms[predictor])), strict=True)
    }
    return replace(found, crude=crude, firth=any(fit.firth for fit in fits.values()))


def _with_adjusted(
    found: Ratios,
    design: Design,
    fit: Fit,
    collinearity: Collinearity,
    x: np.ndarray,
    patients: np.ndarray,
) -> Ratios:
    """The ratios with the adjusted ones. A predictor that interacts has one at each level."""
    kept, source, apart = collinearity.kept, design.source, design.apart
    readable = [term for term in collinearity.readable if source[term] in apart]
    curved = dict.fromkeys(int(source[term]) for term in readable if not design.has_ratio(term))
    inflation = collinearity.inflation.items()
    return replace(
        found,
        adjusted={
            at: fit.contrast(1.0 * (kept == at)) for at in filter(design.has_ratio, readable)
        },
        curves={at: ratio_curve(design, fit, kept, at, x[:, at]) for at in curved},
        interactions=tuple(interaction_ratios(design, fit, collinearity, x, patients)),
        redundant=tuple(
            each for each in collinearity.redundant if each[-1] < len(design.predictors)
        ),
        inflated={at: size for at, size in inflation if size > HIGH_INFLATION and at in apart},
        firth=found.firth or fit.firth,
    )


def _imputed(
    cases: CompleteCases,
    sample: Sample,
    size: Size,
    barred: list[int],
    count: int,
    seed: int,
    progress: Callable[[float], None],
) -> Ratios:
    design, dataset = cases.design, cases.dataset
    freedom = size.patients - 1 - (0 if dataset.has_repeats else size.parameters)
    outcome, incomplete = sample.response.for_imputation(), cases.empty.any(axis=0)
    tables = imputations(design, dataset.x, outcome, sample.patients, count, seed, cases.centres)
    for done, x in enumerate(tables):
        progress(done / count)
        matrix = design.matrix(x)
        if not done:
            crude, adjusted = _crude_terms(design, matrix), PooledFit(freedom)
            pooled = {at: PooledFit(size.patients - 2) for at in crude if incomplete[at]}
            alone = {at: sample.crude(matrix[:, crude[at]]) for at in crude if at not in pooled}
            allowed = ~np.isin(np.arange(matrix.shape[1]), barred)
            collinearity = sample.collinearity(matrix * allowed, design.source)
        for at, each in pooled.items():
            each.add(sample.crude(matrix[:, crude[at]], each.latest))
        if len(collinearity.kept):
            adjusted.add(sample.adjusted(matrix[:, collinearity.kept], adjusted.latest))
    found = _with_crude(Ratios(), dict(sorted({**alone, **pooled}.items())), crude)
    if not len(collinearity.kept):
        return found
    return _with_adjusted(found, design, adjusted, collinearity, dataset.x, sample.patients)


def added_test(dataset: Dataset, added: tuple[int, ...]) -> tuple[JointTest | None, Size]:
    """Whether the predictors at these positions improve the regression, on the complete rows.

    None where the regression cannot be fitted, or the others give them exactly.
    """
    cases = CompleteCases(dataset)
    if cases.size.obstacle:
        return None, cases.size
    is_new = np.any([cases.design.involving(at) for at in added], axis=0)
    order = np.argsort(is_new, kind="stable")  # so that a repeat is counted against the new one
    kept = order[cases.sample.collinearity(cases.matrix[:, order], cases.design.source[order]).kept]
    new = np.flatnonzero(is_new[kept])
    try:
        test = cases.sample.adjusted(cases.matrix[:, kept]).test(new) if len(new) else None
    except np.linalg.LinAlgError:
        test = None
    return test, cases.size

"""Crude, adjusted and multiply imputed ratios for every term, whatever the kind of outcome."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.regression.curves import RatioCurve, ratio_curve
from clindesk.engine.regression.design import HIGH_INFLATION, Collinearity, Design, build_design
from clindesk.engine.regression.hazards import HazardResponse, Proportionality
from clindesk.engine.regression.imputation import imputation_count, imputations, pool
from clindesk.engine.regression.inference import JointTest, LogRatio, RegressionFit
from clindesk.engine.regression.likelihood import Response, Wording
from clindesk.engine.regression.logistic import BinaryResponse

LEAST_EVENTS, ENOUGH_EVENTS = 3, 10  # for each parameter
MOST_PARAMETERS = 200
MANY_INCOMPLETE = 0.05  # of the rows
MOSTLY_EMPTY = 0.6  # of a predictor's cells
MOST_IMPUTING = 10_000_000  # rows × parameters × predictors with empty cells

Obstacle = Literal["few-events", "many-parameters", "no-terms", "unstable"]
NotImputed = Literal["mostly-empty", "too-large"]


@dataclass(frozen=True)
class Size:
    """What a regression is fitted to."""

    rows: int
    patients: int
    events: int  # patients, as the response counts them
    parameters: int  # without the intercept

    @property
    def obstacle(self) -> Obstacle | None:
        if self.events < LEAST_EVENTS * max(self.parameters, 1):
            return "few-events"
        if self.parameters > MOST_PARAMETERS:
            return "many-parameters"
        return None if self.parameters else "no-terms"


@dataclass(frozen=True, eq=False)
class RatioTable:
    """Ratios are keyed by the position of their term in the design, and absent if it has none."""

    wording: Wording
    design: Design
    complete: Size  # the rows with no empty cell, which give the crude and adjusted ratios
    whole: Size
    obstacle: Obstacle | None  # to the crude and adjusted ratios
    crude: dict[int, LogRatio] = field(default_factory=dict)
    adjusted: dict[int, LogRatio] = field(default_factory=dict)
    imputed: dict[int, LogRatio] = field(default_factory=dict)
    imputations: int = 0
    not_imputed: NotImputed | None = None  # why not, although many rows are incomplete
    curves: dict[int, RatioCurve] = field(default_factory=dict)  # by predictor with no one ratio
    redundant: tuple[tuple[int, ...], ...] = ()  # see `Collinearity.redundant`
    inflated: dict[int, float] = field(default_factory=dict)  # by predictor
    proportionality: Proportionality | None = None  # of hazards, in the adjusted model
    competes: bool = False  # so hazard ratios are cause-specific

    @property
    def declined(self) -> bool:
        return self.obstacle is not None and not self.imputations

    @property
    def firth(self) -> bool:
        """Whether any ratio called for Firth's method."""
        ratios = (*self.crude.values(), *self.adjusted.values(), *self.imputed.values())
        penalised = (curve.firth for curve in self.curves.values())
        return any(ratio.firth for ratio in ratios) or any(penalised)

    @property
    def clustered(self) -> bool:
        return self.whole.patients < self.whole.rows


def response_of(dataset: Dataset) -> Response:
    """With three or more classes, the one to detect against the rest."""
    follow_up = dataset.target.follow_up
    return HazardResponse(follow_up) if follow_up else BinaryResponse(dataset.target.is_case)


class CompleteCases:
    """A dataset's rows with no empty cell. A predictor that is empty in all is passed over."""

    def __init__(self, dataset: Dataset) -> None:
        self.empty = np.isnan(dataset.x)
        self.empty[:, self.empty.all(axis=0)] = False
        rows = np.flatnonzero(~self.empty.any(axis=1))
        self.design = build_design(dataset.x, dataset.predictors, rows)
        self.response, self.patients = response_of(dataset).take(rows), dataset.patients[rows]
        self.x = dataset.x[rows]
        self.matrix = self.design.matrix(self.x)
        self.size = _size(self.response, self.matrix, self.patients)

    def fit(self, terms: np.ndarray) -> RegressionFit:
        return RegressionFit(self.response, self.matrix[:, terms], self.patients)


def _size(response: Response, matrix: np.ndarray, patients: np.ndarray) -> Size:
    varying = np.count_nonzero(np.ptp(matrix, axis=0)) if len(matrix) > 1 else matrix.shape[1]
    return Size(len(matrix), len(np.unique(patients)), response.events(patients), int(varying))


def ratio_table(dataset: Dataset, seed: int) -> RatioTable:
    """`seed` draws the imputations."""
    cases = CompleteCases(dataset)
    whole = _size(response_of(dataset), cases.design.matrix(dataset.x), dataset.patients)
    empty = table = RatioTable(
        cases.response.wording,
        cases.design,
        cases.size,
        whole,
        cases.size.obstacle,
        competes=bool(dataset.target.timing and dataset.target.timing.competing),
    )
    try:
        if not table.obstacle:
            table = _with_complete_cases(table, cases)
        if cases.size.rows >= (1 - MANY_INCOMPLETE) * whole.rows or whole.obstacle:
            return table
        if cases.empty.mean(axis=0).max() > MOSTLY_EMPTY:
            return replace(table, not_imputed="mostly-empty")
        if whole.rows * whole.parameters * cases.empty.any(axis=0).sum() > MOST_IMPUTING:
            return replace(table, not_imputed="too-large")
        return _with_imputed(table, dataset, seed)
    except np.linalg.LinAlgError:
        return replace(empty, obstacle="unstable")


def _with_complete_cases(table: RatioTable, cases: CompleteCases) -> RatioTable:
    design, source = table.design, table.design.source
    collinearity = Collinearity(cases.matrix, source)
    kept, fit = collinearity.kept.tolist(), cases.fit(collinearity.kept)
    readable = filter(design.has_ratio, collinearity.readable)
    varies = np.ptp(cases.matrix, axis=0) > 0
    crude: dict[int, LogRatio] = {}
    curves: dict[int, RatioCurve] = {}
    for predictor in np.unique(source[varies]).tolist():
        terms = np.flatnonzero(varies & (source == predictor))
        if all(map(design.has_ratio, terms.tolist())):
            alone = cases.fit(terms)
            crude |= {term: alone.log_ratio(at) for at, term in enumerate(terms.tolist())}
        elif predictor in source[kept]:
            known = cases.x[:, predictor]
            curves[predictor] = ratio_curve(design, fit, collinearity.kept, predictor, known)
    adjusted = {term: fit.log_ratio(kept.index(term)) for term in readable}
    table = replace(table, crude=crude, adjusted=adjusted, curves=curves)
    if isinstance(cases.response, HazardResponse) and not fit.firth:
        x = cases.matrix[:, kept]
        checked = cases.response.proportionality(x, fit.coefficients, source[kept], cases.patients)
        table = replace(table, proportionality=checked)
    return _with_collinear(table, collinearity)


def _with_collinear(table: RatioTable, collinearity: Collinearity) -> RatioTable:
    inflated = {at: size for at, size in collinearity.inflation.items() if size > HIGH_INFLATION}
    return replace(table, redundant=tuple(collinearity.redundant), inflated=inflated)


def _with_imputed(table: RatioTable, dataset: Dataset, seed: int) -> RatioTable:
    design, response, patients = table.design, response_of(dataset), dataset.patients
    count = imputation_count(1 - table.complete.rows / table.whole.rows)
    # Imputation would blur an exact relation between predictors, and so seem to part them.
    barred = [term for term in table.crude if term not in table.adjusted]
    values, errors, firth = defaultdict(list), defaultdict(list), False
    for x in imputations(design, dataset.x, response.for_imputation(), patients, count, seed):
        matrix = design.matrix(x)
        matrix[:, barred] = 0
        collinearity = Collinearity(matrix, design.source)
        fit = RegressionFit(response, matrix[:, collinearity.kept], patients)
        firth |= fit.firth
        readable = collinearity.readable
        for at, term in enumerate(collinearity.kept.tolist()):
            if term in readable and design.has_ratio(term):
                values[term].append(float(fit.coefficients[at]))
                errors[term].append(float(fit.errors[at]))
    freedom = table.whole.patients - 1 - (0 if table.clustered else table.whole.parameters)
    imputed = {
        term: pool(values[term], errors[term], freedom, firth)
        for term in values
        if len(values[term]) == count
    }
    table = replace(table, imputed=imputed, imputations=count)
    return _with_collinear(table, collinearity) if table.obstacle else table


def added_test(dataset: Dataset, added: tuple[int, ...]) -> tuple[JointTest | None, Size]:
    """Whether the predictors at these positions improve the regression, on the complete rows.

    None where the regression cannot be fitted, or the others give them exactly.
    """
    cases = CompleteCases(dataset)
    if cases.size.obstacle:
        return None, cases.size
    is_new = np.isin(cases.design.source, added)
    order = np.argsort(is_new, kind="stable")  # so that a repeat is counted against the new one
    kept = order[Collinearity(cases.matrix[:, order], cases.design.source[order]).kept]
    new = np.flatnonzero(is_new[kept])
    try:
        return cases.fit(kept).test(new) if len(new) else None, cases.size
    except np.linalg.LinAlgError:
        return None, cases.size

"""Multiple imputation by chained equations, and Rubin's rules. Never used for prediction."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import scipy

from clindesk.engine.data.spread import deviation
from clindesk.engine.regression.design import Design
from clindesk.engine.regression.inference import LogRatio, wald_ratio
from clindesk.engine.regression.likelihood import maximise
from clindesk.engine.regression.logistic import LogisticLikelihood

_WARM_UP, _APART = 10, 2  # rounds of the chain before the first imputation, and between the others
_SETTLED = 0.01  # a Newton step; the one that is then taken leaves an error of about its square
DONORS = 5
_FEWEST, _MOST = 20, 50  # imputations
_RIDGE = 1e-5  # for each row; it only keeps collinear terms from failing the fit
_PRIOR = 0.1  # keeps a rare category's coefficients finite


def imputation_count(incomplete_share: float) -> int:
    """One for each per cent of the rows that is incomplete, within limits."""
    return min(max(math.ceil(100 * incomplete_share), _FEWEST), _MOST)


def imputations(
    design: Design, x: np.ndarray, outcome: np.ndarray, patients: np.ndarray, count: int, seed: int
) -> Iterator[np.ndarray]:
    """Copies of rows × predictors with the empty cells drawn afresh. `outcome` is rows × columns.

    Numbers are drawn by predictive mean matching, and categories from logistic regressions.
    """
    random = np.random.default_rng(seed)
    _, patients = np.unique(patients, return_inverse=True)
    x = x.copy()
    gaps = [
        _Gap(x[:, at], at, patients) for at in np.unique(design.source) if np.isnan(x[:, at]).any()
    ]
    outcome = (outcome - outcome.mean(axis=0)) / outcome.std(axis=0)
    for gap in gaps:
        gap.fill(random.choice(gap.values, len(gap.empty)))
    for rounds in [_WARM_UP, *[_APART] * (count - 1)]:
        for gap in gaps * (rounds if len(gaps) > 1 else 1):
            others = design.matrix(x)[:, design.source != gap.predictor]
            others -= others.mean(axis=0)
            spread = deviation(others, axis=0)
            known = np.column_stack([others / np.where(spread > 0, spread, 1), outcome])
            # A Bayesian bootstrap of patients carries the doubt about each equation itself.
            weights = random.exponential(size=patients.max() + 1)[patients[gap.known]]
            draw = _draw_categories if design.predictors[gap.predictor].levels else _match_numbers
            gap.fill(draw(known[gap.known], gap.values, weights, known[gap.empty], random))
        yield x.copy()


class _Gap:
    """One predictor's empty cells, which are written into `column` itself.

    What never differs between a patient's rows is copied from their other rows, or drawn once.
    """

    def __init__(self, column: np.ndarray, predictor: int, patients: np.ndarray) -> None:
        self._column, self.predictor = column, predictor
        present = ~np.isnan(column)
        own = np.full(patients.max() + 1, np.nan)
        own[patients[present]] = column[present]
        repeated = np.bincount(patients[present]).max() > 1
        constant = repeated and (own[patients[present]] == column[present]).all()
        units = patients if constant else np.arange(len(column))
        if constant:
            column[:] = own[patients]
        self._cells, filled = np.flatnonzero(np.isnan(column)), np.flatnonzero(~np.isnan(column))
        _, first, self._unit = np.unique(units[self._cells], return_index=True, return_inverse=True)
        self.empty = self._cells[first]
        self.known = filled[np.unique(units[filled], return_index=True)[1]]
        self.values = column[self.known]

    def fill(self, drawn: np.ndarray) -> None:
        self._column[self._cells] = drawn[self._unit]


def _match_numbers(
    x: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    wanted: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """For each row of `wanted`, the value of a row of `x` whose predicted value is near its own."""
    x, wanted = (np.column_stack([rows, np.ones(len(rows))]) for rows in (x, wanted))
    centred = values - values.mean()

    def coefficients(weighted: np.ndarray) -> np.ndarray:
        ridge = _RIDGE * len(x) * np.eye(x.shape[1])
        return np.linalg.solve(weighted.T @ x + ridge, centred @ weighted)

    # Rows with equal predictions are common, so the donors are a fresh sample of them.
    predicted = x @ coefficients(x)
    order = np.lexsort((random.random(len(x)), predicted))
    predicted, aims = predicted[order], wanted @ coefficients(x * weights[:, None])
    nearest = np.searchsorted(predicted, aims)
    reach = min(DONORS, len(x))
    first = np.clip(nearest - (reach + random.integers(2, size=len(aims))) // 2, 0, len(x) - reach)
    matched = predicted[first + random.integers(reach, size=len(aims))]
    tied = (np.searchsorted(predicted, matched, side) for side in ("left", "right"))
    totals = np.append(0, weights[order].cumsum())
    donors = np.searchsorted(totals, random.uniform(*(totals[end] for end in tied)), "right") - 1
    return values[order[donors]]


def _draw_categories(
    x: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    wanted: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """Each category in turn against those that are rarer."""
    levels, counts = np.unique(values, return_counts=True)
    *commoner, rarest = levels[np.argsort(-counts, kind="stable")]
    drawn, open_rows = np.full(len(wanted), rarest), np.ones(len(wanted), bool)
    for level in commoner:
        fitted = maximise(LogisticLikelihood(x, values == level, weights, _PRIOR), settled=_SETTLED)
        assert fitted is not None
        risks = scipy.special.expit(wanted @ fitted.coefficients[:-1] + fitted.coefficients[-1])
        chosen = open_rows & (random.random(len(wanted)) < risks)
        drawn[chosen], open_rows = level, open_rows & ~chosen
        x, weights, values = (each[values != level] for each in (x, weights, values))
    return drawn


def pool(values: Sequence[float], errors: Sequence[float], freedom: float, firth: bool) -> LogRatio:
    """Rubin's rules, with Barnard and Rubin's degrees of freedom. `freedom` is a full table's."""
    count, unit = len(values), max(errors)
    between = (1 + 1 / count) * float(np.var(np.divide(values, unit), ddof=1))
    total = float(np.mean(np.divide(errors, unit) ** 2)) + between
    lost = between / total
    observed = (freedom + 1) / (freedom + 3) * freedom * (1 - lost)
    pooled_freedom = 1 / (lost**2 / (count - 1) + 1 / observed)
    return wald_ratio(float(np.mean(values)), unit * math.sqrt(total), pooled_freedom, firth)

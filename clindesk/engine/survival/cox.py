"""Cox's partial likelihood with Efron's ties, its derivatives, and risks from its hazards."""

from copy import copy
from functools import cached_property

import numpy as np

from clindesk.engine.newton import Point, climb
from clindesk.engine.survival.ordering import stable_order

_SETTLED = 1e-4  # a Newton step; the one that is then taken leaves an error of about its square
_CELLS_AT_ONCE = 1_000_000


class RiskSets:
    """Who is at risk at each event. `x` is rows × terms, and at least one row has the event.

    Inside, rows are in order of time, events first, and every event has a risk set of its own: of
    d tied events, the j-th sees each of them with j/d of its hazard gone. Arrays of rows × columns
    are in Fortran's order, in which numpy is several times quicker on few columns.
    """

    def __init__(self, x: np.ndarray, time: np.ndarray, is_event: np.ndarray) -> None:
        self.order = stable_order(time, last=~is_event)
        self.x, time = _taken(x, self.order), time[self.order]
        self.events = np.flatnonzero(is_event[self.order])
        first = np.ones(len(self.events), bool)
        first[1:] = time[self.events[1:]] != time[self.events[:-1]]
        self.tie_starts, self.tie = np.flatnonzero(first), first.cumsum() - 1
        self.tied, starts = np.bincount(self.tie), self.events[self.tie_starts]
        self.times, self._any_tied = time[starts], len(starts) < len(self.events)
        self._times_seen = np.bincount(starts, minlength=len(time)).cumsum()
        self._gone = (np.arange(len(self.events)) - self.tie_starts[self.tie]) / self.tied[self.tie]
        # For each event, how many rows are at risk, and how many of them outlast its tie.
        self._at_risk = len(time) - starts[self.tie]
        self._outlasting = self._at_risk - self.tied[self.tie]

    def rescaled(self, factors: np.ndarray) -> "RiskSets":
        """The same sets, with each term times its factor, and without those for which it is 0."""
        sets, kept = copy(self), np.flatnonzero(factors)
        sets.x = self.x.T[kept].T * factors[kept]
        return sets

    def over_rows(self, values: np.ndarray) -> np.ndarray:
        """Events × columns: the sum of rows × columns over each event's risk set."""
        of_last = np.zeros((len(values) + 1, values.shape[1]), order="F")
        values[::-1].cumsum(axis=0, out=of_last[1:])
        sums = _taken(of_last, self._at_risk)
        if self._any_tied:
            sums -= self._gone[:, None] * (sums - _taken(of_last, self._outlasting))
        return sums

    def over_events(self, values: np.ndarray) -> np.ndarray:
        """Rows × columns: the sum of events × columns over the risk sets that hold each row."""
        totals = np.zeros((len(self.times) + 1, values.shape[1]), order="F")
        np.add.reduceat(values, self.tie_starts).cumsum(axis=0, out=totals[1:])
        sums = _taken(totals, self._times_seen)
        if self._any_tied:
            gone = np.add.reduceat(self._gone[:, None] * values, self.tie_starts)
            sums[self.events] = _taken(sums, self.events) - _taken(gone, self.tie)
        return sums


def _taken(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return values.T.take(rows, axis=1).T


class PartialLikelihood:
    """The log-likelihood at some coefficients. Each derivative is worked out when asked for."""

    def __init__(self, sets: RiskSets, coefficients: np.ndarray) -> None:
        self.sets, self.coefficients = sets, coefficients
        linear = sets.x @ coefficients
        self._top = linear.max()
        linear = np.maximum(linear - self._top, -300)[:, None]
        self._hazards = np.exp(linear)
        self._totals = sets.over_rows(self._hazards)
        self.value = float(linear.take(sets.events).sum() - np.log(self._totals).sum())

    def _spread(self, by_event: np.ndarray | float) -> np.ndarray:
        """Rows × columns: each event's value, shared among its risk set by their hazards."""
        return self._hazards * self.sets.over_events(by_event / self._totals)

    def _mean(self, by_row: np.ndarray) -> np.ndarray:
        return self.sets.over_rows(self._hazards * by_row) / self._totals

    @cached_property
    def _expected(self) -> np.ndarray:
        return self._spread(1.0)

    @cached_property
    def _means(self) -> np.ndarray:
        return self._mean(self.sets.x)

    @cached_property
    def gradient(self) -> np.ndarray:
        residuals = -self._expected[:, 0]
        residuals[self.sets.events] += 1
        return residuals @ self.sets.x

    @cached_property
    def information(self) -> np.ndarray:
        spread = self.sets.x * np.sqrt(self._expected)
        return spread.T @ spread - self._means.T @ self._means

    @property
    def information_diagonal(self) -> np.ndarray:
        return self._expected[:, 0] @ self.sets.x**2 - (self._means**2).sum(axis=0)

    def information_weighted(self, by_event: np.ndarray) -> np.ndarray:
        """The information, with each event's part multiplied by a number of its own."""
        x, weights = self.sets.x, by_event[:, None]
        return x.T @ (x * self._spread(weights)) - self._means.T @ (self._means * weights)

    @cached_property
    def schoenfeld(self) -> np.ndarray:
        """Events × terms, in order of time: how each event's row differs from those at risk."""
        sets = self.sets
        means = np.add.reduceat(self._means, sets.tie_starts) / sets.tied[:, None]
        return sets.x[sets.events] - means[sets.tie]

    @property
    def row_scores(self) -> np.ndarray:
        """Rows × terms, in the order given. They add up to the gradient."""
        scores = self._spread(self._means) - self.sets.x * self._expected
        scores[self.sets.events] += self.schoenfeld
        return scores[np.argsort(self.sets.order)]

    def log_determinant_gradient(self, inverse: np.ndarray) -> np.ndarray:
        """This stratum's part of that of the information, given its inverse: Firth's penalty."""
        x, means = self.sets.x, self._means
        turned = x @ inverse
        lengths = (turned * x).sum(axis=1)
        by_row = lengths * self._expected[:, 0] - 2 * (turned * self._spread(means)).sum(axis=1)
        by_event = 2 * (means @ inverse * means).sum(axis=1) - self._mean(lengths[:, None])[:, 0]
        return by_row @ x + by_event @ means

    @property
    def baseline(self) -> np.ndarray:
        """The rise of the cumulative hazard at each of `RiskSets.times`, where all terms are 0."""
        return np.add.reduceat(1 / self._totals[:, 0], self.sets.tie_starts) * np.exp(-self._top)


def fit_ridge(
    sets: RiskSets, penalty: float, start: np.ndarray | None = None
) -> tuple[PartialLikelihood, bool]:
    """The maximum, less `penalty · coefficients² / 2`, and whether Newton's method reached it."""

    def at(coefficients: np.ndarray) -> Point:
        plain, pull = PartialLikelihood(sets, coefficients), penalty * coefficients
        value = plain.value - float(pull @ coefficients) / 2
        return Point(coefficients, value, plain.gradient - pull, plain.information + ridge)

    terms = sets.x.shape[1]
    ridge = (penalty + 1e-10) * np.eye(terms)
    point, reached = climb(at, np.zeros(terms) if start is None else start, settled=_SETTLED)
    return PartialLikelihood(sets, point.coefficients), reached


def absolute_risk(linear: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """Rows: the risk of the first cause, from rows × causes and each cause's rises, causes × steps.

    Each drop of exp(−H) is shared among the causes by their hazards, so risks stay within 0 to 1.
    """
    relative = np.exp(linear.clip(-300, 300))
    if len(baseline) == 1:
        return -np.expm1(-relative[:, 0] * baseline.sum())
    risks = []
    for part in np.array_split(relative, 1 + len(relative) * baseline.shape[1] // _CELLS_AT_ONCE):
        rises = part @ baseline
        before = np.zeros(rises.shape)
        rises[:, :-1].cumsum(axis=1, out=before[:, 1:])
        drops = np.exp(-before) * -np.expm1(-rises)
        risks.append(part[:, 0] * (drops / np.maximum(rises, 1e-300) * baseline[0]).sum(axis=1))
    return np.concatenate(risks).clip(0, 1)

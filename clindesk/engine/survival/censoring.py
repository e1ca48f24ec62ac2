"""Who leaves follow-up early: a penalised Cox model of censoring on the predictors."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple, Self, TypeVar, cast

import numpy as np

from clindesk.engine.survival.cox import PartialLikelihood, RiskSets, fit_ridge

LEAST_CHANCE = 0.05  # of staying in view, so that nobody stands for more than twenty
_FEWEST_LOST = 10  # rows: with fewer, the weights hardly matter
_BY_CHANCE = 0.05  # of any one term standing out by luck
_TOGETHER = 2.5  # standard errors by which all the terms together must stand out
_MOST_TERMS = 60
_FURTHEST = 4  # standard deviations, so that one odd value cannot set a weight
_REMEMBERED_ROWS = 4_000_000

T = TypeVar("T")


class Leaving(NamedTuple):
    """A fitted model of censoring, for the rows that it was fitted to."""

    relative: np.ndarray  # rows: each one's hazard, as a multiple of the baseline
    times: np.ndarray
    baseline: np.ndarray  # the cumulative hazard, once each of `times` has passed

    def in_view(self, times: np.ndarray | float) -> np.ndarray:
        """Rows: the chance of being uncensored just before each one's own time."""
        passed = np.append(0, self.baseline)[self.times.searchsorted(times)]
        return np.exp(-self.relative * passed)


@dataclass(frozen=True, eq=False)
class Covariates:
    """What censoring may depend on. Nothing is learnt until `leaving` is given some rows."""

    values: np.ndarray  # rows × terms: numbers, and 0 or 1 for each category; NaN where empty

    @classmethod
    def of(cls, x: np.ndarray, levels: Sequence[int]) -> Self:
        """The terms of rows × predictors, given how many categories each has: 0 for a number."""
        terms = []
        for values, count in zip(x.T, levels, strict=True):
            marks = values[:, None] == np.arange(count == 2, count)
            empty = np.isnan(values)[:, None]
            terms.append(np.where(empty, np.nan, marks) if count else values[:, None])
            if empty.any():  # a test that came in lately is empty in those followed longest
                terms.append(empty)
        return cls(np.hstack([np.empty((len(x), 0)), *terms]))

    @cached_property
    def _memory(self) -> dict[Hashable, tuple[object]]:
        return {}

    def remembered(self, key: Hashable, work: Callable[[], T]) -> T:
        """What `work` gives, kept because every classifier asks about the same folds."""
        if not (found := self._memory.get(key)):
            if len(self._memory) * len(self.values) > _REMEMBERED_ROWS:
                self._memory.clear()
            found = self._memory[key] = (work(),)
        return cast(T, found[0])

    @cached_property
    def _latest(self) -> dict[bytes, np.ndarray]:
        """The terms of the rows last asked about, as all of a fold's shuffles will be."""
        return {}

    def leaving(self, rows: np.ndarray, time: np.ndarray, lost: np.ndarray) -> Leaving | None:
        """The model of which of these rows are `lost`. None if no term shows any bearing on it."""
        if lost.sum() < _FEWEST_LOST:
            return None
        if (x := self._latest.get(key := rows.tobytes())) is None:
            self._latest.clear()
            x = self._latest[key] = _standardised(np.asfortranarray(self.values[rows]))
        return _fit(x, time, lost)


def _standardised(values: np.ndarray) -> np.ndarray:
    """The terms that vary, with the mean in their empty cells."""
    present = ~np.isnan(values)
    filled = np.where(present, values, 0)
    centred = (filled - filled.sum(axis=0) / np.maximum(present.sum(axis=0), 1)) * present
    size = abs(centred).max(axis=0)
    varies = size > 1e-12 * abs(filled).max(axis=0)
    scaled = centred[:, varies] / size[varies]  # whose squares cannot overflow
    return (scaled / np.sqrt((scaled**2).mean(axis=0))).clip(-_FURTHEST, _FURTHEST)


def _fit(x: np.ndarray, time: np.ndarray, lost: np.ndarray) -> Leaving | None:
    if not x.shape[1]:
        return None
    turns = np.where(lost, np.nextafter(time, np.inf), time)  # events leave first at a tie
    null = PartialLikelihood(RiskSets(x, turns, lost), np.zeros(x.shape[1]))
    if not (spread := _prior_spread(null)).any():
        return None
    sets, relative = null.sets.rescaled(spread), np.empty(len(x))
    fit = fit_ridge(sets, 1.0)[0]
    relative[sets.order] = np.exp((sets.x @ fit.coefficients).clip(-300, 300))
    return Leaving(relative, time[sets.order[sets.events[sets.tie_starts]]], fit.baseline.cumsum())


def _prior_spread(null: PartialLikelihood) -> np.ndarray:
    """Terms: the standard deviation of each coefficient's prior, from its score. 0 leaves it out.

    A term that stands out is hardly shrunk. The others share what their scores show beyond chance.
    """
    score, terms = null.gradient, len(null.gradient)
    strength = abs(score) / np.sqrt(np.maximum(null.information_diagonal, 1e-9))
    clear = strength > NormalDist().inv_cdf(1 - _BY_CHANCE / 2 / terms)
    if terms > _MOST_TERMS:
        return 1.0 * (clear & (strength >= np.sort(strength)[-_MOST_TERMS]))
    information = null.information[np.ix_(~clear, ~clear)]
    excess = float(score[~clear] @ score[~clear] - information.trace())
    squares = float((information**2).sum()) + 1e-9
    if not clear.any() and excess < _TOGETHER * math.sqrt(2 * squares):
        return np.zeros(terms)
    return np.where(clear, 1.0, math.sqrt(min(max(excess, 0) / squares, 1)))

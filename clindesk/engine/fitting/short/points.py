"""A short model becomes bands at round values, each worth a few whole points."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.features.arithmetic import VALUE
from clindesk.engine.features.preparation import Preparation
from clindesk.engine.features.terms import Category, Empty, Term, Typed
from clindesk.engine.fitting.model import Model
from clindesk.engine.fitting.short.projection import fitted_to, working_scores

MOST_BANDS = 4
_HIGHEST_TOTALS = range(16, 25)  # the one that loses least to rounding is used
_SMALLEST_BAND = 0.04  # of the rows
_QUANTILES = np.arange(1, 16) / 16
_WORTH_A_BAND = 0.004  # of the variance of the score


def at_least(predictor: int, cut: float) -> Typed:
    """The term that is 1 from that value upwards."""
    return Typed(predictor, (VALUE, cut, ">="))


def cut_of(term: Typed) -> float:
    return float(term.steps[1])


def in_points(
    short: Model, x: np.ndarray, patients: np.ndarray, risks: np.ndarray, required: Collection[int]
) -> Model:
    """The points score for `short`, fitted as it was to the full model's `risks` in these rows."""
    terms = tuple(_banded(short, x, patients, working_scores(risks)[1]))
    if not terms:  # too few patients for any band: everyone has the mean risk
        terms = (Empty(int(short.preparation.source[0])),)
    prepared = _plain(short.preparation, terms)
    features = prepared.apply(x)
    points = _whole(prepared, features, risks, required)
    line = fitted_to(risks, (features @ points)[:, None])
    kept = np.isin(prepared.source, prepared.source[points != 0])
    kept &= (points != 0) | [isinstance(term, Category) for term in terms]
    kept[0] |= not kept.any()
    terms = tuple(term for term, keep in zip(terms, kept, strict=True) if keep)
    arrays = {**line, "coef": line["coef"] * points[kept], "points": points[kept]}
    return replace(short, preparation=_plain(prepared, terms), arrays=arrays)


def _plain(prepared: Preparation, terms: tuple[Term, ...]) -> Preparation:
    return Preparation(prepared.fill, terms, np.zeros(len(terms)), np.ones(len(terms)))


def _banded(
    short: Model, x: np.ndarray, patients: np.ndarray, weights: np.ndarray
) -> Iterator[Term]:
    prepared = short.preparation
    parts, filled = prepared.apply(x) * short.arrays["coef"][0], prepared.filled(x)
    least = _WORTH_A_BAND * float(np.cov(parts.sum(axis=1), aweights=weights, bias=True))
    for at in np.unique(prepared.source).tolist():
        own = {n: term for n, term in enumerate(prepared.terms) if term.predictors == (at,)}
        if not short.predictors[at].levels:
            effect = parts[:, [n for n, term in own.items() if not term.sees_gaps]].sum(axis=1)
            offered = _round_values(filled[:, at])
            cuts = _best_cuts(offered, filled[:, at], effect, weights, patients, least)
            yield from (at_least(at, cut) for cut in cuts)
        yield from (term for term in own.values() if isinstance(term, Category | Empty))


def _round_values(values: np.ndarray) -> np.ndarray:
    """Where a band may begin: the roundest number near each of a run of quantiles."""
    distinct = np.unique(values)
    if (len(distinct) <= len(_QUANTILES) and not (distinct % 1).any()) or len(distinct) == 2:
        return distinct[1:]
    half = _QUANTILES[0] / 2
    lows, highs = np.quantile(values, [_QUANTILES - 1.5 * half, _QUANTILES + 1.5 * half])
    # A cut just above a value that many share, such as 0, lies before the next value.
    above = distinct[np.minimum(distinct.searchsorted(lows, "right"), len(distinct) - 1)]
    return np.unique(list(map(_roundest, lows.tolist(), np.maximum(highs, above).tolist())))


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low`, and at most `high`."""
    if low >= high:
        return high
    top = math.ceil(math.log10(max(abs(low), abs(high))))
    steps = (size * 10.0**power for power in range(top, top - 14, -1) for size in (1, 0.5))
    near = (float(f"{math.floor(high / step + 1e-9) * step:.14g}") for step in steps)
    return next((value for value in near if value > low), high)


def _best_cuts(
    cuts: np.ndarray,
    values: np.ndarray,
    effect: np.ndarray,
    weights: np.ndarray,
    patients: np.ndarray,
    least: float,
) -> list[float]:
    """The cuts whose bands follow the effect best. Each after the first must gain `least`."""
    bins, size = cuts.searchsorted(values, "right"), len(cuts) + 1
    weights = weights / weights.sum()
    first_rows = np.unique(patients, return_index=True)[1]
    mass, total, people = (
        np.append(0, np.cumsum(each))
        for each in (
            np.bincount(bins, weights, size),
            np.bincount(bins, weights * effect, size),
            np.bincount(bins[first_rows], minlength=size),
        )
    )
    # Of two values there is nothing to choose, so a rare one may have its points.
    fewest = max(FEWEST_PATIENTS, _SMALLEST_BAND * people[-1] * (len(cuts) > 1))
    best, merit = [], -math.inf
    for count in range(1, min(MOST_BANDS, size)):
        edges = np.array([(0, *inner, size) for inner in combinations(range(1, size), count)])
        explained = (np.diff(total[edges]) ** 2 / np.diff(mass[edges]).clip(1e-12)).sum(axis=1)
        explained[np.diff(people[edges]).min(axis=1) < fewest] = -math.inf
        if explained.max() - count * least > merit:
            merit = explained.max() - count * least
            best = cuts[edges[explained.argmax(), 1:-1] - 1].tolist()
    return best


def _whole(
    prepared: Preparation, features: np.ndarray, risks: np.ndarray, required: Collection[int]
) -> np.ndarray:
    """Terms: whole points, against the lowest band and the commonest category."""
    exact = np.array(fitted_to(risks, features)["coef"][0])
    # Bands are rounded as they are read, so each cut's weight first gains those below it.
    climbing = np.eye(len(exact))
    for at, term in enumerate(prepared.terms):
        if isinstance(term, Typed) and at and prepared.source[at - 1] == term.predictor:
            climbing[at] += climbing[at - 1]
        elif isinstance(term, Category):
            usual = Category(term.predictor, int(prepared.fill[term.predictor]))
            climbing[at, prepared.terms.index(usual)] -= 1
    exact = climbing @ exact
    by_predictor = {at: prepared.source == at for at in np.unique(prepared.source).tolist()}
    reach = sum(np.ptp(np.append(exact[own], 0)) for own in by_predictor.values())
    scores, weights = working_scores(risks)
    steps = np.array([isinstance(term, Typed) for term in prepared.terms])
    descending = np.linalg.inv(np.where(steps[:, None], climbing, np.eye(len(exact))))

    def rounded(highest: int) -> np.ndarray:
        scaled = exact * highest / max(reach, 1e-9)
        for own in (by_predictor[at] for at in required if at in by_predictor):
            scaled[own] /= np.clip(abs(scaled[own]).max(), 1e-12, 1)  # it gets at least a point
        return np.asarray(np.round(descending @ np.round(scaled)), dtype=int)

    def agreement(points: np.ndarray) -> float:
        (spread, shared), _ = np.cov(features @ points, scores[:, 1], aweights=weights, bias=True)
        return float(shared / math.sqrt(spread)) if spread > 1e-12 else 0.0

    return max(map(rounded, _HIGHEST_TOTALS), key=agreement)

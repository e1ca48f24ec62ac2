"""The candidate terms of a regression that tunes itself. None of this looks at the outcome."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.rounding import rounded_out
from clindesk.engine.features.terms import Category, Empty, Held, Number, Product, Spline, Term

FEWEST_EMPTY = 5  # cells, for a flag
FEWEST_VALUES = 11  # different ones, below which a number is a count or a grade and stays as it is
MOST_BENT = 300  # predictors; among more, no study has the patients to find a bend

_CELLS_AT_ONCE = 250_000
_SKEWED = 1.0
_LIMITS = (0.01, 0.99)
_KNOTS = (0.05, 0.35, 0.65, 0.95)
_CUBES_HOLD = 1e50  # a wider range, or a narrower one than its inverse, has no finite cube
_COLLINEAR = 1e-4  # the share of a bend's spread that the terms before it leave unexplained


def blocks(count: int, cells_in_each: int) -> Iterator[slice]:
    """Runs of so many rows or columns, short enough for the copies made of one to stay small."""
    step = max(1, _CELLS_AT_ONCE // max(cells_in_each, 1))
    return (slice(start, start + step) for start in range(0, count, step))


def most_bends(predictors: Sequence[Predictor]) -> int:
    """How many bends these predictors can be given, beyond those that were asked for."""
    free = sum(not (one.levels or one.two_values or one.curved) for one in predictors)
    return free * (len(_KNOTS) - 2) if len(predictors) <= MOST_BENT else 0


def shaped_terms(positions: np.ndarray, ordered: np.ndarray, bends: bool) -> dict[int, list[Term]]:
    """For each measurement that can take a shape: its held term or logarithm, then any bends.

    `ordered` has a row for each of the predictors at `positions`: its sorted values, then NaN.
    """
    varied = (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) + 1 >= FEWEST_VALUES
    positions, ordered = positions[varied], ordered[varied]
    present = (~np.isnan(ordered)).sum(axis=1)
    quantiles = _quantiles(ordered, np.zeros_like(present), present, (*_LIMITS, *_KNOTS))
    found: dict[int, list[Term]] = {}
    shifts = _shifts(ordered, present)
    knots = _rounded_knots(quantiles, shifts).tolist()
    for at, shift, (low, high), own in zip(
        positions.tolist(), shifts, quantiles[:, :2].tolist(), knots, strict=True
    ):
        if low < high:
            limits = rounded_out(low, high - low, False), rounded_out(high, high - low, True)
            base, apart = Held(at, *limits, shift), tuple(dict.fromkeys(own)) if bends else ()
            found[at] = [base, *[Spline(at, base, apart, k) for k in range(len(apart) - 2)]]
    return found


def _quantiles(
    ordered: np.ndarray, first: np.ndarray, stop: np.ndarray, shares: Sequence[float]
) -> np.ndarray:
    """Predictors × shares, of each one's values from position `first` up to `stop`."""
    places = first[:, None] + np.outer(stop - 1 - first, shares)
    each = np.arange(len(ordered))[:, None]
    below, above = (ordered[each, end(places).astype(int)] for end in (np.floor, np.ceil))
    return below + places % 1 * (above - below)


def _shifts(ordered: np.ndarray, present: np.ndarray) -> list[float | None]:
    """For each predictor, what is added before its logarithm, or None if it gets no logarithm.

    It gets one if it has a long upper tail and no negative value, and the logarithm is less skewed.
    """
    shifts: list[float | None] = [None] * len(ordered)
    skew = _skewness(ordered, present)
    tried = np.flatnonzero((skew > _SKEWED) & (ordered[:, 0] >= 0))
    if len(tried):
        values, counts = ordered[tried], present[tried]
        zeros = (values == 0).sum(axis=1)
        small = _quantiles(values, zeros, counts, [0.1])[:, 0] * (zeros > 0)
        added = np.array([float(f"{each:.1g}") for each in small.tolist()])
        better = abs(_skewness(np.log(values + added[:, None]), counts)) < skew[tried]
        for at, shift in zip(tried[better].tolist(), added[better].tolist(), strict=True):
            shifts[at] = shift
    return shifts


def _skewness(ordered: np.ndarray, present: np.ndarray) -> np.ndarray:
    lowest, highest = ordered[:, :1], ordered[np.arange(len(ordered)), present - 1, None]
    known = ~np.isnan(ordered)
    scaled = np.where(known, (ordered - lowest) / (highest - lowest), 0)
    centred = (scaled - (scaled.sum(axis=1) / present)[:, None]) * known
    squares = centred * centred
    return (squares * centred).sum(axis=1) * np.sqrt(present) / squares.sum(axis=1) ** 1.5


def _rounded_knots(quantiles: np.ndarray, shifts: list[float | None]) -> np.ndarray:
    """Predictors × knots, from their limits and then their knots, on the scale that they get.

    They are rounded to the second digit of the range, since a shared model holds them.
    """
    scaled, added = quantiles.copy(), np.array(shifts, dtype=float)
    logged = ~np.isnan(added)
    scaled[logged] = np.log(scaled[logged] + added[logged, None])
    width = scaled[:, 1:2] - scaled[:, :1]
    fit = (width > 1 / _CUBES_HOLD) & (width < _CUBES_HOLD)
    places = 1 - np.floor(np.log10(np.where(fit, width, 1)))
    up, down = 10 ** np.maximum(places, 0), 10 ** np.maximum(-places, 0)  # each is exact
    return np.where(fit, np.rint(scaled[:, 2:] * up / down) * down / up + 0.0, 0)


def disentangled(
    terms: Sequence[Term], columns: np.ndarray, training: int
) -> tuple[list[Term], np.ndarray]:
    """The terms and their rows × terms, with each bend less what the terms before it explain.

    A bend then adds a curve and nothing else, so it can be shrunk or dropped by itself. The shares
    are those of the first `training` rows. `columns` is spent.
    """
    freed = list(terms)
    bends = [at for at, term in enumerate(terms) if type(term) is Spline]
    by_size: dict[int, list[list[int]]] = {}
    for _, run in groupby(bends, key=lambda at: terms[at].predictors):
        own = list(run)
        by_size.setdefault(len(own) + 1, []).append([own[0] - 1, *own])
    kept = np.ones(len(terms), dtype=bool)
    batches = (
        (size, groups[block])
        for size, groups in by_size.items()
        for block in blocks(len(groups), size * len(columns))
    )
    for size, groups in batches:
        places = np.array(groups)
        raw = columns.T[places]  # measurements × their terms × rows
        centred = raw[..., :training] - raw[..., :training].mean(axis=2, keepdims=True)
        products = centred @ centred.swapaxes(1, 2)
        lengths = np.sqrt(np.maximum(products.diagonal(axis1=1, axis2=2), 1e-300))[:, :, None]
        root = np.linalg.cholesky(products / lengths / lengths.mT + 1e-12 * np.eye(size))
        unshared = root.diagonal(axis1=1, axis2=2)
        mixing = np.linalg.inv(root / unshared[:, None]) * lengths / lengths.mT
        columns.T[places[:, 1:]] = (mixing @ raw)[:, 1:]
        kept[places[:, 1:]] = unshared[:, 1:] > _COLLINEAR
        for own, shares in zip(groups, (-mixing).tolist(), strict=True):
            for number, at in enumerate(own[1:], 1):
                bend = terms[at]
                assert isinstance(bend, Spline)
                less = tuple(shares[number][:number])
                freed[at] = Spline(bend.predictor, bend.base, bend.knots, bend.index, less)
    if kept.all():
        return freed, columns
    return [term for term, keep in zip(freed, kept, strict=True) if keep], columns.compress(
        kept, axis=1
    )


def is_optional(term: Term) -> bool:
    """Whether it is a bend that nobody asked for."""
    return type(term) is Spline and isinstance(term.base, Held)


def prior_scale(term: Term, spread: float, predictors: Sequence[Predictor]) -> float:
    """What to divide a term by, so that all weights are expected to be about the same size.

    One standard deviation of a measurement counts as much as half of the step from no to yes.
    """
    match term:
        case Held():
            return spread
        case Spline(base=Held()):
            return 3 * spread * 2**term.index
        case Category():
            return math.sqrt(0.5)  # two weights make each difference between categories
        case Number(at) if ends := predictors[at].two_values:
            return (ends[1] - ends[0]) / 2
        case Empty():
            return 1.2
        case Product():
            return 2 * spread
    return spread

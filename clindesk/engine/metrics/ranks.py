"""AUC and average precision for many outcome vectors at once, by sorting integers.

Arguments are (…, rows), and broadcast. Weighted rows take a slower path, which sorts row numbers.
"""

from functools import lru_cache

import numpy as np

from clindesk.engine.metrics.counts import divide

_ONE = np.uint64(1)
_PADDING = np.uint64(2**64 - 2)  # sorts last and is not a case


def _keys(is_case: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Integers in the order of the scores, with the outcome in the lowest bit.

    The bits of a non-negative float sort as the float does, and its sign bit is spare.
    """
    scores = np.asarray(scores, dtype=np.float64)
    lowest = scores.min(initial=0.0)
    if lowest < 0:
        scores = scores - lowest
    return (scores.view(np.uint64) << _ONE) | is_case


@lru_cache(maxsize=64)
def _layout(fold_bytes: bytes) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Row numbers as folds × the largest fold, the bits that blank spare places, and fold sizes."""
    folds = np.frombuffer(fold_bytes, dtype=np.int64)
    sizes = np.bincount(folds)
    sizes = sizes[sizes > 0]
    used = np.arange(sizes.max(initial=0)) < sizes[:, None]
    rows = np.zeros(used.shape, dtype=np.intp)
    rows[used] = np.argsort(folds, kind="stable")
    return rows, np.where(used, np.uint64(0), _PADDING), sizes


def _case_bits(keys: np.ndarray) -> np.ndarray:
    return (keys & _ONE).view(np.int64)


def _wins(keys: np.ndarray, sizes: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
    """Twice the pairs in which the case ranks above the control, and twice all pairs."""
    keys.sort()
    places = np.arange(keys.shape[-1])
    bits = _case_bits(keys)
    cases = bits.sum(-1)
    twice_ranks = 2 * (bits @ places)
    flat = keys.ravel()
    if np.count_nonzero((flat[1:] ^ flat[:-1]) == _ONE):
        # Cases came last in each tie; the mean with cases first gives mid-ranks.
        keys ^= _ONE
        keys.sort()
        twice_ranks = twice_ranks // 2 + places.sum() - _case_bits(keys) @ places
    return twice_ranks - cases * (cases - 1), 2 * cases * (sizes - cases)


def _in_order(
    is_case: np.ndarray, scores: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By rising score, as (cases and controls, …, rows): each row's weight, and all below it."""
    order = scores.argsort()
    ordered = np.take_along_axis(scores, order, -1)
    cases, controls, order = np.broadcast_arrays(weights * is_case, weights * ~is_case, order)
    own = np.take_along_axis(np.stack([cases, controls]), order[None], -1)
    below = np.zeros(own.shape)
    below[..., 1:] = own.cumsum(-1)[..., :-1] * (ordered[..., 1:] > ordered[..., :-1])
    return own, np.maximum.accumulate(below, axis=-1)


def pooled_auc(
    is_case: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    if weights is not None:
        (cases, controls), (cases_below, controls_below) = _in_order(is_case, scores, weights)
        lead = (cases * controls_below - controls * cases_below).sum(-1)
        return np.clip((1 + divide(lead, cases.sum(-1) * controls.sum(-1))) / 2, 0, 1)
    return divide(*_wins(_keys(is_case, scores), scores.shape[-1]))


def fold_aucs(
    is_case: np.ndarray, scores: np.ndarray, folds: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """AUCs, (..., folds that have rows), NaN for a fold with one class."""
    rows, blanks, sizes = _layout(np.asarray(folds, dtype=np.int64).tobytes())
    if weights is not None:
        weights = weights.take(rows, axis=-1) * (blanks == 0)
        return pooled_auc(is_case.take(rows, axis=-1), scores.take(rows, axis=-1), weights)
    keys = _keys(is_case, scores).take(rows, axis=-1)
    return divide(*_wins(np.maximum(keys, blanks, out=keys), sizes))


def average_precision(
    is_case: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """The mean, over cases, of the precision among rows that score at least as high."""
    if weights is not None:
        own, below = _in_order(is_case, scores, weights)
        found, alarms = own.cumsum(-1)[..., -1:] - below
        precision = found / np.where(found > 0, found + alarms, 1)
        return divide((own[0] * precision).sum(-1), own[0].sum(-1))
    keys = _keys(is_case, scores)
    keys.sort()
    rows = keys.shape[-1]
    bits = _case_bits(keys)
    cases = bits.sum(-1)
    cases_below = bits.cumsum(-1) - bits
    rows_below = np.arange(rows)
    starts_tie = np.ones(keys.shape, dtype=bool)
    starts_tie[..., 1:] = (keys[..., 1:] ^ keys[..., :-1]) > _ONE
    if not starts_tie.all():
        cases_below = np.maximum.accumulate(cases_below * starts_tie, axis=-1)
        rows_below = np.maximum.accumulate(rows_below * starts_tie, axis=-1)
    precision = (cases[..., None] - cases_below) / (rows - rows_below)
    return divide((precision * bits).sum(-1), cases)


def tally(is_case: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct scores, rising; each row's place among them; the cases and controls at each."""
    levels, place = np.unique(scores, return_inverse=True)
    return levels, place, *(np.bincount(place, weights * rows) for rows in (is_case, ~is_case))


def at_or_above(counts: np.ndarray) -> np.ndarray:
    return counts[::-1].cumsum()[::-1]

"""AUC and average precision for many outcome vectors at once, by sorting integers."""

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


def pooled_auc(is_case: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return divide(*_wins(_keys(is_case, scores), scores.shape[-1]))


def fold_aucs(is_case: np.ndarray, scores: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """(..., folds that have rows), NaN for a fold with one class."""
    rows, blanks, sizes = _layout(np.asarray(folds, dtype=np.int64).tobytes())
    keys = _keys(is_case, scores).take(rows, axis=-1)
    return divide(*_wins(np.maximum(keys, blanks, out=keys), sizes))


def average_precision(is_case: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The mean, over cases, of the precision among rows that score at least as high."""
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


def tally(is_case: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct scores, rising; each row's place among them; the cases and controls at each."""
    levels, place = np.unique(scores, return_inverse=True)
    cases = np.bincount(place, weights=is_case, minlength=len(levels))
    return levels, place, cases, np.bincount(place, minlength=len(levels)) - cases


def at_or_above(counts: np.ndarray) -> np.ndarray:
    return counts[::-1].cumsum()[::-1]

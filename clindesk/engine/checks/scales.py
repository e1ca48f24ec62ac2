"""Measurements of which some are in another unit, and the factors that would convert them."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from clindesk.engine.checks.values import LONG_CODES
from clindesk.findings import Finding
from clindesk.findings.about_setup import MIXED_SCALES
from clindesk.tables.table import Column

# Between the usual units of what a column's name speaks of.
_FACTORS_BY_NAME = {
    "gluc|glic|glyc": 18.016,
    "creat": 88.42,
    "chol|colest|hdl|ldl": 38.67,
    "trig": 88.57,
    "bili": 17.1,
    "uric|urat": 59.48,
    "urea|azot": 6.006,
    "urea|bun": 2.801,
    "calci": 4.008,
    "o2|kpa|mmhg": 7.501,
    "weight|peso|wt": 2.2046,
    "height|length|altezza|ht|waist": 2.54,
    "age|eta|month|mesi|year|anni": 12.0,
    "day|giorni|week|settiman": 7.0,
    "day|giorni|month|mesi": 30.44,
    "age|day|giorni|year|anni": 365.25,
}
_POWERS = (10.0, 100.0, 1000.0, 1e6)
_BODY_HEAT = (34, 42)  # in degrees Celsius
_LEAST_RATIO, _SURE_RATIO = 1.9, 5  # between the two scales; beyond the second, any factor will do
_CLEAR_GAP = 3  # a ratio with no value in it
_APART, _WELL_APART = 3, 5  # standard deviations between the two scales, in logarithms
_FEWEST_ROWS, _LEAST_SHARE = 2, 0.01  # fewer are slips, and change no answer
_FEWEST_ALIKE = 3  # rows, to show a habit in writing them
_MOST_FRACTIONS = 0.75  # of the values: with one decimal throughout, nine in ten have one
_WHOLE, _BY_CHANCE = 0.1, 1e-4  # of a value with one decimal, and of so many by luck
_CELLS_AT_ONCE = 100_000  # so that the working arrays stay in the processor's cache


class _Scales(NamedTuple):
    odd: np.ndarray  # the logarithms of the fewer values, sorted
    usual: np.ndarray
    bound: float  # a round value between the two


def mixed_scales(columns: Sequence[Column], file_rows: np.ndarray) -> Iterator[Finding]:
    """Columns in two units, such as 8.1 among counts of about 8,000. No outcome is looked at."""
    numbers = [column for column in columns if column.kind == "number"]
    step = max(1, _CELLS_AT_ONCE // len(file_rows))
    for start in range(0, len(numbers), step):
        x = np.array([column.values for column in numbers[start : start + step]])
        # A strain is negative throughout, whether it is written as −18 or as −0.18.
        signs = np.where((x > 0).any(axis=1), 1, -1)
        x = x * signs[:, None]
        is_size = (x > 0) & ~np.isin(x, LONG_CODES) & ~(x < 0).any(axis=1, keepdims=True)
        x = np.where(is_size, x, np.nan)
        splits = _best_splits(np.sort(np.log(x), axis=1))
        fractions, sizes = (x % 1 > 0).sum(axis=1), is_size.sum(axis=1)
        is_mixed = (fractions >= _FEWEST_ALIKE) & (fractions < _MOST_FRACTIONS * sizes)
        for at in np.flatnonzero(splits | is_mixed):
            name, own = numbers[start + at].name, np.sort(x[at][is_size[at]])
            found = splits[at] and _by_size(name, np.log(own), splits[at])
            if found := found or (is_mixed[at] and _by_decimals(own)):
                yield _finding(name, found, x[at], file_rows, int(signs[at]))


def _finding(name: str, found: _Scales, x: np.ndarray, file_rows: np.ndarray, sign: int) -> Finding:
    times = math.exp(np.median(found.odd) - np.median(found.usual))
    is_odd = x < found.bound if times < 1 else x > found.bound
    details = {
        "rows": int(is_odd.sum()),
        "times": times,
        "first": int(file_rows[is_odd.argmax()]),
        "bound": sign * found.bound,
        "conversions": conversions(name, found.odd, found.usual),
    }
    many = len(found.odd) >= max(_FEWEST_ROWS, _LEAST_SHARE * (len(found.odd) + len(found.usual)))
    return MIXED_SCALES.found((name,), details, None if many else "note")


def _by_size(name: str, sizes: np.ndarray, split: int) -> _Scales | None:
    """The two sides of that split of the sorted logarithms, if they look like two units."""
    low, high = sizes[:split], sizes[split:]
    odd, usual = (low, high) if len(low) < len(high) else (high, low)
    if _is_another_scale(odd, usual) and (
        conversions(name, odd, usual) or high[0] - low[-1] > math.log(_SURE_RATIO)
    ):
        return _Scales(odd, usual, _bound(low, high))
    return None


def _by_decimals(values: np.ndarray) -> _Scales | None:
    """Small values with decimals among large whole ones: each unit is written in its own way.

    A laboratory that gives so many digits drops its decimals too, but at one value for everyone.
    """
    low, high = np.log(values[values % 1 > 0]), np.log(values[values % 1 == 0])
    odd, usual = (low, high) if len(low) < len(high) else (high, low)
    shift, spread = np.median(high) - np.median(low), _spread(usual)
    among = np.count_nonzero((high > np.median(low)) & (high < low[-1]))
    overlap = among and scipy.special.betainc(among, len(low) // 2 + 1, _WHOLE) < _BY_CHANCE
    if not (overlap and _are_apart(shift, usual) and _are_alike(odd, spread)):
        return None
    middle = math.exp((np.median(low) + np.median(high)) / 2)
    return _Scales(odd, usual, float(f"{middle:.2g}"))


def second_scale_bound(values: np.ndarray) -> float | None:
    """A round value between two scales, if these positive values lie on two."""
    sizes = np.sort(np.log(values))
    split = int(_best_splits(sizes[None])[0])
    low, high = sizes[:split], sizes[split:]
    return _bound(low, high) if split and _is_another_scale(*sorted((low, high), key=len)) else None


def _best_splits(sizes: np.ndarray) -> np.ndarray:
    """For each sorted row, how many values lie in the lower of two groups; 0 if one fits as well.

    The groups are normal, with one variance (Kittler and Illingworth's threshold).
    """
    count = (~np.isnan(sizes)).sum(axis=1, keepdims=True)
    lower = np.arange(1, sizes.shape[1] + 1)
    with np.errstate(all="ignore"):
        centred = np.nan_to_num(sizes - np.nansum(sizes, axis=1, keepdims=True) / count)
        share = lower / count
        between = centred.cumsum(axis=1) ** 2 / (lower * (1 - share))
        within = np.maximum(1 - between / (centred**2).sum(axis=1, keepdims=True), 1e-12)
        gain = -np.log(within) / 2 + share * np.log(share) + (1 - share) * np.log(1 - share)
    gain = np.where((lower < count) & (count >= 20), np.nan_to_num(gain), 0)
    return np.where(gain.max(axis=1) > 0, gain.argmax(axis=1) + 1, 0)


def _spread(sizes: np.ndarray) -> float:
    """The standard deviation, by the quartiles."""
    return float(np.diff(np.quantile(sizes, (0.25, 0.75)))[0] / 1.349)


def _is_another_scale(odd: np.ndarray, usual: np.ndarray) -> bool:
    """Whether `odd` looks like another unit: it has the same spread, and a valley lies between."""
    spread, shift = _spread(usual), abs(np.median(odd) - np.median(usual))
    if not _are_apart(shift, usual):
        return False
    gap = max(odd.min() - usual.max(), usual.min() - odd.max())
    if gap > max(math.log(_CLEAR_GAP), _WELL_APART * spread):
        return len(odd) == 1 or odd[0] < odd[-1]  # one value is a laboratory's limit
    # The further apart the groups, the wider the valley, and so the more rows there are to count.
    middle, reach = (np.median(odd) + np.median(usual)) / 2, shift / (2 * _APART)
    valley = (np.abs(np.append(odd, usual) - middle) < reach).sum()
    peak = (np.abs(odd - np.median(odd)) < reach).sum()
    return _are_alike(odd, spread) and bool(peak - valley > 2.5 * math.sqrt(peak + valley))


def _are_apart(shift: float, usual: np.ndarray) -> bool:
    least = max(math.log(_LEAST_RATIO), _APART * _spread(usual))
    return len(np.unique(usual)) >= 10 and bool(shift >= least)


def _are_alike(odd: np.ndarray, spread: float) -> bool:
    return 0.4 * spread < _spread(odd) < 2 * spread


def _bound(low: np.ndarray, high: np.ndarray) -> float:
    """A round value between the two groups of logarithms."""
    middle = math.exp((low[-1] + high[0]) / 2)
    rounded = (float(f"{middle:.{digits}g}") for digits in range(2, 16))
    return next((each for each in rounded if low[-1] < math.log(each) < high[0]), middle)


def conversions(name: str, odd: np.ndarray, usual: np.ndarray) -> list[list[float]]:
    """The likeliest factors and addends that bring `odd` to `usual`, which are both logarithms."""
    ours, theirs = math.exp(np.median(usual)), math.exp(np.median(odd))
    if _BODY_HEAT[0] < min(ours, theirs) < _BODY_HEAT[1] and 93 < max(ours, theirs) < 108:
        return [[1.8, 32.0] if ours > theirs else [0.555556, -17.7778]]
    shift = abs(math.log(ours / theirs))
    slack = 0.15 + _spread(usual) * (0.5 + 3 / math.sqrt(len(odd)))
    named = [f for words, f in _FACTORS_BY_NAME.items() if re.search(words, name.lower())]
    # Nature, too, makes two humps that lie close, so those need a name that fits.
    clear = shift > min(math.log(_SURE_RATIO), _WELL_APART * _spread(usual))
    for factors in ((*named, *_POWERS), _FACTORS_BY_NAME.values() if clear else ()):
        misses = sorted((f not in named, abs(math.log(f) - shift), f) for f in factors)
        if near := [factor for _, miss, factor in misses if miss < slack][:2]:
            return [[f if ours > theirs else float(f"{1 / f:.6g}"), 0.0] for f in near]
    return []

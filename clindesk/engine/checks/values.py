"""Numbers that look like codes for "missing", or like measurements in another unit."""

from collections.abc import Iterator

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.findings import Finding
from clindesk.findings.about_setup import MIXED_SCALES, SUSPECT_VALUES
from clindesk.tables.parsing.words import name_words

_HIGH_CODES = (9, 88, 98, 99, 99.9, 777, 888, 998, 999, 999.9, 8888, 9998, 9999, 99999, 999999)
_LOW_CODES = (0, -1, -9, -88, -99, -999, -9999, -99999)
_AMOUNTS = frozenset(
    "dose doses dosage dosaggio pack packs cigarettes sigarette days giorni months mesi years anni "
    "duration durata".split()
)
_LEAST_JUMP = 5  # times, between two scales


def suspect_values(dataset: Dataset) -> Iterator[Finding]:
    lowest, highest = np.fmin.reduce(dataset.x, axis=0), np.fmax.reduce(dataset.x, axis=0)
    low, high = np.isin(lowest, _LOW_CODES), np.isin(highest, _HIGH_CODES)
    for position in np.flatnonzero(low | high):
        predictor = dataset.predictors[position]
        if predictor.levels:
            continue
        values = dataset.x[:, position]
        values = values[~np.isnan(values)]
        ends = ((low[position], lowest[position]), (high[position], highest[position]))
        for code in (float(value) for is_code, value in ends if is_code):
            if _stands_apart(code, values) or (
                code == 0 and _many_false_zeros(predictor.name, values)
            ):
                details = {"value": code, "rows": int((values == code).sum())}
                yield SUSPECT_VALUES.found((predictor.name,), details)


def _stands_apart(code: float, values: np.ndarray) -> bool:
    share = (values == code).mean()
    others = values[~np.isin(values, (code, *_HIGH_CODES[5:], *_LOW_CODES[4:]))]  # a second code
    if len(others) < 10:
        return False
    low, high = others.min(), others.max()
    if code == -1:  # a scale may well run from -1, and "no" may be -1 where "yes" is 1
        return bool((low > 0 and high > 1) or (low == 0 and high > 4 and share < 0.25))
    if code < 0:
        return bool(low >= 0 and high > max(low, 1)) or low - code > 3 * (high - low) > 0
    if code > 0:
        return bool(code - high > max(2, 0.5 * (high - low)) * (2 if code < 90 else 1))
    # A true zero has neighbours; a blood pressure or a cholesterol of zero has none.
    lower, middle, upper = np.quantile(others, (0.25, 0.5, 0.75))
    many_values = len(np.unique(others)) > 10
    return bool(
        share < 0.25 and many_values and low > 0.15 * middle and lower > 1.5 * (upper - lower)
    )


def _many_false_zeros(name: str, values: np.ndarray) -> bool:
    """Such as an insulin that was not measured: many zeros, and hardly a value near them.

    A dose looks the same where many went untreated, and only its name tells it apart.
    """
    others = values[values > 0]
    distinct = np.unique(others)
    if len(distinct) < 20 or len(others) > 0.95 * len(values) or name_words(name) & _AMOUNTS:
        return False
    tenth, middle = np.quantile(others, (0.1, 0.5))
    clear_of_zero = tenth > 0.35 * middle or distinct[0] > 0.18 * middle
    return bool(clear_of_zero and distinct[0] > max(0.08 * middle, 2 * np.diff(distinct).min()))


def mixed_scales(dataset: Dataset, file_rows: np.ndarray) -> Iterator[Finding]:
    """Such as 8.1 among white cell counts of about 8,000. Near zero any value could do that."""
    x = dataset.x
    ordered = np.sort(x, axis=0)
    jumps = ((ordered[:-1] > 0) & (ordered[1:] / _LEAST_JUMP >= ordered[:-1])).any(axis=0)
    for position in np.flatnonzero(jumps & (ordered[0] >= 0)):
        predictor, values = dataset.predictors[position], x[:, position]
        measured = np.flatnonzero((values > 0) & ~np.isin(values, _HIGH_CODES[5:]))
        if predictor.levels or len(measured) < 20:
            continue
        sizes = np.log10(values[measured])
        if (odd := _on_another_scale(sizes)).any():
            details = {
                "rows": int(odd.sum()),
                "times": float(10 ** (np.median(sizes[odd]) - np.median(sizes[~odd]))),
                "first": int(file_rows[dataset.rows[measured[odd][0]]]),
            }
            yield MIXED_SCALES.found((predictor.name,), details)


def _on_another_scale(sizes: np.ndarray) -> np.ndarray:
    """The smaller side of the widest gap, if that is wide beside the spread of the larger."""
    ordered = np.sort(sizes)
    gaps = np.diff(ordered)
    at = int(gaps.argmax())
    if gaps[at] < np.log10(_LEAST_JUMP):
        return np.zeros(len(sizes), bool)
    odd = (sizes > ordered[at]) == (2 * at >= len(sizes))
    lower, upper = np.quantile(sizes[~odd], (0.25, 0.75))
    return odd & (gaps[at] > 6 * (upper - lower) and len(np.unique(sizes[~odd])) >= 10)

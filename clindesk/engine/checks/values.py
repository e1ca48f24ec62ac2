"""Numbers that look like codes for "missing"."""

from collections.abc import Iterable, Iterator

import numpy as np

from clindesk.findings import Finding
from clindesk.findings.about_setup import SUSPECT_VALUES
from clindesk.tables.parsing.words import name_words
from clindesk.tables.table import Column

LONG_CODES = (777, 888, 997, 998, 999, 999.9, 7777, 8888, 9998, 9999, 99999, 999999)
_HIGH_CODES = (9, 77, 88, 98, 99, 99.9, *LONG_CODES)
_LOW_CODES = (0, -1, -9, -88, -99, -999, -9999, -99999)
_AMONG_VALUES = (99, 999, 9999, -9, -99, -999)  # looked for even where true values lie beyond them
_AMOUNTS = frozenset(
    "dose doses dosage dosaggio pack packs cigarettes sigarette days giorni months mesi years anni "
    "duration durata time tempo".split()
)
_FEW_ROWS = 0.01  # a doubtful code in a smaller share of the rows changes no answer


def suspect_values(columns: Iterable[Column]) -> Iterator[Finding]:
    """One finding for each code in each column. No outcome is looked at."""
    numbers = [column for column in columns if column.kind == "number"]
    for start in range(0, len(numbers), 256):
        x = np.array([column.values for column in numbers[start : start + 256]])
        lowest, highest = np.fmin.reduce(x, axis=1), np.fmax.reduce(x, axis=1)
        low, high = np.isin(lowest, _LOW_CODES), np.isin(highest, _HIGH_CODES)
        inside = np.isin(x, _AMONG_VALUES).sum(axis=1) > 2
        own_low, own_high = _own_code_below(x, lowest), _own_code_above(x, highest)
        low, high = low | own_low, high | own_high
        for at in np.flatnonzero(low | high | inside):
            ends = [*([lowest[at]] if low[at] else []), *([highest[at]] if high[at] else [])]
            codes = dict.fromkeys(map(float, (*ends, *(_AMONG_VALUES if inside[at] else ()))))
            yield from _judged(numbers[start + at].name, x[at][~np.isnan(x[at])], codes)


def _own_code_below(x: np.ndarray, lowest: np.ndarray) -> np.ndarray:
    """For each row of `x`, whether its only negative value is a whole one that recurs."""
    rows = (x == lowest[:, None]).sum(axis=1)
    return (lowest % 1 == 0) & (rows > 2) & (rows == (x < 0).sum(axis=1))


def _own_code_above(x: np.ndarray, highest: np.ndarray) -> np.ndarray:
    """For each row of `x`, whether its highest value recurs, far above a measurement's others."""
    is_top = x == highest[:, None]
    others = np.sort(np.where(is_top, np.nan, x), axis=1)
    top = np.fmax.reduce(others, axis=1)
    is_measured = (np.diff(others, axis=1) > 0).sum(axis=1) >= 10  # doses and titres do leap
    return is_measured & (is_top.sum(axis=1) > 2) & (highest - top > 2 * (top - others[:, 0]))


def _judged(name: str, values: np.ndarray, codes: Iterable[float]) -> Iterator[Finding]:
    for code in codes:
        rows = int((values == code).sum())
        others = values[~np.isin(values, (code, *_second_codes(code)))]
        if not rows or len(others) < 10:
            continue
        apart = _stands_apart(code, others, rows / len(values))
        if apart or (_many_false_zeros(name, values) if code == 0 else _piles_up(code, values)):
            plain = apart and _is_plain(code, others, rows)
            matters = plain or rows >= _FEW_ROWS * len(values) or (apart and abs(code) > 500)
            details = {"value": code, "rows": rows, "plain": plain, "slight": not matters}
            if not (plain or code <= 0 or code in LONG_CODES):
                details["may_be_real"] = True  # and so, if rare, some patient's own measurement
            yield SUSPECT_VALUES.found((name,), details)


def _second_codes(code: float) -> tuple[float, ...]:
    """The codes that may stand beside this one, as 98 for "refused" does beside 99."""
    return (*LONG_CODES, *_LOW_CODES[3:], *((77, 88, 98) if code == 99 else ()))


def _stands_apart(code: float, others: np.ndarray, share: float) -> bool:
    low, high = others.min(), others.max()
    if code == -1 or (code < 0 and code not in _LOW_CODES):
        # a scale may well run from -1, and "no" may be -1 where "yes" is 1
        return bool((low > 0 and high > 1) or (low == 0 and high > 4 and share < 0.25))
    if code < 0:
        return bool(0 <= low < high or low - code > 3 * (high - low) > 0)
    if code > 0:
        return bool(code - high > max(2, 0.5 * (high - low)) * (2 if code < 90 else 1))
    # A true zero has neighbours; a blood pressure or a cholesterol of zero has none.
    distinct = np.unique(others)
    if len(distinct) <= 10 or share >= 0.25 or low <= 3 * np.diff(distinct).min():
        return False
    lower, middle, upper = np.quantile(others, (0.25, 0.5, 0.75))
    return bool(low > 0.15 * middle and lower > 1.5 * (upper - lower))


def _is_plain(code: float, others: np.ndarray, rows: int) -> bool:
    """Whether a code that stands apart can be nothing else. A 0 or a -1 always can."""
    if code not in (*_LOW_CODES, *_HIGH_CODES):  # such as 555, or a laboratory's upper limit
        return False
    if code <= 0:
        return code < -1
    far = code - others.max() > 2 * np.ptp(others)
    return bool((far and (rows > 1 or code >= 99)) or (rows > 2 and code in LONG_CODES))


def _piles_up(code: float, values: np.ndarray) -> bool:
    """Whether it is several times as common as any of the values nearest to it."""
    distinct, counts = np.unique(values, return_counts=True)
    if code not in _AMONG_VALUES or len(distinct) < 20:
        return False
    own, *near = counts[np.argsort(np.abs(distinct - code))[:11]]
    return bool(own > 2 + max(3 * np.mean(near), 2 * max(near)))


def _many_false_zeros(name: str, values: np.ndarray) -> bool:
    """Whether zeros stand for "not measured": there are many, and hardly a value near them.

    A dose looks the same where many went untreated, and only its name tells it apart.
    """
    others = values[values > 0]
    distinct = np.unique(others)
    if len(distinct) < 20 or len(others) > 0.95 * len(values) or name_words(name) & _AMOUNTS:
        return False
    tenth, middle = np.quantile(others, (0.1, 0.5))
    clear_of_zero = tenth > 0.35 * middle or distinct[0] > 0.18 * middle
    return bool(clear_of_zero and distinct[0] > max(0.08 * middle, 3 * np.diff(distinct).min()))

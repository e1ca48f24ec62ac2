"""Categories: which spellings are one, their order, and which look like slips."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import permutations

import numpy as np

from clindesk.tables.parsing.words import SYNONYMS, level_key
from clindesk.tables.table import Column, number_label

_DIGITS = re.compile(r"([0-9]{1,30})")
_SIGNED = re.compile(r"-?[0-9]{1,30}(\.[0-9]+)?")
_GENOTYPE = re.compile(r"([A-Za-z])(?i:\1)")
# Digits, signs, single letters and Roman numerals tell grades and types apart.
_GRADING = re.compile(r"\d+|[<>≤≥=+]|-(?!\w)|\b(?:[ivx]+[a-c]?|\w)\b")
_MOST_COMPARED = 60


def natural_order(label: str) -> tuple[object, ...]:
    """A sort key: numbers by value, then text alphabetically, with "type 2" before "type 10"."""
    if _SIGNED.fullmatch(label):
        return 0, float(label), label
    parts: list = _DIGITS.split(level_key(label))
    parts[1::2] = map(int, parts[1::2])
    return 1, parts, label


def encode(
    labels: Sequence[str], order: Callable[[str], object] | None = natural_order
) -> tuple[tuple[str, ...], np.ndarray]:
    """The levels in order, and each label's position among them: NaN for an empty label."""
    levels = tuple(sorted(set(labels) - {""}, key=order))  # type: ignore[arg-type]
    position = {level: float(at) for at, level in enumerate(levels)} | {"": np.nan}
    return levels, np.fromiter(map(position.__getitem__, labels), float, len(labels))


def encode_numbers(values: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each value's position among the distinct values, and their labels."""
    distinct, positions = np.unique(values, return_inverse=True)
    distinct = distinct[~np.isnan(distinct)]
    if (distinct % 1 == 0).all() and (abs(distinct) < 1e18).all():
        labels = tuple(map(str, distinct.astype(np.int64).tolist()))
        return np.where(np.isnan(values), np.nan, positions), labels
    # Values that differ beyond the digits of a label are one level.
    levels, merged = encode([*map(number_label, distinct.tolist()), ""], order=float)
    return merged[positions], levels


def unify_spellings(
    labels: list[str], counts: np.ndarray, preferred: tuple[str, ...]
) -> tuple[list[str], dict[str, list[str]]]:
    """Each label in its commonest spelling, and the spellings that each such label took in."""
    keys = set(map(level_key, labels))
    if len(keys) == len(labels) and not (preferred or keys <= {"true", "false", ""}):
        return labels, {}
    totals: Counter[str] = Counter()
    for label, count in zip(labels, counts.tolist(), strict=True):
        totals[label] += count
    del totals[""]
    groups: dict[str, list[str]] = {}
    for label in sorted(totals, key=lambda label: (-totals[label], label)):
        groups.setdefault(level_key(label), []).append(label)
    if len(groups) == 1 and len(totals) > 1 and all(map(_GENOTYPE.fullmatch, totals)):
        return labels, {}
    fixed = {level_key(level): level for level in preferred}
    if groups.keys() <= {"true", "false"}:
        fixed = {"true": "TRUE", "false": "FALSE"} | fixed
    winner = {
        label: label if label in preferred else fixed.get(key, group[0])
        for key, group in groups.items()
        for label in group
    }
    merged = {winner[group[0]]: group for group in groups.values() if len(group) > 1}
    return [winner.get(label, "") for label in labels], merged


def near_misses(column: Column) -> list[list[str]]:
    """Pairs of a category and the commoner one that it may stand for."""
    if column.kind != "category" or not 2 < len(column.levels) <= _MOST_COMPARED:
        return []
    present = column.present.astype(int)
    counts = np.bincount(present, minlength=len(column.levels)).tolist()
    keys = [level_key(level) for level in column.levels]
    bare = [re.sub(r"[\s._'’]|-(?=[^\W\d])", "", key) for key in keys]
    meant: dict[str, str] = {}
    for rare, common in permutations(sorted(range(len(keys)), key=lambda at: -counts[at]), 2):
        if (counts[rare], common) > (counts[common], rare) or keys[rare] == keys[common]:
            continue
        pair = {keys[rare], keys[common]}
        if (
            (bare[rare] == bare[common] and not _DIGITS.search(bare[rare]))
            or any(pair <= synonyms for synonyms in SYNONYMS)
            or (4 * counts[rare] <= counts[common] and _is_slip(keys[rare], keys[common]))
        ):
            meant.setdefault(column.levels[rare], column.levels[common])
    return [[rare, common] for rare, common in meant.items()]


def lone_value(column: Column) -> str:
    """The column's only value, if it could be a tick: not a measurement, nor itself a no."""
    present = column.present
    if column.kind not in ("number", "category") or not len(present) or np.ptp(present):
        return ""
    label = column.label(present[0])
    is_tick = label == "1" if column.kind == "number" else level_key(label) not in SYNONYMS[1]
    return label if is_tick else ""


def _is_slip(typed: str, meant: str) -> bool:
    """One letter wrong, added, dropped or swapped; but "atypical" is no slip for "typical"."""
    short, long = sorted((typed, meant), key=len)
    if len(long) - len(short) > 1 or len(meant) < 3 or long == "a" + short:
        return False
    at = next((i for i, sign in enumerate(short) if sign != long[i]), len(short))
    if len(short) < len(long):
        close = short[at:] == long[at + 1 :]
    else:
        swapped = short[:at] + short[at : at + 2][::-1] + short[at + 2 :]
        close = swapped == long or (len(long) > 3 and short[at + 1 :] == long[at + 1 :])
    return close and _GRADING.findall(typed) == _GRADING.findall(meant)

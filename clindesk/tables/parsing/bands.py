"""Categories that hold numbers, such as <2 cm, 2–5 cm and >5 cm, in the order of those numbers."""

import math
import re
from collections.abc import Sequence
from itertools import takewhile

from clindesk.tables.parsing.numbers import HAS_DIGIT
from clindesk.tables.parsing.words import SYNONYMS, level_key, unit_key

_MOST_BANDS = 100
_MOST_UNNUMBERED = 2  # such as "none" and "unknown"
_AMOUNT = re.compile(r"((?<![\w%])-)?(?:([1-9]\d{0,2}(?:[.,]\d{3})+)(?!\d)|(\d*[.,]?\d+))")
# What stands before or after the first number, and where that puts the band beside the number.
_SIDES = (
    (-1, re.compile(r"(?:≤|<=|=<|up to|fino a) ?#|#\D*or (?:less|fewer|under|below|younger)")),
    (-2, re.compile(r"(?:<|under|below|(?:less|fewer|younger) than|meno di|sotto i?) ?#")),
    (1, re.compile(r"(?:≥|>=|=>|at least|almeno) ?#|# ?\+|#\D*(?:or|and) (?:more|over|above|old)")),
    (2, re.compile(r"(?:>|over|above|(?:more|greater|older) than|piu di|oltre i?) ?#")),
    (0, re.compile(r"#\D{0,8}(?:-|–|to|a) ?[<≤]? ?-?[\d.]")),
)
_NOTHING = SYNONYMS[1] | {"none", "never", "zero", "nessuno", "nessuna", "mai", "absent"}
_SIZES = {"hours": 1 / 24, "days": 1, "weeks": 7, "months": 365.25 / 12, "years": 365.25}
_SIZES |= {"mm": 1, "cm": 10, "μg": 0.001, "mg": 1, "g": 1000, "kg": 1e6, "ml": 1, "l": 1000}


def by_their_numbers(levels: Sequence[str]) -> tuple[list[str], bool]:
    """The levels in rising order if they are amounts, else as given; and whether they are bands."""
    if len(levels) > _MOST_BANDS or not HAS_DIGIT("".join(levels)):
        return list(levels), False
    keys = {level: level_key(level).replace("−", "-") for level in levels}
    numbered = {level: key for level, key in keys.items() if _AMOUNT.search(key)}
    if len(numbered) < max(2, len(levels) - _MOST_UNNUMBERED):
        return list(levels), False
    texts = _without_shared_name(numbered)
    amounts = {level: found for level, text in texts.items() if (found := _AMOUNT.search(text))}
    sides = {level: _side(found) for level, found in amounts.items()}
    are_bands = any(side is not None for side in sides.values())
    are_amounts = len(texts) == len(levels) and not any(each.start() for each in amounts.values())
    if len(amounts) < len(texts) or not (are_bands or are_amounts):
        return list(levels), False
    sizes = {level: _unit_size(found) for level, found in amounts.items()}
    in_units = all(sizes.values())

    def place(level: str) -> tuple[float, int]:
        if level not in amounts:
            return -math.inf if keys[level] in _NOTHING else math.inf, 0
        return _value(amounts[level]) * (sizes[level] if in_units else 1), sides[level] or 0

    others = (key for level, key in keys.items() if level not in amounts)
    return sorted(levels, key=place), are_bands and _NOTHING.issuperset(others)


def _without_shared_name(keys: dict[str, str]) -> dict[str, str]:
    """The levels without a name that all begin with, as in "HbA1c <7": its digits are no amount."""
    places = zip(*(key.split(" ")[:-1] for key in keys.values()), strict=False)
    shared = list(takewhile(lambda words: len(set(words)) == 1 and words[0][0].isalpha(), places))
    return {level: key.split(" ", len(shared))[-1] for level, key in keys.items()}


def _value(amount: re.Match[str]) -> float:
    minus, thousands, plain = amount.groups("")
    return float(minus + (re.sub("[.,]", "", thousands) or plain.replace(",", ".")))


def _side(amount: re.Match[str]) -> int | None:
    """Which side of the amount a band lies on. None for a lone amount, which is no band."""
    outline = f"{amount.string[: amount.start()]}#{amount.string[amount.end() :]}"
    return next((side for side, spelling in _SIDES if spelling.search(outline)), None)


def _unit_size(amount: re.Match[str]) -> float:
    """The size of the first unit after it, so that 6 months come before 1 year; 0 with none."""
    units = map(unit_key, re.findall(r"[^\W\d]+", amount.string[amount.end() :]))
    return _SIZES.get(next(filter(None, units), ""), 0)

"""Numbers as people write them. The decimal mark is decided for a whole column."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np

from clindesk.tables.parsing.words import narrowed, unit_key
from clindesk.text import InputError, compact, decimal_mark, mark

_NUMBER = re.compile(
    r"(?P<limit><=?|>=?|[≤≥])? ?(?P<currency>[€$£])? ?(?P<sign>[+-]?) ?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,']| (?=[0-9]{3}(?![0-9])))*)"
    r"(?P<exponent>[eE][+-]?[0-9]{1,3})? ?(?P<unit>.*)"
)
_SIGNS = str.maketrans("−–’", "--'")
# A laboratory's mark on an abnormal result. A bare H or L may be a unit, so the column decides.
_FLAG = re.compile(r" ?(?:[*↑↓]{1,3}|\([HL]\)|(?<=[\d ])(?:HH|LL)|(?<=[^\d ]) [HL])$")
_LONGEST = 80
_LARGEST = 1e100  # squares and sums of larger values would overflow later
_SMALLEST = 1e-250  # smaller values count as 0: an effect for each unit of them would overflow
_LIMIT_SIDE = {"<": -1, "<=": -2, "≤": -2, ">": 1, ">=": 2, "≥": 2}
_OTHER = {".": ",", ",": "."}


def _spelling(decimal: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{_OTHER[decimal]}' ])\d{{3}}(?:\1\d{{3}})*"
    return re.compile(rf"(?:{grouped}|\d*)(?:[{decimal}]\d*)?")


_SPELLING = {mark: _spelling(mark) for mark in _OTHER}
_PLAIN = {
    mark: re.compile(rf"-?[0-9]{{1,30}}(?:[{mark}][0-9]{{1,30}})?").fullmatch for mark in _OTHER
}
_ODD = {mark: re.compile(rf"[^0-9{mark}\-\0][^\0]*") for mark in _OTHER}
HAS_DIGIT = re.compile(r"\d").search
# In cells joined by NUL: a number whose mark cannot be separating thousands.
_SURELY_DECIMAL = {
    mark: re.compile(rf"\0[<>-]?(?:(?:0|\d{{4,}})[{mark}]\d+|\d+[{mark}](?:\d\d?|\d{{4,}}))%?\0")
    for mark in _OTHER
}


class Number(NamedTuple):
    with_point: float  # NaN if the cell cannot be read with a decimal point
    with_comma: float
    limit: str
    unit: str

    @property
    def value(self) -> float:
        """The number read with a decimal point, unless only a comma makes sense."""
        return self.with_comma if math.isnan(self.with_point) else self.with_point


def typed_value(text: str, column: str, unit: str = "", example: float = 12.5) -> float:
    """A number that the user typed for a column. Raises `InputError` unless it has one reading."""
    number = parse_number(text)
    if number is None or (number.unit and unit_key(number.unit) != unit_key(unit)):
        raise InputError(
            mark("“{text}” in “{column}” is not a plain number. Type one such as {example}."),
            text=text,
            column=column,
            example=compact(example),
        )
    readings = {value for value in (number.with_point, number.with_comma) if not math.isnan(value)}
    if len(readings) > 1 and decimal_mark() not in text:
        low, high = sorted(readings, key=abs)
        raise InputError(
            mark("“{text}” in “{column}” could be {low} or {high}. Type it in one of those ways."),
            text=text,
            column=column,
            low=compact(low, 15),
            high=compact(high, 15),
        )
    return min(readings, key=abs)


def parse_number(text: str) -> Number | None:
    """A cell as a number with any unit or limit sign; None if it is no number."""
    if len(text) > _LONGEST:
        return None
    if not text.isascii():
        text = narrowed(text).translate(_SIGNS)
    match = _NUMBER.fullmatch(text)
    if not match or (match["unit"] and not unit_key(match["unit"])):
        return None
    point, comma = _value(match, "."), _value(match, ",")
    if math.isnan(point) and math.isnan(comma):
        return None
    return Number(point, comma, match["limit"] or "", match["unit"] or match["currency"] or "")


def _value(match: re.Match[str], decimal: str) -> float:
    spelling = _SPELLING[decimal].fullmatch(match["digits"])
    # Nobody writes thousands separators together with an exponent.
    if not spelling or (spelling[1] and match["exponent"]):
        return math.nan
    digits = match["digits"].replace(spelling[1] or " ", "").replace(",", ".")
    value = float(match["sign"] + digits + (match["exponent"] or ""))
    return value * (abs(value) > _SMALLEST) if abs(value) < _LARGEST else math.nan


def shows_decimal(joined_texts: str, mark: str) -> bool:
    return mark in joined_texts and bool(_SURELY_DECIMAL[mark].search(f"\0{joined_texts}\0"))


@dataclass
class Numbers:
    """A column's entries (its texts, then its stored numbers) read as numbers."""

    values: np.ndarray  # NaN where the entry is not a number
    marks: set[str] = field(default_factory=set)  # the decimal marks met
    limits: dict[int, int] = field(default_factory=dict)  # entry → the side its true value is on
    units: dict[int, str] = field(default_factory=dict)
    flagged: list[int] = field(default_factory=list)  # entries such as 6,1*
    doubtful: list[int] = field(default_factory=list)  # entries read by a guess
    guess: str = ""  # the decimal mark guessed for them


def read_numbers(
    texts: list[str], stored: np.ndarray, chosen: str | None, file_mark: Callable[[], str | None]
) -> Numbers:
    """A column's numbers. `chosen` is the user's decimal mark; `file_mark` gives the file's."""
    numbers = Numbers(np.full(len(texts) + len(stored), np.nan))
    if len(stored):
        stored = np.where(abs(stored) <= _SMALLEST, 0, stored)
        numbers.values[len(texts) :] = np.where(abs(stored) < _LARGEST, stored, np.nan)
    two_way: dict[int, Number] = {}
    for entry in _read_plain(texts, numbers, chosen):
        text = texts[entry]
        flag = _FLAG.search(text, max(0, len(text) - 4))
        number = parse_number(text[: flag.start()] if flag else text)
        if number is None:
            continue
        if flag:
            numbers.flagged.append(entry)
        if number.limit:
            numbers.limits[entry] = _LIMIT_SIDE[number.limit]
        if number.unit:
            numbers.units[entry] = number.unit
        point, comma = number[:2]
        if math.isnan(point) or math.isnan(comma):
            numbers.marks.add("," if math.isnan(point) else ".")
        elif point != comma:
            two_way[entry] = number
            continue
        numbers.values[entry] = comma if math.isnan(point) else point
    if two_way:
        _settle(two_way, numbers, chosen, file_mark)
    return numbers


def _read_plain(texts: list[str], numbers: Numbers, chosen: str | None) -> list[int]:
    """Read the ordinary cells in bulk, and give the entries that need a closer look."""
    joined = "\0".join(texts)
    if not HAS_DIGIT(joined):
        return []
    mark = "," if joined.count(",") > joined.count(".") else "."
    settled = mark not in joined
    if chosen in (None, mark) and shows_decimal(joined, mark):
        numbers.marks.add(mark)
        settled = True
    spelt = joined.replace(",", ".").split("\0") if mark == "," else texts
    values = numbers.values[: len(texts)]
    if settled and max(map(len, texts)) <= _LONGEST:
        odd = _odd_entries(joined, mark) + ([] if texts[0] else [0])
        blanked = spelt.copy()
        for entry in odd:
            blanked[entry] = "nan"
        # Digits and signs that still make no number, as in 2024-01-31, are sorted out below.
        with suppress(ValueError):
            values[:] = np.fromiter(map(float, blanked), float, len(blanked))
            return odd
    plain = [bool(_PLAIN[mark](text)) and (settled or mark not in text) for text in texts]
    is_plain = np.array(plain, bool)
    values[is_plain] = list(map(float, compress(spelt, plain)))
    return np.flatnonzero(~is_plain).tolist()


def _odd_entries(joined: str, mark: str) -> list[int]:
    """The cells with anything but digits, the decimal mark and a minus."""
    entries, entry, position = [], 0, 0
    for match in _ODD[mark].finditer(joined):
        entry += joined.count("\0", position, match.start())
        position = match.start()
        entries.append(entry)
    return entries


def _settle(
    two_way: dict[int, Number],
    numbers: Numbers,
    chosen: str | None,
    file_mark: Callable[[], str | None],
) -> None:
    """Decide cells such as 1,234, and note whether that took a guess."""
    readings = {
        ".": np.array([number.with_point for number in two_way.values()]),
        ",": np.array([number.with_comma for number in two_way.values()]),
    }
    mark, sure = (chosen, True) if chosen else _weigh(readings, numbers, file_mark)
    numbers.values[list(two_way)] = readings[mark]
    numbers.marks.add(mark)
    if not sure:
        numbers.doubtful, numbers.guess = list(two_way), mark


def _weigh(
    readings: dict[str, np.ndarray], numbers: Numbers, file_mark: Callable[[], str | None]
) -> tuple[str, bool]:
    """The likelier mark, from the column's other cells, their size, and the rest of the file."""
    has_point = abs(readings["."]) < abs(readings[","])
    written = "." if 2 * has_point.sum() >= len(has_point) else ","
    both_written = has_point.any() and not has_point.all()
    others = abs(numbers.values[abs(numbers.values) > 0])
    by_size = None
    # A lone whole number, which may be a code such as 999, says little about the rest.
    if len(others) > 1 or 4 * len(others) >= len(has_point):
        typical = np.median(np.log(others))
        by_size = min(readings, key=lambda m: abs(np.log(abs(readings[m])) - typical).mean())
    in_column = next(iter(numbers.marks)) if len(numbers.marks) == 1 else None
    expected = in_column if numbers.marks else file_mark()
    # Thousands are the bolder reading, so the size of the other values must bear them out.
    sure = expected is not None and (
        by_size == expected or (expected == written and (by_size is None or bool(in_column)))
    )
    outweighed = len(others) > 2 and not in_column
    likelier = written if expected == written and not outweighed else by_size or expected or written
    return likelier, sure and not both_written

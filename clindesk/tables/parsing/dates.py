"""Dates in the usual spellings. The order of day and month is decided for a whole column."""

import datetime
import re
from dataclasses import dataclass, field
from itertools import pairwise

from clindesk.tables.cleaning.recipe import DateOrder
from clindesk.tables.parsing.words import level_key
from clindesk.text import InputError, mark

_THIS_YEAR = datetime.date.today().year % 100
_PLANNED = _THIS_YEAR + 5  # a visit may be booked so far ahead
_WIDEST_GAP, _WIDEST_GAP_OF_BIRTHS = 8, 15  # years, between those of one generation

_MONTH_NAMES = (
    "january gennaio januar enero janvier",
    "february febbraio februar febrero fevrier",
    "march marzo marz mars",
    "april aprile abril avril",
    "may maggio mai mayo",
    "june giugno juni junio juin",
    "july luglio juli julio juillet",
    "august agosto aout",
    "september settembre septiembre septembre sept",
    "october ottobre oktober octubre octobre",
    "november novembre noviembre",
    "december dicembre dezember diciembre decembre",
)
_MONTHS = {
    spelling: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3])
    if spelling != "jui"
}
_TIME = (
    r"(?:(?:t|,? |:)(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|[+-]\d\d(?::?\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_SPELLINGS = tuple(
    re.compile(spelling + _TIME, re.ASCII)
    for spelling in (
        r"(?P<year>\d{4})(?P<gap>[-/.])(?P<month>\d\d?|[a-z]{3})(?P=gap)(?P<day>\d\d?)",
        rf"(?P<first>\d\d?)(?P<gap>[-/.]) ?(?P<then>\d\d?)(?P=gap) ?{_YEAR}",
        rf"{_DAY}\.?[-/ ]?(?P<month>[a-z]{{3,10}})\.?,?[-/ ]?{_YEAR}",
        rf"(?P<month>[a-z]{{3,10}})\.?[- ]{_DAY},?[- ]{_YEAR}",
        r"(?P<month>\d\d?|[a-z]{3,10})[-/ ](?P<year>(?:19|20)\d\d)",
        r"(?P<month>[a-z]{3,4})\.?-(?P<year>\d\d)",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
    )
)
_SURE_ISO = re.compile(r"(?:19|20)\d\d-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])", re.ASCII).fullmatch
_SWAPPABLE = re.compile(r"\d{4}-\d\d-(?:0\d|1[0-2])")
_LEAST_FOR_A_PATTERN = 6  # different dates: fewer may fall so by chance


def parse_date(text: str, pivot: int = _PLANNED) -> tuple[str, str]:
    """The date in ISO form, read day first and read month first; "" where that is no date.

    A year of two digits is 20xx up to `pivot`, and 19xx above it.
    """
    if _SURE_ISO(text):
        return text, text
    if 6 <= len(text) <= 40:
        key = level_key(text)
        for spelling in _SPELLINGS:
            if match := spelling.fullmatch(key):
                parts = match.groupdict()
                if "first" not in parts:
                    return (_iso(parts, parts["month"], parts.get("day"), pivot),) * 2
                first, then = parts["first"], parts["then"]
                return _iso(parts, then, first, pivot), _iso(parts, first, then, pivot)
    return "", ""


def iso_date(typed: str) -> str:
    """A date that the user typed, in ISO form. Raises `InputError` unless it has one reading."""
    readings = set(parse_date(typed.strip())) - {""}
    if len(readings) != 1:
        raise InputError(
            mark("“{text}” is not a clear date. Type one such as 2024-01-31."), text=typed
        )
    return readings.pop()


def _iso(parts: dict[str, str], month: str, day: str | None, pivot: int) -> str:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year <= pivot else 1900
    hour, minute, second = (int(parts[unit] or 0) for unit in ("hour", "minute", "second"))
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"] == "pm")
    month_number = int(month) if month.isdigit() else _MONTHS.get(month, 0)
    try:
        moment = datetime.datetime(year, month_number, int(day or 1), hour, minute, second)
    except ValueError:
        return ""
    iso = moment.isoformat(" ").removesuffix(" 00:00:00")
    return "" if year < 1800 else iso if day else iso[:7]


def date_from_number(value: float) -> str:
    """The date of 20240131, or of a spreadsheet's count of days from 1913 to 2064; otherwise ""."""
    if 5_000 <= value <= 60_000:
        moment = datetime.datetime(1899, 12, 30) + datetime.timedelta(seconds=round(value * 86400))
        return moment.isoformat(" ").removesuffix(" 00:00:00")
    if 1900_00_00 < value < 2100_00_00 and value == int(value):
        digits = str(int(value))
        return parse_date(f"{digits[:4]}-{digits[4:6]}-{digits[6:]}")[0]
    return ""


@dataclass
class Dates:
    labels: list[str]  # "" where the text is not a date
    order: DateOrder
    doubtful: list[int] = field(default_factory=list)  # entries read by a guess
    restored: list[int] = field(default_factory=list)  # entries whose day and month were put back
    inferred_years: list[int] = field(default_factory=list)  # if their century is open to doubt


def read_dates(texts: list[str], chosen: DateOrder | None, of_birth: bool = False) -> Dates:
    readings = [parse_date(text) for text in texts]
    inferred = _settle_century(texts, readings, of_birth)
    day_first = sum(bool(day and not month) for day, month in readings)
    month_first = sum(bool(month and not day) for day, month in readings)
    order = chosen or ("month-first" if month_first > day_first else "day-first")
    dates = Dates(
        [reading[order == "month-first"] for reading in readings], order, inferred_years=inferred
    )
    if not chosen and bool(day_first) == bool(month_first):
        dates.doubtful = [
            entry for entry, (day, month) in enumerate(readings) if day and month and day != month
        ]
    if not chosen and bool(day_first) != bool(month_first):
        dates.restored = _swapped_by_a_spreadsheet(texts, readings)
        for entry in dates.restored:
            iso = dates.labels[entry]
            dates.labels[entry] = f"{iso[:5]}{iso[8:10]}-{iso[5:7]}{iso[10:]}"
    return dates


def _settle_century(texts: list[str], readings: list[tuple[str, str]], of_birth: bool) -> list[int]:
    """The years given with two digits, if open to doubt. Their readings are changed in place.

    Nobody is born in the future, and a column's years lie as close together as they can.
    """
    isos = enumerate(day or month for day, month in readings)
    short = {at: int(iso[2:4]) for at, iso in isos if iso and iso[:4] not in texts[at]}
    years, pivot = set(short.values()), _THIS_YEAR if of_birth else _PLANNED

    def in_full(pivot: int) -> list[int]:
        return sorted(year + (2000 if year <= pivot else 1900) for year in years)

    # A few slips must not take the others back a century.
    if 10 * sum(year > pivot for year in short.values()) > len(short):
        closest = min(range(pivot, -2, -1), key=lambda each: in_full(each)[-1] - in_full(each)[0])
        chain = in_full(closest)[: 1 + sum(closest < year <= pivot for year in years)]
        widest = _WIDEST_GAP_OF_BIRTHS if of_birth else _WIDEST_GAP
        if all(later - earlier <= widest for earlier, later in pairwise(chain)):
            pivot = closest
    for at, year in short.items():
        if pivot < year <= _PLANNED:
            readings[at] = parse_date(texts[at], pivot)
    doubtful = any(year <= _PLANNED + 10 and (of_birth or year > pivot) for year in years)
    return in_full(pivot) if doubtful else []


def _swapped_by_a_spreadsheet(texts: list[str], readings: list[tuple[str, str]]) -> list[int]:
    """The entries that a spreadsheet swapped: it stores 01/03 as 3 January, and 13/03 as text.

    So no stored date has a day above 12, and no text could be read in both orders.
    """
    both_ways = [entry for entry, (day, month) in enumerate(readings) if day and month]
    dated = sum(map(any, readings))
    if dated < _LEAST_FOR_A_PATTERN or not all(_SWAPPABLE.match(texts[at]) for at in both_ways):
        return []
    return [entry for entry in both_ways if texts[entry][5:7] != texts[entry][8:10]]

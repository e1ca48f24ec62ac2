"""Numbers that a spreadsheet shows as dates, as it does the days between two dates."""

import re
from datetime import datetime, timedelta
from statistics import median

from clindesk.tables.parsing import words
from clindesk.tables.parsing.dates import read_dates
from clindesk.tables.parsing.units import stated_unit
from clindesk.tables.sheet import EXCEL_DAY_ONE

_EARLY_DATE = re.compile(r"^(?:1899|19[0-2]\d)[-/.]\w+[-/.]|[-/. ]\w+[-/., ]+(?:1899|19[0-2]\d)\b")
_CLOCK = re.compile(r"(\d\d):(\d\d):(\d\d)(?:\.\d+)?")
_ZERO = re.compile(r"0?0[-/.]0?1[-/.]1900|0?1[-/.]0?0[-/.]1900|1900-01-00")
_EXCELS_LEAP_DAY = datetime(1900, 3, 1)  # it counts a 29 February 1900, which never was
# In days: the most that the median may be, without and with a measurement's name; and any value.
_USUAL, _USUAL_IF_NAMED, _LARGEST = 3_650, 11_000, 20_000


def numbers_behind(name: str, texts: list[str], day_one: str) -> dict[int, float]:
    """Numbers by entry, if the dates lie in a spreadsheet calendar's first years. Else nothing."""
    sample = texts[:: len(texts) // 8 + 1] + texts[-1:]
    if max(map(len, sample), default=0) < len("1/1/1900") or not any(
        map(_EARLY_DATE.search, sample)
    ):
        return {}
    dates = read_dates(texts, None).labels
    days = {at: _days(iso, day_one) for at, iso in enumerate(dates) if len(iso) > len("1900-01")}
    named = words.name_words(name)
    measured = bool(named & words.MEASURE_WORDS or stated_unit(name, ""))
    if not days or max(days.values()) > _LARGEST or (named & words.BIRTH_WORDS and not measured):
        return {}
    most = _USUAL_IF_NAMED if measured and not named & words.DATE_WORDS else _USUAL
    # Databases write one such day for "no date".
    if median(days.values()) > most or (len(days) == 1 and named & words.DATE_WORDS):
        return {}
    clocks = {at: found for at, text in enumerate(texts) if (found := _CLOCK.fullmatch(text))}
    parts = {at: (int(c[1]) + int(c[2]) / 60 + int(c[3]) / 3600) / 24 for at, c in clocks.items()}
    if any(parts.values()) and len(parts) > len(days) and max(days.values()) < 32:
        return {}  # hours and minutes, of which some pass 24 hours
    return days | parts | {at: 0 for at, text in enumerate(texts) if _ZERO.fullmatch(text)}


def _days(iso: str, day_one: str) -> float:
    moment = datetime.fromisoformat(iso)
    leap_day = day_one == EXCEL_DAY_ONE and moment >= _EXCELS_LEAP_DAY
    return (moment - datetime.fromisoformat(day_one)) / timedelta(days=1) + 1 + leap_day

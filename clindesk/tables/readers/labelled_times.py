"""SPSS and Stata store dates and times as counts. A variable's format says of what."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta

Conversion = Callable[[float], datetime | timedelta | str]

_SPSS_START, _STATA_START = datetime(1582, 10, 14), datetime(1960, 1, 1)
_STATA_FORMAT = re.compile(r"%-?(?:t([cCdwmqh])|d)(.*)")
_SHOWS_A_DATE = re.compile(r"(?i:yy|dd|nn|mon|jjj)")


def _spss_moment(seconds: float) -> datetime:
    return _SPSS_START + timedelta(seconds=round(seconds))


def _stata_month(months: float) -> str:
    years, month = divmod(int(months), 12)
    return f"{1960 + years}-{month + 1:02}"


def _stata_week(weeks: float) -> datetime:
    years, week = divmod(int(weeks), 52)
    return datetime(1960 + years, 1, 1) + timedelta(weeks=week)


# A week, a quarter or a half-year stands for its first day or month.
_SPSS: dict[str, Conversion] = {
    **dict.fromkeys("DATE ADATE EDATE JDATE SDATE WKYR DATETIME YMDHMS".split(), _spss_moment),
    **dict.fromkeys(("MOYR", "QYR"), lambda seconds: _spss_moment(seconds).isoformat()[:7]),
    **dict.fromkeys(("TIME", "DTIME", "MTIME"), lambda seconds: timedelta(seconds=seconds)),
}
_STATA: dict[str, Conversion] = {
    "c": lambda milliseconds: _STATA_START + timedelta(seconds=round(milliseconds / 1000)),
    "d": lambda days: _STATA_START + timedelta(days=days // 1),
    "w": _stata_week,
    "m": _stata_month,
    "q": lambda quarters: _stata_month(3 * quarters),
    "h": lambda halves: _stata_month(6 * halves),
}


def with_times(cells: list, variable_format: str) -> list:
    """The cells as dates or durations, if the format is one of those."""
    convert = _conversion(variable_format)
    if convert is None:
        return cells

    def converted(cell: object) -> object:
        try:
            return convert(cell) if isinstance(cell, int | float) else cell
        except (OverflowError, ValueError):  # beyond the calendar: reported with the column
            return cell

    return list(map(converted, cells))


def _conversion(variable_format: str) -> Conversion | None:
    stata = _STATA_FORMAT.fullmatch(variable_format)
    if stata is None:
        return _SPSS.get(variable_format.rstrip("0123456789."))
    unit, display = (stata[1] or "d").lower(), stata[2]
    if unit == "c" and display and not _SHOWS_A_DATE.search(display):
        # Only the time of day is shown, but the count may hold a date all the same.
        return lambda count: (
            timedelta(milliseconds=count) if abs(count) < 1e10 else _STATA["c"](count)
        )
    return _STATA[unit]

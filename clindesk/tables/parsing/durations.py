"""Lengths of time, such as 1:20, which are read as minutes."""

import re
from statistics import median

from clindesk.tables.parsing.numbers import HAS_DIGIT

_WITH_COLONS = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d)(?:\.\d+)?)?")
# From 24 hours on, an xlsx cell formatted h:mm arrives as a date, and an ods cell in ISO form.
_AS_A_DATE = re.compile(r"1900-01-(\d\d)(?: (\d\d):(\d\d):(\d\d))?")
_ISO = re.compile(r"P(?:(\d{1,4})D)?T(?:(\d{1,6})H)?(?:(\d\d?)M)?(?:(\d\d?)(?:\.\d+)?S)?")
_DAY, _MORNING = 24 * 60, 8 * 60


def minutes_text(minutes: float) -> str:
    """Minutes with four decimals or none, so that the point cannot be taken for thousands."""
    return f"{minutes:.4f}".removesuffix(".0000") + " min"


def read_minutes(texts: list[str]) -> dict[int, float]:
    """Minutes by entry, if most of the texts that hold a digit are times. Otherwise nothing."""
    sample = "\0".join(["", *texts[:: len(texts) // 8 + 1], *texts[-1:]])
    if not (":" in sample or "\0PT" in sample):
        return {}
    written = {at: text for at, text in enumerate(texts) if HAS_DIGIT(text)}
    found = {at: _minutes(text) for at, text in written.items()}
    minutes = {at: value for at, value in found.items() if value is not None}
    # Titres such as 1:20 and 1:40 all start alike, and never have a third part.
    are_titres = len({written[at].rpartition(":")[0] for at in minutes} | {"1"}) == 1
    are_dates = all(written[at].startswith("1900-") for at in minutes)
    return minutes if 2 * len(minutes) > len(written) and not (are_titres or are_dates) else {}


def are_times_of_day(minutes: list[float]) -> bool:
    return max(minutes) < _DAY and median(minutes) >= _MORNING


def _minutes(text: str) -> float | None:
    match = _WITH_COLONS.fullmatch(text) or _AS_A_DATE.fullmatch(text) or _ISO.fullmatch(text)
    if match is None:
        return None
    *days, hours, minutes, seconds = map(int, match.groups("0"))
    return _DAY * sum(days) + 60 * hours + minutes + seconds / 60

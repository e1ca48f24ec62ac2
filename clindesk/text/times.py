"""A length of time in words."""

from clindesk.text import compact, mark, tr

_NAMES = {
    "hours": (mark("1 hour"), mark("hours")),
    "days": (mark("1 day"), mark("days")),
    "weeks": (mark("1 week"), mark("weeks")),
    "months": (mark("1 month"), mark("months")),
    "years": (mark("1 year"), mark("years")),
}


def time_text(time: float, unit: str) -> str:
    """A time with its unit, such as "5 years", or "time 5" if the unit is not known."""
    if unit not in _NAMES:
        return tr("time {time}", time=compact(time, 7))
    one, many = _NAMES[unit]
    return tr(one) if time == 1 else f"{compact(time, 7)} {tr(many)}"

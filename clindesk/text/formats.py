"""Numbers, lists and durations as the current language writes them."""

import math
import re
from collections.abc import Iterable

from clindesk.text.translate import language, tr, trn


def decimal_mark() -> str:
    """The decimal mark of the current language."""
    return "," if language() == "it" else "."


def _local(digits: str) -> str:
    if float(digits) == 0:
        digits = digits.lstrip("-")
    return digits.replace(".", decimal_mark())


def number(value: float | None, decimals: int = 2) -> str:
    """A fixed number of decimals; None and NaN are "not defined"."""
    if value is None or not math.isfinite(value):
        return tr("not defined")
    return _local(f"{value:.{decimals}f}").replace("-", "−")


def compact(value: float, digits: int = 4) -> str:
    """A measurement or setting to so many significant digits, without trailing zeros."""
    if not math.isfinite(value):
        return tr("not defined")
    return _local(f"{value:.0f}" if 10**digits <= abs(value) < 1e15 else f"{value:.{digits}g}")


def percent(share: float | None, decimals: int = 0) -> str:
    """A share from 0 to 1 as a percentage."""
    if share is None or not math.isfinite(share):
        return tr("not defined")
    return number(100 * share, decimals) + "%"


def span(low: str, high: str) -> str:
    """Two formatted numbers as a range. A dash next to a minus sign would be misread."""
    if low.startswith(("-", "−")) or high.startswith(("-", "−")):
        return tr("{low} to {high}", low=low, high=high)
    return f"{low}–{high}"


def p_value(p: float) -> str:
    """A p-value to three decimals, or "< 0.001"."""
    return "< " + number(0.001, 3) if p < 0.001 else number(p, 3)


def quoted(name: str) -> str:
    """A column name or class label inside a sentence."""
    return tr("“{name}”", name=name)


def listing(items: Iterable[str], most: int = 8) -> str:
    """Items as "a, b and c", cut short after `most` items."""
    shown = list(items)
    if len(shown) > most:
        shown = [*shown[:most], trn("{n} more", "{n} more", len(shown) - most)]
    if len(shown) < 2:
        return "".join(shown)
    # Between numbers with a decimal comma, a comma would be misread.
    separator = "; " if any(re.search(r"\d,\d", item) for item in shown) else ", "
    return tr("{first} and {last}", first=separator.join(shown[:-1]), last=shown[-1])


def quoted_list(names: Iterable[str], most: int = 8) -> str:
    """Names in quotation marks, as a `listing`."""
    return listing(map(quoted, names), most)


def duration(seconds: float) -> str:
    """A rough length of time."""
    if seconds < 90:
        return trn("{n} second", "{n} seconds", max(1, round(seconds)))
    if seconds < 5400:
        return trn("{n} minute", "{n} minutes", round(seconds / 60))
    return trn("{n} hour", "{n} hours", round(seconds / 3600))

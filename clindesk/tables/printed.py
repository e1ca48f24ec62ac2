"""The numbers in a printed table, for a spreadsheet to hold as numbers."""

import re
from dataclasses import dataclass
from decimal import Decimal

from clindesk.text import decimal_mark


@dataclass(frozen=True)
class PrintedNumber:
    value: float
    number_format: str  # Excel's code for the same decimals and per cent sign


def printed_number(text: str) -> PrintedNumber | None:
    """A number as the language writes one, or None. "007" is a code, and Excel keeps 15 digits."""
    pattern = rf"([-−]?(?:0|[1-9][0-9]{{0,14}}))(?:{re.escape(decimal_mark())}([0-9]+))?(%?)"
    if not (found := re.fullmatch(pattern, text)):
        return None
    whole, decimals, per_cent = found.groups("")
    value = Decimal(f"{whole.replace('−', '-')}.{decimals}") / (100 if per_cent else 1)
    return PrintedNumber(float(value), f"0.{'0' * len(decimals)}".rstrip(".") + per_cent)

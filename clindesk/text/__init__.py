"""Translation, number formats and messages."""

from clindesk.text.formats import (
    compact,
    decimal_mark,
    duration,
    listing,
    number,
    p_value,
    percent,
    quoted,
    quoted_list,
    span,
)
from clindesk.text.messages import SEVERITIES, InputError, Severity
from clindesk.text.translate import LANGUAGES, language, mark, set_language, tr, trn

__all__ = [
    "LANGUAGES",
    "SEVERITIES",
    "InputError",
    "Severity",
    "compact",
    "decimal_mark",
    "duration",
    "language",
    "listing",
    "mark",
    "number",
    "p_value",
    "percent",
    "quoted",
    "quoted_list",
    "set_language",
    "span",
    "tr",
    "trn",
]

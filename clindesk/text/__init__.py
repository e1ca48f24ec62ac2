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
    span,
)
from clindesk.text.messages import SEVERITIES, Finding, InputError, Severity, Wording
from clindesk.text.translate import LANGUAGES, language, mark, set_language, tr, trn

__all__ = [
    "LANGUAGES",
    "SEVERITIES",
    "Finding",
    "InputError",
    "Severity",
    "Wording",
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
    "set_language",
    "span",
    "tr",
    "trn",
]

"""The refusal of a number that is out of range."""

from clindesk.text.formats import compact
from clindesk.text.messages import InputError
from clindesk.text.translate import mark


def check_range(name: str, value: float | None, low: float, high: float) -> None:
    """Raises `InputError` if the value lies outside the range. None passes."""
    if value is not None and not low <= value <= high:
        raise InputError(
            mark("{name}: choose a value from {low} to {high}, not {value}."),
            name=name,
            low=compact(low, 10),
            high=compact(high, 10),
            value=value,
        )

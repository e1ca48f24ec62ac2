"""A copy of a frozen noun in which some parts, at any depth, are replaced."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

from clindesk.tables.sheet import Sheet

T = TypeVar("T")


def rewritten(thing: T, change: Callable[[Any], Any]) -> T:
    """A copy with each part that `change` replaces. None looks inside; the rest is not copied."""

    def copy(part: Any) -> Any:
        if (changed := change(part)) is not None:
            return changed
        if isinstance(part, tuple):
            items = tuple(map(copy, part))
            return part if all(a is b for a, b in zip(items, part, strict=True)) else items
        if isinstance(part, Mapping):
            values = {key: copy(value) for key, value in part.items()}
            return part if all(values[key] is part[key] for key in part) else values
        if not is_dataclass(part) or isinstance(part, type | Sheet):
            return part
        copies = {each.name: copy(getattr(part, each.name)) for each in fields(part)}
        changes = {name: new for name, new in copies.items() if new is not getattr(part, name)}
        return replace(part, **changes) if changes else part

    return copy(thing)

"""What the user calls columns and their categories. No fit depends on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.rewriting import rewritten
from clindesk.engine.data.roles import Roles
from clindesk.tables.table import Column, Table

T = TypeVar("T")


@dataclass(frozen=True)
class Wording:
    """The words for one column, in place of the table's."""

    column: str
    caption: str = ""
    unit: str = ""
    names: Mapping[str, str] = field(default_factory=dict)  # by the value as the table has it

    def name(self, value: str) -> str:
        return self.names.get(value, value)

    def fits(self, table: Table) -> bool:
        """Whether the table has that column, and its categories would stay apart."""
        if (column := table.find(self.column)) is None:
            return False
        values = column.as_classes()[0] if self.names else ()
        return len({*map(self.name, values)}) == len(values)


def worded(thing: T, words: Iterable[Wording], categories: bool = True) -> T:
    """A copy with those words in every column, predictor and role that it holds, at any depth.

    A model for other tables keeps the names of its `categories`, by which it finds them there,
    and holds the user's in `value_names`.
    """
    by_column = {one.column: one for one in words}

    def change(part: Any) -> Any:
        if isinstance(part, Column | Predictor):
            own = by_column.get(part.name)
            return _titled(part, own, categories) if own else part
        if isinstance(part, Roles) and categories and (own := by_column.get(part.outcome)):
            timing = part.timing and replace(
                part.timing, competing=tuple(map(own.name, part.timing.competing))
            )
            return replace(part, positive=own.name(part.positive), timing=timing)
        return None

    return rewritten(thing, change) if by_column else thing


def _titled(part: Column | Predictor, own: Wording, categories: bool) -> Column | Predictor:
    part = replace(part, caption=own.caption, unit=own.unit)
    if not (part.levels and categories):
        return replace(part, value_names=tuple(own.names.items()))
    part = replace(part, levels=tuple(map(own.name, part.levels)))
    return replace(part, reference=own.name(part.reference)) if isinstance(part, Column) else part

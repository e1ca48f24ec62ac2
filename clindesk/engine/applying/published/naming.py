"""What the names in a typed equation stand for in a table: a column, or one of its categories."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from clindesk.engine.applying.matching import bare_name, loose_name, namesake
from clindesk.engine.applying.published.reading import Part, Sum, names_in
from clindesk.engine.features.arithmetic import VALUE
from clindesk.tables.parsing.units import stated_unit
from clindesk.tables.parsing.words import SYNONYMS, level_key, name_words, unit_key
from clindesk.tables.table import Column, Table, folded
from clindesk.text import InputError, mark

_MOST_LEVELS, _MOST_CODES = 12, 5
_YES, _NO, *_ = SYNONYMS
_ARITHMETIC = {"ln", "log", "lg", "sqrt", "square", "squared", "cube", "cubed"}


class Meaning(NamedTuple):
    """A column or, with a `level`, 1 for the patients in that category and 0 for the others."""

    column: Column
    level: str | None = None

    @property
    def key(self) -> str:
        """How it is kept in `Published.columns`: "Stage", or "Stage = II"."""
        return self.column.name if self.level is None else f"{self.column.name} = {self.level}"


def meanings(table: Table) -> Iterator[Meaning]:
    """All that a name may stand for."""
    for column in (each for each in table.columns if each.kind in ("number", "category")):
        yield Meaning(column)
        if column.distinct <= (_MOST_LEVELS if column.levels else _MOST_CODES):
            yield from (Meaning(column, level) for level in column.as_classes()[0])


def evident_meaning(table: Table, name: str, parts: Sum) -> Meaning | None:
    """What a name plainly stands for: "age", "stage II", "if male", or "smoker" for its "yes"."""
    alone = Part(name) in parts
    if column := namesake(table, name):
        yes, no = ([one for one in column.levels if level_key(one) in w] for w in (_YES, _NO))
        is_yes_or_no = alone and len(yes) == len(no) == 1 and len(column.levels) == 2
        return Meaning(column, yes[0] if is_yes_or_no else None)
    wanted = loose_name(re.sub(r"(?i)^if ", "", name))
    alike = [
        one
        for one in (meanings(table) if alone else ())
        if one.level is not None
        and wanted in map(loose_name, (one.level, bare_name(one.column.name) + one.level))
    ]
    return alike[0] if len(alike) == 1 else None


def meanings_of(parts: Sum, chosen: Mapping[str, str], table: Table) -> dict[str, Meaning]:
    """Each name's meaning: the one `chosen` by its key, or else the evident one."""
    keys, found = {folded(name): key for name, key in chosen.items()}, {}
    for name in names_in(parts):
        key = keys.get(folded(name))
        meaning = _by_key(table, key) if key else evident_meaning(table, name, parts)
        if meaning is None:
            raise InputError(
                mark("The table has no column “{name}”. Say which column it stands for."), name=name
            )
        if meaning.level is None and not meaning.column.levels:
            _check_measurement(name, meaning.column)
        found[name] = meaning
    return found


def _by_key(table: Table, key: str) -> Meaning:
    for sign in () if table.find(key) else re.finditer("=", key):
        if column := table.find(key[: sign.start()]):
            return Meaning(column, key[sign.end() :].strip())
    return Meaning(table.column(key))


def _check_measurement(name: str, column: Column) -> None:
    """Raises `InputError` if the name holds arithmetic or a unit that the column does not."""
    if name_words(name) & _ARITHMETIC and not name_words(column.title) & _ARITHMETIC:
        raise InputError(
            mark(
                "“{name}” would be read as “{column}” itself. Write a logarithm like ln(psa) and a "
                "square like age^2, or else change the name."
            ),
            name=name,
            column=column.name,
        )
    wanted, own = stated_unit(name, ""), stated_unit(column.name, column.unit)
    if wanted and own and unit_key(wanted) != unit_key(own):
        raise InputError(
            mark(
                "The equation has “{name}”, but the table's column is in {unit}. Leave the unit "
                "out, and convert it in the equation, like (creatinine/88.4)."
            ),
            name=name,
            unit=own,
        )


def with_levels(parts: Sum, meant: Mapping[str, Meaning]) -> Sum:
    """The equation in which each name that stands for a category has that category's level."""
    found: Sum = {}
    for part, weight in parts.items():
        if part and (level := meant[part.name].level) is not None:
            if part.steps != (VALUE,) or part.level is not None:
                raise InputError(
                    mark("The category “{level}” can only be multiplied by a number."), level=level
                )
            found[replace(part, level=level)] = weight
        else:
            found[part] = weight
    return found

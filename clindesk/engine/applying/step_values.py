"""Which of the values that cleaning steps quote may identify a patient."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from clindesk.engine.data.personal import Personal, is_impersonal, quoted_values
from clindesk.engine.data.proposals.patients import naming_columns, patient_columns
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.results.result import Result
from clindesk.tables.build import cells_as_written
from clindesk.tables.cleaning.recipe import FillEmpty, MergeLevels, NameLevels, Recipe, Step
from clindesk.tables.parsing.numbers import parse_number
from clindesk.tables.parsing.words import level_key
from clindesk.tables.sheet import Sheet
from clindesk.tables.table import folded, number_label
from clindesk.text import tr

_CODE_DIGITS = 4  # a record or telephone number has more


def personal_in_steps(sheet: Sheet, recipe: Recipe, result: Result) -> tuple[Personal, ...]:
    """What the steps quote from a column of patients' codes, or from too few patients' cells.

    The file's own cells are counted, since a step may have removed them from the table.
    """
    quoting: dict[str, list[Any]] = defaultdict(list)
    for step in filter(quoted_values, recipe.steps):
        quoting[folded(step.column)].append(step)  # type: ignore[union-attr]
    if not quoting:
        return ()
    table, roles = result.table, result.plan.roles
    patient = folded(roles.group or next(iter(patient_columns(table)), ""))
    naming = naming_columns(table, roles.group)
    written = cells_as_written(sheet, recipe, {patient, *quoting})
    found = []
    for name, own in quoting.items():
        values: Iterable[str] = ()
        if name in naming:
            values = (value for step in own for value in quoted_values(step))
        elif name in written:  # the categories of a column that the user made are their own words
            values = _seldom_held(own, written[name], written.get(patient))
        classes = result.target.classes if name == folded(roles.outcome) else ()
        found += [Personal(name, each, tr("(withheld)")) for each in values if each not in classes]
    return tuple(found)


def _seldom_held(own: list[Step], cells: list[str], patients: list[str] | None) -> Iterator[str]:
    keys = {cell: _key(cell) for cell in set(cells)}
    holders: dict[str, set[object]] = defaultdict(set)
    for row, cell in enumerate(cells):
        holders[keys[cell]].add((patients and patients[row]) or row)
    distinct, given = len(holders), set()
    for step in own:
        for old, new in _renamings(step):
            if isinstance(step, NameLevels) and new != old:
                given.add(new)
            holders[_key(new)] |= holders[_key(old)]
    for value in (value for step in own for value in quoted_values(step)):
        safe = value in given or is_impersonal(value, distinct) or _is_numeric_code(value)
        if not safe and len(holders[_key(value)]) < FEWEST_PATIENTS:
            yield value


def _renamings(step: Step) -> Iterable[tuple[str, str]]:
    match step:
        case MergeLevels():
            return ((level, step.into) for level in step.levels)
        case NameLevels():
            return step.names
        case FillEmpty():
            return (("", step.value),)
    return ()


def _is_numeric_code(text: str) -> bool:
    """Whether it is a code such as 999 or −99998, which a model must go on knowing."""
    digits = [letter for letter in text if letter.isdigit()]
    return _number(text) is not None and (len(digits) <= _CODE_DIGITS or len(set(digits)) <= 2)


def _number(text: str) -> float | None:
    number = None if any(map(str.isalpha, text)) else parse_number(text)
    return number.value if number else None


def _key(text: str) -> str:
    return level_key(text) if (number := _number(text)) is None else number_label(number)

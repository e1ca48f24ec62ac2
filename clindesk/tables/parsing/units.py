"""What follows a column's numbers: its unit, or a laboratory's flag."""

import re

from clindesk.tables.parsing.words import VOLUMES_AND_TIMES, unit_key


def stated_unit(name: str, in_units_row: str) -> str:
    in_name = re.search(r"[(\[]([^()\[\]]+)[)\]]$", name)
    return next(filter(unit_key, (in_units_row, in_name[1] if in_name else "")), "")


def letter_flags(units: dict[int, str], stated: str, numbers: int) -> list[int]:
    """The entries whose H or L means high or low, not hours or litres."""
    lettered = [at for at, unit in units.items() if unit in ("H", "L")]
    others = {unit_key(unit) for unit in {*units.values()} - {"H", "L"} | {stated}} - {""}
    one_letter = len({units[at] for at in lettered}) == 1
    is_the_unit = one_letter and not others and 2 * len(lettered) > numbers
    return [] if is_the_unit or others & VOLUMES_AND_TIMES else lettered


def with_degree_scale(units: dict[int, str], stated: str) -> dict[int, str]:
    """A bare ° is on the column's scale, if it names just one."""
    scales = {unit_key(unit): unit for unit in sorted({*units.values(), stated})}
    named = [scales[key] for key in ("°c", "°f") if key in scales]
    return {at: named[0] if unit == "°" and len(named) == 1 else unit for at, unit in units.items()}

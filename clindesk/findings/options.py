"""Command-line arguments for answers and cleaning steps. `cli/answers.py` reads them back."""

from typing import Any


def option(flag: str, *values: str) -> tuple[str, ...]:
    """The flag with each value, joined to one that would itself pass for a flag."""
    pairs = ((f"{flag}={value}",) if value.startswith("-") else (flag, value) for value in values)
    return tuple(word for pair in pairs for word in pair)


def step_options(step: str, fields: tuple[Any, ...]) -> tuple[str, ...]:
    """The arguments for a cleaning step, by its class's name and fields. Empty if it has none."""
    return tuple(word for flag in step_flags(step, fields) for word in option(*flag))


def step_flags(step: str, fields: tuple[Any, ...]) -> list[tuple[str, str]]:
    """The options that ask for a cleaning step, each with its value."""

    def of_column(flag: str, *values: str) -> list[tuple[str, str]]:
        return [(flag, f"{fields[0]}={value}") for value in values]

    match (step, *fields[1:]):
        case "SetKind", "category":
            return [("--category", fields[0])]
        case "SetKind", kind if kind != "empty":
            return of_column("--kind", kind)
        case "SetDecimal", decimal:
            return of_column("--decimal-in", "comma" if decimal == "," else "point")
        case "SetDateOrder", order:
            return of_column("--date-order", order)
        case "DeclareMissing", codes:
            return of_column("--missing-code", *codes)
        case "FillEmpty", value:
            return of_column("--empty-means", value)
        case "MergeLevels", levels, into if not any("=" in level for level in levels):
            return of_column("--merge", *(f"{level}={into}" for level in levels))
        case "ConvertUnit", factor, *rest:
            named = zip(("plus", "below", "above", "in"), rest, strict=False)
            more = (
                f":{n}:{v}".removesuffix(".0") for n, v in named if v or (v == 0 and n != "plus")
            )
            return of_column("--convert", f"{factor:.15g}" + "".join(more))
    return []

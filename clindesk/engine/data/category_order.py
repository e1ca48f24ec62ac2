"""The order of a category's levels, so that a stage or a test's result can serve as a score."""

import re

from clindesk.engine.data.proposals.guesses import guess_positive, unknown_classes
from clindesk.tables.parsing.levels import natural_order
from clindesk.tables.parsing.words import level_key
from clindesk.tables.table import Column

_NUMERALS = "0 i ii iii iv v vi vii viii ix x".split()
# Such as "stage IIIb", "pT2a", "NYHA 3" or "2+": one word for all, a number, then a subdivision.
_GRADE = re.compile(r"(\D*?)(\d+|(?<![a-z])[ivx]+)([a-d]?\d?|\+)")
_SCALES = (
    ("low basso bassa", "medium intermediate moderate medio media intermedio", "high alto alta"),
    ("none absent assente", "mild lieve", "moderate moderato moderata", "severe grave severo"),
    (
        "negative neg negativo",
        "equivocal borderline indeterminate dubbio",
        "positive pos positivo",
    ),
)


def rising_order(column: Column) -> tuple[int, ...] | None:
    """Positions in `levels`, from the lowest to the highest; None if the names leave it open.

    The outcome plays no part. Of two levels, a plain "yes" or "positive" is the higher. A level
    such as "not done" is no result, and has no place.
    """
    unknown = unknown_classes(column.levels)
    positions = tuple(at for at, level in enumerate(column.levels) if level not in unknown)
    if column.ordered:
        return positions
    keys = [level_key(column.levels[at]) for at in positions]
    for ranks in (_numbers(keys), _grades(keys), *(_steps(keys, scale) for scale in _SCALES)):
        if len(set(ranks)) == len(keys):
            return tuple(at for _, at in sorted(zip(ranks, positions, strict=True)))
    if len(keys) == 2:
        guess = guess_positive(column)
        is_first = guess.sure and guess.name == column.levels[positions[0]]
        return positions[::-1] if is_first else positions
    return None


def _numbers(keys: list[str]) -> list[tuple[object, ...]]:
    return [rank for rank in map(natural_order, keys) if rank[0] == 0]


def _grades(keys: list[str]) -> list[tuple[object, ...]]:
    found = [match.groups() for match in map(_GRADE.fullmatch, keys) if match]
    if len({word for word, _, _ in found}) > 1:
        return []
    return [
        (int(number) if number.isdecimal() else _NUMERALS.index(number), part)
        for _, number, part in found
        if number.isdecimal() or number in _NUMERALS
    ]


def _steps(keys: list[str], scale: tuple[str, ...]) -> list[tuple[object, ...]]:
    step_of = {word: at for at, words in enumerate(scale) for word in words.split()}
    return [(step_of[key],) for key in keys if key in step_of]

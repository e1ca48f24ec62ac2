"""Effects: the groups of a regression's terms that are read, tested and drawn together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.features.terms import (
    Category,
    Cube,
    Empty,
    Product,
    Single,
    Spline,
    Term,
    Typed,
)


class Kind(Enum):
    """What an effect is. End a match on it with `assert_never`, so that no new kind slips by."""

    STRAIGHT = "straight"  # one term: a measurement
    LOGARITHM = "logarithm"  # one term: a measurement's logarithm
    CURVE = "curve"  # terms of one measurement that mean nothing alone
    CATEGORIES = "categories"
    EMPTY = "empty"  # one term: whether the cell is empty
    INTERACTION = "interaction"  # products of two predictors' terms


@dataclass(frozen=True)
class Effect:
    """A group of terms, with its kind and its reference."""

    predictors: tuple[int, ...]  # positions: two for an interaction, and otherwise one
    kind: Kind
    terms: tuple[int, ...]  # positions among the terms that were grouped
    reference: int | None = None  # of categories: the level that the others are set against


def effects_of(
    terms: Sequence[Term], references: Mapping[int, int] | None = None
) -> tuple[Effect, ...]:
    """The effects, in the order of their first terms. `references` are levels, by predictor."""
    groups: dict[tuple[tuple[int, ...], bool], list[int]] = {}
    for at, term in enumerate(terms):
        groups.setdefault((term.predictors, isinstance(term, Empty)), []).append(at)
    found = []
    for (predictors, _), own in groups.items():
        kind = _kind(terms[own[0]], alone=len(own) == 1)
        reference = (references or {}).get(predictors[0]) if kind is Kind.CATEGORIES else None
        found.append(Effect(predictors, kind, tuple(own), reference))
    return tuple(found)


def _kind(first: Term, alone: bool) -> Kind:
    match first:
        case Category():
            return Kind.CATEGORIES
        case Empty():
            return Kind.EMPTY
        case Product():
            return Kind.INTERACTION
        case Spline() | Cube() | Typed():
            return Kind.CURVE
        case Single() if not alone:
            return Kind.CURVE
        case Single():
            return Kind.LOGARITHM if first.logged else Kind.STRAIGHT
    raise TypeError(f"No kind of effect has a {type(first).__name__}.")


def reference_level(predictor: Predictor, values: np.ndarray) -> int:
    """The level that the user chose if it is among these values, and otherwise the commonest."""
    counts = np.bincount(values[~np.isnan(values)].astype(int), minlength=len(predictor.levels))
    chosen = predictor.reference
    return chosen if chosen is not None and counts[chosen] else int(counts.argmax())

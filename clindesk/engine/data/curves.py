"""Logarithms, splines and interactions: what is asked for, and which columns can have them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clindesk.tables.table import Column
from clindesk.text import InputError, mark, tr
from clindesk.text.ranges import check_range

KNOT_COUNTS = (3, 4, 5)
USUAL_KNOTS = 4
FEWEST_VALUES = 5  # different ones, below which a column is better taken as categories


@dataclass(frozen=True)
class Curve:
    """How a regression takes a measurement whose effect is not a straight line."""

    column: str
    log: bool = False
    knots: int = 0  # of a restricted cubic spline, laid on the logarithm if both are asked for


def can_curve(values: np.ndarray) -> bool:
    """Whether there are enough different values for a spline or a logarithm."""
    return len(np.unique(values[~np.isnan(values)])) >= FEWEST_VALUES


def check_curve(curve: Curve, column: Column, rows: np.ndarray) -> None:
    """Raises `InputError` if these rows of the column cannot have that curve."""
    values = column.values[rows]
    if column.levels or not can_curve(values):
        raise InputError(
            mark(
                "“{column}” cannot have a spline or a logarithm, which need a measurement with at "
                "least {count} different values. Take it as a straight line, or as categories."
            ),
            column=column.name,
            count=FEWEST_VALUES,
        )
    if curve.log and (values <= 0).any():
        raise InputError(
            mark(
                "“{column}” has values of 0 or less ({count} in all), which have no logarithm. "
                "Give it a spline instead."
            ),
            column=column.name,
            count=int((values <= 0).sum()),
        )
    check_range(tr("Knots"), curve.knots or None, KNOT_COUNTS[0], KNOT_COUNTS[-1])


def check_interactions(pairs: Sequence[tuple[str, str]], predictors: Sequence[str]) -> None:
    """Raises `InputError` unless each pair is of two predictors, and is given once."""
    for at, (first, second) in enumerate(pairs):
        if absent := [name for name in (first, second) if name not in predictors]:
            raise InputError(
                mark("“{column}” cannot be in an interaction, since it is not a predictor."),
                column=absent[0],
            )
        if first == second:
            raise InputError(
                mark("“{column}” cannot interact with itself. Give it a spline instead."),
                column=first,
            )
        if {first, second} in map(set, pairs[:at]):
            raise InputError(
                mark("The interaction of “{first}” and “{second}” is given twice. Remove one."),
                first=first,
                second=second,
            )

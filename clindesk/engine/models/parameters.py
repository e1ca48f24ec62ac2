"""Hyper-parameters: how one is declared, and those that several classifiers share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from clindesk.text import mark

Value = int | float | str | None
Settings = Mapping[str, Value]
Space = Mapping[str, tuple[Value, ...]]  # hyper-parameter -> the values that a grid tries

AUTO = "auto"  # a setting that the fit itself learns from its training rows


@dataclass(frozen=True)
class Parameter:
    """A hyper-parameter, under scikit-learn's name. Texts are marked for translation."""

    name: str
    label: str
    help: str
    default: Value
    kind: Literal["integer", "number", "choice"]
    low: float = 0
    high: float = 0
    log: bool = False  # searched and plotted on a logarithmic scale
    # The choices, or for a number its other values, such as None for "no limit".
    named: Mapping[Value, str] = field(default_factory=dict)


C = Parameter(
    "C",
    mark("Flexibility (C)"),
    mark("Higher values follow the training patients more closely. Lower ones are more cautious."),
    1.0,
    "number",
    low=1e-6,
    high=1e6,
    log=True,
)
C_RANGE = (0.0001, 0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)  # of a linear validation curve
SHAPES = Parameter(
    "shapes",
    mark("Shapes of the predictors"),
    mark(
        "Automatic takes logarithms of skewed measurements, holds extreme values in, and keeps "
        "bends and flags for empty cells where they help. A shape that you chose is always used."
    ),
    AUTO,
    "choice",
    named={AUTO: mark("automatic"), "straight": mark("straight lines")},
)


def penalty(default: float, high: float) -> Parameter:
    return Parameter(
        "alpha",
        mark("Penalty (alpha)"),
        mark("Higher values keep the weights small, which guards against overfitting."),
        default,
        "number",
        low=1e-8,
        high=high,
        log=True,
    )


def passes(default: int) -> Parameter:
    return Parameter(
        "max_iter",
        mark("Most passes (epochs)"),
        mark("Training stops after this many passes over the patients, or once it stops gaining."),
        default,
        "integer",
        low=1,
        high=10_000,
        log=True,
    )

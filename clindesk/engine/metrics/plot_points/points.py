"""What the curves are made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.metrics.predictions import Predictions


@dataclass(frozen=True, eq=False)
class Polyline:
    """Points to join with straight lines; none if the curve is undefined."""

    x: np.ndarray
    y: np.ndarray

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.y, self.x)) if len(self.x) else np.nan


@dataclass(frozen=True, eq=False)
class IntervalCurve:
    """Points with 95% intervals."""

    x: np.ndarray
    y: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, estimates: Sequence[Estimate]) -> Self:
        return cls(x, *np.reshape([(e.value, e.low, e.high) for e in estimates], (-1, 3)).T)


def cases_and_risks(predictions: Predictions) -> tuple[np.ndarray, np.ndarray]:
    """Which rows have the class to detect, and its risks (repeats × rows)."""
    return predictions.outcome == predictions.positive, predictions.risks[..., predictions.positive]

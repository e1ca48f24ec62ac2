"""What every figure and table shares: a competitor's colour, and how estimates are written."""

from collections.abc import Sequence

import numpy as np

from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.assessment import BASELINE, Assessment
from clindesk.engine.spec.plan import SELECTION
from clindesk.report.estimates import (
    metric_name,
)
from clindesk.report.figures.shapes import NEUTRAL, Axis, Points, Style

_SELECTION_COLOUR = 8
_MOST_POINTS = 400


def style_of(assessment: Assessment, key: str) -> Style:
    if key in CLASSIFIERS:
        return Style(CLASSIFIERS[key].rank)
    if key == SELECTION:
        return Style(_SELECTION_COLOUR)
    if key == BASELINE:
        return NEUTRAL
    return Style(_SELECTION_COLOUR + 1 + list(assessment.result.score_risks).index(key))


def contenders(assessment: Assessment) -> tuple[str, ...]:
    """The classifiers, the nested choice if there is one, then the existing scores."""
    result = assessment.result
    return (*result.evaluations, *([SELECTION] if result.selection else []), *result.score_risks)


def metric_axis(metric: str, low: float | None = None, high: float | None = None) -> Axis:
    logarithmic = metric.startswith("lr_")
    return Axis(metric_name(metric), low, high, log=logarithmic, percent=METRICS[metric].is_share)


def whiskers(estimates: Sequence[Estimate], rows: Sequence[float], style: Style) -> Points:
    """Estimates with their intervals, on those rows of a "rows" plot."""
    ends = [e.low for e in estimates], [e.high for e in estimates]
    return Points([e.value for e in estimates], list(rows), style, x_ends=ends)


def thinned(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A curve in the unit square, without the corners that are too close together to see."""
    if len(x) <= _MOST_POINTS:
        return x, y
    travelled = np.append(0, np.cumsum(np.abs(np.diff(x)) + np.abs(np.diff(y))))
    moved = np.diff(np.floor(travelled * _MOST_POINTS / 2 / travelled[-1])) > 0
    kept = np.append(moved, True) | np.append(True, moved)
    return x[kept], y[kept]

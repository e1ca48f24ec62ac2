"""What every figure and table shares: a competitor's colour, and how estimates are written."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.models.classifier import Classifier
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.assessment import BASELINE, Assessment
from clindesk.engine.results.permutation import tested_as
from clindesk.engine.spec.plan import BEST_OF_ALL, SELECTION
from clindesk.report.estimates import metric_name
from clindesk.report.figures.shapes import NEUTRAL, Axis, Points, Style

_SELECTION_COLOUR = 8
_SPARE_FIRST = (*range(9, 15), *range(_SELECTION_COLOUR))
_MOST_POINTS = 400


def style_of(assessment: Assessment, key: str) -> Style:
    """A competitor's style. No two of a run share one, while the palette lasts."""
    if key == BASELINE:
        return NEUTRAL
    result = assessment.result
    key = tested_as(result.plan, result.pick) if key == BEST_OF_ALL else key
    own: dict[str, int | None] = {}
    for spec in result.plan.classifiers:  # of two that want one colour, the simpler has it
        wanted = CLASSIFIERS[spec.key].colour
        own[spec.key] = None if wanted in own.values() else wanted
    own[SELECTION] = _SELECTION_COLOUR
    scores = (score.key for score in result.plan.roles.existing_scores)
    waiting = [*scores, *(each for each, colour in own.items() if colour is None)]
    palette = _SPARE_FIRST if result.plan.classifiers else sorted(_SPARE_FIRST)
    spare = [colour for colour in palette if colour not in own.values()]
    return Style((own | dict(zip(waiting, cycle(spare))))[key])


def lone_style(classifier: Classifier) -> Style:
    """The style of a model that is shown without its run."""
    return Style(_SPARE_FIRST[0] if classifier.colour is None else classifier.colour)


def contenders(assessment: Assessment) -> tuple[str, ...]:
    """The classifiers, the nested choice if there is one, then the existing scores."""
    result = assessment.result
    return (*result.evaluations, *([SELECTION] if result.selection else []), *result.score_risks)


def metric_axis(metric: str) -> Axis:
    shown = METRICS[metric]
    return Axis(metric_name(metric), log=shown.is_ratio, percent=shown.is_share)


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

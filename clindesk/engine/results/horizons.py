"""How one Cox regression does at each of several horizons."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.metrics.confusion import folds_lacking_a_class
from clindesk.engine.metrics.estimates import Estimate, estimate
from clindesk.engine.metrics.kinds.timed import observed_risk
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.registry import metrics_for
from clindesk.engine.results.result import Result


@dataclass(frozen=True, eq=False)
class AtHorizon:
    horizon: float
    predictions: Predictions
    observed: Estimate
    metrics: Mapping[str, Estimate]  # those that need no threshold, which suits one horizon only


def key_with_horizons(result: Result) -> str | None:
    """The classifier that gave risks by further horizons, if one did."""
    return next((key for key, each in result.evaluations.items() if each.also_at), None)


def at_each_horizon(main: Predictions, also_at: Mapping[float, np.ndarray]) -> list[AtHorizon]:
    """The figures at each horizon, rising, from the main predictions and the other risks."""
    if not (also_at and main.follow_up):
        return []
    each = {main.follow_up.horizon: main}
    for horizon, risks in also_at.items():
        then = main.follow_up.at(horizon)
        moved = replace(main, outcome=then.is_case.astype(int), risks=risks).followed(then)
        # The folds were balanced for the main horizon, and may lack an earlier one's cases.
        each[horizon] = replace(moved, pooled=moved.pooled or folds_lacking_a_class(moved) > 0)
    return [_judged(horizon, each[horizon]) for horizon in sorted(each)]


def _judged(horizon: float, predictions: Predictions) -> AtHorizon:
    follow_up = predictions.follow_up
    assert follow_up is not None
    keys = (key for key, metric in metrics_for(follow_up).items() if not metric.uses_threshold)
    metrics = {key: estimate(predictions, key, 0.5) for key in keys}
    return AtHorizon(horizon, predictions, observed_risk(follow_up, predictions.patients), metrics)

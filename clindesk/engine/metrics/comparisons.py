"""Paired differences between models that were tested on the same rows and folds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from clindesk.engine.metrics.auc_interval import DELONG_PATIENTS, fewest_patients
from clindesk.engine.metrics.estimates import Performance
from clindesk.engine.metrics.influence import Linear, rankings
from clindesk.engine.metrics.intervals import Sample, wald
from clindesk.engine.metrics.predictions import Predictions, Threshold
from clindesk.engine.metrics.registry import METRICS

REPEATS_FOR_A_VERDICT = 3


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    difference: float  # a minus b
    low: float  # the 95% interval is for this pair alone, with no adjustment
    high: float
    p: float  # adjusted by Holm's method
    p_unadjusted: float
    verdict: bool  # whether the scheme is steady enough for p to be acted on


def holm(p_values: Sequence[float]) -> list[float]:
    """Undefined p-values stay so, and do not count as tests."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    p[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return p.tolist()


def allows_verdict(predictions: Predictions) -> bool:
    """Leave-one-out has one repeat, and like any such scheme finds too many differences."""
    return predictions.fixed or len(predictions.risks) >= REPEATS_FOR_A_VERDICT


def _allowance(sample: Sample) -> float:
    """A small test set gives a rough variance; this widens much as Student's t would."""
    if not sample.predictions.fixed:
        return sample.allowance
    fewest = fewest_patients(rankings(sample.predictions), sample)
    return 1.0 if fewest >= DELONG_PATIENTS else 1 + 3 / max(fewest - 1, 1)


def _variance(a: Linear, b: Linear, sample: Sample, metric: str) -> float:
    variance = sample.variance(a.influence - b.influence)
    if METRICS[metric].tested_about_null or variance < 1e-20:
        # Taken about no difference, as in McNemar's test: a few one-sided rows prove little.
        variance += (a.value - b.value) ** 2 * sample.variance((a.parts + b.parts) / 2)
    return variance * _allowance(sample)


def compare(
    models: Mapping[str, Predictions], metric: str, thresholds: Mapping[str, Threshold]
) -> list[Comparison]:
    """Every pair, in the order of `models`, on a selectable metric."""
    figures = {
        name: Performance.at(p, thresholds[name]).linear(metric) for name, p in models.items()
    }
    pairs = []
    for a, b in combinations(models, 2):
        difference = figures[a].value - figures[b].value
        if math.isnan(difference):
            pairs.append(Comparison(a, b, math.nan, math.nan, math.nan, math.nan, math.nan, False))
            continue
        refitted = models[b] if models[a].fixed else models[a]
        variance = _variance(figures[a], figures[b], Sample(refitted), metric)
        p = math.erfc(abs(difference) / math.sqrt(2 * variance)) if variance else 1.0
        interval = wald(difference, variance)
        pairs.append(
            Comparison(
                a, b, difference, interval.low, interval.high, p, p, allows_verdict(refitted)
            )
        )
    adjusted = holm([pair.p for pair in pairs])
    return [replace(pair, p=p) for pair, p in zip(pairs, adjusted, strict=True)]

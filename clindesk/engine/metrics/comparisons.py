"""Paired differences between models that were tested on the same rows and folds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np

from clindesk.engine.metrics.auc_interval import DELONG_PATIENTS, fewest_patients
from clindesk.engine.metrics.estimates import Performance
from clindesk.engine.metrics.influence import Linear, rankings
from clindesk.engine.metrics.intervals import Estimate, Sample, wald
from clindesk.engine.metrics.predictions import Predictions, Threshold
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.metrics.subgroups import subset

REPEATS_FOR_A_VERDICT = 3
Verdict = Literal["better", "worse", "unclear", "no-verdict"]


@dataclass(frozen=True)
class Comparison:
    """The paired difference between two competitors."""

    a: str
    b: str
    difference: float  # a minus b
    low: float  # the 95% interval is for this pair alone, with no adjustment
    high: float
    p: float  # adjusted by Holm's method
    p_unadjusted: float
    verdict: bool  # whether the scheme is steady enough for p to be acted on

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.difference, self.low, self.high)

    @property
    def standing(self) -> Verdict:
        """How `a` stands by this pair's own interval, on a metric for which higher is better."""
        if not self.verdict:
            return "no-verdict"
        return "better" if self.low > 0 else "worse" if self.high < 0 else "unclear"

    def led_by(self, a: str) -> "Comparison":
        """This comparison, with the difference turned to be `a` minus the other."""
        if self.a == a:
            return self
        return replace(
            self, a=a, b=self.a, difference=-self.difference, low=-self.high, high=-self.low
        )


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values. Undefined ones stay so, and do not count as tests."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    p[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return p.tolist()


def with_holm(pairs: Sequence[Comparison]) -> list[Comparison]:
    adjusted = holm([pair.p_unadjusted for pair in pairs])
    return [replace(pair, p=p) for pair, p in zip(pairs, adjusted, strict=True)]


def wald_comparison(
    a: str, b: str, difference: float, variance: float, verdict: bool = True
) -> Comparison:
    """A difference with Wald's interval and plain p-value. An undefined one has no verdict."""
    if math.isnan(difference):
        return Comparison(a, b, math.nan, math.nan, math.nan, math.nan, math.nan, False)
    p = math.erfc(abs(difference) / math.sqrt(2 * variance)) if variance else 1.0
    interval = wald(difference, variance)
    return Comparison(a, b, difference, interval.low, interval.high, p, p, verdict)


def allows_verdict(predictions: Predictions) -> bool:
    """Whether there are repeats enough: one, as in leave-one-out, finds too many differences."""
    return predictions.fixed or len(predictions.risks) >= REPEATS_FOR_A_VERDICT


def _allowance(sample: Sample, unfitted: bool) -> float:
    """A model's small test set gives a rough variance; this widens much as Student's t would."""
    if not sample.predictions.fixed:
        return sample.allowance
    if unfitted:
        return 1.0
    fewest = fewest_patients(rankings(sample.predictions), sample)
    return 1.0 if fewest >= DELONG_PATIENTS else 1 + 3 / max(fewest - 1, 1)


def _variance(a: Linear, b: Linear, sample: Sample, metric: str) -> float:
    variance = sample.variance(a.influence - b.influence)
    if METRICS[metric].tested_about_null or variance < 1e-20:
        # Taken about no difference, as in McNemar's test: a few one-sided rows prove little.
        variance += (a.value - b.value) ** 2 * sample.variance((a.parts + b.parts) / 2)
    return variance


def compare(
    models: Mapping[str, Predictions],
    metric: str,
    thresholds: Mapping[str, Threshold],
    judged: Mapping[str, np.ndarray] | None = None,
) -> list[Comparison]:
    """Every pair, in the order of `models`, on a selectable metric.

    Where a model lacks some rows, `judged` masks those that each has. A pair meets on the rows
    that both have. A fixed score meets a refitted model fold by fold, as the model is judged.
    """
    whole = {name: Performance.at(p, thresholds[name]).linear(metric) for name, p in models.items()}

    def paired(*names: str) -> tuple[list[Predictions], list[Linear]]:
        masks = [judged[n] if judged else np.ones(len(models[n].outcome), bool) for n in names]
        alike = len({(models[name].pooled, models[name].fixed) for name in names}) == 1
        if alike and np.array_equal(masks[0], masks[1]):
            return [models[name] for name in names], [whole[name] for name in names]
        kept = {name: (masks[0] & masks[1])[mask] for name, mask in zip(names, masks, strict=True)}
        parts = [subset(models[name], rows) for name, rows in kept.items()]
        refitted = [part for part in parts if not part.fixed]
        pooled = any(part.pooled for part in refitted or parts)
        parts = [replace(part, pooled=pooled, fixed=not refitted) for part in parts]
        cuts = (np.broadcast_to(thresholds[n], models[n].folds.shape)[:, kept[n]] for n in names)
        return parts, [
            Performance.at(*each).linear(metric) for each in zip(parts, cuts, strict=True)
        ]

    pairs = []
    for a, b in combinations(models, 2):
        (first, second), figures = paired(a, b)
        difference = figures[0].value - figures[1].value
        variance = math.nan
        if not math.isnan(difference):
            sample = Sample(first)
            unfitted = first.ranking is not None and second.ranking is not None
            variance = _variance(figures[0], figures[1], sample, metric)
            variance *= _allowance(sample, unfitted)
        pairs.append(wald_comparison(a, b, difference, variance, allows_verdict(first)))
    return with_holm(pairs)

"""What a model's figures come to. Each verdict is drawn here, and every sentence reads it."""

import math
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from clindesk.engine.checks.size import Requirement, requirement
from clindesk.engine.metrics.estimates import Estimate, Performance
from clindesk.engine.metrics.plot_points import (
    DecisionCurve,
    IntervalCurve,
    calibration_points,
    decision_curve,
    worth_weighing,
)
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.results.assessment import Assessment

# Of a 95% interval that settles its question; for O/E, as a share of the ratio itself.
WANTED_WIDTHS = {"auc": 0.1, "observed_expected": 0.2, "calibration_slope": 0.3}
_STRAY = 0.05  # from a group's interval to its mean risk: slope and intercept can miss a bend
_FAR_FROM_ASSUMED = 0.05  # of AUC
_SIZED_FOR = (0.55, 0.95)  # the AUCs for which Riley's criteria give a usable number


class Risks(Enum):
    """Whether risks match what happened. The values are the JSON's."""

    UNDEFINED = "undefined"
    UNRELATED = "unrelated"
    TOO_EXTREME = "too-extreme"
    TOO_TIMID = "too-timid"
    TOO_HIGH = "too-high"
    TOO_LOW = "too-low"
    UNEVEN = "uneven"
    TOO_FEW = "too-few"
    NO_CLEAR_ERROR = "no-clear-error"
    RIGHT = "right"


def width(metric: str, estimate: Estimate) -> float:
    """The width of the estimate's interval, on the scale of `WANTED_WIDTHS`."""
    size = estimate.value if metric == "observed_expected" else 1
    return (estimate.high - estimate.low) / size if size else math.nan


@dataclass(frozen=True, eq=False)
class Calibration:
    """The figures by which risks are judged."""

    slope: Estimate
    intercept: Estimate
    ratio: Estimate  # observed/expected
    groups: IntervalCurve

    @classmethod
    def of(cls, predictions: Predictions) -> "Calibration":
        """The calibration of `predictions`, which has two classes."""
        estimate = Performance.at(predictions, 1.0).estimate  # none of these uses the threshold
        metrics = ("calibration_slope", "calibration_intercept", "observed_expected")
        slope, intercept, ratio = map(estimate, metrics)
        return cls(slope, intercept, ratio, calibration_points(predictions))

    @property
    def strays(self) -> np.ndarray:
        """Groups: how far the mean risk lies outside the interval of what was observed."""
        return np.maximum(self.groups.low - self.groups.x, self.groups.x - self.groups.high)

    @property
    def is_poor(self) -> bool:
        """Whether a whole interval lies outside what is usually accepted."""
        slope, intercept = self.slope, self.intercept
        return slope.high < 0.9 or slope.low > 1.25 or intercept.high < -0.1 or intercept.low > 0.1

    @property
    def level(self) -> Risks | None:
        """Which way the risks are clearly off on average, if they are."""
        if self.ratio.high < 1 or self.intercept.high < 0:
            return Risks.TOO_HIGH
        return Risks.TOO_LOW if self.ratio.low > 1 or self.intercept.low > 0 else None

    @property
    def verdict(self) -> Risks:
        slope, ratio = self.slope, self.ratio
        precise = (
            width(metric, estimate) <= WANTED_WIDTHS[metric]
            for metric, estimate in (("calibration_slope", slope), ("observed_expected", ratio))
        )
        signs = (
            (Risks.TOO_EXTREME if slope.low > 0 else Risks.UNRELATED, slope.high < 1),
            (Risks.TOO_TIMID, slope.low > 1),
            (Risks.TOO_HIGH, self.level is Risks.TOO_HIGH),
            (Risks.TOO_LOW, self.level is Risks.TOO_LOW),
            (Risks.UNDEFINED, math.isnan(slope.value)),
            (Risks.UNEVEN, self.strays.max() > _STRAY),
            (Risks.TOO_FEW, slope.low < 0.5 or slope.high > 2),
            (Risks.RIGHT, all(precise)),
        )
        return next((verdict for verdict, shows in signs if shows), Risks.NO_CLEAR_ERROR)


def net_benefit(predictions: Predictions) -> DecisionCurve:
    """The curve by which usefulness is judged: useful wherever it has a `clear_range`."""
    return decision_curve(predictions, worth_weighing(predictions))


class Verdicts:
    """The verdicts on one competitor of a run, for the class to detect against the rest."""

    def __init__(self, assessment: Assessment, key: str) -> None:
        self._result, self._key = assessment.result, key
        self._predictions, self.auc = assessment.against_rest(key), assessment.auc(key)

    @property
    def beats_chance(self) -> bool:
        return self.auc.low > 0.5

    @cached_property
    def calibration(self) -> Calibration:
        """The calibration to judge: a search's final settings' if poor, else all the folds'."""
        if final := self._result.final_predictions(self._key):
            own = Calibration.of(final.against_rest(final.positive))
            if own.is_poor:
                return own
        return Calibration.of(self._predictions)

    @cached_property
    def benefit(self) -> DecisionCurve:
        return net_benefit(self._predictions)

    @property
    def is_useful(self) -> bool:
        return self.beats_chance and self.benefit.clear_range is not None

    @cached_property
    def size(self) -> Requirement:
        """The patients needed at the plan's assumed AUC, so that a lucky run cannot lower it."""
        return requirement(self._result.dataset, self._result.plan)

    @cached_property
    def size_as_found(self) -> Requirement | None:
        """The patients needed at the AUC found. None unless that is far from the one assumed."""
        found = round(float(np.clip(self.auc.value, *_SIZED_FOR)), 2)
        if not self.beats_chance or round(abs(found - self.size.auc), 2) <= _FAR_FROM_ASSUMED:
            return None
        return requirement(self._result.dataset, replace(self._result.plan, expected_auc=found))

    @property
    def has_enough_patients(self) -> bool:
        needs = filter(None, (self.size, self.size_as_found))
        return all(need.patients >= need.size.against_overfitting for need in needs)


_drawn: WeakKeyDictionary[Assessment, dict[str, Verdicts]] = WeakKeyDictionary()


def verdicts(assessment: Assessment, key: str | None = None) -> Verdicts:
    """The verdicts on that competitor, by default the pick."""
    known, key = _drawn.setdefault(assessment, {}), key or assessment.result.pick
    if key not in known:
        known[key] = Verdicts(assessment, key)
    return known[key]

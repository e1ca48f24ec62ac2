"""What every metric provides, and what it is computed from."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np

from clindesk.engine.metrics.counts import classify, sensitivity, specificity
from clindesk.engine.metrics.influence import ConfusionCounts, Linear, Ranking, rankings
from clindesk.engine.metrics.intervals import Estimate, Sample
from clindesk.engine.metrics.predictions import Predictions, Threshold
from clindesk.engine.survival.follow_up import FollowUp


class Repeat(NamedTuple):
    """One repeat's risks, for any number of outcome vectors or models. Leading axes broadcast."""

    outcomes: np.ndarray  # … × rows
    risks: np.ndarray  # … × rows × classes
    folds: np.ndarray  # rows
    positive: int
    threshold: Threshold
    pooled: bool
    weights: np.ndarray | None  # … × rows
    follow_up: FollowUp | None = None  # … × rows


class Evidence:
    """Predictions and the classes called from them, with the work that metrics share done once."""

    def __init__(self, predictions: Predictions, called: np.ndarray):
        self.predictions = predictions
        self.called = called  # repeats × rows
        self.sample = Sample(predictions)

    @classmethod
    def at(cls, predictions: Predictions, threshold: Threshold) -> Self:
        return cls(predictions, classify(predictions.risks, predictions.positive, threshold))

    def against_rest(self, detected: int) -> Self:
        """One class's part of this same confusion matrix."""
        two = self.predictions.against_rest(detected)
        if detected != self.predictions.positive:
            two = replace(two, ranking=None)
        return type(self)(two, (self.called == detected).astype(int))

    @cached_property
    def matrix(self) -> ConfusionCounts:
        return ConfusionCounts(self.predictions, self.called)

    @cached_property
    def rankings(self) -> list[Ranking]:
        return rankings(self.predictions)

    @cached_property
    def right_in_each_class(self) -> list[Linear]:
        return [self.matrix.share(sensitivity), self.matrix.share(specificity)]


@dataclass(frozen=True)
class Metric(ABC):
    """A figure of merit. Texts are marked for translation."""

    key: str
    name: str
    plain: str
    help: str
    higher_is_better: bool = True
    is_share: bool = False  # shown as a percentage
    baseline_varies: bool = False  # else the baseline's guess fixes it, with no sampling error

    selectable: ClassVar[bool] = True  # has a direction, so models can be chosen and compared by it
    uses_threshold: ClassVar[bool] = False
    by_rank: ClassVar[bool] = False  # depends on the order of the risks alone
    ranks_within_folds: ClassVar[bool] = False  # and on their order within each fold alone
    is_ratio: ClassVar[bool] = False  # drawn on a log scale; has no best value
    at_most_one: ClassVar[bool] = True
    decimals: ClassVar[int | None] = None  # None: as many as the value's size calls for
    tested_about_null: ClassVar[bool] = True  # a paired test takes its variance about no difference

    def suits(self, follow_up: FollowUp | None) -> bool:
        """Whether it has a meaning for an outcome with this follow-up, or with none."""
        return True

    @abstractmethod
    def score(self, repeat: Repeat) -> np.ndarray:
        """The figure alone, over the repeat's leading axes. NaN is undefined."""

    @abstractmethod
    def linear(self, evidence: Evidence) -> Linear:
        """The figure over all repeats, with each row's influence."""

    def estimate(self, evidence: Evidence) -> Estimate:
        """The figure with its 95% interval: by default Wilson's, for a figure from 0 to 1."""
        return evidence.sample.share(self.linear(evidence))

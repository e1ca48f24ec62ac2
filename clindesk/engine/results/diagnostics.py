"""What each diagnostic leaves in a result. Class and field names are stored, so never change.

An interval is three numbers: the figure, then the low and high ends of its 95% interval. A gain is
a difference turned so that more is better, whichever way its metric runs. NaN is undefined.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from clindesk.engine.results.shapley.summary import Explanation

NEGLIGIBLE = 0.01  # a difference in a score that runs from 0 to 1


@dataclass(frozen=True, eq=False)
class ValidationCurve:
    """Training and test scores as one setting makes the model more complex."""

    key: str  # the classifier that it is about
    metric: str
    parameter: str
    values: np.ndarray  # from simple to complex
    training: np.ndarray  # values
    test: np.ndarray  # values × interval
    best: int  # a position in `values`
    best_zone: tuple[int, int]  # the first and last of its neighbours that score about as well


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """Training and test scores as the training set grows."""

    key: str
    metric: str
    patients: np.ndarray  # sizes: the mean number in a training set, rising
    training: np.ndarray  # sizes
    test: np.ndarray  # sizes × interval
    half: int  # the position of the size nearest to half the largest
    gain: np.ndarray  # interval: from that size to the largest; NaN if there is only one size
    verdict: bool  # whether the scheme is steady enough for the gain to be acted on


@dataclass(frozen=True, eq=False)
class FoldsCurve:
    """The score and the time taken for several numbers of folds."""

    key: str
    metric: str
    folds: np.ndarray  # the values of k
    scores: np.ndarray  # folds × repeats
    accuracy: np.ndarray  # folds × repeats
    seconds: np.ndarray  # folds: to fit them all once, on one core
    leave_one_out: tuple[float, float, float] | None  # score, accuracy, seconds; None: out of reach
    suggested: int


@dataclass(frozen=True, eq=False)
class Importance:
    """How much the test score falls when each predictor is shuffled."""

    key: str
    metric: str
    predictors: np.ndarray  # positions of those that were shuffled
    drops: np.ndarray  # predictors × interval: the gain from not shuffling
    shuffles: int  # of each predictor
    rows: int  # on which the models were scored


@dataclass(frozen=True, eq=False)
class OutOfBag:
    """A forest's score, by number of trees, on the patients that each tree did not see."""

    key: str
    metric: str
    trees: np.ndarray
    scores: np.ndarray  # trees


@dataclass(frozen=True, eq=False)
class TreeStability:
    """The top of each fold's tree. Arrays are outer folds × 3: the first split and the next two."""

    key: str
    sources: np.ndarray  # a predictor's position or a component's; -1 where there is no split
    components: np.ndarray  # whether the source is a principal component
    levels: np.ndarray  # the category split off; -1 for a number
    thresholds: np.ndarray  # in the predictor's own units


@dataclass(frozen=True, eq=False)
class Reduced:
    """A classifier through the same folds, without the predictors that were marked as new."""

    key: str
    left_out: tuple[int, ...]  # their positions
    risks: np.ndarray  # repeats × tested rows × classes


@dataclass(frozen=True, eq=False)
class SizeCurve:
    """A short model's AUC for several numbers of predictors, in the run's own folds."""

    key: str
    sizes: np.ndarray
    aucs: np.ndarray  # sizes × interval
    full: np.ndarray  # interval: the AUC of the regression on every predictor
    loss: np.ndarray  # interval: that AUC less the short model's, as it was run


Diagnostic = (
    ValidationCurve
    | LearningCurve
    | FoldsCurve
    | Importance
    | OutOfBag
    | TreeStability
    | Explanation
)
Part = TypeVar("Part", bound=Diagnostic)


def diagnostics_of(parts: Iterable[Diagnostic], wanted: type[Part], key: str) -> list[Part]:
    """The diagnostics of one class about one classifier, the latest last."""
    return [part for part in parts if isinstance(part, wanted) and part.key == key]

"""The short model and the points score. `fitting/short/` makes them, from the full regression."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from clindesk.engine.models import outputs
from clindesk.engine.models.classifier import Arrays, Classifier, Traits
from clindesk.engine.models.linear.logistic import Logistic
from clindesk.engine.models.parameters import Parameter, Settings, Space
from clindesk.text import mark

PREDICTORS = Parameter(
    "predictors",
    mark("Most predictors"),
    mark("How many predictors the model may keep. Those that you require count among them."),
    6,
    "integer",
    low=1,
    high=100,
)
_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20)


class Short(Classifier):
    """A logistic regression on a few predictors, whatever the full model's kind."""

    key = "short"
    name = mark("Short model")
    description = mark(
        "A regression on a few predictors, chosen to come as close as they can to the full one. "
        "The choice is made again in each fold, so its score is honest."
    )
    parameters: ClassVar[tuple[Parameter, ...]] = (PREDICTORS,)
    colour = 12
    traits = Traits(has_equation=True, takes_curves=True, shortens=True)
    _effort: ClassVar[float] = 1

    def space(self, features: int) -> Space:
        """No search: how short it must be is the user's to say."""
        return {}

    def complexity(self, features: int) -> Space:
        most = min(features, self.parameters[0].high)
        return {PREDICTORS.name: tuple(size for size in _SIZES if size <= most)}

    def estimator(self, settings: Settings, seed: int) -> Any:
        raise TypeError("scikit-learn has no such model")

    def extract(self, fitted: Any) -> Arrays:
        raise TypeError("scikit-learn has no such model")

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        return outputs.risks(outputs.linear_values(arrays, x))

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Settings], vectors: int
    ) -> float:
        """The time once the full regression is fitted."""
        each = self._effort * (4e-3 + rows * (2e-6 + 6e-8 * features))
        return vectors * len(candidates) * each

    def warm_up(self) -> None:
        Logistic().warm_up()


class Points(Short):
    """A points score. Its array `points` has each term's, of which `coef` is a multiple."""

    key = "points"
    name = mark("Points score")
    description = mark(
        "A few predictors in bands, each worth some whole points, and a table from the total to "
        "the risk. It fits on a card for the ward, and costs a little accuracy."
    )
    parameters = (replace(PREDICTORS, high=12),)
    colour = 14
    traits = Traits(has_equation=True, shortens=True)
    _effort = 2.5

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        # Adding the points first makes equal totals tie exactly.
        totals = x @ arrays["points"]
        return outputs.risks(arrays["intercept"] + worth_of_a_point(arrays) * totals[:, None])


def worth_of_a_point(arrays: Arrays) -> float:
    """One point's worth in log odds. A recalibration changes it, by scaling `coef`."""
    points = arrays["points"]
    return float(arrays["coef"][0] @ points / max(points @ points, 1))

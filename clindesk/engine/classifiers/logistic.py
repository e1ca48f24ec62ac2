"""Logistic regression with an L2 penalty; multinomial with three or more classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clindesk.engine.classifiers import common
from clindesk.engine.classifiers.base import (
    Arrays,
    Classifier,
    Settings,
    Space,
)
from clindesk.text import mark


class Logistic(Classifier):
    key = "logistic"
    name = mark("Logistic regression")
    description = mark(
        "Gives each predictor a weight and adds them up to a risk. It is the usual clinical model: "
        "easy to report, and hard to beat on small tables."
    )
    parameters = (common.C,)
    rank = 0

    def space(self, features: int) -> Space:
        return {"C": (0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)}

    def complexity(self, features: int) -> Space:
        return {"C": common.C_CURVE}

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(**settings, tol=1e-8, max_iter=10_000)

    def extract(self, fitted: Any) -> Arrays:
        return common.linear_arrays(fitted)

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        return common.risks(common.linear_values(arrays, x))

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Settings], vectors: int
    ) -> float:
        return len(candidates) * vectors * (3e-3 + 1e-7 * rows * features * classes)

"""A linear support vector machine: squared hinge loss, each class against the rest."""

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


class LinearSvm(Classifier):
    key = "svm-linear"
    name = mark("Linear SVM")
    description = mark(
        "A support vector machine that draws a straight boundary between the classes, with as wide "
        "a margin as it can. It copes well with many predictors."
    )
    parameters = (common.C,)
    rank = 2
    gives_risks = False

    def space(self, features: int) -> Space:
        return {"C": (0.001, 0.01, 0.1, 1.0, 10.0)}

    def complexity(self, features: int) -> Space:
        return {"C": common.C_CURVE}

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn.svm import LinearSVC

        return LinearSVC(**settings, dual=False, tol=1e-8, max_iter=10_000)

    def extract(self, fitted: Any) -> Arrays:
        return common.linear_arrays(fitted)

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        return common.decisions(common.linear_values(arrays, x))

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Settings], vectors: int
    ) -> float:
        return len(candidates) * vectors * (1e-3 + 1e-7 * rows * features * classes)

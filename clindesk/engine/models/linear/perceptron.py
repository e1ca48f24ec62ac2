"""Rosenblatt's perceptron with a small L2 penalty, each class against the rest."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clindesk.engine.models import outputs
from clindesk.engine.models.classifier import Arrays, Classifier, Traits
from clindesk.engine.models.parameters import Settings, Space, passes, penalty
from clindesk.text import mark


class Perceptron(Classifier):
    key = "perceptron"
    name = mark("Perceptron")
    description = mark(
        "A single artificial neuron, which shifts a straight boundary each time it gets a patient "
        "wrong. It is unsteady when the classes overlap, as they usually do."
    )
    parameters = (penalty(0.0001, high=0.5), passes(1000))
    colour = 3
    traits = Traits(gives_risks=False)

    def space(self, features: int) -> Space:
        return {"alpha": (0.00001, 0.0001, 0.001, 0.01)}

    def complexity(self, features: int) -> Space:
        return {"alpha": (0.1, 0.01, 0.001, 0.0001, 0.00001, 0.000001)}

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn import linear_model

        return linear_model.Perceptron(**settings, penalty="l2", random_state=seed)

    def extract(self, fitted: Any) -> Arrays:
        return outputs.linear_arrays(fitted)

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        return outputs.decisions(outputs.linear_values(arrays, x))

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Settings], vectors: int
    ) -> float:
        one_class = rows * (1.5e-6 + 4e-8 * features) + 1e-5 * features
        return len(candidates) * vectors * (3e-3 + (classes - 1) ** 0.6 * one_class)

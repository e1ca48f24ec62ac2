"""A neural network with one hidden layer of rectified units, trained by Adam."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clindesk.engine.models import outputs
from clindesk.engine.models.classifier import Arrays, Classifier, FastPath, Training
from clindesk.engine.models.parameters import Parameter, Settings, Space, passes, penalty
from clindesk.text import mark

_TOLERANCE = 1e-3  # a smaller gain in the loss counts as none


def _risks(arrays: Arrays, x: np.ndarray) -> np.ndarray:
    hidden = np.maximum(x @ arrays["hidden_coef"] + arrays["hidden_intercept"], 0)
    return outputs.risks(hidden @ arrays["output_coef"] + arrays["output_intercept"])


class CompiledAdam(FastPath):
    """Draws scikit-learn's random numbers, and so follows the same course."""

    settings = ("hidden_layer_sizes", "alpha", "learning_rate_init", "max_iter")

    def fit(self, training: Training, settings: Settings) -> Arrays:
        from clindesk.engine.models.mlp import fast_path

        return next(fast_path.fits(training.only(0), [settings], _TOLERANCE))[2]

    def score_many(
        self, training: Training, candidates: Sequence[Any], x: np.ndarray
    ) -> np.ndarray:
        from clindesk.engine.models.mlp import fast_path

        risks = np.empty((len(candidates), len(training.outcomes), len(x), training.classes))
        for candidate, vector, arrays in fast_path.fits(training, candidates, _TOLERANCE):
            risks[candidate, vector] = _risks(arrays, x)
        return risks


class Mlp(Classifier):
    """A neural network with one hidden layer."""

    key = "mlp"
    name = mark("Multilayer perceptron")
    description = mark(
        "A small neural network with one hidden layer. It can learn curves and interactions, but "
        "needs many patients to gain from them."
    )
    parameters = (
        Parameter(
            "hidden_layer_sizes",
            mark("Hidden units"),
            mark("More units can learn more intricate patterns, and overfit more easily."),
            16,
            "integer",
            low=1,
            high=512,
            log=True,
        ),
        penalty(3.0, high=1000),
        Parameter(
            "learning_rate_init",
            mark("Learning rate"),
            mark("The size of each training step. Lower values are steadier, and slower."),
            0.01,
            "number",
            low=1e-5,
            high=1,
            log=True,
        ),
        passes(500),
    )
    colour = 7
    by_default = True
    fast_path = CompiledAdam()

    def space(self, features: int) -> Space:
        return {"alpha": (0.3, 3.0, 10.0)}

    def complexity(self, features: int) -> Space:
        return {
            "hidden_layer_sizes": (1, 2, 4, 8, 16, 32, 64),
            "alpha": (30.0, 10.0, 3.0, 1.0, 0.3, 0.1, 0.01),
        }

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn.neural_network import MLPClassifier

        return MLPClassifier(**settings, tol=_TOLERANCE, random_state=seed)

    def extract(self, fitted: Any) -> Arrays:
        return {
            "hidden_coef": fitted.coefs_[0],
            "hidden_intercept": fitted.intercepts_[0],
            "output_coef": fitted.coefs_[1],
            "output_intercept": fitted.intercepts_[1],
            "loss": np.array(fitted.loss_curve_),
            **outputs.convergence(fitted),
        }

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        return _risks(arrays, x)

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Any], vectors: int
    ) -> float:
        # More rows need fewer passes.
        unit = 6e-8 * rows**0.7 * (features + 20) * (classes - 1) ** 0.4
        return 8e-4 + vectors * sum(
            4e-4 + unit * (each["hidden_layer_sizes"] + 9) for each in candidates
        )

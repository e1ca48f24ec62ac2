"""Gaussian naive Bayes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clindesk.engine.models import outputs
from clindesk.engine.models.classifier import Arrays, Classifier
from clindesk.engine.models.parameters import Parameter, Settings, Space
from clindesk.text import mark


class NaiveBayes(Classifier):
    key = "naive-bayes"
    name = mark("Naive Bayes")
    description = mark(
        "Weighs each predictor on its own, as if none were related to another. It needs few "
        "patients, but its risks are often too extreme."
    )
    parameters = (
        # Far above scikit-learn's default, under which a category that one class happens to lack
        # rules that class out.
        Parameter(
            "var_smoothing",
            mark("Smoothing"),
            mark("Higher values make the risks more cautious."),
            0.1,
            "number",
            low=1e-12,
            high=100,
            log=True,
        ),
    )

    def space(self, features: int) -> Space:
        return {"var_smoothing": (0.01, 0.1, 0.3, 1.0, 3.0)}

    def complexity(self, features: int) -> Space:
        return {"var_smoothing": (10.0, 3.0, 1.0, 0.3, 0.1, 0.01, 0.001)}

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn.naive_bayes import GaussianNB

        return GaussianNB(**settings)

    def extract(self, fitted: Any) -> Arrays:
        variance = np.where(fitted.var_ > 0, fitted.var_, 1.0)  # where no predictor varies
        return {"mean": fitted.theta_, "variance": variance, "prior": fitted.class_prior_}

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        misfits = [
            ((x - mean) ** 2 / variance + np.log(variance)).sum(axis=1)
            for mean, variance in zip(arrays["mean"], arrays["variance"], strict=True)
        ]
        return outputs.risks(np.log(arrays["prior"]) - np.column_stack(misfits) / 2)

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Settings], vectors: int
    ) -> float:
        return len(candidates) * vectors * (1e-3 + 2e-8 * rows * features)

"""Gradient boosting of small trees, with no early stopping, which would split patients' rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from clindesk.engine.models import outputs
from clindesk.engine.models.classifier import Arrays, Classifier
from clindesk.engine.models.parameters import Parameter, Settings, Space
from clindesk.engine.models.trees import nodes
from clindesk.text import mark


class Boosting(Classifier):
    key = "boosting"
    name = mark("Gradient boosting")
    description = mark(
        "Adds small trees one after another, each correcting the errors left by the others. It is "
        "strong on large tables, and overfits small ones easily."
    )
    parameters = (
        nodes.tree_count(mark("More trees follow the training patients more closely.")),
        Parameter(
            "learning_rate",
            mark("Learning rate"),
            mark("How much each tree adds. Lower values are more cautious, and need more trees."),
            0.05,
            "number",
            low=0.001,
            high=1,
            log=True,
        ),
        nodes.max_depth(2),
        nodes.min_leaf(10),
    )
    colour = 6

    def space(self, features: int) -> Space:
        return {"max_depth": (1, 2, 3)}

    def complexity(self, features: int) -> Space:
        return {"max_depth": (1, 2, 3, 4, 6), "n_estimators": (5, 10, 25, 50, 100, 200, 400)}

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn.ensemble import GradientBoostingClassifier

        return GradientBoostingClassifier(**settings, random_state=seed)

    def extract(self, fitted: Any) -> Arrays:
        """`baseline` holds the starting logits, and `steps` what each leaf adds to them."""
        outputs = fitted.estimators_.shape[1]
        trees = [each.tree_ for each in fitted.estimators_.ravel()]
        steps = [
            tree.value[:, 0] * (np.arange(outputs) == number % outputs)
            for number, tree in enumerate(trees)
        ]
        logs = np.log(fitted.init_.class_prior_)
        return {
            **nodes.join(trees),
            "steps": fitted.learning_rate * np.concatenate(steps),
            "baseline": np.diff(logs) if outputs == 1 else logs,
        }

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        return outputs.risks(arrays["baseline"] + nodes.leaf_sum(arrays, arrays["steps"], x))

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Any], vectors: int
    ) -> float:
        level = 5.5e-9 * rows * features * math.log2(rows + 1)
        one_class = sum(
            each["n_estimators"] * (1.3e-3 + level * nodes.usual_depth(rows, each))
            for each in candidates
        )
        return vectors * one_class * (classes if classes > 2 else 1)

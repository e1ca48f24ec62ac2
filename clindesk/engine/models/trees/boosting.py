"""Gradient boosting of small trees, with no early stopping, which would split patients' rows."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from clindesk.engine.models import outputs
from clindesk.engine.models.classifier import Arrays, Classifier, FastPath, Training
from clindesk.engine.models.parameters import Parameter, Settings, Space
from clindesk.engine.models.trees import nodes
from clindesk.text import mark

_DEEPEST = 6  # deeper trees nearly always hold a tie


class CompiledBoosting(FastPath):
    """Grows scikit-learn's very trees, from columns that are sorted once."""

    settings = ("n_estimators", "learning_rate", "max_depth", "min_samples_leaf")

    def suits(self, settings: Any) -> bool:
        return bool((settings["max_depth"] or math.inf) <= _DEEPEST)

    def fit(self, training: Training, settings: Settings) -> Arrays:
        from clindesk.engine.models.trees import boosting_path

        return boosting_path.fit(training, settings)


class Boosting(Classifier):
    key = "boosting"
    name = mark("Gradient boosting")
    description = mark(
        "Adds small trees one after another, each correcting the others' errors: the same kind of "
        "model as XGBoost and LightGBM. It is strong on large tables, and overfits small ones."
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
    fast_path = CompiledBoosting()

    def space(self, features: int) -> Space:
        return {"max_depth": (1, 2, 3)}

    def complexity(self, features: int) -> Space:
        return {"max_depth": (1, 2, 3, 4, 6), "n_estimators": (5, 10, 25, 50, 100, 200, 400)}

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn.ensemble import GradientBoostingClassifier

        return GradientBoostingClassifier(**settings, random_state=seed)

    def extract(self, fitted: Any) -> Arrays:
        """The trees' arrays: `baseline` holds the starting logits, `steps` what each leaf adds."""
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

    def warm_up(self) -> None:
        """Compiles the kernels on a table with one split: a tie would load scikit-learn."""
        x = np.arange(40.0)[:, None] % 2
        training = Training(x, (np.arange(40)[None] % 4 == 0) * 1, classes=2, seed=0)
        self.score(self.fit(training, self.defaults() | {"n_estimators": 1}), x)

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Any], vectors: int
    ) -> float:
        def one_tree(settings: Settings) -> float:
            depth = nodes.usual_depth(rows, settings)
            sorting = 6e-4 + 5.5e-9 * rows * features * math.log2(rows + 1) * depth
            if not CompiledBoosting().suits(settings):
                return 2 * sorting
            tallying = 1e-5 + rows * (2e-8 + 2e-9 * features * depth)
            # The deeper a tree, the likelier a tie, which scikit-learn must settle.
            return tallying + sorting * min(1, 2**depth / 200 * min(1, 1000 / rows))

        one_class = sum(each["n_estimators"] * one_tree(each) for each in candidates)
        return vectors * one_class * (classes if classes > 2 else 1)

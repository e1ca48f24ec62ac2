"""One decision tree (CART), small enough by default to be read."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from clindesk.engine.models.classifier import Arrays, Classifier, FastPath, Training
from clindesk.engine.models.parameters import Parameter, Settings, Space
from clindesk.engine.models.trees import nodes
from clindesk.text import mark

_ROOT = {"roots": np.zeros(1, np.int32)}
_PRIOR = Parameter(
    "prior",
    mark("Caution in small groups"),
    mark(
        "Each group's risk is drawn towards that of the group above it, as if it had this many "
        "more patients like those. At 0, a leaf can say 0% or 100%."
    ),
    20,
    "integer",
    low=0,
    high=1000,
)


class CompiledTree(FastPath):
    """Grows from columns that are sorted once."""

    settings: ClassVar[tuple[str, ...]] = (
        "criterion",
        "max_depth",
        "min_samples_leaf",
        "min_samples_split",
        "prior",
    )
    takes_censored_rows = True

    def fit(self, training: Training, settings: Settings) -> Arrays:
        from clindesk.engine.models.trees import fast_path

        return fast_path.fit_tree(training, settings)

    def score_many(
        self, training: Training, candidates: Sequence[Settings], x: np.ndarray
    ) -> np.ndarray:
        from clindesk.engine.models.trees import fast_path

        return fast_path.risks(training, candidates, x)


class DecisionTree(Classifier):
    """One CART tree. scikit-learn defines its splits, and its risks where `prior` is 0."""

    key = "tree"
    name = mark("Decision tree")
    description = mark(
        "A flow chart of yes-or-no questions. It is the easiest model to read, but a few different "
        "patients can change it a lot."
    )
    parameters = (nodes.CRITERION, nodes.max_depth(4), nodes.min_leaf(5), nodes.MIN_SPLIT, _PRIOR)
    colour = 1
    by_default = True
    fast_path = CompiledTree()

    def space(self, features: int) -> Space:
        return {"max_depth": (2, 3, 4, 6), "min_samples_leaf": (2, 5, 20)}

    def complexity(self, features: int) -> Space:
        return {
            "max_depth": (1, 2, 3, 4, 5, 6, 8, 10, 15),
            "min_samples_leaf": (50, 20, 10, 5, 2, 1),
        }

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn.tree import DecisionTreeClassifier

        growing = {name: value for name, value in settings.items() if name != _PRIOR.name}
        return DecisionTreeClassifier(**growing, random_state=seed)

    def extract(self, fitted: Any) -> Arrays:
        tree = fitted.tree_
        arrays = nodes.join([tree])
        del arrays["roots"]
        return {
            **arrays,
            "impurity": tree.impurity.copy(),
            "rows": tree.n_node_samples.astype(np.int32),
            "shares": tree.value[:, 0].copy(),
        }

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        return nodes.leaf_sum({**arrays, **_ROOT}, arrays["shares"], x)

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Any], vectors: int
    ) -> float:
        levels = sum(nodes.usual_depth(rows, each) for each in candidates)
        growing = 5e-4 * len(candidates) + 1e-8 * rows * features * levels
        return 8e-4 + 1e-7 * rows * features + vectors * growing

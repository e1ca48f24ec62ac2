"""A random forest. With a patient column, each tree's sample is of whole patients."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clindesk.engine.models.classifier import Arrays, Classifier, Training
from clindesk.engine.models.parameters import Parameter, Settings, Space
from clindesk.engine.models.trees import nodes
from clindesk.engine.models.trees.leaf_risks import rescaled
from clindesk.engine.models.trees.tree import CompiledTree
from clindesk.text import mark


class CompiledForest(CompiledTree):
    """Grows every tree from the same sorted columns."""

    settings = (*CompiledTree.settings, "n_estimators", "max_features")

    def fit(self, training: Training, settings: Settings) -> Arrays:
        from clindesk.engine.models.trees import fast_path

        return fast_path.fit_forest(training, settings)


class Forest(Classifier):
    """Trees grown on bootstrap samples, with their risks averaged."""

    key = "forest"
    name = mark("Random forest")
    description = mark(
        "Averages many decision trees, each grown on a random sample of the patients. It finds "
        "curves and interactions with little tuning, but cannot be read like one tree."
    )
    parameters = (
        nodes.tree_count(mark("More trees give steadier risks, and take longer.")),
        Parameter(
            "max_features",
            mark("Predictors per split"),
            mark("How many predictors, drawn at random, each split may choose from."),
            "sqrt",
            "integer",
            low=1,
            high=10_000,
            log=True,
            named={
                "sqrt": mark("Square root of their number"),
                "log2": mark("Logarithm (base 2) of their number"),
                None: mark("All predictors"),
            },
        ),
        nodes.CRITERION,
        nodes.max_depth(None),
        nodes.min_leaf(5),
        nodes.MIN_SPLIT,
    )
    colour = 5
    by_default = True
    fast_path = CompiledForest()

    def space(self, features: int) -> Space:
        return {"min_samples_leaf": (2, 5, 15)}

    def complexity(self, features: int) -> Space:
        return {"max_depth": (1, 2, 3, 4, 6, 8, 12, 20), "min_samples_leaf": (50, 20, 10, 5, 2, 1)}

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn.ensemble import RandomForestClassifier

        return RandomForestClassifier(**settings, random_state=seed)

    def extract(self, fitted: Any) -> Arrays:
        trees = [each.tree_ for each in fitted.estimators_]
        return {
            **nodes.join(trees),
            "shares": np.concatenate([tree.value[:, 0] for tree in trees]),
            "importance": fitted.feature_importances_,
        }

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        risks = nodes.leaf_sum(arrays, arrays["shares"], x) / len(arrays["roots"])
        return rescaled(risks, arrays["odds"]) if "odds" in arrays else risks

    def out_of_bag(
        self, training: Training, settings: Settings, sizes: Sequence[int]
    ) -> np.ndarray:
        """Sizes × rows × classes: risks from those of the first so many trees that left a row out.

        NaN for a row that all of them drew.
        """
        from clindesk.engine.models.trees import fast_path

        if training.weights is None or training.weights.all():
            return fast_path.out_of_bag(training, settings, sizes)
        # A censored row keeps its place, for the censoring weights, and its risk is never used.
        risks = np.full((len(sizes), len(training.x), training.classes), 1 / training.classes)
        known = training.weights[0] > 0
        risks[:, known] = fast_path.out_of_bag(training.weighed_rows(), settings, sizes)
        return risks

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Any], vectors: int
    ) -> float:
        def one_tree(settings: Settings) -> float:
            columns = nodes.features_per_split(features, settings) + 1
            return 1e-5 + 8e-9 * rows * columns * (nodes.usual_depth(rows, settings) + 0.5)

        growing = sum(each["n_estimators"] * one_tree(each) for each in candidates)
        growing *= 0.65 if classes == 2 else 0.9 + 0.13 * classes  # whose tallies are packed
        return 4e-4 + 6e-8 * rows * features + vectors * growing

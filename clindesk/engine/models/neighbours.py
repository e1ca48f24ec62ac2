"""k nearest neighbours. Rows that tie for the last place share it, so row order plays no part."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clindesk.engine.models.classifier import Arrays, Classifier, Traits
from clindesk.engine.models.parameters import Parameter, Settings, Space
from clindesk.text import mark

_DISTANCES_AT_ONCE = 1_000_000
_TIE = 1e-9


class NearestNeighbours(Classifier):
    key = "knn"
    name = mark("Nearest neighbours")
    description = mark(
        "Gives a patient the share of cases among the most similar training patients. It needs "
        "no formula, but useless predictors mislead it."
    )
    traits = Traits(takes_weights=False, keeps_rows=True, max_rows=50_000)
    parameters = (
        Parameter(
            "n_neighbors",
            mark("Neighbours"),
            mark("How many similar patients are counted. More give steadier, blunter risks."),
            15,
            "integer",
            low=1,
            high=10_000,
            log=True,
        ),
    )

    def space(self, features: int) -> Space:
        return {"n_neighbors": (5, 15, 45)}

    def complexity(self, features: int) -> Space:
        return {"n_neighbors": (100, 45, 25, 15, 9, 5, 3, 1)}

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn.neighbors import KNeighborsClassifier

        return KNeighborsClassifier(**settings, algorithm="brute")

    def extract(self, fitted: Any) -> Arrays:
        return {
            "support": fitted._fit_X,
            "members": fitted._y[:, None] == np.arange(len(fitted.classes_)),
            "neighbours": np.array(min(fitted.n_neighbors, fitted.n_samples_fit_)),
        }

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        rows, count, risks = arrays["support"], int(arrays["neighbours"]), []
        for block in np.array_split(x, len(x) * len(rows) // _DISTANCES_AT_ONCE + 1):
            distances = (rows**2).sum(axis=1) - 2 * block @ rows.T  # squared, less a constant
            distances -= np.partition(distances, count - 1)[:, [count - 1]]
            nearer, tied = distances < -_TIE, np.abs(distances) <= _TIE
            share = (count - nearer.sum(axis=1)) / tied.sum(axis=1)
            risks.append((nearer + tied * share[:, None]) @ arrays["members"] / count)
        return np.concatenate(risks).clip(0, 1)

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Settings], vectors: int
    ) -> float:
        return len(candidates) * vectors * (1e-3 + rows**2 * (4e-9 + 2e-11 * features))

"""A support vector machine with a Gaussian kernel, one for each pair of classes.

`dual` is support vectors × pairs, the pairs in the order (0, 1), (0, 2), … (1, 2), …
A pair's value is positive where it favours its second class.
"""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from clindesk.engine.models import outputs
from clindesk.engine.models.classifier import Arrays, Classifier, FastPath, Training, Traits
from clindesk.engine.models.distinct_rows import distinct
from clindesk.engine.models.parameters import C, Parameter, Settings, Space
from clindesk.engine.models.svm import gaussian
from clindesk.text import mark

_TOLERANCE = 1e-5
_MOST_STEPS = 10_000_000


class SharedKernel(FastPath):
    """Keeps the kernel matrix in memory, for every value of C and every outcome vector."""

    settings = ("C", "gamma")

    def covers(self, training: Training) -> bool:
        from clindesk.engine.models.svm.smo import MOST_ROWS

        return len(training.x) <= MOST_ROWS or len(distinct(training.x)[0]) <= MOST_ROWS

    def fit(self, training: Training, settings: Settings) -> Arrays:
        return _machines(training).fit(settings)

    def score_many(
        self, training: Training, candidates: Sequence[Any], x: np.ndarray
    ) -> np.ndarray:
        return against_the_rest(_machines(training).values(candidates, x))


class RbfSvm(Classifier):
    key = "svm-rbf"
    name = mark("RBF SVM")
    description = mark(
        "A support vector machine that judges a patient by likeness to those it was trained on, so "
        "its boundary can curve. It is slow on large tables."
    )
    parameters = (
        C,
        Parameter(
            "gamma",
            mark("Curviness (gamma)"),
            mark("Higher values heed only the most similar patients, and bend the boundary more."),
            "scale",
            "number",
            low=1e-8,
            high=1000,
            log=True,
            named={"scale": mark("Automatic")},
        ),
    )
    colour = 4
    by_default = True
    fast_path = SharedKernel()
    traits = Traits(gives_risks=False, keeps_rows=True, max_rows=10_000)

    def space(self, features: int) -> Space:
        return {"C": (0.1, 1.0, 10.0), "gamma": _gammas(features, 0.1, 1, 10)}

    def complexity(self, features: int) -> Space:
        return {
            "gamma": _gammas(features, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100),
            "C": (0.01, 0.1, 1.0, 10.0, 100.0),
        }

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn.svm import SVC

        return SVC(**settings, tol=_TOLERANCE, max_iter=_MOST_STEPS)

    def extract(self, fitted: Any) -> Arrays:
        classes = len(fitted.classes_)
        owner = np.repeat(np.arange(classes), fitted.n_support_)
        dual = [
            fitted.dual_coef_[second - 1] * (owner == first)
            + fitted.dual_coef_[first] * (owner == second)
            for first, second in combinations(range(classes), 2)
        ]
        sign = 1 if classes == 2 else -1
        return {
            "support": fitted.support_vectors_,
            "dual": sign * np.column_stack(dual),
            "intercept": sign * fitted.intercept_,
            "gamma": np.array(float(fitted._gamma)),
            **outputs.convergence(fitted),
        }

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        sums = gaussian.sums(x, arrays["support"], arrays["gamma"].item(), arrays["dual"])
        return against_the_rest(sums + arrays["intercept"])

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Any], vectors: int
    ) -> float:
        kernel = 1e-3 + rows**2 * (7e-9 + 5e-11 * features) + 1.5e-8 * rows * features
        cost = sum(min(max(each["C"], 0.1), 100) ** 0.6 for each in candidates)
        solving = 6e-5 * len(candidates) * classes + 1e-8 * rows**2 * cost
        return kernel * len({each["gamma"] for each in candidates}) + vectors * solving


def _machines(training: Training) -> Any:
    from clindesk.engine.models.svm.fast_path import Machines

    return Machines(training, _TOLERANCE, _MOST_STEPS)


def against_the_rest(pairs: np.ndarray) -> np.ndarray:
    """Each class's votes, with its summed margins to break ties: scikit-learn's "ovr" values."""
    if pairs.shape[-1] == 1:
        return outputs.decisions(pairs)
    classes = math.isqrt(2 * pairs.shape[-1]) + 1
    first, second = (np.eye(classes)[side] for side in np.triu_indices(classes, 1))
    votes = (pairs > 0) @ second + (pairs <= 0) @ first
    margins = pairs @ (second - first)
    return votes + margins / (3 * (np.abs(margins) + 1))


def _gammas(features: int, *multiples: float) -> tuple[float, ...]:
    return tuple(float(f"{multiple / features:.2g}") for multiple in multiples)

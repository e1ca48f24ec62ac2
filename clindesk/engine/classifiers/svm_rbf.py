"""A support vector machine with a Gaussian kernel, one for each pair of classes.

`dual` is support vectors × pairs, the pairs in the order (0, 1), (0, 2), … (1, 2), …
A pair's value is positive where it favours its second class.
"""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from clindesk.engine.classifiers import common
from clindesk.engine.classifiers.base import (
    Arrays,
    Classifier,
    Parameter,
    Settings,
    Space,
)
from clindesk.text import mark

_SCORED_AT_ONCE = 500_000  # kernel entries


class RbfSvm(Classifier):
    key = "svm-rbf"
    name = mark("RBF SVM")
    description = mark(
        "A support vector machine that judges a patient by likeness to those it was trained on, so "
        "its boundary can curve. It is slow on large tables."
    )
    parameters = (
        common.C,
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
    rank = 4
    gives_risks = False
    holds_rows = True
    max_rows = 12_000

    def space(self, features: int) -> Space:
        return {"C": (0.1, 1.0, 10.0), "gamma": _gammas(features, 0.1, 1, 10)}

    def complexity(self, features: int) -> Space:
        return {
            "gamma": _gammas(features, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100),
            "C": (0.01, 0.1, 1.0, 10.0, 100.0),
        }

    def estimator(self, settings: Settings, seed: int) -> Any:
        from sklearn.svm import SVC

        return SVC(**settings, tol=1e-5, max_iter=10_000_000)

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
            **common.convergence(fitted),
        }

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        sums = kernel_sums(x, arrays["support"], arrays["gamma"].item(), arrays["dual"])
        return _against_the_rest(sums + arrays["intercept"])

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Settings], vectors: int
    ) -> float:
        return len(candidates) * vectors * (2e-3 + 2e-9 * rows**2 * (features + 20))


def kernel_sums(x: np.ndarray, support: np.ndarray, gamma: float, dual: np.ndarray) -> np.ndarray:
    """The kernel between `x` and `support`, times `dual`, a block of rows at a time."""
    scaled = 2 * gamma * support.T
    norms = gamma * (support**2).sum(axis=1)
    sums = []
    for block in np.array_split(x, 1 + len(x) * len(support) // _SCORED_AT_ONCE):
        exponent = block @ scaled
        exponent -= norms
        exponent -= gamma * (block**2).sum(axis=1, keepdims=True)
        sums.append(np.exp(exponent.clip(-700, 0, out=exponent), out=exponent) @ dual)
    return np.concatenate(sums)


def _against_the_rest(pairs: np.ndarray) -> np.ndarray:
    """Each class's votes, with its summed margins to break ties: scikit-learn's "ovr" values."""
    if pairs.shape[-1] == 1:
        return common.decisions(pairs)
    classes = math.isqrt(2 * pairs.shape[-1]) + 1
    first, second = (np.eye(classes)[side] for side in np.triu_indices(classes, 1))
    votes = (pairs > 0) @ second + (pairs <= 0) @ first
    margins = pairs @ (second - first)
    return votes + margins / (3 * (np.abs(margins) + 1))


def _gammas(features: int, *multiples: float) -> tuple[float, ...]:
    return tuple(float(f"{multiple / features:.2g}") for multiple in multiples)

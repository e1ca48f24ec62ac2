"""RBF SVMs that share one kernel matrix among values of C, outcome vectors and pairs of classes."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from clindesk.engine.models.classifier import Arrays, Training
from clindesk.engine.models.distinct_rows import class_weights, distinct
from clindesk.engine.models.svm import free_rows, gaussian


class Machines:
    def __init__(self, training: Training, tolerance: float, steps: int) -> None:
        self.training, self.stopping = training, (tolerance, steps)
        self.rows, self.place = distinct(training.x)
        self.pairs = list(combinations(range(training.classes), 2))

    def fit(self, settings: Any) -> Arrays:
        gamma = self._gamma(settings)
        dual, intercept, converged = self._path(self._gram(gamma), 0, [settings["C"]])
        used = dual[:, 0].any(axis=1)
        return {
            "support": self.rows[used],
            "dual": dual[used, 0],
            "intercept": intercept[0],
            "gamma": np.array(gamma),
            "converged": np.array(converged),
        }

    def values(self, candidates: Sequence[Any], x: np.ndarray) -> np.ndarray:
        """Decision values: candidates × vectors × rows × pairs of classes."""
        vectors = len(self.training.outcomes)
        values = np.empty((len(candidates), vectors, len(x), len(self.pairs)))
        gammas = np.array([self._gamma(settings) for settings in candidates])
        for gamma in set(gammas):
            chosen = np.flatnonzero(gammas == gamma).tolist()
            cs = [candidates[index]["C"] for index in chosen]
            gram = self._gram(gamma)
            paths = [self._path(gram, vector, cs) for vector in range(vectors)]
            del gram  # before the next is made
            dual = np.stack([path[0] for path in paths], axis=2).reshape(len(self.rows), -1)
            intercept = np.stack([path[1] for path in paths], axis=1)
            used = dual.any(axis=1)
            sums = gaussian.sums(x, self.rows[used], gamma, dual[used])
            values[chosen] = np.moveaxis(sums.reshape(len(x), *intercept.shape) + intercept, 0, 2)
        return values

    def _gamma(self, settings: Any) -> float:
        if settings["gamma"] != "scale":
            return float(settings["gamma"])
        return 1 / (float(self.training.x.var()) * self.rows.shape[1] or 1)

    def _gram(self, gamma: float) -> np.ndarray:
        gram = np.empty((len(self.rows), len(self.rows)), np.float32)
        for block, exponents in gaussian.exponents(self.rows, self.rows, gamma):
            np.exp(exponents, out=gram[block], dtype=np.float32, casting="same_kind")
        np.fill_diagonal(gram, 1)
        return gram

    def _path(
        self, gram: np.ndarray, vector: int, cs: Sequence[float]
    ) -> tuple[np.ndarray, np.ndarray, bool]:
        """Dual weights (rows × values of C × pairs), the intercepts, and whether all converged."""
        one = self.training.only(vector)
        weights = class_weights(self.place, one.outcomes, one.classes, one.weights)[0]
        dual = np.empty((len(gram), len(cs), len(self.pairs)))
        intercept = np.empty(dual.shape[1:])
        all_converged = True
        for pair, (first, second) in enumerate(self.pairs):
            low, high = -weights[first], weights[second]
            limits = np.column_stack([low, low + high, high])
            coef, sums = np.zeros((2, len(gram)))
            for index in np.argsort(cs):  # each starts where the last ended
                c = float(cs[index])
                intercept[index, pair], converged = free_rows.solve(
                    gram, limits, c, coef, sums, *self.stopping
                )
                dual[:, index, pair] = c * coef
                all_converged &= converged
        return dual, intercept, all_converged

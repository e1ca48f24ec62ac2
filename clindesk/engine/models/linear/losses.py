"""The losses of the linear models, as functions of `z`, which is … × outputs × rows.

A row stands for a weight of `total`, of which `target` belongs to each output's class.
"""

from abc import ABC, abstractmethod

import numpy as np


class Loss(ABC):
    penalises_intercept = False
    smooth = True  # otherwise a small gradient may still be far from the minimum

    @abstractmethod
    def baseline(self, shares: np.ndarray) -> np.ndarray:
        """The intercept to start from, given each output's share of the weight."""

    @abstractmethod
    def slope(self, z: np.ndarray, target: np.ndarray, total: np.ndarray) -> np.ndarray:
        """The first derivative."""

    @abstractmethod
    def curvature(self, z: np.ndarray, target: np.ndarray, total: np.ndarray) -> np.ndarray:
        """What `hessian` needs to know of each row."""

    def usual_curvature(self, shares: np.ndarray) -> np.ndarray:
        """The second derivative at the baseline, for a unit of weight."""
        return shares * (1 - shares)

    def hessian(self, columns: np.ndarray, curvature: np.ndarray) -> np.ndarray:
        root = columns * np.sqrt(curvature)  # a matrix times itself takes half the work
        return root @ root.T


class Binomial(Loss):
    def baseline(self, shares: np.ndarray) -> np.ndarray:
        return np.log(shares / (1 - shares))

    def slope(self, z: np.ndarray, target: np.ndarray, total: np.ndarray) -> np.ndarray:
        slope = np.negative(z)  # in place from here on, since shuffles make it large
        np.exp(slope, out=slope)
        slope += 1
        return np.subtract(np.divide(total, slope, out=slope), target, out=slope)

    def curvature(self, z: np.ndarray, target: np.ndarray, total: np.ndarray) -> np.ndarray:
        return total / (2 + 2 * np.cosh(z))


class SquaredHinge(Loss):
    penalises_intercept = True  # as in liblinear
    smooth = False

    def baseline(self, shares: np.ndarray) -> np.ndarray:
        return np.zeros_like(shares)

    def usual_curvature(self, shares: np.ndarray) -> np.ndarray:
        return np.full_like(shares, 2)

    def slope(self, z: np.ndarray, target: np.ndarray, total: np.ndarray) -> np.ndarray:
        return 2 * ((total - target) * np.maximum(1 + z, 0) - target * np.maximum(1 - z, 0))

    def curvature(self, z: np.ndarray, target: np.ndarray, total: np.ndarray) -> np.ndarray:
        return 2 * ((total - target) * (z > -1) + target * (z < 1))


class Multinomial(Loss):
    def baseline(self, shares: np.ndarray) -> np.ndarray:
        return np.log(shares)

    def slope(self, z: np.ndarray, target: np.ndarray, total: np.ndarray) -> np.ndarray:
        return self.curvature(z, target, total) - target

    def curvature(self, z: np.ndarray, target: np.ndarray, total: np.ndarray) -> np.ndarray:
        odds = np.exp(z - z.max(axis=-2, keepdims=True))
        return odds * (total / odds.sum(axis=-2, keepdims=True))

    def hessian(self, columns: np.ndarray, curvature: np.ndarray) -> np.ndarray:
        size = len(columns)
        spread = curvature / np.sqrt(curvature.sum(axis=0))
        stacked = (spread[:, None] * columns).reshape(-1, columns.shape[1])
        hessian = -(stacked @ stacked.T)
        for output, row in enumerate(curvature):
            block = slice(output * size, (output + 1) * size)
            hessian[block, block] += super().hessian(columns, row)
        # Adding one number to every intercept changes no risk: pin that direction.
        hessian[size - 1 :: size, size - 1 :: size] += 1
        return hessian

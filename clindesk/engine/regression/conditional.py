"""Conditional logistic regression: each centre's own risk is removed, not estimated."""

import math
from collections.abc import Iterator

import numpy as np
import scipy

from clindesk.engine.newton import Point
from clindesk.engine.regression.firth import with_firths_penalty
from clindesk.engine.regression.likelihood import Likelihood

_MOST_HALVINGS = 60
_REACH = 10  # standard deviations of a centre's count of cases, beyond which its chance is nil


class ConditionalLikelihood(Likelihood):
    """The exact likelihood of who the cases are, given how many each centre has.

    The chance of that count, and its derivatives, are Fourier sums. Their length grows only with
    the root of a centre's size. `centres` are numbered from 0, and each has both classes.
    """

    def __init__(
        self,
        x: np.ndarray,
        is_case: np.ndarray,
        centres: np.ndarray,
        weight: float = 1.0,
        firth: bool = False,
    ) -> None:
        self._is_case, self._centres, self._weight, self.penalised = is_case, centres, weight, firth
        rows, sizes = np.arange(len(x)), np.bincount(centres)
        self._summing = scipy.sparse.csr_array((np.ones(len(x)), (centres, rows)))
        self.x = x - (self._summing @ x / sizes[:, None])[centres]
        self._cases = np.bincount(centres, is_case)
        # An odd count has no half turn, at which a risk of one half would give a factor of 0.
        self._turns = int(min(sizes.max() + 1, _REACH * math.sqrt(sizes.max()) / 2 + 8)) | 1

    def _levelled(self, coefficients: np.ndarray) -> np.ndarray:
        """Rows: log-odds, moved until each centre expects about the cases that it has."""
        linear = self.x @ coefficients
        shifts, step = np.zeros(len(self._cases)), np.abs(linear).max() + math.log(len(linear))
        for _ in range(_MOST_HALVINGS):
            moved = linear + shifts[self._centres]
            excess = self._summing @ scipy.special.expit(moved) - self._cases
            if np.abs(excess).max() < 0.25:
                break
            step /= 2
            shifts -= step * np.sign(excess) * (np.abs(excess) >= 0.25)
        return np.asarray(moved)

    def _waves(self, linear: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each frequency, its part of each centre's chance, and the rows' complex risks."""
        risks, rests = scipy.special.expit(linear), scipy.special.expit(-linear)
        for turn in range(self._turns // 2 + 1):
            angle = 2j * math.pi * turn / self._turns
            factors = rests + risks * np.exp(angle)
            parts = np.exp(self._summing @ np.log(factors) - angle * self._cases)
            yield parts * (2 if turn else 1) / self._turns, 1 - rests / factors

    def _chances(self, linear: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each centre's chance of its count, and each row's of being a case given that count."""
        counts, joint = np.zeros(len(self._cases)), np.zeros(len(linear))
        for parts, risks in self._waves(linear):
            counts += parts.real
            joint += (parts[self._centres] * risks).real
        return counts, joint / counts[self._centres]

    def at(self, coefficients: np.ndarray) -> Point:
        x, linear = self.x, self._levelled(coefficients)
        counts, chances = self._chances(linear)

        def departures() -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
            """Each frequency's shares, its risks, and centres × terms: how far their sums lie."""
            for parts, risks in self._waves(linear):
                yield parts / counts, risks, self._summing @ ((risks - chances)[:, None] * x)

        information, variances = np.zeros((x.shape[1],) * 2), np.zeros(len(x))
        for shares, risks, sums in departures():
            variances += (shares[self._centres] * risks * (1 - risks)).real
            information += ((sums.T * shares) @ sums).real
        information += (x.T * variances) @ x

        def skew(inverse: np.ndarray) -> np.ndarray:
            """The gradient of the information's log-determinant: the sums' third cumulants."""
            total, lengths = np.zeros(x.shape[1]), np.einsum("ij,ij->i", x @ inverse, x)
            for shares, risks, sums in departures():
                spread, turned = risks * (1 - risks), sums @ inverse
                along = np.einsum("ij,ij->i", x, turned[self._centres])
                by_row = shares[self._centres] * spread * ((1 - 2 * risks) * lengths + 2 * along)
                by_centre = self._summing @ (spread * lengths) + (turned * sums).sum(axis=1)
                total += (by_row @ x + (shares * by_centre) @ sums).real
            return total

        own = -np.logaddexp(0, np.where(self._is_case, -linear, linear)).sum()
        value = float(own - np.log(counts).sum())
        plain = Point(coefficients, value, (self._is_case - chances) @ x, information)
        return with_firths_penalty(plain, skew, self._weight) if self.penalised else plain

    def row_scores(self, coefficients: np.ndarray) -> np.ndarray:
        chances = self._chances(self._levelled(coefficients))[1]
        weights = (chances * (1 - chances)).clip(1e-300)[:, None]
        means = (self._summing @ (weights * self.x)) / (self._summing @ weights)
        return self._weight * (self._is_case - chances)[:, None] * (self.x - means[self._centres])

"""Which terms of a regression can be told apart."""

from functools import cached_property

import numpy as np

from clindesk.engine.data.spread import deviation

HIGH_INFLATION = 10.0  # of a coefficient's variance, by the other predictors
_REDUNDANT = 1e-8  # the share of a term's variance that earlier terms leave unexplained
_INVOLVED = 1e-3  # a standardised weight in such an explanation


class Collinearity:
    """Which terms of a matrix (rows × terms) can be estimated. `source` is the design's."""

    def __init__(self, matrix: np.ndarray, source: np.ndarray) -> None:
        self._source = source
        varying = np.flatnonzero(np.ptp(matrix, axis=0) > 0)
        self._scale = np.ones(len(source))
        self._scale[varying] = deviation(matrix[:, varying], 0)
        standard = (matrix[:, varying] - matrix[:, varying].mean(0)) / self._scale[varying]
        self._correlation = np.zeros((len(source), len(source)))
        self._correlation[np.ix_(varying, varying)] = standard.T @ standard / len(matrix)
        kept: list[int] = []
        self._redundancies: list[list[int]] = []  # the terms that give another, and then that one
        for term in varying.tolist():
            shared = self._correlation[kept, term]
            weights = np.linalg.solve(self._correlation[np.ix_(kept, kept)], shared)
            if 1 - shared @ weights > _REDUNDANT:
                kept.append(term)
            else:
                involved = np.flatnonzero(np.abs(weights) > _INVOLVED)
                self._redundancies.append([*(kept[at] for at in involved), term])
        self.kept = np.array(kept, dtype=int)  # of terms that repeat each other, the first

    @property
    def readable(self) -> list[int]:
        """The kept terms, less the categories whose reference has taken in a dropped one."""
        mixed = {
            term
            for *terms, dropped in self._redundancies
            for term in terms
            if self._source[term] == self._source[dropped]
        }
        return [term for term in self.kept.tolist() if term not in mixed]

    @property
    def repeats(self) -> list[int]:
        """The terms that cannot be read because other predictors give one of theirs exactly."""
        source = self._source
        return [
            term
            for terms in self._redundancies
            for term in terms
            if source[term] == source[terms[-1]] and (source[terms] != source[term]).any()
        ]

    def can_estimate(self, weights: np.ndarray) -> bool:
        """Whether that sum of coefficients is the same whichever repeated terms are dropped."""
        steps, kept = weights / self._scale, self.kept
        steps = steps / np.abs(steps).max()
        through = np.linalg.solve(self._correlation[np.ix_(kept, kept)], steps[kept])
        return bool(np.abs(through @ self._correlation[kept] - steps).max() < 1e-6)

    @property
    def redundant(self) -> list[tuple[int, ...]]:
        """Sets of predictors, of which the others give a term of the last exactly."""
        sets = (dict.fromkeys(self._source[terms].tolist()) for terms in self._redundancies)
        return [each for each in dict.fromkeys(map(tuple, sets)) if len(each) > 1]

    @cached_property
    def inflation(self) -> dict[int, float]:
        """By predictor, Fox and Monette's generalised variance inflation, for each of its terms."""
        correlation = self._correlation[np.ix_(self.kept, self.kept)]
        inverse, source = np.linalg.inv(correlation), self._source[self.kept]
        found = {}
        for predictor in np.unique(source).tolist():
            own = np.ix_(source == predictor, source == predictor)
            volume = np.linalg.slogdet(correlation[own])[1] + np.linalg.slogdet(inverse[own])[1]
            found[predictor] = float(np.exp(volume / len(inverse[own])))
        return found

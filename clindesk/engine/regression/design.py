"""The terms of a regression: those of the models, less each category's reference level."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.spread import deviation
from clindesk.engine.features.preparation import Preparation, learn_preparation, restricted
from clindesk.engine.features.terms import Category, Term

HIGH_INFLATION = 10.0  # of a coefficient's variance, by the other predictors
_REDUNDANT = 1e-8  # the share of a term's variance that earlier terms leave unexplained
_INVOLVED = 1e-3  # a standardised weight in such an explanation


@dataclass(frozen=True, eq=False)
class Design:
    """Turns rows × predictors into rows × terms, each in its own units, with no intercept."""

    predictors: tuple[Predictor, ...]
    preparation: Preparation
    references: dict[int, int]  # the level, by the position of each predictor with categories

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.preparation.terms

    @property
    def source(self) -> np.ndarray:
        """Terms: the predictor that each comes from."""
        return self.preparation.source

    def matrix(self, x: np.ndarray) -> np.ndarray:
        return self.preparation.expand(x)

    def has_ratio(self, term: int) -> bool:
        """Whether its coefficient can be read alone, as one of a spline's cannot."""
        own = self.terms[term]
        alone = np.count_nonzero(self.source == self.source[term]) == 1
        return isinstance(own, Category) or bool(alone)


def build_design(x: np.ndarray, predictors: tuple[Predictor, ...], rows: np.ndarray) -> Design:
    """From rows × predictors. Each reference level is one that occurs in `rows`, if any does."""
    preparation = learn_preparation(x, predictors, curves=True)
    references = {
        at: _reference(predictor, x[rows, at] if len(rows) else x[:, at])
        for at, predictor in enumerate(predictors)
        if predictor.levels
    }
    kept = [
        at
        for at, term in enumerate(preparation.terms)
        if not (isinstance(term, Category) and term.level == references[term.predictor])
    ]
    return Design(predictors, restricted(preparation, np.array(kept, dtype=int)), references)


def _reference(predictor: Predictor, values: np.ndarray) -> int:
    counts = np.bincount(values[~np.isnan(values)].astype(int), minlength=len(predictor.levels))
    chosen = predictor.reference
    return chosen if chosen is not None and counts[chosen] else int(counts.argmax())


class Collinearity:
    """Which terms of a matrix (rows × terms) can be estimated. `source` is the design's."""

    def __init__(self, matrix: np.ndarray, source: np.ndarray) -> None:
        self._source = source
        varying = np.flatnonzero(np.ptp(matrix, axis=0) > 0)
        standard = (matrix[:, varying] - matrix[:, varying].mean(0)) / deviation(
            matrix[:, varying], 0
        )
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
    def redundant(self) -> list[tuple[int, ...]]:
        """Sets of predictors, of which the others give a term of the last exactly."""
        sets = (dict.fromkeys(self._source[terms].tolist()) for terms in self._redundancies)
        return list(dict.fromkeys(map(tuple, sets)))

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

"""The terms of a regression: those of the models, less each category's reference level."""

from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.dataset import Dataset, Predictor
from clindesk.engine.features.preparation import Preparation, learn_preparation, restricted
from clindesk.engine.features.terms import Category, Term


@dataclass(frozen=True, eq=False)
class Design:
    """Turns rows × predictors into rows × terms, each in its own units, with no intercept."""

    predictors: tuple[Predictor, ...]
    preparation: Preparation
    references: dict[int, int]  # the level, by the position of each predictor with categories
    interactions: tuple[tuple[int, int], ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.preparation.terms

    @property
    def source(self) -> np.ndarray:
        """Terms: the predictor that each comes from."""
        return self.preparation.source

    def matrix(self, x: np.ndarray) -> np.ndarray:
        return self.preparation.expand(x)

    def own_terms(self, predictor: int) -> list[int]:
        """The positions of the terms that are made from that predictor alone."""
        return np.flatnonzero(self.source == predictor).tolist()

    def involving(self, predictor: int) -> np.ndarray:
        """Terms: whether each is made from that predictor, alone or with another."""
        return np.asarray(self.source == predictor)

    @property
    def usual(self) -> np.ndarray:
        """Predictors: each one's median or reference level."""
        return np.array([self.references.get(*each) for each in enumerate(self.preparation.fill)])

    def has_ratio(self, term: int) -> bool:
        """Whether its coefficient can be read alone, as one of a spline's cannot."""
        own = self.terms[term]
        alone = np.count_nonzero(self.source == self.source[term]) == 1
        return isinstance(own, Category) or bool(alone)


def build_design(dataset: Dataset, complete: np.ndarray) -> Design:
    """A reference level is the user's, or else the commonest in the `complete` rows."""
    x, predictors = dataset.x, dataset.predictors
    preparation = learn_preparation(x, predictors, curves=True)
    references = {
        at: _reference(predictor, x[:, at], complete)
        for at, predictor in enumerate(predictors)
        if predictor.levels
    }
    kept = [
        at
        for at, term in enumerate(preparation.terms)
        if not (isinstance(term, Category) and term.level == references[term.predictor])
    ]
    return Design(predictors, restricted(preparation, np.array(kept, dtype=int)), references)


def _reference(predictor: Predictor, values: np.ndarray, complete: np.ndarray) -> int:
    if predictor.reference is not None and predictor.reference in values:
        return predictor.reference
    values = values[complete] if len(complete) else values
    return int(np.bincount(values[~np.isnan(values)].astype(int), minlength=1).argmax())

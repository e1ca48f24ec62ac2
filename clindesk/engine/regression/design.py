"""The terms of a regression: those of the models, less each category's reference level."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import assert_never

import numpy as np

from clindesk.engine.data.dataset import Dataset, Predictor
from clindesk.engine.features.effects import Effect, Kind, effects_of, reference_level
from clindesk.engine.features.interactions import interacting, interaction_terms
from clindesk.engine.features.preparation import Preparation, learn_preparation
from clindesk.engine.features.terms import Category, Term


@dataclass(frozen=True, eq=False)
class Design:
    """Turns rows × predictors into rows × terms, each in its own units, with no intercept."""

    predictors: tuple[Predictor, ...]
    preparation: Preparation
    references: dict[int, int]  # the level, by the position of each predictor with categories

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.preparation.terms

    @cached_property
    def effects(self) -> dict[tuple[int, ...], Effect]:
        """The effects, by their predictors' positions."""
        return {effect.predictors: effect for effect in effects_of(self.terms, self.references)}

    @cached_property
    def interactions(self) -> tuple[tuple[int, int], ...]:
        return tuple(pair for pair in interacting(self.predictors) if pair in self.effects)

    @cached_property
    def apart(self) -> np.ndarray:
        """The positions of the predictors that are in no interaction."""
        return np.setdiff1d(np.arange(len(self.predictors)), self.interactions)

    def name(self, source: int) -> str:
        """The name of a predictor or an interaction, numbered as in `source`."""
        count = len(self.predictors)
        own = (source,) if source < count else self.interactions[source - count]
        return " × ".join(self.predictors[at].shown_name for at in own)

    @cached_property
    def source(self) -> np.ndarray:
        """Terms: each one's predictor or, counting on from the last of those, its interaction."""
        source = self.preparation.source.copy()
        for number, pair in enumerate(self.interactions, len(self.predictors)):
            source[list(self.effects[pair].terms)] = number
        return source

    def matrix(self, x: np.ndarray) -> np.ndarray:
        return self.preparation.expand(x)

    def own_terms(self, predictor: int) -> tuple[int, ...]:
        """The positions of the terms that are made from that predictor alone."""
        effect = self.effects.get((predictor,))
        return effect.terms if effect else ()

    def involving(self, predictor: int) -> np.ndarray:
        """Terms: whether each is made from that predictor, alone or with another."""
        return np.array([predictor in term.predictors for term in self.terms], dtype=bool)

    @property
    def usual(self) -> np.ndarray:
        """Predictors: each one's median or reference level."""
        return np.array([self.references.get(*each) for each in enumerate(self.preparation.fill)])

    def has_ratio(self, term: int) -> bool:
        """Whether its coefficient can be read alone, as one of a spline's cannot."""
        match kind := self.effects[self.terms[term].predictors].kind:
            case Kind.STRAIGHT | Kind.LOGARITHM | Kind.CATEGORIES | Kind.EMPTY:
                return True
            case Kind.CURVE | Kind.INTERACTION:
                return False
            case _:
                assert_never(kind)


def build_design(dataset: Dataset, complete: np.ndarray) -> Design:
    """The ratios' terms. A reference is the user's, or the commonest in the `complete` rows."""
    x, predictors = dataset.x, dataset.predictors
    apart = tuple(replace(each, modifiers=()) for each in predictors)
    preparation = learn_preparation(x, apart, curves=True)
    counted = x[complete] if len(complete) else x
    references = {
        at: reference_level(one, x[:, at] if one.reference in x[:, at] else counted[:, at])
        for at, one in enumerate(predictors)
        if one.levels
    }
    left_out = {Category(*each) for each in references.items()}
    terms = [term for term in preparation.terms if term not in left_out]
    terms += interaction_terms(terms, predictors, references)
    unscaled = np.zeros(len(terms)), np.ones(len(terms))
    return Design(predictors, Preparation(preparation.fill, tuple(terms), *unscaled), references)

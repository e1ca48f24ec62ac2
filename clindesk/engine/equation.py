"""A regression as a sum over the predictors in their own units, against reference levels.

Fitted, typed-in and recalibrated regressions are all a `Model`, and so all have this one form.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clindesk.engine.features.effects import Effect, effects_of
from clindesk.engine.features.terms import Category, Term
from clindesk.engine.fitting.model import Model
from clindesk.engine.models.links import Link


@dataclass(frozen=True, eq=False)
class Equation:
    """A regression: each score is a constant plus weighted terms, which `link` turns into risks.

    Every category that the model saw has a term, and a predictor that it dropped has none.
    """

    constant: np.ndarray  # scores
    terms: tuple[Term, ...]  # by predictor, then the interactions; splines are spelt out as cubes
    weights: np.ndarray  # terms × scores
    references: frozenset[Category]  # the categories whose weights are 0 by definition
    link: Link

    @property
    def predictors(self) -> list[int]:
        return list(dict.fromkeys(at for term in self.terms for at in term.predictors))

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        return effects_of(self.terms, {term.predictor: term.level for term in self.references})

    def part(self, effect: Effect, values: Mapping[int, np.ndarray] | np.ndarray) -> np.ndarray:
        """Rows × scores: what one effect adds. `values` is indexed by predictor, as `x.T` is."""
        columns = [self.terms[at].at(values) for at in effect.terms]
        return np.column_stack(columns) @ self.weights[list(effect.terms)]


def equation(model: Model, against: Mapping[str, str] | None = None) -> Equation:
    """The equation of a model that has one. `against` names other references, moving no risk."""
    constant, fitted = in_own_units(model)
    groups: dict[tuple[int, ...], dict[Term, np.ndarray]] = defaultdict(
        lambda: defaultdict(lambda: np.zeros(len(constant)))
    )
    for term, weights in zip(model.preparation.terms, fitted, strict=True):
        for plain, share in term.spelt_out().items():
            groups[plain.predictors][plain] += share * weights
    terms: dict[Term, np.ndarray] = {}
    references, kept = set(), model.kept
    for predictors in sorted(groups, key=lambda key: (len(key), key)):
        own, at = groups[predictors], predictors[0]
        if len(predictors) == 1 and model.predictors[at].levels and kept[at]:
            reference = _reference(model, at, own, (against or {}).get(model.predictors[at].name))
            base = own[reference].copy()
            levels = sorted((t for t in own if isinstance(t, Category)), key=lambda t: t.level)
            terms |= {level: own.pop(level) - base for level in levels}
            constant = constant + base
            references.add(reference)
        terms |= {term: each for term, each in own.items() if each.any()}
    weights = np.reshape(list(terms.values()), (len(terms), len(constant)))
    link = model.classifier.link(model.arrays)
    return Equation(constant, tuple(terms), weights, frozenset(references), link)


def _reference(model: Model, at: int, own: dict[Term, np.ndarray], named: str | None) -> Category:
    """The named level if the model saw it, or else the model's own, which `own` gains."""
    usual = Category(at, model.reference(at))
    own.setdefault(usual, np.zeros(len(model.arrays["coef"])))
    chosen = model.predictors[at].against(named).reference
    return Category(at, chosen) if chosen is not None and Category(at, chosen) in own else usual


def in_own_units(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """The constants, and `Preparation.terms` × scores, with standardising and PCA folded in."""
    prepared, weights = model.preparation, model.arrays["coef"].T
    if prepared.components is not None:
        weights = prepared.components.T @ weights
    weights = weights / prepared.scale[:, None]
    return model.arrays["intercept"] - prepared.centre @ weights, weights

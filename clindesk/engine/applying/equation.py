"""A regression as a sum over the predictors in their own units, against reference levels."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from clindesk.engine.applying.cohort import Cohort
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.features.terms import Category, Empty, Number, Term
from clindesk.engine.fitting.model import Model
from clindesk.engine.models.links import Link


@dataclass(frozen=True, eq=False)
class Equation:
    """Each score is its constant plus the weighted terms, and `link` turns scores into risks.

    Every category that the model saw has a term, and a predictor that it dropped has none.
    """

    constant: np.ndarray  # scores
    terms: tuple[Term, ...]  # in the predictors' order; splines are spelt out as cubes
    weights: np.ndarray  # terms × scores
    references: frozenset[Term]  # the categories whose weights are 0 by definition
    link: Link

    @property
    def predictors(self) -> list[int]:
        return list(dict.fromkeys(term.predictor for term in self.terms))

    def part(self, predictor: int, values: np.ndarray) -> np.ndarray:
        """Values × scores: what one predictor adds at each of these known values."""
        own = [at for at, term in enumerate(self.terms) if term.predictor == predictor]
        return np.column_stack([self.terms[at].of(values) for at in own]) @ self.weights[own]


def equation(model: Model, against: Mapping[str, str] | None = None) -> Equation:
    """Of a model that has one. `against` names other reference levels, which move no risk."""
    prepared, (constant, fitted) = model.preparation, _in_own_units(model)
    terms: dict[Term, np.ndarray] = {}
    references = set()
    for predictor in np.unique(prepared.source[model.weighted]).tolist():
        own: dict[Term, np.ndarray] = defaultdict(lambda: np.zeros(fitted.shape[1]))
        for at in np.flatnonzero(prepared.source == predictor).tolist():
            for term, share in prepared.terms[at].spelt_out().items():
                own[term] += share * fitted[at]
        levels: list[Term] = []
        if model.predictors[predictor].levels:
            reference = Category(predictor, model.reference(predictor))
            own.setdefault(reference, np.zeros(fitted.shape[1]))
            named = model.predictors[predictor]
            chosen = named.against((against or {}).get(named.name)).reference
            if chosen is not None and Category(predictor, chosen) in own:
                reference = Category(predictor, chosen)
            base = own[reference].copy()
            levels += sorted((t for t in own if isinstance(t, Category)), key=lambda t: t.level)
            terms |= {level: own[level] - base for level in levels}
            constant = constant + base
            references.add(reference)
        terms |= {term: each for term, each in own.items() if each.any() and term not in levels}
    weights = np.reshape(list(terms.values()), (len(terms), len(constant)))
    link = model.classifier.link(model.arrays)
    return Equation(constant, tuple(terms), weights, frozenset(references), link)


def _in_own_units(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Scores, and `Preparation.terms` × scores. Standardising and PCA fold into the weights."""
    prepared, weights = model.preparation, model.arrays["coef"].T
    if prepared.components is not None:
        weights = prepared.components.T @ weights
    weights = weights / prepared.scale[:, None]
    return model.arrays["intercept"] - prepared.centre @ weights, weights


def score_shares(shared: SharedModel, x: np.ndarray, score: int) -> tuple[float, np.ndarray]:
    """The average training patient's score, and what each of one patient's predictors adds."""
    model, cohort = shared.model, shared.cohort
    prepared, (constant, fitted) = model.preparation, _in_own_units(model)
    source, terms = prepared.source, prepared.expand(x[None])[0]
    centres = zip(prepared.terms, prepared.centre, strict=True)
    average = np.array([_average(term, cohort, centre) for term, centre in centres])
    weights = fitted[:, score]
    shares = np.bincount(source, weights * (terms - average), minlength=len(x))
    return float(constant[score] + weights @ average), shares


def _average(term: Term, cohort: Cohort, centre: float) -> float:
    match term:
        case Number(at):
            return cohort.mean[at]
        case Category(at, level):
            return cohort.level_counts[at][level] / cohort.present[at]
        case Empty(at):
            return 1 - cohort.present[at] / cohort.rows
    return centre

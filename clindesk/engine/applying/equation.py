"""A logistic model as a sum over the predictors in their own units."""

from dataclasses import dataclass

import numpy as np

from clindesk.engine.applying.cohort import Cohort
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.features.terms import Category, Empty, Number, Term
from clindesk.engine.fitting.model import Model


@dataclass(frozen=True, eq=False)
class Equation:
    """A weight for each of `Preparation.terms`.

    There is one score for two classes (the log odds of the second), else one for each class.
    """

    constant: np.ndarray  # scores
    weights: np.ndarray  # terms × scores


def equation(model: Model) -> Equation:
    """Standardising and PCA are linear, so they fold into the weights."""
    prepared, weights = model.preparation, model.arrays["coef"].T
    if prepared.components is not None:
        weights = prepared.components.T @ weights
    weights = weights / prepared.scale[:, None]
    return Equation(model.arrays["intercept"] - prepared.centre @ weights, weights)


def score_shares(shared: SharedModel, x: np.ndarray, score: int) -> tuple[float, np.ndarray]:
    """The average training patient's score, and what each of one patient's predictors adds."""
    model, cohort = shared.model, shared.cohort
    prepared, solved = model.preparation, equation(model)
    source, terms = prepared.source, prepared.expand(x[None])[0]
    centres = zip(prepared.terms, prepared.centre, strict=True)
    average = np.array([_average(term, cohort, centre) for term, centre in centres])
    weights = solved.weights[:, score]
    shares = np.bincount(source, weights * (terms - average), minlength=len(x))
    return float(solved.constant[score] + weights @ average), shares


def _average(term: Term, cohort: Cohort, centre: float) -> float:
    match term:
        case Number(at):
            return cohort.mean[at]
        case Category(at, level):
            return cohort.level_counts[at][level] / cohort.present[at]
        case Empty(at):
            return 1 - cohort.present[at] / cohort.rows
    return centre

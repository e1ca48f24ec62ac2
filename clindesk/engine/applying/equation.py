"""A logistic model as a sum over the predictors in their own units."""

from dataclasses import dataclass

import numpy as np

from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.fitting.model import Model

LOGISTIC = "logistic"


@dataclass(frozen=True, eq=False)
class Equation:
    """A term is a number, or 0/1 for a category, as in `Preparation.source` and `level`.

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
    source, level = prepared.source, prepared.level
    filled = np.where(np.isnan(x), prepared.fill, x)[source]
    terms = np.where(level < 0, filled, filled == level)
    average = np.array(
        [
            cohort.mean[at] if mark < 0 else cohort.level_counts[at][mark] / cohort.present[at]
            for at, mark in zip(source.tolist(), level.tolist(), strict=True)
        ]
    )
    weights = solved.weights[:, score]
    shares = np.bincount(source, weights * (terms - average), minlength=len(x))
    return float(solved.constant[score] + weights @ average), shares

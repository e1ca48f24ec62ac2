"""How one patient's score is made up, against the average training patient's."""

import numpy as np

from clindesk.engine.applying.cohort import Cohort
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.equation import in_own_units
from clindesk.engine.features.terms import Category, Empty, Number, Term


def score_shares(shared: SharedModel, x: np.ndarray, score: int) -> tuple[float, np.ndarray]:
    """The average training patient's score, and what each of one patient's predictors adds.

    An interaction's part is shared equally between its two predictors.
    """
    prepared, (constant, fitted) = shared.model.preparation, in_own_units(shared.model)
    centres = zip(prepared.terms, prepared.centre, strict=True)
    average = np.array([_average(term, shared.cohort, centre) for term, centre in centres])
    weights, shares = fitted[:, score], np.zeros(len(x))
    parts = weights * (prepared.expand(x[None])[0] - average)
    for term, part in zip(prepared.terms, parts, strict=True):
        shares[list(term.predictors)] += part / len(term.predictors)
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

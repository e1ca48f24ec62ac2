"""Why a model gave these risks, from nothing but the model's own file."""

from functools import lru_cache

import numpy as np

from clindesk.engine.applying.cohort import QUANTILES
from clindesk.engine.applying.shared import SharedModel
from clindesk.engine.data.background import Background, invented_rows
from clindesk.engine.results.shapley.explainer import RiskEffects, explainer_of
from clindesk.engine.results.shapley.summary import Explanation, summarise_effects

_DRAWN = 640  # rows, from a cohort's summary


def explain_patient(shared: SharedModel, x: np.ndarray, of: int) -> RiskEffects:
    """The effects on one patient's risk of class `of`."""
    return explainer_of(shared.model, _background(shared)).explain(x[None], of)


def explain_table(shared: SharedModel, x: np.ndarray, patients: np.ndarray) -> Explanation:
    """The effects on each row's risk of the class to detect, and their summary."""
    found = explainer_of(shared.model, _background(shared)).explain(x, shared.positive)
    return summarise_effects(shared.model, found, x, patients, by_row=True)


@lru_cache(maxsize=2)
def _background(shared: SharedModel) -> Background:
    """The model's background; for a typed equation or an older model, from its cohort's summary."""
    if shared.model.background:
        return shared.model.background
    cohort, random = shared.cohort, np.random.RandomState(0)
    shares, columns = (np.arange(_DRAWN) + 0.5) / _DRAWN, []
    for at, predictor in enumerate(shared.model.predictors):
        if any(counts := cohort.level_counts[at]):
            values = np.searchsorted(np.cumsum(counts) / sum(counts), shares).astype(float)
        elif predictor.two_values:
            low, high = predictor.two_values
            values = np.where(shares * (high - low) < high - cohort.mean[at], low, high)
        else:
            values = np.interp(shares, QUANTILES, cohort.quantiles[at])
        columns.append(random.permutation(values))
    x = invented_rows(np.column_stack(columns), shared.model.predictors)
    return Background(x, np.full(len(x), 1 / len(x)))

"""The checks on one patient's values."""

from collections.abc import Iterator

import numpy as np

from clindesk.engine.applying import cohort, doubts
from clindesk.engine.applying.shared import SharedModel
from clindesk.findings import Finding, about_applying
from clindesk.findings.about_setup import BALANCED_RISKS

_RANGES_NAMED = 5


def unit_doubts(shared: SharedModel, x: np.ndarray) -> list[Finding]:
    """One for each of the patient's values that may be in another unit."""
    return [
        about_applying.VALUE_UNIT.found(one.columns, {"conversions": one.details["conversions"]})
        for one, _ in doubts.units(shared, x[None])
    ]


def patient_findings(shared: SharedModel, x: np.ndarray) -> Iterator[Finding]:
    """The checks made on a table, worded for one patient."""
    yield from shared.caveats
    predictors = shared.model.predictors
    yield from map(doubts.as_answered, unit_doubts(shared, x))  # no risk is shown before that
    low, high = shared.cohort.quantiles[:, [cohort.LOWEST, cohort.HIGHEST]].T
    outside = [at for at in shared.used if x[at] < low[at] or x[at] > high[at]]
    if len(outside) > _RANGES_NAMED:
        names = tuple(predictors[at].name for at in outside)
        yield about_applying.OUTSIDE_RANGE.found(names, {"rows": 1}, "warning")
    else:
        for at in outside:
            details = {"value": x[at], "low": low[at], "high": high[at]}
            yield about_applying.VALUE_OUTSIDE_RANGE.found((predictors[at].name,), details)
    if empty := tuple(predictors[at].name for at in shared.used if np.isnan(x[at])):
        yield about_applying.LEFT_EMPTY.found(
            empty, severity="serious" if 2 * len(empty) > len(shared.used) else "note"
        )
    if shared.balanced:
        yield BALANCED_RISKS.found()

"""The checks on one patient's values."""

from collections.abc import Iterator

import numpy as np

from clindesk.engine.applying import checks, cohort
from clindesk.engine.applying.shared import SharedModel
from clindesk.findings import Finding, about_applying
from clindesk.findings.about_setup import BALANCED_RISKS

_RANGES_NAMED = 5


def patient_findings(shared: SharedModel, x: np.ndarray) -> Iterator[Finding]:
    """The checks made on a table, worded for one patient."""
    yield from shared.caveats
    predictors = shared.model.predictors
    for finding, _ in checks.changed_units(shared, x[None], None):
        yield about_applying.VALUE_UNIT.found(finding.columns)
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

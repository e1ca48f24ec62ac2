"""Whether there are enough patients for the predictors, by Riley's criteria."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.dataset import Dataset, classes_held
from clindesk.engine.metrics import sample_size
from clindesk.engine.spec.plan import Plan
from clindesk.findings import Finding
from clindesk.findings.about_setup import FEW_EVENTS, OVERALL_RISK
from clindesk.text import Severity

# The criteria need the AUC that the model will reach. Before the run a generous one is assumed,
# so that a table is called too small only if even a strong model would overfit. After it, the
# measured AUC is used, within these bounds: near 0.5 the number needed runs to infinity.
ASSUMED_AUC = 0.9
_LEAST_AUC = 0.7
_MOST_AUC = 0.95


@dataclass(frozen=True)
class Requirement:
    patients: int
    events: int  # patients in the rarest class
    parameters: int
    auc: float
    size: sample_size.SampleSize


def requirement(dataset: Dataset, plan: Plan, auc: float = ASSUMED_AUC) -> Requirement:
    """For three or more classes, the rarest against the rest."""
    is_case = (dataset.target.outcome == dataset.target.counts.argmin()).astype(int)
    held = classes_held(is_case, dataset.patients).sum(axis=0)
    patients = dataset.patient_count
    # Every candidate predictor counts, kept or not. PCA never looks at the outcome.
    parameters = sum(max(1, len(predictor.levels) - 1) for predictor in dataset.predictors)
    if plan.options.pca and not plan.options.select:
        parameters = min(parameters, plan.options.pca)
    auc = float(np.clip(np.nan_to_num(auc, nan=ASSUMED_AUC), _LEAST_AUC, _MOST_AUC))
    size = sample_size.from_c_statistic(parameters, float(held[1] / held.sum()), auc)
    return Requirement(patients, int(held.min()), parameters, auc, size)


def size_findings(dataset: Dataset, plan: Plan, auc: float = ASSUMED_AUC) -> Iterator[Finding]:
    need = requirement(dataset, plan, auc)
    against_overfitting = max(need.size.for_shrinkage, need.size.for_optimism)
    details = {
        "patients": need.patients,
        "events": need.events,
        "parameters": need.parameters,
        "auc": round(need.auc, 2),
        "needed": need.size.needed,
    }
    if need.patients < against_overfitting:
        # The requirement rests on an estimated AUC, and is itself uncertain by this much.
        severity: Severity = "warning" if need.patients < 0.75 * against_overfitting else "note"
        yield FEW_EVENTS.found(details=details | {"needed": against_overfitting}, severity=severity)
    elif need.patients < need.size.for_overall_risk:
        yield OVERALL_RISK.found(details=details)

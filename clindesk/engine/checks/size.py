"""Whether there are enough patients: for the predictors, by Riley's criteria, and to test on."""

import math
from collections.abc import Iterator
from dataclasses import astuple, dataclass

import numpy as np

from clindesk.engine.data.dataset import Dataset, classes_held
from clindesk.engine.features.interactions import interacting
from clindesk.engine.metrics import sample_size
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.spec.plan import Plan
from clindesk.findings import Finding
from clindesk.findings.about_setup import FEW_EVENTS, OVERALL_RISK, SMALL_HOLDOUT
from clindesk.text import Severity

_TO_TEST = 100  # patients in each class of a test set; with half as many it is a warning


@dataclass(frozen=True)
class Requirement:
    patients: int
    events: int  # patients in the rarest class
    parameters: int
    auc: float
    size: sample_size.SampleSize


def requirement(dataset: Dataset, plan: Plan) -> Requirement:
    """The patients needed; with three or more classes, for the rarest against the rest.

    Censoring hides some of that class, so as many more patients are needed as make up for them.
    """
    target, known = dataset.target, dataset.uncensored
    rarest = int(target.counts.argmin())
    is_case = (known.target.outcome == rarest).astype(int)
    held = classes_held(is_case, known.patients).sum(axis=0)
    share, seen = float(held[1] / held.sum()), 1.0
    if known is not dataset:
        share = float(target.shares[rarest])
        seen = is_case.sum() / (share * len(dataset))
    patients = dataset.patient_count
    # Every candidate predictor counts, kept or not. PCA never looks at the outcome.
    parameters = _parameters(dataset, plan)
    if plan.options.pca and not plan.options.select:
        parameters = min(parameters, plan.options.pca)
    auc = plan.expected_auc  # never the measured one, so that a run cannot change the verdict
    size = sample_size.from_c_statistic(parameters, share, auc)
    size = sample_size.SampleSize(*(math.ceil(needed / seen) for needed in astuple(size)))
    return Requirement(patients, int(held.min()), parameters, auc, size)


def _parameters(dataset: Dataset, plan: Plan) -> int:
    """How many the largest model has, counting bends, interactions and terms for being empty."""
    curves = any(CLASSIFIERS[spec.key].traits.takes_curves for spec in plan.classifiers)
    own = (len(one.levels) or (one.knots if curves else 0) for one in dataset.predictors)
    flags = np.isnan(dataset.x).any(axis=0).sum() if dataset.missing.flags else 0
    straight = [max(1, len(one.levels) - 1) for one in dataset.predictors]
    products = sum(straight[a] * straight[b] for a, b in interacting(dataset.predictors))
    return sum(max(1, count - 1) for count in own) + int(flags) + (products if curves else 0)


def size_findings(dataset: Dataset, plan: Plan) -> Iterator[Finding]:
    need = requirement(dataset, plan)
    against_overfitting = need.size.against_overfitting
    details = {
        "patients": need.patients,
        "events": need.events,
        "parameters": need.parameters,
        "auc": round(need.auc, 2),
        "needed": need.size.needed,
    }
    if need.patients < against_overfitting:
        # The requirement rests on an expected AUC, and is itself uncertain by this much.
        severity: Severity = "warning" if need.patients < 0.75 * against_overfitting else "note"
        yield FEW_EVENTS.found(details=details | {"needed": against_overfitting}, severity=severity)
    elif need.patients < need.size.for_overall_risk:
        yield OVERALL_RISK.found(details=details)


def small_holdout(dataset: Dataset, tested: np.ndarray) -> Iterator[Finding]:
    """A finding if the one test set, the rows `tested`, holds too few of some class."""
    target = dataset.target
    held = [
        len(np.unique(dataset.patients[tested][target.outcomes.strata[tested] == k]))
        for k in range(len(target.classes))
    ]
    if (fewest := min(held)) < _TO_TEST:
        details = {
            "patients": fewest,
            "name": target.classes[held.index(fewest)],
            "wanted": _TO_TEST,
        }
        yield SMALL_HOLDOUT.found((), details, "warning" if 2 * fewest < _TO_TEST else "note")

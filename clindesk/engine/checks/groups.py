"""Patients whom the model in focus fails, whatever its overall figures: a class, or a subgroup."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from clindesk.engine.metrics.estimates import Estimate, Performance, estimate
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.subgroups import subset
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.subgroups import OF_RISKS, Gap, gaps
from clindesk.findings import Finding
from clindesk.findings.about_groups import SUBGROUP_DIFFERENCE, WEAK_CLASS

_LEAST_SENSITIVITY = 0.5
_LEAST_AUC = 0.7  # between two classes


def weak_classes(assessment: Assessment) -> Iterator[Finding]:
    """One finding, with the figures of the class to detect if it is weak, or of the least found."""
    target, key = assessment.target, assessment.classifier
    if not target.is_multiclass:
        return
    predictions, counts = assessment.predictions(key), assessment.confusion(key)
    whole, weak = Performance.at(predictions, assessment.cutoff(key).applied), []
    for k, called in enumerate(counts):
        mistaken = np.where(np.arange(len(called)) == k, 0, called)
        if mistaken.any():
            other = int(mistaken.argmax())
            found = whole.against_rest(k).estimate("sensitivity")
            if _is_weak(found, auc := _auc_between(predictions, k, other)):
                weak.append((k != target.positive, found.value, k, other, auc.value))
    if weak:
        (_, sensitivity, k, other, between), *rest = sorted(weak)
        details = {
            "classifier": CLASSIFIERS[key].name,
            "name": target.classes[k],
            "sensitivity": sensitivity,
            "other": target.classes[other],
            "auc": between,
            "levels": [target.classes[one[2]] for one in rest],
        }
        yield WEAK_CLASS.found((target.column,), details)


def _is_weak(sensitivity: Estimate, auc: Estimate) -> bool:
    """Whether either figure is clearly poor or, with too few patients to tell, both look it."""
    clearly = sensitivity.high < _LEAST_SENSITIVITY or auc.high < _LEAST_AUC
    return clearly or (sensitivity.value < _LEAST_SENSITIVITY and auc.value < _LEAST_AUC - 0.1)


def _auc_between(predictions: Predictions, one: int, other: int) -> Estimate:
    """The AUC in the rows of those two classes, by the first one's share of their two risks."""
    risks = predictions.risks[..., [other, one]] + 1e-12
    pair = replace(
        predictions,
        outcome=(predictions.outcome == one).astype(int),
        risks=risks / risks.sum(axis=-1, keepdims=True),
        positive=1,
    )
    return estimate(subset(pair, np.isin(predictions.outcome, (one, other))), "auc", 0.5)


def subgroup_differences(assessment: Assessment) -> Iterator[Finding]:
    key = assessment.classifier
    return differences_among(gaps(assessment, key, OF_RISKS), CLASSIFIERS[key].name)


def differences_among(found: list[Gap], name: str) -> Iterator[Finding]:
    """A finding for each column with a clear gap. `name` is the model's."""
    clear = sorted((gap for gap in found if gap.is_clear), key=lambda gap: gap.p_unadjusted)
    for column in dict.fromkeys(gap.column for gap in clear):
        details: dict[str, Any] = {"classifier": name}
        for gap in (gap for gap in clear if gap.column == column):
            if gap.metric == "auc":
                details.setdefault("discrimination", {"level": gap.level, "auc": list(gap.values)})
            else:
                shares = {"predicted": list(gap.predicted), "observed": list(gap.observed)}
                details.setdefault("calibration", {"level": gap.level, **shares})
        yield SUBGROUP_DIFFERENCE.found((column,), details)

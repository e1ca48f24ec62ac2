"""Whether there are too few patients to say how good a model is, and how many would do."""

from clindesk.engine.data.rounding import rounded_up
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment

PRECISION = 0.05  # of the AUC, either way


def patients_needed(assessment: Assessment) -> int | None:
    """How many patients would bring the AUC's interval to ±0.05, or None if it is that narrow."""
    auc = assessment.estimate(assessment.quoted, "auc")
    times = ((auc.high - auc.low) / 2 / PRECISION) ** 2
    if not times > 1:
        return None
    return rounded_up(assessment.result.dataset.patient_count * times)


def too_few_to_say(assessment: Assessment) -> bool:
    """Whether the permutation test finds a link, whose strength the AUC's interval leaves open."""
    test = assessment.result.permutations.get(assessment.chance_test or "")
    return bool(test and test.p <= SIGNIFICANCE and patients_needed(assessment))

"""What to say of a result whose AUC is too uncertain to recommend a model by."""

import math

from clindesk.engine.results.assessment import Assessment
from clindesk.text import compact, tr

_PRECISION = 0.05  # of the AUC, either way


def patients_needed(assessment: Assessment) -> int:
    """For an interval of ±0.05, which narrows with the root of their number. Rounded up."""
    auc = assessment.estimate(assessment.quoted, "auc")
    needed = assessment.result.dataset.patient_count * ((auc.high - auc.low) / 2 / _PRECISION) ** 2
    step = 10 ** max(int(math.log10(max(needed, 1))) - 1, 0)
    return int(step * math.ceil(needed / step))


def how_many_would_do(assessment: Assessment) -> str:
    """Empty where there are that many already."""
    auc, count = (
        assessment.estimate(assessment.quoted, "auc"),
        assessment.result.dataset.patient_count,
    )
    if not auc.high - auc.low > 2 * _PRECISION:
        return ""
    return tr(
        "About {needed} patients like these {count} would give the AUC to within {margin}.",
        needed=patients_needed(assessment),
        count=count,
        margin=compact(_PRECISION),
    )

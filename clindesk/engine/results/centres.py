"""A run's performance in each of its centres."""

from dataclasses import replace

from clindesk.engine.metrics.by_centre import ByCentre, by_centre
from clindesk.engine.resampling.by_centre import LeaveOneCentreOut
from clindesk.engine.results.assessment import Assessment


def centres_of(assessment: Assessment, key: str) -> ByCentre | None:
    """Each centre's figures, for the class to detect. None without a centre column."""
    result = assessment.result
    if (centres := result.dataset.centres) is None:
        return None
    return by_centre(
        assessment.against_rest(key),
        replace(centres, of_rows=centres.of_rows[result.splits.tested[result.judged(key)]]),
        assessment.cutoff(key).applied,
        unseen=isinstance(result.plan.validation.scheme, LeaveOneCentreOut),
    )

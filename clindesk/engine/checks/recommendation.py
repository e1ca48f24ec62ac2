"""Whether a run's pick should be used."""

from clindesk.engine.checks.after import beats_chance, standing_flaws
from clindesk.engine.results.assessment import Assessment


def recommended(assessment: Assessment) -> str | None:
    """The key of the one model to use, or None. A p-value adds a caution, and never changes it."""
    if assessment.result.plan.markers_only:
        return None
    usable = beats_chance(assessment) and not standing_flaws(assessment)
    return assessment.result.pick if usable else None

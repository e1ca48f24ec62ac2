"""What the checks on a run hold against one of its models. It travels with the model."""

from collections.abc import Iterator

from clindesk.engine.checks.after import CHANCE, beats_chance, is_miscalibrated, standing_flaws
from clindesk.engine.results.assessment import Assessment
from clindesk.text import Finding


def caveats_about(assessment: Assessment, key: str) -> Iterator[Finding]:
    """Of a flaw, only its code and columns are kept: its details may quote cells."""
    for flaw in standing_flaws(assessment):
        yield Finding("flawed-study", "serious", flaw.columns, {"cause": flaw.code})
    if not (beats_chance(assessment) and beats_chance(assessment, key)):
        yield Finding(CHANCE, "serious")
    elif is_miscalibrated(assessment, key):
        yield Finding("poor-calibration", "warning")
    if assessment.reporting.answers.sampled_separately:
        yield Finding("case-control", "warning")

"""What the checks on a run hold against one of its models. It travels with the model."""

from collections.abc import Iterator

from clindesk.engine.assessment import Assessment
from clindesk.engine.checks.after import CHANCE, beats_chance, is_miscalibrated, standing_flaws
from clindesk.text import Finding


def doubts_about(a: Assessment, key: str) -> Iterator[Finding]:
    """Of a flaw, only its code and columns are kept: its details may quote cells."""
    for flaw in standing_flaws(a):
        yield Finding("flawed-study", "serious", flaw.columns, {"cause": flaw.code})
    if not (beats_chance(a) and beats_chance(a, key)):
        yield Finding(CHANCE, "serious")
    elif is_miscalibrated(a, key):
        yield Finding("poor-calibration", "warning")
    if a.lens.answers.sampled_separately:
        yield Finding("case-control", "warning")

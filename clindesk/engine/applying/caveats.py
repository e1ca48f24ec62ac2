"""What the checks on a run hold against one of its models. It travels with the model."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from clindesk.engine.checks.after import (
    beats_chance,
    findings,
    is_dismissed,
    miscalibration,
    standing_flaws,
)
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.case_control import uncorrected
from clindesk.findings import Finding
from clindesk.findings.about_applying import FLAWED_STUDY
from clindesk.findings.about_results import CASE_CONTROL, NO_BETTER_THAN_CHANCE, POOR_CALIBRATION

_OF_CELLS = {"cells", "file_rows", "first"}  # details that point to single patients


def caveats_about(assessment: Assessment, key: str) -> Iterator[Finding]:
    """The study's faults that go with its model. A flaw's details, which may quote cells, don't."""
    for flaw in standing_flaws(assessment):
        yield FLAWED_STUDY.found(flaw.columns, {"cause": flaw.code})
    own = assessment.quoted if key == assessment.result.pick else key
    if not (beats_chance(assessment) and beats_chance(assessment, own)):
        yield NO_BETTER_THAN_CHANCE.found()
    elif miscalibration(assessment, key):
        yield POOR_CALIBRATION.found()
    if uncorrected(assessment.result, assessment.reporting):
        yield CASE_CONTROL.found()


def limitations_of(assessment: Assessment, key: str) -> Iterator[Finding]:
    """The study's standing warnings that are no caveats. Those about single cells stay behind."""
    own = assessment.anonymous
    if key != own.focus:
        own = Assessment(own.result, replace(own.reporting, focus=key))
    for finding in findings(own):
        said = finding.definition in (CASE_CONTROL, NO_BETTER_THAN_CHANCE, POOR_CALIBRATION)
        quotes = _OF_CELLS & finding.details.keys() or finding.on_paper() != finding.text()
        if finding.severity == "warning" and not (said or quotes or is_dismissed(own, finding)):
            yield finding


def is_usable(caveats: Iterable[Finding]) -> bool:
    """Whether a model with these caveats may be put into anyone's hands, as an equation is."""
    return all(caveat.severity != "serious" for caveat in caveats)

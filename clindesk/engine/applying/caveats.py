"""What the checks on a run hold against one of its models. It travels with the model."""

from collections.abc import Iterable, Iterator

from clindesk.engine.checks.after import beats_chance, miscalibration, standing_flaws
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.case_control import uncorrected
from clindesk.findings import Finding
from clindesk.findings.about_applying import FLAWED_STUDY
from clindesk.findings.about_results import CASE_CONTROL, NO_BETTER_THAN_CHANCE, POOR_CALIBRATION


def caveats_about(assessment: Assessment, key: str) -> Iterator[Finding]:
    """Of a flaw, only its code and columns are kept: its details may quote cells."""
    for flaw in standing_flaws(assessment):
        yield FLAWED_STUDY.found(flaw.columns, {"cause": flaw.code})
    own = assessment.quoted if key == assessment.result.pick else key
    if not (beats_chance(assessment) and beats_chance(assessment, own)):
        yield NO_BETTER_THAN_CHANCE.found()
    elif miscalibration(assessment, key):
        yield POOR_CALIBRATION.found()
    if uncorrected(assessment.result, assessment.reporting):
        yield CASE_CONTROL.found()


def is_usable(caveats: Iterable[Finding]) -> bool:
    """Whether a model with these caveats may be put into anyone's hands, as an equation is."""
    return all(caveat.severity != "serious" for caveat in caveats)

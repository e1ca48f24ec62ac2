"""Every caution that stands against a run, in one place."""

from collections.abc import Iterator, Sequence

from clindesk.engine.checks.recommendation import recommended
from clindesk.engine.resampling.by_centre import LeaveOneCentreOut
from clindesk.engine.resampling.later import LaterPatients
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.spec.plan import Plan
from clindesk.report.blocks import Block, Caution, Heading, Paragraph, Section
from clindesk.report.phrases import joined
from clindesk.report.sections.conclusion import elsewhere
from clindesk.report.sections.findings import findings_section
from clindesk.text import tr


def limitations_section(assessment: Assessment, printed: Sequence[Section]) -> Section:
    """The findings and the user's answers, then the cautions of the `printed` sections."""
    own = findings_section(assessment).blocks
    abroad = elsewhere(assessment) if recommended(assessment) else ()
    internal = joined(_how_far(assessment.result.plan), *abroad)
    opening = () if any(one.key == "external" for one in printed) else (Paragraph(internal),)
    return Section("findings", tr("Limitations"), (*opening, *own, *_others(printed[1:], own)))


def _how_far(plan: Plan) -> str:
    """Where the figures may not hold, given how they were tested."""
    if plan.markers_only:
        return tr(
            "The tests were judged in one set of patients. Their accuracy, and any cut-off picked "
            "here, may not hold in another setting, or with another spectrum of disease."
        )
    if isinstance(plan.validation.scheme, LeaveOneCentreOut):
        return tr(
            "The validation was internal–external, within this study's centres: the figures may "
            "not hold in centres unlike them, or at a later time."
        )
    if isinstance(plan.validation.scheme, LaterPatients):
        return tr(
            "The validation was on later patients from the same source: the figures may not hold "
            "for patients from elsewhere."
        )
    return tr(
        "The validation was internal: the figures may not hold for patients from elsewhere, or "
        "from a later time."
    )


def _others(printed: Sequence[Section], given: Sequence[Block]) -> Iterator[Block]:
    for section in printed:
        cautions = [
            block
            for block in section.blocks
            if isinstance(block, Caution) and block.severity != "note" and block not in given
        ]
        if cautions:
            yield Heading(section.title)
            yield from cautions
        given = [*given, *cautions]

"""Every caution that stands against a run, in one place."""

from collections.abc import Iterator, Sequence

from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Block, Caution, Heading, Paragraph, Section
from clindesk.report.sections.findings import findings_section
from clindesk.text import tr


def limitations_section(assessment: Assessment, printed: Sequence[Section]) -> Section:
    """The findings and the user's answers, then the cautions of the `printed` sections."""
    own = findings_section(assessment).blocks
    internal = tr(
        "The validation was internal: the figures may not hold for patients from elsewhere, or "
        "from a later time."
    )
    opening = () if any(one.key == "external" for one in printed) else (Paragraph(internal),)
    return Section("findings", tr("Limitations"), (*opening, *own, *_others(printed[1:], own)))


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

"""The summary of a run that has tests and markers alone."""

from collections.abc import Sequence

from clindesk.engine.checks.after import findings, standing_flaws
from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Block, Bullets, Heading, Paragraph, Section
from clindesk.report.markers import verdicts
from clindesk.report.markers.figures import leading, roc_together
from clindesk.report.markers.tables import censoring_note
from clindesk.report.markers.wording import name_of
from clindesk.report.phrases import RESEARCH_USE, class_sizes, joined, size_text
from clindesk.report.sections.findings import caution
from clindesk.report.sections.summary import other_findings
from clindesk.text import listing, quoted, tr

_MOST_CAUTIONS = 4  # on page one, beyond the serious ones


def answers(assessment: Assessment) -> list[str]:
    """The lead sentence, then the rest. A flaw comes before any figure."""
    best = assessment.result.panel.best
    said = [verdicts.headline(assessment)]
    if flaws := standing_flaws(assessment):
        said.insert(0, joined(tr("Do not rely on these figures."), flaws[0].on_paper()))
    if verdicts.beats_chance(assessment):
        said += [verdicts.at_main_cutoff(assessment, best), censoring_note(assessment)]
    said += [*verdicts.yes_no_verdicts(assessment), verdicts.combining_verdict(assessment)]
    return list(filter(None, said))


def _opening(assessment: Assessment) -> list[Block]:
    lead, *rest = answers(assessment)
    return [Paragraph(lead, lead=True), *([Bullets(tuple(rest))] if rest else [])]


def markers_summary(assessment: Assessment) -> Section:
    """The summary for the window and the terminal, which go on to the table."""
    return Section("summary", tr("Summary"), (*_opening(assessment), _question(assessment)))


def markers_page(assessment: Assessment, more: Sequence[Block]) -> Section:
    """Page one, with `more` near its foot."""
    found = findings(assessment)
    shown = sum(finding.severity == "serious" for finding in found) + _MOST_CAUTIONS
    cautions: list[Block] = [caution(assessment, finding) for finding in found[:shown]]
    notice = tr("A cut-off needs testing on patients from elsewhere before anyone acts on it.")
    blocks = (
        _question(assessment),
        *_opening(assessment),
        roc_together(assessment, leading(assessment)),
        Heading(tr("Cautions")),
        *cautions,
        *other_findings(len(found) - len(cautions), len(found)),
        *more,
        Paragraph(joined(tr(RESEARCH_USE), notice), small=True),
    )
    return Section("summary", tr("Summary"), blocks)


def _question(assessment: Assessment) -> Paragraph:
    result = assessment.result
    return Paragraph(
        tr(
            "Question: how well is {outcome} detected by {names}? Data: {size} in {file}. The "
            "outcome was {classes}.",
            outcome=result.target.label,
            names=listing(map(name_of, result.panel.markers)),
            size=size_text(result),
            file=quoted(result.table.name),
            classes=class_sizes(result),
        )
    )

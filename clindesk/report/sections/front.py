"""The front of a report: page one, with the author's notes on it or after it."""

from collections.abc import Iterator

from clindesk.report.blocks import Block, Caution, Heading, Paragraph, Section
from clindesk.report.markers.summary import markers_page
from clindesk.report.sections.summary import first_page
from clindesk.report.view import Length, View
from clindesk.text import tr

_MOST_EXTERNAL = 2
_SHORT_NOTES = 400  # letters, which page one has room for


def front_sections(view: View) -> tuple[Section, Section]:
    written = view.reporting.notes
    notes = tuple(Paragraph(line) for line in written.splitlines() if line.strip())
    apart = (len(written) > _SHORT_NOTES or len(notes) > 3) and view.length is not Length.ONE_PAGE
    more = [*_elsewhere(view.external), *_runs_tried(len(view.runs))]
    if notes and not apart:
        more += [Heading(tr("Author's notes")), *notes]
    own = Section("notes", tr("Author's notes"), notes if apart else ())
    page = markers_page if view.result.plan.markers_only else first_page
    return page(view.assessment, more), own


def _elsewhere(external: list[Section]) -> Iterator[Block]:
    """Of the latest external validations, the lead sentence and any serious caution."""
    for section in external[-_MOST_EXTERNAL:]:
        yield Heading(section.title)
        for block in section.blocks:
            if isinstance(block, Paragraph) and block.lead:
                yield Paragraph(block.text)
            elif isinstance(block, Caution) and block.severity == "serious":
                yield block


def _runs_tried(runs: int) -> Iterator[Block]:
    """A note of how many runs were tried. None for one: others may have been tried elsewhere."""
    if runs > 1:
        tried = tr(
            "This is one of {n} runs tried in this study. If it was picked for its results, they "
            "are optimistic.",
            n=runs,
        )
        yield Caution(tried, "note")

"""The table of a checklist, and TRIPOD+AI's for a study and an external validation alike."""

from collections.abc import Iterable

from clindesk.report.blocks import Grid, Pages, Paragraph, Section
from clindesk.text import tr

Item = tuple[str, str, str, tuple[str, ...]]  # number, topic, what was done, sections


def checklist_section(items: Iterable[Item]) -> Section:
    opening = tr(
        "TRIPOD+AI (doi:10.1136/bmj-2023-078378) lists what a paper on a prediction model should "
        "report. This report covers the items below. The others, such as the setting, "
        "eligibility, how the outcome was defined, ethics and funding, are the author's to supply."
    )
    blocks = (Paragraph(opening), checklist_grid(items, tr("What was done")))
    return Section("tripod", tr("Appendix: TRIPOD+AI checklist"), blocks)


def checklist_grid(items: Iterable[Item], heading: str) -> Grid:
    rows = tuple((number, topic, done, Pages(keys)) for number, topic, done, keys in items)
    return Grid("", (tr("Item"), tr("Topic"), heading, tr("Page")), rows, text_columns=3)

"""The contents of one run, gathered for a report, the terminal or a tab of the window."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from clindesk.report.blocks import Block, Heading, Report, Section
from clindesk.report.contents import CONTENTS
from clindesk.report.figures.shapes import Line, Plot
from clindesk.report.phrases import RESEARCH_USE
from clindesk.report.room import spare_parts
from clindesk.report.view import Length, View
from clindesk.study.study import Run, Study
from clindesk.text import tr


def build_report(study: Study, run: Run, length: Length = Length.SHORT) -> Report:
    """The report. What the user asked for, such as subgroups, is in the short one too."""
    view = View(run, study.runs, length)
    in_body = set()
    for entry in CONTENTS:
        if sections := list(entry.sections(view, entry.report)):
            in_body.add(entry)
            view.printed += sections
        if view.printed and length is Length.ONE_PAGE:
            break
    for entry in CONTENTS if length is Length.WITH_APPENDIX else ():
        given = {section.key for section in view.printed}
        sections = [] if entry in in_body else list(entry.sections(view, entry.appendix))
        view.printed += (section for section in sections if section.key not in given)
    author, run_name = view.reporting.author.strip(), view.reporting.name.strip()
    byline = (author, run_name, view.result.table.name, view.result.date)
    sections = list(_each_plot_once(view.printed))
    return Report(
        view.reporting.title.strip() or _title(view),
        " · ".join(filter(None, byline)),
        tr(RESEARCH_USE),
        tuple(sections),
        tuple(spare_parts(sections, view.result.plan.markers_only)) if view.is_brief else (),
    )


def _each_plot_once(sections: Iterable[Section]) -> Iterator[Section]:
    """The sections without the plots of curves that an earlier page has drawn."""
    drawn: set[tuple[object, ...]] = set()

    def is_new(block: Block) -> bool:
        if not isinstance(block, Plot):
            return True
        lines = [np.asarray(mark.y).tobytes() for mark in block.marks if isinstance(mark, Line)]
        new = not lines or (block.title, *lines) not in drawn
        drawn.add((block.title, *lines))
        return new

    return (replace(one, blocks=tuple(filter(is_new, one.blocks))) for one in sections)


def _title(view: View) -> str:
    if view.result.plan.markers_only:
        return tr("Tests and markers for {target}", target=view.result.target.label)
    return tr("Predicting {target}", target=view.result.target.title)


def terminal_sections(view: View) -> list[Section]:
    """The summary and what was asked for. The rest is in the PDF and the JSON."""
    return [section for entry in CONTENTS for section in entry.sections(view, entry.terminal)]


def tab_blocks(view: View, tab: str) -> list[Block]:
    """The sections of that tab, run together. The first needs no heading."""
    blocks: list[Block] = []
    for entry in CONTENTS:
        for section in entry.sections(view) if entry.tab == tab else ():
            blocks += [Heading(section.title), *section.blocks] if blocks else section.blocks
    return blocks

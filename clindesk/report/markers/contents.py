"""Where the sections on tests and markers appear."""

from clindesk.report.blocks import Section
from clindesk.report.entry import Entry
from clindesk.report.markers import sections
from clindesk.report.markers.paper import marker_results, stard_section
from clindesk.report.markers.summary import markers_summary
from clindesk.report.view import View


def _has_markers(view: View) -> bool:
    return view.result.has_markers


def _alone(view: View) -> bool:
    return view.result.plan.markers_only


def _comparisons(view: View) -> tuple[Section, Section]:
    return sections.pairs_section(view.assessment), sections.combining_section(view.assessment)


SUMMARY = (
    Entry(lambda v: markers_summary(v.assessment), terminal=True, tab="summary", suits=_alone),
    Entry(lambda v: sections.accuracy_section(v.assessment), tab="summary", suits=_alone),
)
# Page one, or the comparison with the classifiers, has the ROC curves of a report.
BODY = (
    Entry(
        lambda v: sections.accuracy_section(v.assessment, v.length is None, v.is_brief),
        report=True,
        terminal=True,
        tab="markers",
        suits=_has_markers,
    ),
    Entry(
        _comparisons,
        report=_alone,
        appendix=True,
        terminal=_alone,
        tab="markers",
        suits=_has_markers,
    ),
    Entry(
        lambda v: sections.values_section(v.assessment, v.is_brief),
        report=_alone,
        appendix=True,
        tab="markers",
        suits=_has_markers,
    ),
    Entry(
        lambda v: sections.cutoffs_section(v.assessment, v.key), tab="cutoffs", suits=_has_markers
    ),
    Entry(
        lambda v: sections.groups_section(v.assessment),
        report=True,
        terminal=True,
        tab="subgroups",
        suits=_alone,
    ),
)
ENDING = (
    Entry(lambda v: marker_results(v.assessment), report=True, suits=_alone),
    Entry(lambda v: stard_section(v.assessment), appendix=True, suits=_alone),
)

"""The one list of a run's sections, from which the window, reports and terminal are all built."""

from collections.abc import Iterator
from itertools import islice

from clindesk.engine.checks.recommendation import recommended
from clindesk.engine.models.short import Points
from clindesk.engine.models.trees.tree import DecisionTree
from clindesk.engine.results.diagnostics import TreeStability
from clindesk.engine.results.reporting import TableOne
from clindesk.report.bedside.equation import MOST_TERMS
from clindesk.report.bedside.sections import bedside_sections, horizons_nomogram, printed_equation
from clindesk.report.blocks import Section
from clindesk.report.entry import Entry, has_classifiers, in_focus, in_view
from clindesk.report.figures.shapes import Plot
from clindesk.report.markers import contents as markers
from clindesk.report.methods.formulas import formulas_section
from clindesk.report.methods.results import results_section
from clindesk.report.methods.section import methods_section, settings_section
from clindesk.report.methods.tripod import tripod_section
from clindesk.report.phrases import focus_first
from clindesk.report.sections.choice import search_section, selection_section
from clindesk.report.sections.comparison.confusion import confusion_section
from clindesk.report.sections.comparison.measures import (
    comparisons_section,
    measures_section,
    training_section,
)
from clindesk.report.sections.comparison.overview import overview_section
from clindesk.report.sections.comparison.roc import curves_section
from clindesk.report.sections.diagnostics import requested_sections, searches_section
from clindesk.report.sections.findings import findings_section
from clindesk.report.sections.front import front_sections
from clindesk.report.sections.gains.added import added_section
from clindesk.report.sections.gains.runs import two_runs_section
from clindesk.report.sections.learning import folds_section, overfitting_section
from clindesk.report.sections.limitations import limitations_section
from clindesk.report.sections.model.explanation import explained, explanation_section
from clindesk.report.sections.model.importance import unfolded_section
from clindesk.report.sections.model.short import brief_short_sections, short_section
from clindesk.report.sections.model.terms import kept_section, shapes_section
from clindesk.report.sections.model.tree import tree_section
from clindesk.report.sections.patients import patients_section
from clindesk.report.sections.permutation import chance_section
from clindesk.report.sections.prognosis.curves_by import curves_by_section
from clindesk.report.sections.prognosis.follow_up import follow_up_section
from clindesk.report.sections.prognosis.horizons import horizons_section
from clindesk.report.sections.prognosis.risk_groups import prognosis_section, risk_groups_section
from clindesk.report.sections.ratios import ratios_section
from clindesk.report.sections.runs import runs_section, sensitivity_section
from clindesk.report.sections.subgroups import example_subgroups_section, subgroups_section
from clindesk.report.sections.summary import summary_section
from clindesk.report.sections.transportability.centres import centres_section
from clindesk.report.sections.transportability.drift import drift_section
from clindesk.report.sections.usefulness import (
    calibration_section,
    decision_section,
    threshold_section,
)
from clindesk.report.sections.usefulness.side_by_side import side_by_side_section
from clindesk.report.view import View

_SHORT_EQUATION = 45  # rows: about a page


def _page_one_has_plots(view: View) -> bool:
    return any(isinstance(block, Plot) for block in view.printed[0].blocks)


def _page_one_lacks_aucs(view: View) -> bool:
    return bool(recommended(view.assessment)) or not _page_one_has_plots(view)


def _page_one_lacks_usefulness(view: View) -> bool:
    if view.assessment.focus != view.result.pick:
        return True
    return bool(recommended(view.assessment)) and not _page_one_has_plots(view)


def _tree_is_wanted(view: View) -> bool:
    asked = any(isinstance(part, TreeStability) for part in view.result.diagnostics)
    return asked or view.assessment.focus == DecisionTree.key


def _classifiers(view: View) -> list[str]:
    return focus_first(view.assessment, view.key)


def _chosen_shapes(view: View) -> Iterator[Section]:
    """The curves of one regression."""
    each = (shapes_section(view.assessment, key, view.is_brief) for key in _classifiers(view))
    return islice((section for section in each if section.blocks), 1)


def _short_models(view: View) -> Iterator[Section]:
    if view.is_brief:
        return brief_short_sections(view.assessment, _classifiers(view))
    return (short_section(view.assessment, key) for key in _classifiers(view))


def _card(view: View) -> tuple[Section, ...]:
    """The card of a points score, which stands for its equation."""
    return printed_equation(view.assessment, Points.key, MOST_TERMS)


def _nothing_to_divide_by(view: View) -> bool:
    chosen = view.reporting.subgroups or view.result.dataset.centres
    return not (chosen or drift_section(view.assessment).blocks)


# In the order of the report. The appendix, the terminal and each tab keep that order too.
CONTENTS = (
    Entry(front_sections, report=True, suits=True),
    *markers.SUMMARY,
    Entry(lambda v: summary_section(v.assessment), terminal=True, tab="summary"),
    # The patients
    Entry(
        lambda v: patients_section(v.assessment, whole=not v.is_brief),
        report=True,
        terminal=lambda v: v.reporting.table_one != TableOne(),
        tab="patients",
        suits=True,
    ),
    Entry(
        lambda v: curves_by_section(v.assessment),
        report=True,
        terminal=True,
        tab="follow_up",
        suits=True,
    ),
    Entry(lambda v: follow_up_section(v.result.dataset), tab="follow_up", suits=True),
    Entry(
        lambda v: ratios_section(v.assessment),
        report=lambda v: v.reporting.ratios,
        appendix=has_classifiers,
        terminal=lambda v: v.reporting.ratios,
        tab="ratios",
        suits=True,
    ),
    # The classifiers side by side
    Entry(lambda v: overview_section(v.assessment, _page_one_lacks_aucs(v)), report=True),
    Entry(lambda v: measures_section(v.assessment), tab="measures"),
    Entry(lambda v: measures_section(v.assessment, fold_table=False), appendix=True, terminal=True),
    Entry(
        lambda v: comparisons_section(v.assessment),
        appendix=lambda v: v.assessment.comparisons,
        terminal=True,
        tab="choice",
    ),
    Entry(lambda v: selection_section(v.assessment), appendix=True, tab="choice"),
    Entry(lambda v: searches_section(v.assessment), appendix=True, terminal=True),
    Entry(lambda v: search_section(v.assessment, v.key), about=in_view, tab="search"),
    Entry(lambda v: curves_section(v.assessment), appendix=True, tab="curves"),
    Entry(lambda v: confusion_section(v.assessment), appendix=True, tab="confusion"),
    *markers.BODY,
    # How useful the model is
    Entry(lambda v: horizons_section(v.assessment), report=True, terminal=True, tab="horizons"),
    Entry(lambda v: prognosis_section(v.assessment), report=True),
    Entry(lambda v: risk_groups_section(v.assessment), about=in_focus, tab="risk_groups"),
    Entry(
        lambda v: threshold_section(v.assessment),
        about=in_focus,
        report=True,
        terminal=lambda v: v.reporting.prevalence or v.reporting.rule != "risk",
        tab="usefulness",
    ),
    Entry(
        lambda v: calibration_section(v.assessment),
        about=in_focus,
        report=_page_one_lacks_usefulness,
        appendix=True,
        tab="calibration",
    ),
    Entry(
        lambda v: decision_section(v.assessment),
        about=in_focus,
        report=_page_one_lacks_usefulness,
        appendix=True,
        tab="usefulness",
    ),
    Entry(
        lambda v: side_by_side_section(v.assessment),
        report=lambda v: v.reporting.side_by_side,
        terminal=lambda v: v.reporting.side_by_side,
        tab="side_by_side",
    ),
    Entry(lambda v: added_section(v.assessment), report=True, terminal=True, tab="added"),
    # Other patients
    Entry(
        lambda v: subgroups_section(v.assessment) if v.reporting.subgroups else (),
        about=in_focus,
        report=True,
        terminal=True,
        tab="subgroups",
    ),
    Entry(
        lambda v: example_subgroups_section(v.assessment) if _nothing_to_divide_by(v) else (),
        about=in_focus,
        tab="subgroups",
    ),
    Entry(
        lambda v: centres_section(v.assessment, v.is_brief),
        about=in_focus,
        report=True,
        terminal=True,
        tab="subgroups",
    ),
    Entry(
        lambda v: drift_section(v.assessment),
        about=in_focus,
        report=True,
        terminal=True,
        tab="subgroups",
    ),
    Entry(lambda v: v.external, report=True),
    # Chance and overfitting
    Entry(lambda v: requested_sections(v.assessment), report=True, terminal=True),
    Entry(lambda v: chance_section(v.assessment, v.key), tab="chance"),
    Entry(lambda v: overfitting_section(v.assessment, v.key), about=in_view, tab="overfitting"),
    Entry(lambda v: training_section(v.assessment), appendix=True, tab="overfitting"),
    Entry(lambda v: folds_section(v.assessment, v.key), about=in_view, tab="overfitting"),
    # Inside the model
    Entry(
        lambda v: tree_section(v.assessment),
        about=lambda v: DecisionTree.key,
        report=_tree_is_wanted,
        appendix=True,
        tab="tree",
    ),
    Entry(
        lambda v: (
            explanation_section(v.assessment, key, v.is_brief, table=not v.is_brief)
            for key in explained(v.assessment)
        ),
        report=True,
        terminal=True,
    ),
    Entry(lambda v: explanation_section(v.assessment, v.key), tab="explanation"),
    Entry(lambda v: unfolded_section(v.assessment, v.key), about=in_view, tab="explanation"),
    Entry(_chosen_shapes, report=True),
    Entry(
        lambda v: (kept_section(v.assessment, key) for key in _classifiers(v)),
        report=True,
        terminal=True,
    ),
    Entry(_short_models, report=True, terminal=True),
    Entry(lambda v: short_section(v.assessment, v.key), tab="short"),
    Entry(_card, about=lambda v: Points.key, report=lambda v: v.key != Points.key, terminal=True),
    Entry(lambda v: _card(v) if v.key == Points.key else (), about=in_view, tab="short"),
    Entry(lambda v: kept_section(v.assessment, v.key), tab="terms"),
    Entry(lambda v: shapes_section(v.assessment, v.key), tab="terms"),
    Entry(
        lambda v: printed_equation(
            v.assessment, v.key, _SHORT_EQUATION if v.is_brief else MOST_TERMS
        ),
        about=in_view,
        report=True,
    ),
    Entry(lambda v: horizons_nomogram(v.assessment), report=True, tab="horizons"),
    Entry(
        lambda v: bedside_sections(v.assessment, v.key), about=in_view, appendix=True, tab="bedside"
    ),
    # The study
    Entry(lambda v: runs_section(v.runs), tab="runs", suits=True),
    Entry(lambda v: sensitivity_section(v.named), report=True, terminal=True),
    Entry(lambda v: two_runs_section(v.assessment, v.runs), report=True, terminal=True, tab="runs"),
    Entry(lambda v: findings_section(v.assessment), terminal=True, suits=True),
    Entry(lambda v: methods_section(v.assessment, v.run), report=True, suits=True),
    *markers.ENDING,
    Entry(lambda v: results_section(v.assessment, v.external, v.named), report=True),
    Entry(lambda v: limitations_section(v.assessment, v.printed), report=True, suits=True),
    Entry(lambda v: settings_section(v.assessment), appendix=True),
    Entry(lambda v: formulas_section(v.result), appendix=True),
    Entry(lambda v: tripod_section(v.assessment, v.run, [s.key for s in v.printed]), appendix=True),
)

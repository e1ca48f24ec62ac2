"""The competitors side by side, in brief."""

from dataclasses import replace

from clindesk.engine.results.assessment import BASELINE, Assessment
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import metric_name, plain_estimate_text
from clindesk.report.figures.comparison import auc_plot
from clindesk.report.figures.permutation import shuffle_histogram
from clindesk.report.figures.shapes import Plot
from clindesk.report.phrases import calling_rule, joined, macro_note, subject
from clindesk.report.sections.comparison.measures import cell
from clindesk.report.sections.comparison.roc import curves_section
from clindesk.report.sections.comparison.verdicts import among_classifiers
from clindesk.text import tr


def overview_section(assessment: Assessment, with_aucs: bool = True) -> Section:
    """The comparison as the short report gives it, with the ROC curves and the shuffles."""
    blocks: list[Block] = []
    if len(assessment.result.evaluations) > 1:
        blocks.append(Paragraph(among_classifiers(assessment)))
    blocks += [*([auc_overview(assessment)] if with_aucs else []), measures_overview(assessment)]
    roc, other, *_ = (each for each in curves_section(assessment).blocks if isinstance(each, Plot))
    if key := assessment.chance_test:
        other = replace(shuffle_histogram(assessment, key), size="half")
    return Section("overview", tr("How the classifiers compare"), (*blocks, roc, other))


def auc_overview(assessment: Assessment) -> Plot:
    caption = tr(
        "The AUC is how often a case gets a higher risk than a non-case: 0.5 is chance and 1 is "
        "perfect. Lines are 95% confidence intervals (CI)."
    )
    return auc_plot(assessment, joined(caption, _chosen_note(assessment), macro_note(assessment)))


def _chosen_note(assessment: Assessment) -> str:
    if not assessment.result.selection:
        return ""
    name = subject(assessment, assessment.result.pick)
    return tr("The AUC of {name} allows for its having been chosen.", name=name)


def _auc_cell(assessment: Assessment, key: str) -> str:
    auc = assessment.auc(key)
    if key == BASELINE or not assessment.reporting.three_decimals:
        return cell(key, "auc", auc)
    return plain_estimate_text(auc, 3)


def measures_overview(assessment: Assessment) -> Grid:
    """The performance table of a paper: a line for each competitor."""
    usual = ("sensitivity", "specificity", assessment.target.third_metric)
    judged_by = assessment.result.plan.metric
    metrics = (*usual, "brier" if judged_by in ("auc", *usual) else judged_by)
    note = joined(tr("Brackets hold 95% CIs."), _chosen_note(assessment))
    if "c_index" in metrics:
        note = joined(
            note,
            tr("The C index is how often the patient whose event came first had the higher risk."),
        )
    if "brier" in metrics:
        note = joined(
            note,
            tr(
                "The Brier score is the error of the risks: lower is better. In the last row it is "
                "that of giving everyone the same risk, the prevalence."
            ),
        )
    return Grid(
        tr("Performance"),
        ("", *map(metric_name, ("auc", *metrics))),
        tuple(
            (
                assessment.name(key),
                _auc_cell(assessment, key),
                *(cell(key, metric, assessment.estimate(key, metric)) for metric in metrics),
            )
            for key in (*assessment.result.competitors, BASELINE)
        ),
        joined(calling_rule(assessment), note),
    )

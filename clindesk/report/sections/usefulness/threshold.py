"""Who is flagged and who is missed, at the threshold in use and at others."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clindesk.engine.metrics.confusion import confusion
from clindesk.engine.metrics.estimates import Performance
from clindesk.engine.metrics.predictions import Predictions, Threshold
from clindesk.engine.metrics.thresholds import RARE, predictive_values, worth_listing
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.case_control import AtPrevalence
from clindesk.report.blocks import Grid, Paragraph, Section
from clindesk.report.estimates import estimate_text, metric_name, rows_text
from clindesk.report.figures.matrices import confusion_matrix, whole_counts
from clindesk.report.figures.performance import INK, roc_handle, roc_plot
from clindesk.report.figures.shapes import Points
from clindesk.report.phrases import (
    case_note,
    joined,
    subject,
    threshold_rule,
    threshold_text,
    two_classes,
)
from clindesk.report.sections.comparison.confusion import counts_note
from clindesk.report.sections.comparison.roc import series_against_rest
from clindesk.report.sections.usefulness.parts import measures_grid, opening, rivals
from clindesk.text import compact, tr

_LISTED = ("sensitivity", "specificity", "precision")
_IN_CAPTION = ("npv", "lr_positive", "lr_negative")
_VERY_RARE = 0.005


def _prevalence(counts: np.ndarray) -> float:
    return float(counts[1].sum() / counts.sum())


def _denominator(counts: np.ndarray) -> int:
    """A number of patients large enough that their cases are not rounded away."""
    share = _prevalence(counts)
    return 100 if share >= RARE else 1000 if share >= _VERY_RARE else 10_000


def _frequencies(assessment: Assessment, counts: np.ndarray) -> str:
    total = _denominator(counts)
    (cleared, false_alarms), (missed, found) = whole_counts(counts, total).tolist()
    return tr(
        "Of {patients} like these, {name} finds {found} of the {cases} cases and misses {missed}. "
        "Of the other {others}, it clears {cleared} and wrongly flags {alarms} (false alarms).",
        patients=rows_text(assessment.result, total),
        name=subject(assessment, assessment.focus),
        found=found,
        missed=missed,
        cases=found + missed,
        others=cleared + false_alarms,
        cleared=cleared,
        alarms=false_alarms,
    )


def threshold_section(assessment: Assessment) -> Section:
    """What the focus finds and misses at the threshold, and at several others."""
    key = assessment.focus
    series, cutoff = series_against_rest(assessment, key), assessment.cutoff(key)
    judged = Performance.at(series.predictions, cutoff.applied)
    counts, risk = confusion(series.predictions, cutoff.applied), threshold_text(cutoff.typical)
    rule, off_curve = threshold_rule(assessment), ""
    if assessment.reporting.rule != "risk" and not cutoff.typed:
        typical = tr("For {name} it is about {risk}.", name=subject(assessment, key), risk=risk)
        rule = joined(rule, typical)
        if not cutoff.optimistic and assessment.result.splits.count > 1:
            off_curve = tr(
                "Each fold picked its own threshold, so the point may lie off the curve."
            )
    x, y = 1 - judged.linear("specificity").value, judged.linear("sensitivity").value
    point = Points([x], [y], INK, tr("Threshold {risk}", risk=risk))
    caption = joined(tr("A lower threshold moves the point up and to the right."), off_curve)
    drawn = [series, *rivals(assessment, key)]
    roc = roc_plot(tr("The threshold on the ROC curve"), caption, drawn, point)
    blocks = (
        *opening(assessment, _frequencies(assessment, counts)),
        Paragraph(joined(case_note(assessment), rule)),
        *_at_prevalence(assessment),
        roc if cutoff.typed else replace(roc, handle=roc_handle(series.predictions, (x, y))),
        confusion_matrix(
            tr("Predictions at this threshold"),
            counts_note(assessment),
            two_classes(assessment),
            counts,
        ),
        _several(series.predictions, cutoff.typical, cutoff.applied),
    )
    return Section("threshold", tr("What happens at the threshold?"), blocks)


def _several(predictions: Predictions, in_use: float, applied: Threshold) -> Grid:
    counts = confusion(predictions, applied)
    total = _denominator(counts)

    def row(risk: float) -> tuple[str, ...]:
        name, threshold = threshold_text(risk), applied if risk == in_use else risk
        (_, alarms), (missed, found) = whole_counts(confusion(predictions, threshold), total)
        judged = Performance.at(predictions, threshold)
        return (
            tr("{risk} (in use)", risk=name) if risk == in_use else name,
            *map(str, (found, missed, alarms)),
            *(estimate_text(metric, judged.estimate(metric)) for metric in _LISTED),
        )

    of = Performance.at(predictions, applied).estimate
    more = (f"{metric_name(metric)} {estimate_text(metric, of(metric))}" for metric in _IN_CAPTION)
    header = (tr("Threshold"), tr("Cases found"), tr("Missed cases"), tr("False alarms"))
    return Grid(
        tr("Several thresholds, with counts per {total}", total=total),
        (*header, *map(metric_name, _LISTED)),
        tuple(map(row, worth_listing(_prevalence(counts), in_use))),
        tr("Brackets hold 95% CIs. At the threshold in use: {figures}.", figures="; ".join(more)),
    )


def _at_prevalence(assessment: Assessment) -> Iterator[Grid]:
    if assessment.reporting.prevalence is None or isinstance(assessment.result, AtPrevalence):
        return
    ppv, npv = predictive_values(
        assessment.against_rest(assessment.focus),
        assessment.cutoff(assessment.focus).applied,
        assessment.reporting.prevalence,
    )
    yield measures_grid(
        tr(
            "Where {share}% of patients are cases",
            share=compact(100 * assessment.reporting.prevalence),
        ),
        {"precision": ppv, "npv": npv},
        tr("This assumes that sensitivity and specificity are the same in those patients."),
    )

"""What the sections on usefulness share."""

from collections.abc import Iterator
from typing import NamedTuple

from clindesk.engine.metrics.estimates import Estimate
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.case_control import uncorrected
from clindesk.findings.about_setup import BALANCED_RISKS
from clindesk.report.blocks import Block, Caution, Grid, Paragraph
from clindesk.report.estimates import estimate_text, metric_name
from clindesk.report.figures.performance import Series
from clindesk.report.figures.shapes import Plot
from clindesk.report.phrases import capitalised
from clindesk.report.sections.comparison.roc import series_against_rest
from clindesk.report.sections.findings import unreliable
from clindesk.text import tr


class JudgedPlot(NamedTuple):
    plot: Plot  # of "half" size
    verdict: str  # one sentence


def opening(assessment: Assessment, lead: str) -> Iterator[Block]:
    """The answer, and whatever undermines it."""
    yield Paragraph(capitalised(lead), lead=True)
    yield from unreliable(assessment)
    if assessment.result.keeps_class_weights(assessment.focus):
        yield Caution(BALANCED_RISKS.found().text())
    for finding in uncorrected(assessment.result, assessment.reporting):
        yield Caution(finding.text())


def rivals(assessment: Assessment, key: str) -> list[Series]:
    """What is drawn beside it: the existing scores beside a model, or the model beside a score."""
    scores = assessment.result.score_risks
    keys = (assessment.classifier,) if key in scores else scores
    return [series_against_rest(assessment, other) for other in keys]


def measures_grid(title: str, estimates: dict[str, Estimate], caption: str = "") -> Grid:
    return Grid(
        title,
        (tr("Measure"), tr("What it tells"), tr("Estimate (95% CI)")),
        tuple(
            (metric_name(metric), tr(METRICS[metric].plain), estimate_text(metric, one))
            for metric, one in estimates.items()
        ),
        caption,
        text_columns=2,
        row_help=tuple(tr(METRICS[metric].help) for metric in estimates),
    )

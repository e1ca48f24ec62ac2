"""ROC and precision-recall curves, with the competitors overlaid."""

import numpy as np

from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Block, Heading, Section
from clindesk.report.figures.performance import Series, precision_recall_plot, roc_plot
from clindesk.report.figures.shapes import Plot
from clindesk.report.figures.styles import style_of
from clindesk.text import tr


def series_against_rest(assessment: Assessment, key: str) -> Series:
    auc = None if assessment.target.is_multiclass else assessment.auc(key)
    name, style = assessment.name(key), style_of(assessment, key)
    return Series(name, style, assessment.against_rest(key), auc)


def curves_section(assessment: Assessment) -> Section:
    """The ROC and precision–recall curves of every competitor."""
    result = assessment.result
    detected = [series_against_rest(assessment, key) for key in result.competitors]
    blocks: tuple[Block, ...] = _plots(detected, detected[0].predictions.observed_share)
    if assessment.target.is_multiclass:
        whole = [
            series._replace(predictions=assessment.predictions(key), auc=assessment.auc(key))
            for key, series in zip(result.evaluations, detected, strict=False)
        ]
        blocks = (
            Heading(tr("Mean over the classes, each against the rest")),
            *_plots(whole, 1 / len(np.unique(whole[0].predictions.outcome))),
            Heading(tr("{target} against the rest", target=result.target.label)),
            *blocks,
        )
    return Section("curves", tr("ROC and precision–recall curves"), blocks)


def _plots(series: list[Series], chance: float) -> tuple[Plot, Plot]:
    caption = tr("The nearer the top left corner, the better.")
    return (
        roc_plot(tr("ROC curves"), caption, series),
        precision_recall_plot(tr("Precision–recall curves"), series, chance),
    )

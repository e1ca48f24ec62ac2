"""Plots that set the competitors side by side, one to a row."""

import numpy as np

from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.results.assessment import BASELINE, Assessment
from clindesk.report.estimates import estimate_text, metric_name, plain_estimate_text, unit_text
from clindesk.report.figures.shapes import Axis, Line, Mark, Plot, Points, Rule, Style
from clindesk.report.figures.styles import metric_axis, style_of, whiskers
from clindesk.report.phrases import joined
from clindesk.text import tr

_MOST_DOTS = 200  # in one row


def auc_axis(lows: list[float]) -> Axis:
    """An AUC axis that always shows chance and perfection, so that small gaps look small."""
    least = min([0.45, *(low for low in lows if not np.isnan(low))])
    return Axis(metric_name("auc"), max(0.0, float(np.floor(least * 10) / 10)), 1.0)


def auc_plot(assessment: Assessment, caption: str) -> Plot:
    keys = assessment.result.competitors
    estimates = [assessment.auc(key) for key in keys]
    chance = assessment.estimate(BASELINE, "auc").value
    marks: list[Mark] = [Rule(chance, vertical=True), Points([chance], [len(keys)])]
    marks += [
        whiskers([estimates[row]], [row], style_of(assessment, key)) for row, key in enumerate(keys)
    ]
    return Plot(
        tr("How well each tells patients apart"),
        caption,
        auc_axis([estimate.low for estimate in estimates]),
        Axis("", names=tuple(map(assessment.name, (*keys, BASELINE)))),
        tuple(marks),
        size="rows",
        row_notes=(*(estimate_text("auc", one) for one in estimates), unit_text(chance)),
    )


def fold_plot(assessment: Assessment, scores: dict[str, np.ndarray]) -> Plot:
    metric = assessment.result.plan.metric
    marks = []
    for row, (key, values) in enumerate(scores.items()):
        shown = values.ravel()[:_MOST_DOTS]
        spread = row + np.linspace(-0.25, 0.25, len(shown))
        marks.append(Points(shown, spread, style_of(assessment, key), hollow=True))
    return Plot(
        tr("The score in each fold"),
        tr(
            "Each symbol is one test fold. Folds are small and share their training patients, so "
            "their spread is not a confidence interval."
        ),
        metric_axis(metric),
        Axis("", names=tuple(map(assessment.name, scores))),
        tuple(marks),
        size="rows",
    )


def difference_text(metric: str, difference: Estimate) -> str:
    """A difference with its interval; of shares, in percentage points."""
    scale, decimals = (100, 1) if METRICS[metric].is_share else (1, 3)
    return plain_estimate_text(difference, decimals, scale)


def difference_label(metric: str) -> str:
    if METRICS[metric].is_share:
        return tr("Difference in {metric}, percentage points", metric=metric_name(metric))
    return tr("Difference in {metric}", metric=metric_name(metric))


def difference_plot(assessment: Assessment) -> Plot:
    metric, reference = assessment.result.plan.metric, assessment.result.pick
    keys = [key for key in assessment.result.competitors if key != reference]
    gaps = [assessment.comparison(key, reference).estimate for key in keys]
    marks = [
        whiskers([gaps[row]], [row], style_of(assessment, key)) for row, key in enumerate(keys)
    ]
    if METRICS[metric].higher_is_better:
        side = tr("To the right of the line is better.")
    else:
        side = tr("To the left of the line is better.")
    return Plot(
        tr("Compared with: {name}", name=assessment.name(reference)),
        joined(
            side, tr("The 95% intervals are for each pair alone; the verdicts are in the table.")
        ),
        Axis(difference_label(metric), percent=METRICS[metric].is_share),
        Axis("", names=tuple(map(assessment.name, keys))),
        (Rule(0, vertical=True), *marks),
        size="rows",
        row_notes=tuple(difference_text(metric, gap) for gap in gaps),
    )


def training_plot(assessment: Assessment, aucs: dict[str, tuple[float, float]]) -> Plot:
    """The plot of each classifier's training and test AUC, which `aucs` holds."""
    marks: list[Mark] = []
    for row, (key, (training, test)) in enumerate(aucs.items()):
        style = style_of(assessment, key)
        marks += [
            Line([test, training], [row, row], Style(style.index, faint=True)),
            Points([training], [row], style, hollow=True),
            Points([test], [row], style),
        ]
    return Plot(
        tr("Training AUC beside test AUC"),
        tr(
            "Hollow symbols: the patients that the model learnt from. Filled symbols: new "
            "patients. The longer the line, the more the model overfits."
        ),
        auc_axis([test for _, test in aucs.values()]),
        Axis("", names=tuple(map(assessment.name, aucs))),
        tuple(marks),
        size="rows",
    )

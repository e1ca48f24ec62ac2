"""Plots of predictions: ROC, precision-recall, calibration and decision curves."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clindesk.engine.metrics import plot_points
from clindesk.engine.metrics.confusion import confusion
from clindesk.engine.metrics.estimates import Estimate, estimate
from clindesk.engine.metrics.predictions import Predictions
from clindesk.report.estimates import estimate_text, metric_name
from clindesk.report.figures.shapes import (
    Axis,
    Band,
    Boxes,
    Handle,
    Line,
    Mark,
    Plot,
    Points,
    Rule,
    Style,
)
from clindesk.report.figures.styles import thinned
from clindesk.report.phrases import joined, threshold_text
from clindesk.text import tr

INK = Style(8)  # the nested choice has no curve, so its black is free
_ANY_THRESHOLD = 0.5  # for metrics that use none
_AREA_GAP = 0.01


class Series(NamedTuple):
    name: str
    style: Style
    predictions: Predictions
    auc: Estimate | None = None  # the one to print, if not that of these predictions


def _share_axis(label: str, top: float = 1.0, journal_label: str = "") -> Axis:
    return Axis(label, 0, top, percent=True, journal_label=journal_label)


def _line(series: Series, curve: plot_points.Polyline, figure: str) -> Line:
    return Line(*thinned(curve.x, curve.y), series.style, f"{series.name}: {figure}")


def _area(series: Series, metric: str) -> Estimate:
    return estimate(series.predictions, metric, _ANY_THRESHOLD)


def _precision_text(series: Series) -> str:
    return estimate_text("average_precision", _area(series, "average_precision"))


def roc_plot(title: str, caption: str, series: Sequence[Series], *marks: Mark) -> Plot:
    """The ROC curves, under a caption that goes on to explain the legend."""
    drawn = [
        (one, plot_points.roc(one.predictions), one.auc or _area(one, "auc")) for one in series
    ]
    caption = joined(caption, tr("In the legend: the AUC (95% CI)."))
    if any(abs(curve.area - auc.value) > _AREA_GAP for _, curve, auc in drawn):
        why = tr("A curve takes all folds together, so its area may differ a little from that.")
        caption = joined(caption, why)
    lines = (
        _line(one, curve, f"{metric_name('auc')} {estimate_text('auc', auc)}")
        for one, curve, auc in drawn
    )
    return Plot(
        title,
        caption,
        _share_axis(tr("False alarms (1 − specificity)"), journal_label=tr("1 − Specificity")),
        _share_axis(tr("Cases found (sensitivity)"), journal_label=tr("Sensitivity")),
        (Line([0, 1], [0, 1], label=tr("Chance")), *lines, *marks),
        size="half",
    )


def roc_handle(predictions: Predictions, at: tuple[float, float]) -> Handle:
    """A handle to drag the threshold from `at` along the curve of these two-class predictions."""
    thresholds = plot_points.worth_weighing(predictions)
    counts = np.array([confusion(predictions, each) for each in thresholds.tolist()])
    alarms, found = (counts[..., 1] / counts.sum(axis=-1)).T
    return Handle(at, thresholds, alarms, found)


def with_threshold(decisions: Plot, predictions: Predictions, risk: float) -> Plot:
    """A decision plot with an upright line at the threshold in use, which can be dragged."""
    thresholds = plot_points.worth_weighing(predictions)
    line = Rule(risk, vertical=True, label=tr("Threshold {risk}", risk=threshold_text(risk)))
    handle = Handle((risk, None), thresholds, thresholds)
    return replace(decisions, marks=(*decisions.marks, line), handle=handle)


def precision_recall_plot(title: str, series: Sequence[Series], chance: float) -> Plot:
    lines = (
        _line(one, plot_points.precision_recall(one.predictions), _precision_text(one))
        for one in series
    )
    return Plot(
        title,
        tr(
            "The nearer the top right corner, the better. In the legend: the average precision "
            "(95% CI), which is the area under the curve."
        ),
        _share_axis(tr("Cases found (recall)"), journal_label=tr("Recall")),
        _share_axis(tr("Alarms that are right (precision)"), journal_label=tr("Precision")),
        (Line([0, 1], [chance, chance], label=tr("Chance")), *lines),
        size="half",
    )


def calibration_plot(series: Series, groups: plot_points.IntervalCurve, figures: str) -> Plot:
    """Observed against predicted risk, in groups and smoothed. `figures` open the caption."""
    smooth = plot_points.smooth_calibration(series.predictions)
    top = plot_points.risk_ceiling(series.predictions, max(groups.y.max(), smooth.y.max(initial=0)))
    marks: tuple[Mark, ...]
    if len(smooth.x):
        reading = tr("Calibrated risks follow the diagonal. The band is a 95% interval.")
        marks = (
            Band(smooth.x, smooth.low, smooth.high, series.style),
            Line(smooth.x, smooth.y, series.style, series.name),
            Points(groups.x, groups.y, series.style, tr("Groups of patients"), hollow=True),
        )
    else:
        reading = tr("Calibrated risks follow the diagonal. Lines are 95% intervals.")
        ends = groups.low, groups.high
        marks = (Points(groups.x, groups.y, series.style, series.name, y_ends=ends),)
    return Plot(
        tr("Predicted risk against what happened"),
        joined(figures, reading),
        _share_axis(tr("Predicted risk"), top, tr("Predicted probability")),
        _share_axis(tr("Observed share of cases"), top, tr("Observed proportion")),
        (Line([0, top], [0, top], label=tr("Ideal")), *marks),
        size="half",
    )


def risk_plot(series: Series, classes: tuple[str, ...]) -> Plot:
    """Histograms of the risks in the two classes of `series`."""
    top = plot_points.risk_ceiling(series.predictions)
    counts = plot_points.risk_histograms(series.predictions, top=top)
    left, right = counts.edges[:-1], counts.edges[1:]
    middle, ground = (left + right) / 2, np.zeros(len(left))
    controls, cases = (n / max(n.sum(), 1) for n in (counts.controls, counts.cases))
    return Plot(
        tr("Predicted risks, by true outcome"),
        joined(
            tr("The less the two sets of bars overlap, the better the model tells patients apart."),
            tr("The last bars include any higher risks.") if top < 1 else "",
        ),
        _share_axis(tr("Predicted risk"), top),
        Axis(tr("Share of the class"), low=0, percent=True),
        (
            Boxes(left, middle, ground, controls, Style(faint=True), classes[0]),
            Boxes(middle, right, ground, cases, series.style, classes[1]),
        ),
        size="half",
    )


def decision_plot(
    series: Series, curve: plot_points.DecisionCurve, others: Sequence[Series] = ()
) -> Plot:
    """The decision `curve` of `series`, beside those of `others` tested on the same rows."""
    model, everyone = curve.model, curve.treat_all
    top = 1.1 * float(max(everyone.high[0], model.y.max(), 0.001))
    rivals = (
        Line(
            model.x,
            plot_points.decision_curve(one.predictions, model.x).model.y,
            one.style,
            one.name,
        )
        for one in others
    )
    return Plot(
        tr("Decision curve"),
        tr(
            "At the threshold that suits your decision, the highest line is the best policy. The "
            "band is a 95% interval."
        ),
        _share_axis(
            tr("Risk at which you would act (threshold)"),
            plot_points.risk_ceiling(series.predictions, model.x[-1]),
            tr("Threshold probability"),
        ),
        Axis(tr("Net benefit"), -top / 5, top),
        (
            Band(model.x, model.low, model.high, series.style),
            Line(everyone.x, everyone.y, INK, tr("Treat everyone")),
            Rule(0, vertical=False, label=tr("Treat no one")),
            *rivals,
            Line(model.x, model.y, series.style, series.name),
        ),
        size="half",
    )

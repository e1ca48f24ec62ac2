"""Plots of predictions: ROC, precision-recall, calibration and decision curves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clindesk.engine.metrics import curves
from clindesk.engine.metrics.estimates import estimate
from clindesk.engine.metrics.predictions import Predictions
from clindesk.report.estimates import unit_text
from clindesk.report.figures.shapes import Axis, Band, Boxes, Line, Mark, Plot, Points, Rule, Style
from clindesk.report.figures.styles import thinned
from clindesk.text import tr

INK = Style(8)  # the nested choice has no curve, so its black is free
_ANY_THRESHOLD = 0.5  # for metrics that use none


class Series(NamedTuple):
    name: str
    style: Style
    predictions: Predictions


def _share_axis(label: str) -> Axis:
    return Axis(label, 0, 1, percent=True)


def _line(series: Series, curve: curves.Curve, metric: str) -> Line:
    area = unit_text(estimate(series.predictions, metric, _ANY_THRESHOLD).value)
    return Line(*thinned(curve.x, curve.y), series.style, f"{series.name} ({area})")


def roc_plot(title: str, caption: str, series: Sequence[Series]) -> Plot:
    lines = (_line(one, curves.roc(one.predictions), "auc") for one in series)
    return _on_roc_axes(title, caption, *lines)


def threshold_plot(caption: str, series: Series, point: Points) -> Plot:
    """With no AUC beside it: that is the mean of the folds', not this curve's area."""
    path = curves.threshold_path(series.predictions)
    line = Line(*thinned(path.x, path.y), series.style, series.name)
    return _on_roc_axes(tr("The threshold on the ROC curve"), caption, line, point)


def _on_roc_axes(title: str, caption: str, *marks: Mark) -> Plot:
    return Plot(
        title,
        caption,
        _share_axis(tr("False alarms (1 − specificity)")),
        _share_axis(tr("Cases found (sensitivity)")),
        (Line([0, 1], [0, 1], label=tr("Chance")), *marks),
        size="half",
    )


def precision_recall_plot(title: str, series: Sequence[Series], chance: float) -> Plot:
    lines = (
        _line(one, curves.precision_recall(one.predictions), "average_precision") for one in series
    )
    return Plot(
        title,
        tr(
            "The nearer the top right corner, the better. In brackets: the average precision, "
            "which is the area under the curve."
        ),
        _share_axis(tr("Cases found (recall)")),
        _share_axis(tr("Alarms that are right (precision)")),
        (Line([0, 1], [chance, chance], label=tr("Chance")), *lines),
        size="half",
    )


def calibration_plot(series: Series, points: curves.IntervalCurve) -> Plot:
    return Plot(
        tr("Predicted risk against what happened"),
        tr(
            "Patients are grouped by predicted risk. Where the risks are right, each group lies "
            "on the diagonal, give or take its 95% interval."
        ),
        _share_axis(tr("Predicted risk")),
        _share_axis(tr("Observed share of cases")),
        (
            Line([0, 1], [0, 1], label=tr("Ideal")),
            Points(points.x, points.y, series.style, series.name, y_ends=(points.low, points.high)),
        ),
        size="half",
    )


def risk_plot(series: Series, classes: tuple[str, ...]) -> Plot:
    """`series` has two classes."""
    counts = curves.risk_histograms(series.predictions)
    left, right = counts.edges[:-1], counts.edges[1:]
    middle, ground = (left + right) / 2, np.zeros(len(left))
    controls, cases = (n / max(n.sum(), 1) for n in (counts.controls, counts.cases))
    return Plot(
        tr("Predicted risks, by true outcome"),
        tr("The less the two sets of bars overlap, the better the model tells patients apart."),
        _share_axis(tr("Predicted risk")),
        Axis(tr("Share of the class"), low=0, percent=True),
        (
            Boxes(left, middle, ground, controls, Style(faint=True), classes[0]),
            Boxes(middle, right, ground, cases, series.style, classes[1]),
        ),
        size="half",
    )


def decision_plot(series: Series, curve: curves.DecisionCurve, others: Sequence[Series]) -> Plot:
    """`curve` is that of `series`."""
    model, everyone = curve.model, curve.treat_all
    top = 1.1 * float(max(everyone.high[0], model.y.max(), 0.01))
    rivals = (
        Line(model.x, curves.decision_curve(one.predictions).model.y, one.style, one.name)
        for one in others
    )
    return Plot(
        tr("Decision curve"),
        tr(
            "Net benefit is the cases found per patient, less the false alarms weighted by the "
            "threshold. At the threshold that suits your decision, the highest line is the best "
            "policy. The band is a 95% interval."
        ),
        _share_axis(tr("Risk at which you would act (threshold)")),
        Axis(tr("Net benefit"), -top / 5, top),
        (
            Band(model.x, model.low, model.high, series.style),
            Line(everyone.x, everyone.y, INK, tr("Treat everyone")),
            Rule(0, vertical=False, label=tr("Treat no one")),
            *rivals,
            Line(model.x, model.y, series.style, series.name),
        ),
    )

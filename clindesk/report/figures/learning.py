"""Validation curves, learning curves, and score and time against the number of folds."""

import numpy as np

from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.results.diagnostics import FoldsCurve, LearningCurve, ValidationCurve
from clindesk.engine.spec.search import searchable
from clindesk.report.estimates import metric_name
from clindesk.report.figures.search import setting_text
from clindesk.report.figures.shapes import (
    NEUTRAL,
    Axis,
    Line,
    Mark,
    Plot,
    Points,
    Rule,
    Style,
    Zone,
)
from clindesk.report.figures.styles import metric_axis
from clindesk.text import compact, tr


def validation_plot(curve: ValidationCurve, style: Style) -> Plot:
    parameter, metric = searchable(curve.key)[curve.parameter], METRICS[curve.metric]
    training, test, label = curve.training, curve.test, metric_name(curve.metric)
    if metric.higher_is_better:
        training, test = 1 - training, 1 - test[:, [0, 2, 1]]
        label = tr("Error (1 − {metric})", metric=label)
    first, last = curve.best_zone
    end = len(curve.values) - 0.5
    zones = (
        Zone(-0.5, first - 0.5, tr("Underfitting")),
        Zone(first - 0.5, last + 0.5, tr("Best"), style),
        Zone(last + 0.5, end, tr("Overfitting")),
    )
    lines = _training_and_test(np.arange(len(curve.values)), training, test, style)
    return Plot(
        tr("Error against complexity (validation curve)"),
        tr(
            "Lower is better. A model that is too simple errs on all patients (underfitting). One "
            "that is too complex errs little on its training patients, and more on new ones "
            "(overfitting). The best zone is within one standard error, or 0.01, of the lowest "
            "test error."
        ),
        Axis(
            tr("{setting}, from simple to complex", setting=tr(parameter.label)),
            names=tuple(setting_text(parameter, value) for value in curve.values.tolist()),
        ),
        Axis(label, low=0, percent=metric.is_share),
        (*(zone for zone in zones if zone.left < zone.right), *lines),
    )


def learning_plot(curve: LearningCurve, style: Style) -> Plot:
    return Plot(
        tr("Score against the number of patients (learning curve)"),
        tr(
            "If the test line is still improving at its right end, more patients should help. The "
            "test patients, and each fold's settings, are the same at every size."
        ),
        Axis(tr("Patients trained on"), low=0),
        metric_axis(curve.metric),
        _training_and_test(curve.patients, curve.training, curve.test, style),
    )


def _training_and_test(
    x: np.ndarray, training: np.ndarray, test: np.ndarray, style: Style
) -> tuple[Mark, ...]:
    return (
        Line(x, training, NEUTRAL, tr("Training patients"), symbols=True),
        Line(x, test[:, 0], style),
        Points(
            x, test[:, 0], style, tr("Test patients, with 95% CI"), y_ends=(test[:, 1], test[:, 2])
        ),
    )


def folds_plots(curve: FoldsCurve, style: Style) -> list[Plot]:
    score, accuracy, seconds = curve.leave_one_out or (np.nan,) * 3
    plots = [_score_by_folds(curve, curve.metric, curve.scores, score, style)]
    if curve.metric != "accuracy":
        plots.append(_score_by_folds(curve, "accuracy", curve.accuracy, accuracy, style))
    caption = tr("The time to fit all k folds once, on one core.")
    if curve.leave_one_out:  # as a line it would flatten the rest
        caption += " " + tr("Leave-one-out takes {seconds} s.", seconds=compact(seconds, 2))
    marks = (Line(curve.folds, curve.seconds, style, symbols=True),)
    axes = _folds_axis(curve), Axis(tr("Seconds"), low=0)
    title = tr("Training time against k")
    return [*plots, Plot(title, caption, *axes, marks, "wide" if plots[1:] else "half")]


def _folds_axis(curve: FoldsCurve) -> Axis:
    return Axis(tr("Folds (k)"), log=True, ticks=tuple(curve.folds.tolist()))


def _score_by_folds(
    curve: FoldsCurve, metric: str, scores: np.ndarray, leave_one_out: float, style: Style
) -> Plot:
    means = scores.mean(axis=1)
    marks: list[Mark] = [
        Line(curve.folds, means, style),
        Points(curve.folds, means, style, y_ends=(scores.min(axis=1), scores.max(axis=1))),
    ]
    if np.isfinite(leave_one_out):
        marks.append(Rule(leave_one_out, False, label=tr("Leave-one-out")))
    return Plot(
        tr("{metric} against k", metric=metric_name(metric)),
        tr("The mean of {n} repeats, with the lowest and highest.", n=scores.shape[1]),
        _folds_axis(curve),
        metric_axis(metric),
        tuple(marks),
        "half",
    )

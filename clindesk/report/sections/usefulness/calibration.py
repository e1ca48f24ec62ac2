"""Are the risks right?"""

import math

import numpy as np

from clindesk.engine.metrics.curves import (
    IntervalCurve,
    calibration_points,
)
from clindesk.engine.metrics.estimates import Estimate, Performance
from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Section
from clindesk.report.estimates import estimate_text, value_text
from clindesk.report.figures.curves import (
    Series,
    calibration_plot,
    risk_plot,
)
from clindesk.report.figures.shapes import Band
from clindesk.report.phrases import (
    capitalised,
    case_note,
    joined,
    subject,
    two_classes,
)
from clindesk.report.sections.comparison.curves import series_against_rest
from clindesk.report.sections.usefulness.parts import JudgedPlot, measures_grid, opening
from clindesk.text import mark, percent, tr

_STRAY = 0.05  # from a group's interval to its mean risk: slope and intercept can miss a bend
_MEASURES = ("observed_expected", "calibration_intercept", "calibration_slope", "brier")


def calibration_verdict(
    name: str, slope: Estimate, intercept: Estimate, groups: IntervalCurve
) -> str:
    strays = np.maximum(groups.low - groups.x, groups.x - groups.high)
    worst = strays.argmax()
    if math.isnan(slope.value):
        sentence = mark(
            "The calibration of {name} cannot be judged: the risks of cases and non-cases do not "
            "overlap, or do not vary."
        )
    elif slope.low <= 0 and slope.high < 1:
        sentence = mark("The risks from {name} bear no clear relation to what happened.")
    elif slope.high < 1:
        sentence = mark(
            "The risks from {name} are too extreme: the high too high, the low too low."
        )
    elif slope.low > 1:
        sentence = mark("The risks from {name} are too timid: they stay too close to the average.")
    elif intercept.high < 0:
        sentence = mark("The risks from {name} are too high on average.")
    elif intercept.low > 0:
        sentence = mark("The risks from {name} are too low on average.")
    elif strays[worst] > _STRAY:
        sentence = mark(
            "The risks from {name} are right on average, but not at every level: of those given "
            "about {risk}, {observed} were cases."
        )
    elif slope.low < 0.5 or slope.high > 2:
        sentence = mark("These data are too few to tell whether the risks from {name} are right.")
    else:
        sentence = mark(
            "Overall, the risks from {name} agree with what happened, as far as these data show."
        )
    return tr(sentence, name=name, risk=percent(groups.x[worst]), observed=percent(groups.y[worst]))


def judge_series(series: Series, name: str) -> JudgedPlot:
    """The calibration of any predictions. `name` is the model's, inside a sentence."""
    of = Performance.at(series.predictions, 1.0).estimate  # none of these uses the threshold
    slope, groups = of("calibration_slope"), calibration_points(series.predictions)
    figures = tr(
        "Observed/expected {ratio}; slope {slope}.",
        ratio=estimate_text("observed_expected", of("observed_expected")),
        slope=estimate_text("calibration_slope", slope),
    )
    return JudgedPlot(
        calibration_plot(series, groups, figures),
        capitalised(calibration_verdict(name, slope, of("calibration_intercept"), groups)),
    )


def judge_calibration(assessment: Assessment, key: str) -> JudgedPlot:
    """A competitor's calibration curve, and what it comes to."""
    return judge_series(series_against_rest(assessment, key), subject(assessment, key))


def calibration_section(assessment: Assessment) -> Section:
    """Whether the focus's risks match what happened."""
    series = series_against_rest(assessment, assessment.focus)
    judged = Performance.at(series.predictions, assessment.cutoff(assessment.focus).applied)
    share = series.predictions.observed_share
    caption = tr(
        "The ideal intercept is 0 and the ideal slope 1. A lower Brier score is better: giving "
        "everyone the same average risk scores {brier}.",
        brier=value_text("brier", share * (1 - share)),
    )
    method = tr("The curve is a loess smoother, over the middle 98% of the risks.")
    plot, verdict = judge_calibration(assessment, assessment.focus)
    smoothed = any(isinstance(each, Band) for each in plot.marks)
    blocks = (
        *opening(assessment, verdict),
        plot,
        risk_plot(series, two_classes(assessment)),
        measures_grid(
            "",
            {metric: judged.estimate(metric) for metric in _MEASURES},
            joined(case_note(assessment), caption, method if smoothed else ""),
        ),
    )
    return Section("calibration", tr("Are the risks right? (calibration)"), blocks)

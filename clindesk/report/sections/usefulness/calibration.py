"""Are the risks right?"""

from clindesk.engine.checks.verdicts import Calibration, Risks, verdicts
from clindesk.engine.metrics.estimates import Performance
from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Section
from clindesk.report.estimates import estimate_text, value_text
from clindesk.report.figures.performance import Series, calibration_plot, risk_plot
from clindesk.report.figures.shapes import Band
from clindesk.report.phrases import capitalised, case_note, joined, subject, two_classes
from clindesk.report.sections.comparison.roc import series_against_rest
from clindesk.report.sections.usefulness.parts import JudgedPlot, measures_grid, opening
from clindesk.text import mark, percent, tr

_MEASURES = ("observed_expected", "calibration_intercept", "calibration_slope", "brier")
_SENTENCES = {
    Risks.UNDEFINED: mark(
        "The calibration of {name} cannot be judged: the risks of cases and non-cases do not "
        "overlap, or do not vary."
    ),
    Risks.UNRELATED: mark("The risks from {name} bear no clear relation to what happened."),
    Risks.TOO_EXTREME: mark(
        "The risks from {name} are too extreme: the high too high, the low too low."
    ),
    Risks.TOO_TIMID: mark(
        "The risks from {name} are too timid: they stay too close to the average."
    ),
    Risks.TOO_HIGH: mark("The risks from {name} are too high on average."),
    Risks.TOO_LOW: mark("The risks from {name} are too low on average."),
    Risks.UNEVEN: mark(
        "The risks from {name} are right on average, but not at every level: of those given "
        "about {risk}, {observed} were cases."
    ),
    Risks.TOO_FEW: mark("These data are too few to tell whether the risks from {name} are right."),
    Risks.NO_CLEAR_ERROR: mark(
        "The risks from {name} show no clear error, though these data are too few to rule one out."
    ),
    Risks.RIGHT: mark("The risks from {name} agree with what happened."),
}
# Risks that are off on average may be too low at both ends, so the ends are not spoken of.
_ALSO = {
    Risks.TOO_EXTREME: mark("They are also too spread out."),
    Risks.TOO_TIMID: mark("They also stay too close together."),
}


def calibration_verdict(name: str, found: Calibration) -> str:
    """The verdict on calibration. `name` is the model's, as it stands in a sentence."""
    if found.level and found.verdict in _ALSO:
        return joined(capitalised(tr(_SENTENCES[found.level], name=name)), tr(_ALSO[found.verdict]))
    risk, observed = (percent(at[found.strays.argmax()]) for at in (found.groups.x, found.groups.y))
    return capitalised(tr(_SENTENCES[found.verdict], name=name, risk=risk, observed=observed))


def judge_series(series: Series, name: str) -> JudgedPlot:
    """The calibration of any predictions. `name` is the model's, inside a sentence."""
    found = Calibration.of(series.predictions)
    figures = tr(
        "Observed/expected {ratio}; slope {slope}.",
        ratio=estimate_text("observed_expected", found.ratio),
        slope=estimate_text("calibration_slope", found.slope),
    )
    plot = calibration_plot(series, found.groups, figures)
    return JudgedPlot(plot, calibration_verdict(name, found))


def judge_calibration(assessment: Assessment, key: str) -> JudgedPlot:
    """A competitor's calibration curve, and what it comes to."""
    name = subject(assessment, key)
    plot = judge_series(series_against_rest(assessment, key), name).plot
    return JudgedPlot(plot, calibration_verdict(name, verdicts(assessment, key).calibration))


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

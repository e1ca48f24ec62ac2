"""Is the model in focus any use? Always for the class to detect against the rest."""

import math
from collections.abc import Iterator

import numpy as np

from clindesk.engine.metrics.confusion import confusion
from clindesk.engine.metrics.curves import (
    DecisionCurve,
    IntervalCurve,
    calibration_points,
    decision_curve,
)
from clindesk.engine.metrics.estimates import Estimate, Performance, estimate
from clindesk.engine.metrics.registry import METRICS
from clindesk.engine.metrics.thresholds import predictive_values
from clindesk.engine.results.assessment import BASELINE, Assessment
from clindesk.findings.about_results import CASE_CONTROL
from clindesk.findings.about_setup import BALANCED_RISKS
from clindesk.report.blocks import Block, Caution, Grid, Paragraph, Section
from clindesk.report.estimates import estimate_text, metric_name, value_text
from clindesk.report.figures.curves import (
    INK,
    calibration_plot,
    decision_plot,
    risk_plot,
    threshold_plot,
)
from clindesk.report.figures.matrices import confusion_matrix
from clindesk.report.figures.shapes import Points
from clindesk.report.phrases import (
    capitalised,
    case_note,
    joined,
    subject,
    threshold_rule,
    threshold_text,
    two_classes,
)
from clindesk.report.sections.confusion import counts_note
from clindesk.report.sections.curves import series_against_rest
from clindesk.report.sections.findings import unreliable
from clindesk.text import compact, mark, percent, tr

_AT_THRESHOLD = (
    "sensitivity",
    "specificity",
    "precision",
    "npv",
    "lr_positive",
    "lr_negative",
    "mcc",
)
_STRAY = 0.05  # from a group's interval to its mean risk: slope and intercept can miss a bend
_RARE = 0.02  # below this, "of 100" would round the cases away


def _opening(assessment: Assessment, lead: str, about_risks: bool = True) -> Iterator[Block]:
    """The answer, and whatever undermines it."""
    yield Paragraph(capitalised(lead), lead=True)
    yield from unreliable(assessment)
    if about_risks and assessment.result.plan.balances(assessment.focus):
        yield Caution(BALANCED_RISKS.found().text())
    if about_risks and assessment.reporting.answers.sampled_separately:
        yield Caution(CASE_CONTROL.found().text())


def _measures(title: str, estimates: dict[str, Estimate], caption: str = "") -> Grid:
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


def natural_frequencies(counts: np.ndarray, total: int) -> np.ndarray:
    """A 2 × 2 matrix scaled to whole numbers that add up to `total`.

    The cases are rounded first, so that their number holds still as the threshold moves.
    """
    cases = round(total * counts[1].sum() / counts.sum())
    sizes = np.array([total - cases, cases])
    flagged = np.round(sizes * counts[:, 1] / np.maximum(counts.sum(axis=1), 1e-12)).astype(int)
    return np.column_stack([sizes - flagged, flagged])


def _frequencies(assessment: Assessment, counts: np.ndarray) -> str:
    total = 100 if counts[1].sum() >= _RARE * counts.sum() else 1000
    (cleared, false_alarms), (missed, found) = natural_frequencies(counts, total).tolist()
    if assessment.result.dataset.grouped:
        sentence = mark(
            "Of {total} rows like these, {name} finds {found} of the {cases} cases and misses "
            "{missed}. Of the other {others}, it clears {cleared} and wrongly flags {alarms} "
            "(false alarms)."
        )
    else:
        sentence = mark(
            "Of {total} patients like these, {name} finds {found} of the {cases} cases and misses "
            "{missed}. Of the other {others}, it clears {cleared} and wrongly flags {alarms} "
            "(false alarms)."
        )
    return tr(
        sentence,
        total=total,
        name=subject(assessment, assessment.focus),
        found=found,
        missed=missed,
        cases=found + missed,
        others=cleared + false_alarms,
        cleared=cleared,
        alarms=false_alarms,
    )


def threshold_section(assessment: Assessment) -> Section:
    series, cutoff = (
        series_against_rest(assessment, assessment.focus),
        assessment.cutoff(assessment.focus),
    )
    judged = Performance.at(series.predictions, cutoff.applied)
    estimates = {metric: judged.estimate(metric) for metric in _AT_THRESHOLD}
    counts, risk = confusion(series.predictions, cutoff.applied), threshold_text(cutoff.typical)
    rule = threshold_rule(assessment)
    if assessment.reporting.rule != "risk":
        typical = tr(
            "For {name} it is about {risk}.", name=subject(assessment, assessment.focus), risk=risk
        )
        rule = joined(rule, typical)
    point = Points(
        [1 - estimates["specificity"].value],
        [estimates["sensitivity"].value],
        INK,
        tr("Threshold {risk}", risk=risk),
    )
    caption = tr(
        "A lower threshold moves the point up and to the right: more cases found, more false "
        "alarms."
    )
    if assessment.result.splits.count > 1:
        caption = joined(caption, tr("This curve counts all folds at once, as the matrix does."))
        if np.ndim(cutoff.applied):
            off_curve = tr(
                "Each fold picked its own threshold, so the point may lie off the curve."
            )
            caption = joined(caption, off_curve)
    blocks = (
        *_opening(assessment, _frequencies(assessment, counts)),
        Paragraph(joined(case_note(assessment), rule, _own_units(assessment, judged))),
        *_at_prevalence(assessment),
        threshold_plot(caption, series, point),
        confusion_matrix(
            tr("Predictions at this threshold"),
            counts_note(assessment),
            two_classes(assessment),
            counts,
        ),
        _measures(tr("{name} at this threshold", name=series.name), estimates),
    )
    return Section("threshold", tr("What happens at the threshold?"), blocks)


def _own_units(assessment: Assessment, judged: Performance) -> str:
    """For an existing score, the cut-off that flags about as many patients."""
    existing = next(
        (
            one
            for one in assessment.result.plan.roles.existing_scores
            if one.key == assessment.focus
        ),
        None,
    )
    values = judged.predictions.ranking
    if existing is None or values is None:
        return ""
    flagged = round(float(judged.called.mean()) * len(values))
    if not 0 < flagged < len(values):
        return ""
    levels, counts = np.unique(values, return_counts=True)
    edge = levels[np.abs(counts[::-1].cumsum()[::-1] - flagged).argmin()]
    rule = f"≤ {compact(-edge)}" if existing.low_is_risk else f"≥ {compact(edge)}"
    return tr("That is about the same as “{column}” {rule}.", column=existing.column, rule=rule)


def _at_prevalence(assessment: Assessment) -> Iterator[Grid]:
    if assessment.reporting.prevalence is None:
        return
    ppv, npv = predictive_values(
        assessment.against_rest(assessment.focus),
        assessment.cutoff(assessment.focus).applied,
        assessment.reporting.prevalence,
    )
    yield _measures(
        tr(
            "Where {share}% of patients are cases",
            share=compact(100 * assessment.reporting.prevalence),
        ),
        {"precision": ppv, "npv": npv},
        tr("This assumes that sensitivity and specificity are the same in those patients."),
    )


def _stretches(holds: np.ndarray) -> list[np.ndarray]:
    """The positions of each unbroken run."""
    ends = np.flatnonzero(np.diff(holds, prepend=False, append=False)).reshape(-1, 2)
    return [np.arange(start, stop) for start, stop in ends]


def _benefit(assessment: Assessment, curve: DecisionCurve) -> str:
    name, model = subject(assessment, assessment.focus), curve.model
    # Only a clear gain counts: on noise the line crosses the others at random.
    surely = model.low > np.maximum(curve.treat_all.y, 0) + 1e-9
    clear = max(_stretches(surely), key=len, default=np.empty(0, int))
    if len(clear) < 2:
        lead = mark("At no threshold is {name} clearly better than treating everyone or no one.")
        return tr(lead, name=name)
    return tr(
        "If you would act at a risk between {low} and {high}, {name} does clearly better than "
        "treating everyone or no one.",
        name=name,
        low=percent(model.x[clear[0]]),
        high=percent(model.x[clear[-1]]),
    )


def decision_section(assessment: Assessment) -> Section:
    series = series_against_rest(assessment, assessment.focus)
    curve = decision_curve(series.predictions)
    keys = (
        assessment.result.score_risks
        if assessment.focus in assessment.result.evaluations
        else (assessment.suggested,)
    )
    meaning = tr(
        "Acting at a risk of 20% means accepting four false alarms for each case found. "
        "“Treating” stands for any action, such as a test or a referral. “Clearly” means that "
        "the whole band lies above the other two policies."
    )
    blocks = (
        *_opening(assessment, _benefit(assessment, curve)),
        decision_plot(series, curve, [series_against_rest(assessment, key) for key in keys]),
        Paragraph(joined(case_note(assessment), meaning)),
    )
    return Section("decision", tr("Would it improve decisions?"), blocks)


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
            "The risks from {name} agree with what happened, as far as these data show."
        )
    return tr(sentence, name=name, risk=percent(groups.x[worst]), observed=percent(groups.y[worst]))


def calibration_section(assessment: Assessment) -> Section:
    series = series_against_rest(assessment, assessment.focus)
    judged = Performance.at(series.predictions, assessment.cutoff(assessment.focus).applied)
    metrics = ("calibration_intercept", "calibration_slope", "brier")
    estimates = {metric: judged.estimate(metric) for metric in metrics}
    intercept, slope, _ = estimates.values()
    caption = tr(
        "The ideal intercept is 0 and the ideal slope 1. A lower Brier score is better: giving "
        "everyone the same average risk scores {brier}.",
        brier=value_text("brier", estimate(assessment.against_rest(BASELINE), "brier", 1.0).value),
    )
    groups = calibration_points(series.predictions)
    blocks = (
        *_opening(
            assessment,
            calibration_verdict(subject(assessment, assessment.focus), slope, intercept, groups),
        ),
        calibration_plot(series, groups),
        risk_plot(series, two_classes(assessment)),
        _measures("", estimates, joined(case_note(assessment), caption)),
    )
    return Section("calibration", tr("Are the risks right? (calibration)"), blocks)

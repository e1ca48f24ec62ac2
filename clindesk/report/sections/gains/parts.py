"""The sentences, table and curves of any comparison of two sets of predictions."""

import math
from collections.abc import Iterator

from clindesk.engine.metrics.comparisons import Verdict
from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.regression.inference import JointTest
from clindesk.engine.regression.ratios import Size
from clindesk.engine.results.assessment import SIGNIFICANCE, Assessment
from clindesk.engine.results.gains import NET_BENEFIT, Gains
from clindesk.engine.results.result import Result
from clindesk.report.blocks import Block, Grid
from clindesk.report.estimates import metric_name, p_phrase
from clindesk.report.figures.comparison import difference_text
from clindesk.report.figures.performance import Series, roc_plot
from clindesk.report.figures.shapes import Style
from clindesk.report.phrases import joined, threshold_text
from clindesk.report.sections.ratios.notes import obstacle_text
from clindesk.text import mark, number, quoted_list, span, tr, trn

_TESTS = {
    "likelihood-ratio": mark("likelihood-ratio test"),
    "penalised": mark("likelihood-ratio test with Firth's penalty"),
    "clustered": mark("Wald test clustered by patient"),
}


def predictor_names(result: Result, positions: tuple[int, ...]) -> str:
    return quoted_list((result.dataset.predictors[at].shown_name for at in positions), 4)


def auc_phrase(gains: Gains) -> str:
    auc = gains.printed["auc"]
    return tr(
        "AUC {after} against {before}, difference {difference} (95% CI {interval})",
        after=number(auc.after.value, 3),
        before=number(auc.before.value, 3),
        difference=number(auc.difference.value, 3),
        interval=span(number(auc.difference.low, 3), number(auc.difference.high, 3)),
    )


def verdict_note(verdict: Verdict) -> str:
    return {
        "unclear": tr("No clear difference does not mean none: see the interval."),
        "no-verdict": tr(
            "A verdict needs at least three repeats of k-fold validation, or a hold-out."
        ),
    }.get(verdict, "")


def other_measures(gains: Gains) -> Iterator[str]:
    """Sentences on C, and on any clear change in another measure: the AUC is slow to move."""
    if concordance := gains.changes.get("c_index"):
        yield tr(
            "The C index goes from {before} to {after}, a difference of {difference}.",
            before=number(concordance.before.value, 3),
            after=number(concordance.after.value, 3),
            difference=difference_text("c_index", concordance.difference),
        )
    if gains.verdict == "no-verdict":
        return
    brier, benefit = (gains.changes[key].difference for key in ("brier", NET_BENEFIT))
    for key, improved, worsened in (
        ("brier", brier.high < 0, brier.low > 0),
        (NET_BENEFIT, benefit.low > 0, benefit.high < 0),
    ):
        if improved or worsened:
            said = (
                mark("{measure} improves by {size}, a clear change.")
                if improved
                else mark("{measure} worsens by {size}, a clear change.")
            )
            size = number(abs(gains.changes[key].difference.value), 3)
            yield tr(said, measure=measure_name(gains, key), size=size)


def joint_test_text(test: JointTest, size: Size) -> str:
    return trn(
        "{test} on {rows} complete rows: χ² = {statistic}, {n} degree of freedom, {p}",
        "{test} on {rows} complete rows: χ² = {statistic}, {n} degrees of freedom, {p}",
        test.freedom,
        test=tr(_TESTS[test.method]),
        rows=size.rows,
        statistic=number(test.statistic, 1),
        p=p_phrase(test.p),
    )


def regression_sentence(gains: Gains, verdict: Verdict = "no-verdict") -> str:
    """The test of the added predictors, reconciled with a `verdict` on adding them."""
    test, size = gains.test
    if test is None or math.isnan(test.p):
        repeats = tr("The other predictors already give the new ones exactly.")
        reason = obstacle_text(size.obstacle, size) if size.obstacle else repeats
        return joined(tr("No regression tests are given."), reason)
    if test.p < SIGNIFICANCE:
        sentence = mark(
            "A regression finds information in {names} beyond the other predictors ({test})."
        )
    else:
        sentence = mark(
            "A regression finds no clear information in {names} beyond the other predictors "
            "({test})."
        )
    names = predictor_names(gains.result, gains.added)
    said = tr(sentence, names=names, test=joint_test_text(test, size))
    return joined(said, reconciled(test.p < SIGNIFICANCE, verdict))


def reconciled(informs: bool, verdict: Verdict) -> str:
    """Why a regression's test and the AUC seem to disagree. Empty if they do not."""
    if informs and verdict in ("unclear", "worse"):
        return tr(
            "The two results agree: that test detects even a little information, while the AUC "
            "rises only if it is enough to put new patients in a better order. That is not shown "
            "here."
        )
    if not informs and verdict == "better":
        return tr(
            "That test is the more sensitive of the two, so the gain in AUC may come from breaking "
            "ties or from chance. Confirm it in other patients."
        )
    return ""


def measure_name(gains: Gains, key: str) -> str:
    if key != NET_BENEFIT:
        return metric_name(key)
    return tr("Net benefit at a risk of {risk}", risk=threshold_text(gains.threshold))


def evidence(assessment: Assessment, gains: Gains, before: str, after: str) -> Iterator[Block]:
    """The table of changes and the ROC curves, of the sides named `before` and `after`."""

    def cell(estimate: Estimate) -> str:
        return difference_text("auc", estimate)  # three decimals, since gains are small

    rows = tuple(
        (
            measure_name(gains, key),
            *map(cell, (change.before, change.after, change.difference)),
        )
        for key, change in gains.printed.items()
    )
    classes = tr(
        "The AUC is a mean over the classes; net benefit and the regression are for {target}.",
        target=assessment.target.label,
    )
    allowed = tr(
        "Both AUCs allow alike for the classifier's having been chosen ({allowance}).",
        allowance=number(-gains.allowance, 3),
    )
    caption = joined(
        tr(
            "Both were tested on the same patients and folds, so the differences are paired. In "
            "brackets: 95% intervals. A lower Brier score is better."
        ),
        allowed if round(gains.allowance, 3) else "",
        classes if assessment.target.is_multiclass else "",
    )
    yield Grid(tr("Paired differences"), ("", before, after, tr("Difference")), rows, caption)
    auc = gains.printed["auc"]
    series = (
        Series(before, Style(1), gains.before, auc.before),
        Series(after, Style(0), gains.after, auc.after),
    )
    title = tr("ROC curves of the two models")
    yield roc_plot(title, tr("The nearer the top left corner, the better."), series)

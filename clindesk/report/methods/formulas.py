"""The intervals' formulas, in enough detail to reproduce them from the exported predictions."""

from collections.abc import Iterator

from clindesk.engine.results.result import Result
from clindesk.report.blocks import Grid, Paragraph, Section
from clindesk.text import tr


def formulas_section(result: Result) -> Section:
    """The formulas of the intervals, but only those that apply to this run's scheme."""
    return interval_formulas(
        fixed=result.plan.validation.scheme.one_test_set, timed=result.target.is_timed
    )


def interval_formulas(fixed: bool, timed: bool) -> Section:
    notation = tr(
        "z is the normal quantile for 97.5%. A row's influence is the derivative of a figure with "
        "respect to that row's weight. v is the sum of the squared influences, averaged over the "
        "R repeats; with a patient column, each patient's influences are added first, unless "
        "that gives less. There are m cases and n non-cases."
    )
    rows = _fixed_model() if fixed else _cross_validated()
    grid = Grid(
        "",
        (tr("Measure"), tr("95% interval")),
        (*rows, *_always(), *(_timed() if timed else ())),
        text_columns=2,
    )
    return Section("formulas", tr("Appendix: the intervals"), (Paragraph(notation), grid))


def _timed() -> Iterator[tuple[str, str]]:
    yield (
        tr("With censoring"),
        tr(
            "Rows carry their censoring weights. The influences on the Brier score, log-loss, "
            "observed/expected, calibration and net benefit allow for these being estimated. The "
            "observed risk has a log-log interval, with Greenwood's variance."
        ),
    )


def _fixed_model() -> Iterator[tuple[str, str]]:
    yield (
        tr("AUC"),
        tr(
            "DeLong's, AUC ± z√v, if the smaller class has 30 patients or more, and their number "
            "times min(AUC, 1 − AUC) is 5 or more. Otherwise every θ with (AUC − θ)² ≤ z²·D·V(θ)."
        ),
    )
    yield tr("Allowance A"), tr("1, since the model is fixed.")


def _cross_validated() -> Iterator[tuple[str, str]]:
    yield (
        tr("AUC"),
        tr(
            "Every θ with (AUC − θ)² ≤ z²·a(θ)·D·V(θ), where a(θ) = b + (2 − b)·r² / "
            "(1 + (θ − ½)² / (z²·D·V(½))). b is 7/5 with repeats, 17/10 without, and 2 for "
            "the nested choice. r is v for the influences averaged over the repeats, divided by v."
        ),
    )
    yield (
        tr("Allowance A"),
        tr(
            "2, for the variation between training sets. For a measure counted at the threshold, "
            "1 + (B + F) / v where that is more. These rules rest on simulation, not on proof."
        ),
    )
    yield (
        tr("Instability B and F"),
        tr(
            "c is each influence less its mean over the repeats, times √(R / (R − 1)); with one "
            "repeat, the influence itself. B is half the v of c. With k folds, s the sum of c in "
            "a fold and t that fold's share of the denominator, F = g·(k / (k − 1)·Σs² − R·v(c)) / "
            "Σt², at least 0, with g = d / (d + 20) and d = R(k − 1). A model is stepped if over "
            "a third of its risks are repeats, as a tree's are: then g = 1 + 3 / (d − 1), tripled "
            "with one repeat, and B is six times as large under leave-one-out."
        ),
    )
    yield (
        tr("Sensitivity and specificity"),
        tr(
            "Every θ with (p − θ)² ≤ z²·(θ(1 − θ) / N + B + ρ·p(1 − p)). ρ is F / (p(1 − p)), "
            "averaged over the two measures with weights N before it is held at 0 or more. For a "
            "stepped model, 1 / N + ρ replaces 1 / N and the last term goes. The upper limit "
            "moves halfway to Wald's where that is higher."
        ),
    )


def _always() -> Iterator[tuple[str, str]]:
    yield (
        tr("Newcombe's variance"),
        tr(
            "V(θ) = θ(1 − θ)·[1 + ((m + n) / 2 − 1)·((1 − θ) / (2 − θ) + θ / (1 + θ))] / (mn). "
            "D is 1 for two classes and one row for each patient. Otherwise it is the design "
            "effect: v over its value for independent rows and classes, and at least 1."
        ),
    )
    yield (
        tr("Other measures from 0 to 1"),
        tr(
            "Wilson's for the figure p, on N / A trials, where N = (p(1 − p) + u) / (v + u²) and "
            "u is the sum of the patients' squared shares of the denominator. MCC is first moved "
            "to this range."
        ),
    )
    yield (
        tr("Likelihood ratios, log-loss and observed/expected"),
        tr(
            "x·exp(±z√(A·v) / x). A likelihood ratio with an empty cell, or under 10 rows in one "
            "when cross-validated, joins the limits of its two shares on the log scale."
        ),
    )
    yield (
        tr("Calibration, net benefit and differences"),
        tr(
            "x ± z√(A·v). For slope and intercept, v is Wald's variance from the logistic fit, "
            "times the design effect. For a difference, the influences are subtracted row by row."
        ),
    )

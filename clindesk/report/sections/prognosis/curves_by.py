"""Curves for the levels of a column, with their medians, risks and test."""

import math
from collections.abc import Iterator, Sequence

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.data.timing import Timing
from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.curves_by import CurvesBy, curves_by_each
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import counted_word, p_phrase, share_text
from clindesk.report.figures.survival import levels_plot
from clindesk.report.phrases import joined
from clindesk.text import compact, number, span, tr


def wanted_curves(assessment: Assessment) -> list[CurvesBy]:
    """The curves by group chosen since the run or, failing that, before it."""
    result = assessment.result
    if not result.target.is_timed:
        return []
    names = assessment.reporting.curves_for(result.plan.curves_by)
    return curves_by_each(result.table, result.plan.roles, result.dataset, names)


def curves_by_section(assessment: Assessment) -> Section:
    """The curves by each chosen column. Empty unless one was chosen."""
    blocks = curves_blocks(wanted_curves(assessment), assessment.result.dataset)
    return Section("curves_by", tr("Curves by group"), tuple(blocks))


def curves_blocks(wanted: Sequence[CurvesBy], dataset: Dataset) -> Iterator[Block]:
    """For each column: a sentence, the curves and a table."""
    target = dataset.target
    for curves in wanted:
        assert target.timing and target.follow_up
        title = tr(
            "Time to {event}, by {column}", event=target.event_label, column=curves.column.title
        )
        yield Paragraph(verdict(curves, dataset))
        groups = [(group.name, group.rows) for group in curves.groups]
        banded, tested = not dataset.has_repeats, _test_text(curves)
        yield levels_plot(target.follow_up, target.timing, title, groups, banded, tested)
        yield _grid(curves, target.follow_up, target.timing, counted_word(banded))


def verdict(curves: CurvesBy, dataset: Dataset) -> str:
    """Whether the curves differ, with the test."""
    name = curves.column.shown_name
    if curves.test is None:
        why = tr("Patients have several rows, and the test needs one each.")
        untested = tr("The curves by {column} were not tested.", column=name)
        return joined(untested, why if dataset.has_repeats else "")
    if curves.p < 0.05:
        return tr("The curves differ by {column} ({test}).", column=name, test=_test_text(curves))
    return tr(
        "The curves do not clearly differ by {column} ({test}).",
        column=name,
        test=_test_text(curves),
    )


def _test_text(curves: CurvesBy) -> str:
    if (test := curves.test) is None:
        return ""
    return tr(
        "{test}: χ² = {value}, {freedom} df, {p}",
        test=tr("Gray's test") if test.is_gray else tr("log-rank test"),
        value=number(test.chi_square),
        freedom=test.freedom,
        p=p_phrase(curves.p),
    )


def _grid(curves: CurvesBy, follow_up: FollowUp, timing: Timing, counted: str) -> Grid:
    risk = tr("Risk by {horizon}", horizon=timing.horizon_text)
    return Grid(
        tr("What happened, by {column}", column=curves.column.title),
        (curves.column.shown_name, counted, tr("Events"), tr("Median time"), risk),
        tuple(
            (
                group.name,
                str(group.rows.sum()),
                str(group.events),
                _median_text(group.median, follow_up[group.rows], timing),
                risk_text(group.risk),
            )
            for group in curves.groups
        ),
        tr(
            "Events and the test cover the whole follow-up. The median is when the risk reaches "
            "50%. Brackets hold 95% CIs. The groups are not adjusted for other differences."
        ),
    )


def _median_text(median: Estimate, follow_up: FollowUp, timing: Timing) -> str:
    if math.isnan(median.value):
        return tr("not reached")
    if (follow_up.time >= median.value).sum() < FEWEST_PATIENTS:  # beyond where the curve stops
        return tr("too few at risk")
    if math.isnan(median.low):
        return timing.length(median.value)
    low, high = (compact(end * timing.scale, 3) for end in (median.low, median.high))
    ends = tr("from {low}", low=low) if math.isnan(median.high) else span(low, high)
    return f"{timing.length(median.value)} ({ends})"


def risk_text(risk: Estimate) -> str:
    """A risk with its interval, such as "37% (31–44%)"."""
    if math.isnan(risk.value):
        return tr("not defined")
    if math.isnan(risk.low):
        return share_text(risk.value)
    ends = span(share_text(risk.low).removesuffix("%"), share_text(risk.high))
    return f"{share_text(risk.value)} ({ends})"

"""Will it work next year?"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clindesk.engine.applying.cohort import Cohort, summarise
from clindesk.engine.applying.shared import share
from clindesk.engine.metrics.subgroups import difference
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.drift import Drift, Period, drift
from clindesk.report.applying.cohorts import cohort_grid, shifted_predictors
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import estimate_text, metric_name, rows_word, share_text
from clindesk.report.figures.shapes import Axis, Line, Plot, Points, Rule
from clindesk.report.figures.styles import style_of
from clindesk.report.phrases import case_note, joined, subject
from clindesk.report.sections.findings import unreliable
from clindesk.report.sections.usefulness import judge_calibration
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.text import mark, quoted_list, span, tr

_MEASURES = ("auc", "observed_expected", "calibration_slope")


def drift_section(assessment: Assessment) -> Section:
    """The figures by period. Empty unless the run was tested on later patients."""
    title, found = tr("Will it work next year?"), drift(assessment, assessment.focus)
    return Section("drift", title, tuple(_blocks(assessment, found)) if found else ())


def rate_change(found: Drift) -> str:
    change, _ = difference(found.later.rate, found.earlier.rate)
    sentence = mark("The share of cases changed from {old} ({before}) to {new} ({after}).")
    if not (change.low > 0 or change.high < 0):
        sentence = mark(
            "The share of cases shows no clear change: {old} ({before}), then {new} ({after})."
        )
    return tr(
        sentence,
        old=share_text(found.earlier.rate.value),
        before=found.earlier.name,
        new=share_text(found.later.rate.value),
        after=found.later.name,
    )


def _blocks(assessment: Assessment, found: Drift) -> Iterator[Block]:
    shared = share(assessment, Recipe(), assessment.classifier)
    dataset = assessment.result.dataset

    def cohort(rows: np.ndarray) -> Cohort:
        outcome, patients = dataset.target.outcomes[rows], dataset.patients[rows]
        return summarise(shared.model, dataset.x[rows], outcome, patients)

    before, after = replace(shared, cohort=cohort(found.earlier_rows)), cohort(found.later_rows)
    mix = tr("The patients stayed much alike: no predictor changed notably.")
    if shifted := shifted_predictors(before, after):
        mix = tr("The later patients differ in {columns}.", columns=quoted_list(shifted, most=5))
    yield Paragraph(rate_change(found), lead=True)
    yield from unreliable(assessment)
    calibration = judge_calibration(assessment, assessment.focus).verdict
    yield Paragraph(joined(mix, calibration))
    yield from (_plot(assessment, found), _grid(assessment, found))
    grid = cohort_grid(before, after)
    header = ("", found.earlier.name, found.later.name, grid.header[-1])
    yield replace(grid, title=tr("Case mix, earlier and later"), header=header)


def _plot(assessment: Assessment, found: Drift) -> Plot:
    rates, places = [period.rate for period in found.periods], np.arange(len(found.periods))
    risks = [math.nan if each.mean_risk is None else each.mean_risk for each in found.periods]
    ends = [rate.low for rate in rates], [rate.high for rate in rates]
    style = style_of(assessment, assessment.focus)
    marks = (
        Rule(np.isnan(risks).sum() - 0.5, vertical=True),
        Points(places, [rate.value for rate in rates], label=tr("Observed"), y_ends=ends),
        Line(places, risks, style, tr("Mean predicted risk"), symbols=True),
    )
    caption = tr(
        "The model learnt from the periods left of the upright line. Where its mean risk leaves "
        "the observed share's 95% interval, its calibration may have drifted."
    )
    return Plot(
        tr("Cases over time, observed and predicted"),
        caption,
        Axis(tr("Period"), names=tuple(period.name for period in found.periods)),
        Axis(tr("Share of cases"), low=0, percent=True),
        marks,
    )


def _grid(assessment: Assessment, found: Drift) -> Grid:
    header = (tr("Period"), rows_word(assessment.result), tr("Share of cases"))
    caption = tr(
        "With 95% intervals, for {name}. The periods that it learnt from have no figures.",
        name=subject(assessment, assessment.focus),
    )
    return Grid(
        "",
        (*header, *map(metric_name, _MEASURES)),
        tuple(map(_row, found.periods)),
        joined(caption, case_note(assessment)),
    )


def _row(period: Period) -> tuple[str, ...]:
    rate, estimates = period.rate, period.estimates
    interval = span(share_text(rate.low).removesuffix("%"), share_text(rate.high))
    figures = (estimate_text(m, estimates[m]) if estimates else "–" for m in _MEASURES)
    return period.name, str(period.rows), f"{share_text(rate.value)} ({interval})", *figures

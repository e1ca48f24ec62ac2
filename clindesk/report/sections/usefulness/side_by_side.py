"""The calibration and decision curves of several competitors, on one plot each."""

from collections.abc import Sequence
from dataclasses import replace

from clindesk.engine.checks.verdicts import net_benefit
from clindesk.engine.metrics import plot_points
from clindesk.engine.metrics.estimates import estimate
from clindesk.engine.results.assessment import Assessment
from clindesk.report.blocks import Block, Grid, Paragraph, Section
from clindesk.report.estimates import estimate_text, metric_name
from clindesk.report.figures.performance import Series, calibration_plot, decision_plot
from clindesk.report.figures.shapes import Band, Line, Plot
from clindesk.report.phrases import case_note
from clindesk.report.sections.comparison.roc import series_against_rest
from clindesk.text import tr

_UNPICKED = 3
_MEASURES = ("observed_expected", "calibration_slope", "brier")


def side_by_side_keys(assessment: Assessment) -> list[str]:
    """The competitors that the user picked or, until then, the focus and the simplest others."""
    competitors = assessment.result.competitors
    picked = [key for key in competitors if key in assessment.reporting.side_by_side]
    return picked or list(dict.fromkeys([assessment.focus, *competitors]))[:_UNPICKED]


def side_by_side_section(assessment: Assessment) -> Section:
    series = [series_against_rest(assessment, key) for key in side_by_side_keys(assessment)]
    rows = tuple(
        (one.name, *(estimate_text(m, estimate(one.predictions, m, 1.0)) for m in _MEASURES))
        for one in series
    )
    grid = Grid("", (tr("Model"), *map(metric_name, _MEASURES)), rows)
    note = [Paragraph(text, small=True) for text in filter(None, [case_note(assessment)])]
    blocks: tuple[Block, ...] = (_calibration(series), _decisions(series), grid, *note)
    return Section("side-by-side", tr("Calibration and decisions, side by side"), blocks)


def _calibration(series: Sequence[Series]) -> Plot:
    lines, plots = [], []
    for one in series:
        groups = plot_points.calibration_points(one.predictions)
        smooth = plot_points.smooth_calibration(one.predictions)
        drawn = smooth if len(smooth.x) else groups  # a few distinct risks have no smooth curve
        lines.append(Line(drawn.x, drawn.y, one.style, one.name, symbols=drawn is groups))
        plots.append(calibration_plot(one, groups, ""))
    widest = max(plots, key=lambda plot: plot.x.high or 0)
    caption = tr("Calibrated risks follow the diagonal.")
    return replace(widest, caption=caption, marks=(widest.marks[0], *lines))


def _decisions(series: Sequence[Series]) -> Plot:
    first, *others = series
    plot = decision_plot(first, net_benefit(first.predictions), others)
    return replace(
        plot,
        caption=tr(
            "At the threshold that suits your decision, the highest line is the best policy."
        ),
        marks=tuple(mark for mark in plot.marks if not isinstance(mark, Band)),
    )

"""A forest plot: ratios with their intervals, a row to each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.metrics.intervals import Estimate
from clindesk.engine.regression.likelihood import RatioWording
from clindesk.report.figures.shapes import Axis, Mark, Plot, Points, Rule, Style
from clindesk.report.figures.styles import whiskers
from clindesk.report.phrases import joined
from clindesk.text import tr

_WIDEST_RATIO = 100.0  # on a log axis; one wild interval would otherwise squeeze all the others
_POOLED = Style(8)


@dataclass(frozen=True)
class ForestRow:
    """A row of a forest plot. With no estimate, it is a reference level on the null line."""

    name: str
    estimate: Estimate | None  # NaN is not drawn
    note: str  # beside it, such as its figures
    pooled: bool = False  # sums up the other rows


def forest_plot(title: str, caption: str, axis: Axis, rows: Sequence[ForestRow]) -> Plot:
    """A forest plot of ratios, with an upright line at 1."""
    marks: list[Mark] = [Rule(1.0, vertical=True)]
    estimates = {at: row.estimate for at, row in enumerate(rows) if row.estimate}
    for pooled, style in ((False, Style(0)), (True, _POOLED)):
        if own := [at for at in estimates if rows[at].pooled == pooled]:
            marks.append(whiskers([estimates[at] for at in own], own, style))
    if references := [at for at in range(len(rows)) if at not in estimates]:
        marks.append(Points([1.0] * len(references), np.array(references), hollow=True))
    bounded = _bounded(axis, list(estimates.values()))
    if bounded != axis:
        caption = joined(caption, tr("A line that reaches the edge goes on beyond it."))
    names = Axis("", names=tuple(row.name for row in rows))
    notes = tuple(row.note for row in rows)
    return Plot(title, caption, bounded, names, tuple(marks), "rows", notes)


def ratio_axis(wording: RatioWording) -> Axis:
    return Axis(tr("{ratio} (95% CI)", ratio=tr(wording.ratio)), log=True)


def _bounded(axis: Axis, estimates: Sequence[Estimate]) -> Axis:
    """The axis, on which every estimate stays in sight, but not every end of its interval."""
    figures = np.array([(one.value, one.low, one.high) for one in estimates]).reshape(-1, 3)
    values, lows, highs = figures[np.isfinite(figures[:, 0]) & (figures[:, 0] > 0)].T
    if not axis.log or not len(values):
        return axis
    least = min(1 / _WIDEST_RATIO, float(values.min()) / 2)
    most = max(_WIDEST_RATIO, 2 * float(values.max()))
    low = least if axis.low is None and (lows < least).any() else axis.low
    high = most if axis.high is None and (highs > most).any() else axis.high
    return replace(axis, low=low, high=high)

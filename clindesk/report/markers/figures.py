"""The markers' ROC curves, and each marker's values by outcome."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from clindesk.engine.data.rounding import round_step
from clindesk.engine.data.small_counts import FEWEST_PATIENTS, allows_quartiles, is_small
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.markers.marker import Marker, MarkerCutoff
from clindesk.report.figures.performance import INK, Series, roc_plot
from clindesk.report.figures.shapes import (
    Axis,
    Boxes,
    Handle,
    Line,
    Mark,
    Plot,
    Points,
    Rule,
    Style,
)
from clindesk.report.figures.styles import style_of
from clindesk.report.markers.tables import cutoffs_of
from clindesk.report.markers.wording import RULE_NAMES, bound_text, name_of
from clindesk.report.phrases import joined
from clindesk.text import tr

MOST_DRAWN = 8
_BARS = 12
_GRIPS = 200  # values between which a cut-off is dragged


def leading(assessment: Assessment, most: int = MOST_DRAWN, yes_no: bool = True) -> list[Marker]:
    """The markers with the highest AUCs, in the user's order. `yes_no` ones may be left out."""
    markers = [one for one in assessment.result.panel.markers if yes_no or not one.is_yes_no]
    kept = sorted(markers, key=lambda marker: -np.nan_to_num(marker.auc.value))[:most]
    return [marker for marker in markers if marker in kept]


def marked_cutoffs(assessment: Assessment, marker: Marker) -> list[MarkerCutoff]:
    """The typed cut-offs, or else Youden's."""
    cutoffs = [each for each in cutoffs_of(assessment, marker) if each.value is not None]
    return [each for each in cutoffs if each.rule == "typed"] or cutoffs[:1]


def roc_together(assessment: Assessment, markers: Sequence[Marker]) -> Plot:
    series, points = [], []
    for marker in markers:
        style = style_of(assessment, marker.score.key)
        series.append(Series(marker.column.shown_name, style, marker.predictions))
        for cutoff in marked_cutoffs(assessment, marker):
            x, y = (cutoff.cells.linear(metric).value for metric in ("fpr", "sensitivity"))
            label = f"{marker.column.shown_name} {bound_text(marker, cutoff.value or 0)}"
            points.append(Points([x], [y], style, label))
    caption = joined(
        tr("The nearer the top left corner, the better."),
        tr("A symbol marks each given cut-off, or else Youden's."),
        tr("These are the {n} tests with the highest AUCs.", n=MOST_DRAWN)
        if len(assessment.result.panel.markers) > len(markers) > 1
        else "",
    )
    return roc_plot(tr("ROC curves"), caption, series, *points)


def values_plot(assessment: Assessment, marker: Marker, draggable: bool = False) -> Iterator[Plot]:
    """Histograms of the marker in cases and others. Nothing for a yes/no test or a tiny class."""
    setting = marker.setting
    known = marker.judged & setting.dataset.target.outcomes.is_known
    sides = (known & setting.is_case, known & ~setting.is_case)
    if marker.is_yes_no or not all(allows_quartiles(setting.dataset.patients[s]) for s in sides):
        return
    own = -marker.values if marker.score.low_is_risk else marker.values
    axis, edges = _scale(marker, own[known], setting.dataset.patients[known])
    names = (tr("Cases"), tr("Others"))
    marks: list[Mark] = []
    for at, rows in enumerate(sides):
        left, right, share = _bars(own[rows], setting.dataset.patients[rows], edges)
        marks.append(Boxes(left, right, 0 * share, share, Style(1 - at, faint=True), names[at]))
        marks.append(Line(np.ravel([left, right], "F"), share.repeat(2), Style(1 - at), names[at]))
    # Where each value has a bar of its own, a cut-off lies between two bars.
    stepped = edges[0] % 1 == 0.5 and edges[1] - edges[0] == 1

    def place(value: float) -> float:
        return marker.turned(math.ceil(marker.turned(value)) - 0.5) if stepped else value

    cutoffs = marked_cutoffs(assessment, marker)
    for cutoff in cutoffs:
        value = cutoff.value or 0
        label = f"{tr(RULE_NAMES[cutoff.rule])}: {bound_text(marker, value)}"
        marks.append(Rule(place(value), vertical=True, style=INK, label=label))
    caption = tr(
        "Each class adds up to 100%. A bar with fewer than {least} patients is levelled with its "
        "neighbours, and the end bars hold the values beyond them.",
        least=FEWEST_PATIENTS,
    )
    if assessment.target.timing:
        caption = joined(caption, tr("Patients censored before the horizon are left out."))
    title = tr("{name} by outcome", name=name_of(marker))
    plot = Plot(title, caption, axis, Axis(tr("Share of the class"), 0, percent=True), tuple(marks))
    if not (draggable and cutoffs and len(grips := own[known & marker.at_usable_level])):
        yield replace(plot, size="half")
        return
    offered = np.unique(np.quantile(grips, np.linspace(0, 1, _GRIPS), method="lower"))
    at_last = (place(cutoffs[-1].value or 0), None)
    readings = tuple(bound_text(marker, value) for value in offered.tolist())
    places = np.array([*map(place, offered.tolist())])
    yield replace(plot, handle=Handle(at_last, offered, places, readings=readings))


def _scale(marker: Marker, values: np.ndarray, patients: np.ndarray) -> tuple[Axis, np.ndarray]:
    """The axis, and the bars' edges. These are round, and stop short of the outermost patients."""
    column, order = marker.column, marker.score.order
    if order:
        names = tuple(column.levels[at] for at in order)
        return Axis(column.title, names=names), np.arange(len(order) + 1) - 0.5
    low, high = _inner_end(values, patients), -_inner_end(-values, patients)
    middle = float(np.median(values))
    whole = bool((marker.levels % 1 == 0).all())
    if whole and high - low <= 2 * _BARS:
        return Axis(column.title), np.arange(low, high + 2) - 0.5
    if low > 0 and high > 8 * low and high - middle > 3 * (middle - low):
        steps = math.ceil(_BARS / 2 / math.log10(high / low))  # to each power of ten
        ends = math.floor(math.log10(low) * steps), math.floor(math.log10(high) * steps) + 2
        return Axis(column.title, log=True), 10 ** (np.arange(*ends) / steps)
    width = round_step((high - low) / _BARS or abs(high) / _BARS or 1.0)
    return Axis(column.title), width * np.arange(low // width, high // width + 2)


def _inner_end(values: np.ndarray, patients: np.ndarray) -> float:
    """The lowest value that a group of patients reaches, or one in 200 of very many."""
    lowest = np.full(patients.max() + 1, np.inf)
    np.minimum.at(lowest, patients, values)
    rank = max(FEWEST_PATIENTS, len(np.unique(patients)) // 200) - 1
    return float(np.partition(lowest, rank)[rank])


def _bars(values: np.ndarray, patients: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, ...]:
    """Left and right ends, and the share for each step of `edges`. No bar holds a small group."""
    step = np.searchsorted(edges[1:-1], values, "right")
    cuts = [0]
    for end in range(1, len(edges)):
        inside = patients[(step >= cuts[-1]) & (step < end)]
        if not is_small(inside):
            cuts.append(end)
    cuts[-1] = len(edges) - 1  # the few who are left join the last bar
    counts = np.array([((step >= a) & (step < b)).sum() for a, b in pairwise(cuts)])
    return edges[cuts[:-1]], edges[cuts[1:]], counts / np.diff(cuts) / len(values)

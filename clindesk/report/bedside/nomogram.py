"""A nomogram: a ruler of points for each predictor, and one from their total to each risk."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from clindesk.engine.applying.cohort import Cohort
from clindesk.engine.equation import Equation, equation
from clindesk.engine.fitting.model import Model
from clindesk.engine.results.score_card import has_card
from clindesk.report.bedside.rulers import Line, Rulers, read_together
from clindesk.report.bedside.totals import FULL, GAP, Scale, one_score, total_rulers
from clindesk.report.blocks import Block, Paragraph, Section
from clindesk.report.figures.shapes import Axis, Plot, Ruler
from clindesk.report.figures.styles import lone_style
from clindesk.report.phrases import joined
from clindesk.text import tr

MOST_RULERS = 18  # fill a page
_MOST_ROWS = 30  # with split predictors, the points, the total and the risks


class _Points(NamedTuple):
    """The rulers that add up to one score."""

    named: list[tuple[str, Ruler]]
    scale: Scale
    notes: str  # on how to read them


def nomogram_section(model: Model, cohort: Cohort) -> Section:
    """An equation's nomogram. Empty if the model kept no predictor, or has a card instead."""
    blocks = () if has_card(model) else tuple(_blocks(model, cohort))
    return Section("nomogram", tr("Nomogram"), blocks)


def _blocks(model: Model, cohort: Cohort) -> Iterator[Block]:
    if len(model.classes) > 2:
        yield Paragraph(
            tr("A nomogram adds up one score, and this model has several. Use the calculator.")
        )
        return
    too_many = tr(
        "A nomogram of so many predictors would not fit a page. Use the calculator, or a model "
        "with fewer predictors, such as the lasso."
    )
    solved = equation(model)
    scores = [one_score(solved, at) for at in range(len(solved.constant))]
    sets = [
        [Rulers(model, cohort, one, each) for each in read_together(one)[: MOST_RULERS + 1]]
        for one in scores
    ]
    if any(sum(each.fewest_lines for each in own) > MOST_RULERS for own in sets):
        yield Paragraph(too_many)
        return
    plots = _plots(
        model, cohort, [_points(model, *each) for each in zip(scores, sets, strict=True)]
    )
    yield from [Paragraph(too_many)] if any(len(p.marks) > _MOST_ROWS for p in plots) else plots


def _points(model: Model, solved: Equation, sets: list[Rulers]) -> _Points:
    def lines(gap: float) -> list[list[Line]]:
        return [list(each.lines(gap)) for each in sets]

    ends = [np.concatenate([line.parts for line in own]) for own in lines(math.inf)]
    point = max((float(np.ptp(parts)) for parts in ends), default=0) / FULL  # of the score
    lowest = float(solved.constant[0] + sum(parts.min() for parts in ends))
    if point == 0:
        return _Points([], Scale(lowest, 0, 0), "")
    style, tens = lone_style(model.classifier), np.arange(0, FULL + 1, 10)
    named: list[tuple[str, Ruler]] = []
    for own, parts in zip(lines(GAP * point), ends, strict=True):
        for line in own:
            places = (line.parts - parts.min()) / point
            named.append((line.name, Ruler(len(named) + 1, places, line.texts, style)))
    top = Ruler(0, tens, tuple(map(str, tens)), minor=np.arange(0, FULL, 2), guides=len(named))
    choose = tr("Where a predictor has several lines, use only the one that fits the patient.")
    between = tr("For a patient who lies between two of them, take points in proportion.")
    notes = joined(
        choose if len(named) > len(ends) else "",
        between if any(each.interpolated for each in sets) else "",
    )
    most = float(sum(np.ptp(parts) for parts in ends)) / point
    return _Points([(tr("Points"), top), *named], Scale(lowest, point, most), notes)


def _plots(model: Model, cohort: Cohort, points: list[_Points]) -> list[Plot]:
    """The points for any competing events, if they move a risk, and then the nomogram itself."""
    own, *competing = points
    if not own.named:
        return []
    least = 0.001 if cohort.class_counts[1] < 0.05 * cohort.rows else 0.01
    foot = total_rulers(model, [each.scale for each in points], least, len(own.named))
    how = tr(
        "Find the patient's value on each predictor's line, and read its points straight above. "
        "Add them up, find the sum under “Total points”, and read the risk straight below. A sum "
        "beyond that line has a risk beyond its end. Do not use it for values off the lines."
    )
    plots = []
    if len(foot) > 1 + len(model.each_horizon):
        first = tr(
            "A competing event rules the event out, so a patient at high risk of one has a lower "
            "risk of the event. Add up these competing points first."
        )
        title = tr("Points for the competing events")
        plots.append(_plot(title, joined(first, competing[0].notes), competing[0].named))
        which = tr("Take the line for the patient's competing points, or go between two lines.")
        how = joined(how, which)
    last = _plot(tr("From points to the risk"), joined(how, own.notes), [*own.named, *foot])
    return [*plots, last]


def _plot(title: str, caption: str, named: list[tuple[str, Ruler]]) -> Plot:
    names, rulers = zip(*named, strict=True)
    across = Axis("", -10, FULL + 3, hidden=True)
    return Plot(title, caption, across, Axis("", names=names), rulers, "rows")

"""A nomogram: a ruler of points for each predictor, and one from their total to the risk."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from clindesk.engine.applying.cohort import Cohort
from clindesk.engine.equation import Equation, equation
from clindesk.engine.fitting.model import Model
from clindesk.engine.results.score_card import has_card
from clindesk.report.bedside.ranges import round_step
from clindesk.report.bedside.rulers import GRID, Line, Rulers, read_together, spaced
from clindesk.report.blocks import Block, Paragraph, Section
from clindesk.report.figures.shapes import Axis, Plot, Ruler
from clindesk.report.figures.styles import lone_style
from clindesk.report.phrases import joined
from clindesk.text import compact, tr

MOST_RULERS = 18  # fill a page

_FULL = 100  # the points of the strongest predictor, and the width of the figure
_GAP = 6.0  # points between two figures on a ruler
# The more useful come first, and are kept where there is no room for all.
_RISKS = (0.5, 0.1, 0.9, 0.01, 0.99, 0.3, 0.7, 0.05, 0.95, 0.2, 0.8, 0.001, 0.4, 0.6, 0.02, 0.98)
_MORE_RISKS = (0.005, 0.002, 0.03, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85)


def nomogram_section(model: Model, cohort: Cohort) -> Section:
    """For a model that has an equation. Empty if it kept no predictor, or has a card instead."""
    blocks = () if has_card(model) else tuple(_blocks(model, cohort))
    return Section("nomogram", tr("Nomogram"), blocks)


def _blocks(model: Model, cohort: Cohort) -> Iterator[Block]:
    solved = equation(model)
    if len(solved.constant) > 1:
        several = tr(
            "A nomogram adds up one score, and this model has several. Use the calculator."
        )
        other = tr("With competing events, logistic regression has a single score and a nomogram.")
        yield Paragraph(joined(several, other if model.timing else ""))
        return
    too_many = tr(
        "A nomogram of so many predictors would not fit a page. Use the calculator, or a model "
        "with fewer predictors, such as the lasso."
    )
    together = read_together(solved)
    sets = [Rulers(model, cohort, solved, each) for each in together[: MOST_RULERS + 1]]
    if sum(each.fewest_lines for each in sets) > MOST_RULERS:
        yield Paragraph(too_many)
    elif plot := _nomogram(model, cohort, solved, sets):
        yield plot if len(plot.marks) - 3 <= MOST_RULERS + 4 else Paragraph(too_many)


def _nomogram(model: Model, cohort: Cohort, solved: Equation, sets: list[Rulers]) -> Plot | None:
    def lines(gap: float) -> list[list[Line]]:
        return [list(each.lines(gap)) for each in sets]

    ends = [np.concatenate([line.parts for line in own]) for own in lines(math.inf)]
    point = max((float(np.ptp(parts)) for parts in ends), default=0) / _FULL  # of the score
    if point == 0:
        return None
    style, tens = lone_style(model.classifier), np.arange(0, _FULL + 1, 10)
    names, rulers = [], []
    for own, parts in zip(lines(_GAP * point), ends, strict=True):
        for line in own:
            names.append(line.name)
            rulers.append(Ruler(len(names), (line.parts - parts.min()) / point, line.texts, style))
    points = Ruler(0, tens, tuple(map(str, tens)), minor=np.arange(0, _FULL, 2), guides=len(rulers))
    lowest = float(solved.constant[0] + sum(parts.min() for parts in ends))
    most = float(sum(np.ptp(parts) for parts in ends)) / point

    def risks(totals: np.ndarray) -> np.ndarray:
        return solved.link.risks(lowest + point * totals[:, None])[:, 1]

    rare = cohort.class_counts[1] < 0.05 * cohort.rows
    last = _total_and_risk(risks, most, 0.001 if rare else 0.01, len(rulers) + 1)
    risk = model.risk_name(model.classes[1])
    return Plot(
        tr("From points to the risk"),
        _caption(len(rulers) > len(ends), any(each.interpolated for each in sets)),
        Axis("", -10, _FULL + 3, hidden=True),
        Axis("", names=(tr("Points"), *names, tr("Total points"), risk)),
        (points, *rulers, *last),
        "rows",
    )


def _caption(split: bool, interpolated: bool) -> str:
    how = tr(
        "Find the patient's value on each predictor's line, and read its points straight above. "
        "Add them up, find the sum under “Total points”, and read the risk straight below. A sum "
        "beyond that line has a risk beyond its end. Do not use it for values off the lines."
    )
    choose = tr("Where a predictor has several lines, use only the one that fits the patient.")
    between = tr("For a patient who lies between two of them, take points in proportion.")
    return joined(how, choose if split else "", between if interpolated else "")


def _total_and_risk(
    risks: Callable[[np.ndarray], np.ndarray], most: float, least_risk: float, row: int
) -> tuple[Ruler, Ruler]:
    """The totals stop where the risk is all but nil or certain, which leaves room for the rest."""
    totals = np.linspace(0, most, 20 * GRID)
    curve = risks(totals)
    low, high = np.interp([least_risk, 0.99], curve, totals).tolist()
    low, high = (low, high) if high - low > 1 else (0, most)
    step = round_step((high - low) / 12)
    marked = step * np.arange(math.floor(low / step), math.ceil(high / step) + 1)

    def placed(points: np.ndarray) -> np.ndarray:
        return np.asarray(_FULL * (points - marked[0]) / np.ptp(marked))

    totals = np.linspace(marked[0], marked[-1], 20 * GRID)
    curve = risks(totals)
    offered = [risk for risk in (*_RISKS, *_MORE_RISKS) if curve[0] <= risk <= curve[-1]]
    if len(offered) < 4:  # a model whose risks hardly differ
        fine = round_step(float(np.ptp(curve)) / 10 or 1)
        offered = (fine * np.arange(math.ceil(curve[0] / fine), curve[-1] / fine)).tolist()
    places = placed(np.interp(offered, curve, totals))
    kept = sorted(spaced(places, _GAP), key=lambda at: offered[at])
    minor = np.linspace(0, _FULL, 5 * (len(marked) - 1) + 1)
    return (
        Ruler(row, placed(marked), tuple(compact(each, 6) for each in marked), minor=minor),
        Ruler(row + 1, places[kept], tuple(f"{compact(100 * offered[at], 6)}%" for at in kept)),
    )

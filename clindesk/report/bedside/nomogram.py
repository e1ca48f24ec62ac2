"""A nomogram: a ruler of points for each predictor, and one from their total to the risk."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from clindesk.engine.applying.cohort import Cohort
from clindesk.engine.equation import Equation, equation
from clindesk.engine.features.terms import Empty
from clindesk.engine.fitting.model import Model
from clindesk.report.bedside.ranges import Extent, extent_of, multiple, round_step
from clindesk.report.blocks import Block, Paragraph, Section
from clindesk.report.figures.shapes import Axis, Plot, Ruler
from clindesk.report.figures.styles import lone_style
from clindesk.report.phrases import joined
from clindesk.text import compact, span, tr

MOST_RULERS = 18  # fill a page

_FULL = 100  # the points of the strongest predictor, and the width of the figure
_GAP = 6.0  # points between two figures on a ruler
_GRID = 400  # values at which a curve is followed
# The more useful come first, and are kept where there is no room for all.
_RISKS = (0.5, 0.1, 0.9, 0.01, 0.99, 0.3, 0.7, 0.05, 0.95, 0.2, 0.8, 0.001, 0.4, 0.6, 0.02, 0.98)
_MORE_RISKS = (0.005, 0.002, 0.03, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85)


@dataclass(frozen=True, eq=False)
class _Line:
    """A predictor's ruler, before it is known how long a point is."""

    name: str
    parts: np.ndarray  # of the score, at each tick
    texts: tuple[str, ...]


def nomogram_section(model: Model, cohort: Cohort) -> Section:
    """For a model that has an equation. Empty if it kept no predictor."""
    return Section("nomogram", tr("Nomogram"), tuple(_blocks(model, cohort)))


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
    if len(solved.predictors) > MOST_RULERS:
        yield Paragraph(too_many)
    elif plot := _nomogram(model, cohort, solved):
        yield plot if len(plot.marks) - 3 <= MOST_RULERS + 4 else Paragraph(too_many)


def _nomogram(model: Model, cohort: Cohort, solved: Equation) -> Plot | None:
    def lines(gap: float) -> list[list[_Line]]:
        return [list(_lines(model, cohort, solved, at, gap)) for at in solved.predictors]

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
        tr("Nomogram of the final model"),
        _caption(split=len(rulers) > len(ends)),
        Axis("", -10, _FULL + 3, hidden=True),
        Axis("", names=(tr("Points"), *names, tr("Total points"), risk)),
        (points, *rulers, *last),
        "rows",
    )


def _caption(split: bool) -> str:
    how = tr(
        "Find the patient's value on each predictor's line, and read its points straight above. "
        "Add them up, find the sum under “Total points”, and read the risk straight below. A sum "
        "beyond that line has a risk beyond its end. Do not use it for values off the lines."
    )
    choose = tr("Where a predictor has several lines, use only the one that holds the value.")
    return joined(how, choose if split else "")


def _lines(model: Model, cohort: Cohort, solved: Equation, at: int, gap: float) -> Iterator[_Line]:
    """`gap` is the least distance between two figures, in units of the score."""
    predictor = model.predictors[at]

    def part(values: Iterable[float]) -> np.ndarray:
        known = {at: np.array(list(values), float)}
        own = (effect for effect in solved.effects if effect.predictors == (at,))
        return sum((solved.part(effect, known)[:, 0] for effect in own), 0 * known[at])

    seen = [level for level, count in enumerate(cohort.level_counts[at]) if count]
    if named := seen or predictor.two_values:
        yield _Line(predictor.shown_name, part(named), tuple(map(predictor.value_text, named)))
    elif predictor.levels:  # every one is too rare to be named
        usual = part([model.preparation.fill[at]])
        yield _Line(predictor.shown_name, usual, (tr("not known"),))
    else:
        extent = extent_of(cohort, at)
        stretches = _one_way(extent, part)
        for stretch in stretches:
            values, name = _ticks(stretch, part, gap), predictor.title
            if len(stretches) > 1:
                name += ", " + span(compact(stretch.low, 12), compact(stretch.high, 12))
            yield _Line(name, part(values), tuple(compact(value, 12) for value in values))
    if Empty(at) in solved.terms:
        flagged = solved.weights[solved.terms.index(Empty(at))]
        usual = part([model.preparation.fill[at]])
        yield _Line(predictor.shown_name, usual + flagged, (tr("not known"),))


def _one_way(extent: Extent, part: Callable[[Iterable[float]], np.ndarray]) -> list[Extent]:
    """A curve's stretches between its turns: on one ruler, they would lie on top of each other."""
    values = np.linspace(extent.low, extent.high, _GRID)
    rises = np.diff(part(values))
    moving = np.flatnonzero(abs(rises) > 1e-12)
    turns = values[moving[1:][np.diff(np.sign(rises[moving])) != 0]]
    step = max(round_step((extent.high - extent.low or 1) / 200), extent.finest)
    cuts = sorted({extent.low, extent.high, *(multiple(round(at / step), step) for at in turns)})
    cuts = [cut for cut in cuts if extent.low <= cut <= extent.high]
    return [replace(extent, low=low, high=high) for low, high in pairwise(cuts)] or [extent]


def _ticks(
    extent: Extent, part: Callable[[Iterable[float]], np.ndarray], gap: float
) -> list[float]:
    """Both ends, and the round values that have room."""
    low, high = extent.low, extent.high
    if low == high or math.isinf(gap):
        return sorted({low, high})

    def multiples(step: float) -> list[float]:
        counts = range(math.ceil(low / step), math.floor(high / step) + 1)
        return [multiple(count, step) for count in counts] if step >= extent.finest else []

    start, middle, end = part([low, (low + high) / 2, high])
    if abs(start + end - 2 * middle) < 1e-9 * gap:  # a straight line has even steps
        least = (high - low) * gap / max(abs(end - start), gap)
        offered = multiples(round_step(max(least, extent.finest)))
    else:
        top = math.floor(math.log10(high - low))
        steps = (each * 10.0**power for power in range(top, top - 3, -1) for each in (5, 1))
        offered = [value for step in steps for value in multiples(step)]
    values = [low, high, *offered]
    return sorted(values[at] for at in _spaced(part(values), 0.999 * gap, always=2))


def _spaced(places: np.ndarray, gap: float, always: int = 0) -> list[int]:
    """The positions of those that lie clear of the earlier ones."""
    kept: list[int] = []
    for at, place in enumerate(places.tolist()):
        if at < always or (abs(places[kept] - place) >= gap).all():
            kept.append(at)
    return kept


def _total_and_risk(
    risks: Callable[[np.ndarray], np.ndarray], most: float, least_risk: float, row: int
) -> tuple[Ruler, Ruler]:
    """The totals stop where the risk is all but nil or certain, which leaves room for the rest."""
    totals = np.linspace(0, most, 20 * _GRID)
    curve = risks(totals)
    low, high = np.interp([least_risk, 0.99], curve, totals).tolist()
    low, high = (low, high) if high - low > 1 else (0, most)
    step = round_step((high - low) / 12)
    marked = step * np.arange(math.floor(low / step), math.ceil(high / step) + 1)

    def placed(points: np.ndarray) -> np.ndarray:
        return np.asarray(_FULL * (points - marked[0]) / np.ptp(marked))

    totals = np.linspace(marked[0], marked[-1], 20 * _GRID)
    curve = risks(totals)
    offered = [risk for risk in (*_RISKS, *_MORE_RISKS) if curve[0] <= risk <= curve[-1]]
    if len(offered) < 4:  # a model whose risks hardly differ
        fine = round_step(float(np.ptp(curve)) / 10 or 1)
        offered = (fine * np.arange(math.ceil(curve[0] / fine), curve[-1] / fine)).tolist()
    places = placed(np.interp(offered, curve, totals))
    kept = sorted(_spaced(places, _GAP), key=lambda at: offered[at])
    minor = np.linspace(0, _FULL, 5 * (len(marked) - 1) + 1)
    return (
        Ruler(row, placed(marked), tuple(compact(each, 6) for each in marked), minor=minor),
        Ruler(row + 1, places[kept], tuple(f"{compact(100 * offered[at], 6)}%" for at in kept)),
    )

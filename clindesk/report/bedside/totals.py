"""The foot of a nomogram: from the total points to the risk by each horizon."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from clindesk.engine.data.rounding import round_step
from clindesk.engine.equation import Equation
from clindesk.engine.fitting.model import Model
from clindesk.report.bedside.rulers import spaced
from clindesk.report.figures.shapes import Ruler
from clindesk.text import compact, tr

FULL = 100  # the points of the strongest predictor, and the width of the figure
GAP = 6.0  # points between two figures on a ruler

_GRID = 8000  # totals at which a risk is followed
_APART = 0.08  # in risk, between two lines that a reader must go between
_MOST_LINES = 4  # for one horizon
# The more useful come first, and are kept where there is no room for all.
_RISKS = (0.5, 0.1, 0.9, 0.01, 0.99, 0.3, 0.7, 0.05, 0.95, 0.2, 0.8, 0.001, 0.4, 0.6, 0.02, 0.98)
_MORE_RISKS = (0.005, 0.002, 0.03, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.85)

RiskByTotal = Callable[[np.ndarray], np.ndarray]  # from total points to risks


class Scale(NamedTuple):
    """How the points of one score add up."""

    lowest: float  # the score at no points
    point: float  # of the score
    most: float  # points

    def scores(self, totals: np.ndarray | float) -> np.ndarray:
        return np.asarray(self.lowest + self.point * totals)


def one_score(solved: Equation, score: int) -> Equation:
    """The equation of that score alone, without the predictors that do not move it."""
    weights = solved.weights[:, [score]]
    moving = {term.predictors for term, each in zip(solved.terms, weights, strict=True) if each[0]}
    kept = [at for at, term in enumerate(solved.terms) if term.predictors in moving]
    terms = tuple(solved.terms[at] for at in kept)
    return replace(solved, constant=solved.constant[[score]], terms=terms, weights=weights[kept])


def total_rulers(
    model: Model, scales: Sequence[Scale], least_risk: float, row: int
) -> list[tuple[str, Ruler]]:
    """The named rulers from that row on: the total of the first scale, then each risk.

    The totals stop where every risk is all but nil or certain, which leaves room for the rest.
    """
    curves = dict(_curves(model, scales))
    totals = np.linspace(0, scales[0].most, _GRID)
    ends = [np.interp([least_risk, 0.99], curve(totals), totals) for curve in curves.values()]
    low, high = (np.min(ends), np.max(ends)) if np.ptp(ends) > 1 else (0, scales[0].most)
    step = round_step((high - low) / 12)
    marked = step * np.arange(math.floor(low / step), math.ceil(high / step) + 1)
    places, minor = (np.linspace(0, FULL, (len(marked) - 1) * each + 1) for each in (1, 5))
    total = Ruler(row, places, tuple(compact(each, 6) for each in marked), minor=minor)
    totals = np.linspace(marked[0], marked[-1], _GRID)
    risks = (
        (name, _risk_ruler(at, curve(totals)))
        for at, (name, curve) in enumerate(curves.items(), row + 1)
    )
    return [(tr("Total points"), total), *risks]


def _curves(model: Model, scales: Sequence[Scale]) -> Iterator[tuple[str, RiskByTotal]]:
    """For each horizon: one curve, or one for each of a few totals of the competing events."""
    for one in model.each_horizon:
        name = one.risk_name(one.classes[1])
        if len(scales) == 1:
            yield name, partial(_risks, one, scales, None)
            continue
        levels = _competing_totals(one, scales)
        for total in levels:
            if len(levels) > 1 and one.timing:
                name = tr(
                    "By {horizon}, at {points} competing points",
                    horizon=one.timing.horizon_text,
                    points=compact(total),
                )
            yield name, partial(_risks, one, scales, total)


def _risks(
    model: Model, scales: Sequence[Scale], competing: float | None, totals: np.ndarray
) -> np.ndarray:
    others = [] if competing is None else [np.full(len(totals), scales[1].scores(competing))]
    scores = np.column_stack([scales[0].scores(totals), *others])
    return model.classifier.link(model.arrays).risks(scores)[:, 1]


def _competing_totals(model: Model, scales: Sequence[Scale]) -> list[float]:
    """Round totals between which the risk falls in about even steps; one, if it hardly falls."""
    totals, others = (np.linspace(0, scale.most, 41) for scale in scales)
    risks = np.array([_risks(model, scales, each, totals) for each in others])
    fallen = (risks[0] - risks).max(axis=1)
    if fallen[-1] < _APART / 4:
        return [float(np.interp(fallen[-1] / 2, fallen, others))]
    lines = min(_MOST_LINES, 1 + math.ceil(fallen[-1] / _APART))
    *inner, last = np.interp(np.linspace(0, fallen[-1], lines), fallen, others) / 10
    return sorted({*(10.0 * round(each) for each in inner), 10.0 * math.ceil(last - 1e-9)})


def _risk_ruler(row: int, curve: np.ndarray) -> Ruler:
    """The ruler of risks. `curve` is the risk at even steps across the figure."""
    offered = [risk for risk in (*_RISKS, *_MORE_RISKS) if curve[0] <= risk <= curve[-1]]
    if len(offered) < 4:  # a model whose risks hardly differ
        fine = round_step(float(np.ptp(curve)) / 10 or 1)
        offered = (fine * np.arange(math.ceil(curve[0] / fine), curve[-1] / fine)).tolist()
    places = np.interp(offered, curve, np.linspace(0, FULL, len(curve)))
    kept = sorted(spaced(places, GAP), key=lambda at: offered[at])
    return Ruler(row, places[kept], tuple(f"{compact(100 * offered[at], 6)}%" for at in kept))

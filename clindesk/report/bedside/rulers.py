"""A nomogram's lines for its predictors: which values are marked, and what each adds."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from clindesk.engine.applying.cohort import Cohort
from clindesk.engine.data.rounding import round_step
from clindesk.engine.equation import Equation
from clindesk.engine.features.effects import Kind
from clindesk.engine.features.terms import Empty, Held, Single
from clindesk.engine.fitting.model import Model
from clindesk.report.bedside.ranges import Extent, extent_of, multiple
from clindesk.text import compact, span, tr

GRID = 400  # values at which a curve is followed

_CONDITIONS = 5  # at most so many steps of a measurement on which another's effect depends
_FLAT = 1 / 6  # of the gap between two figures: a line shorter than this is a single mark

Part = Callable[[Iterable[float]], np.ndarray]  # from a predictor's values to what they add


@dataclass(frozen=True, eq=False)
class Line:
    """One ruler, before it is known how long a point is."""

    name: str
    parts: np.ndarray  # of the score, at each tick
    texts: tuple[str, ...]


def read_together(solved: Equation) -> list[tuple[int, ...]]:
    """The predictors, in the sets that interactions join. Each set gives its points at once."""
    sets = {at: {at} for at in solved.predictors}
    for effect in solved.effects:
        joined = set().union(*(sets[at] for at in effect.predictors))
        sets |= dict.fromkeys(joined, joined)
    return list(dict.fromkeys(tuple(sorted(each)) for each in sets.values()))


class Rulers:
    """The lines of one set of predictors: one runs along them, at fixed values of the others."""

    def __init__(
        self, model: Model, cohort: Cohort, solved: Equation, together: tuple[int, ...]
    ) -> None:
        self._model, self._cohort, self._solved = model, cohort, solved
        self._effects = [each for each in solved.effects if each.predictors[0] in together]
        curved = {each.predictors[0] for each in self._effects if each.kind is Kind.CURVE}
        self._along = max(together, key=lambda at: (at in curved, len(self._named(at)) or math.inf))
        self._conditions = {at: self._fixed_values(at) for at in together if at != self._along}

    @property
    def fewest_lines(self) -> int:
        return math.prod(map(len, self._conditions.values()))

    @property
    def interpolated(self) -> bool:
        """Whether a patient may fall between two lines."""
        return not all(map(self._named, self._conditions))

    def lines(self, gap: float) -> Iterator[Line]:
        """The rulers' lines. `gap` is the least distance between two figures, in score units."""
        for values in product(*self._conditions.values()):
            fixed = dict(zip(self._conditions, values, strict=True))
            where = ", ".join(
                _condition(self._model.predictors[at].shown_name, self._text(at, value))
                for at, value in fixed.items()
            )
            for line in self._lines(self._part(fixed), gap):
                named = tr("{name}, if {condition}", name=line.name, condition=where)
                yield replace(line, name=named) if fixed else line

    def _part(self, fixed: Mapping[int, float]) -> Part:
        def part(values: Iterable[float]) -> np.ndarray:
            along = np.array(list(values), float)
            given = {at: np.full(len(along), value) for at, value in fixed.items()}
            given[self._along] = along
            fill = self._model.preparation.fill
            filled = {at: np.where(np.isnan(own), fill[at], own) for at, own in given.items()}
            parts = (
                self._solved.part(effect, given if effect.kind is Kind.EMPTY else filled)[:, 0]
                for effect in self._effects
            )
            return sum(parts, np.zeros(len(along)))

        return part

    def _lines(self, part: Part, gap: float) -> Iterator[Line]:
        at, predictor = self._along, self._model.predictors[self._along]
        if named := self._named(at):
            yield Line(predictor.shown_name, part(named), tuple(self._text(at, v) for v in named))
            return
        stretches = _one_way(self._extent(at), part)
        for stretch in stretches:
            values, name = _ticks(stretch, part, gap), predictor.title
            whole = span(compact(stretch.low, 12), compact(stretch.high, 12))
            name += f", {whole}" if len(stretches) > 1 else ""
            if len(values) > 1 and np.ptp(part(values)) < _FLAT * gap < math.inf:
                yield Line(name, part(values).mean(keepdims=True), (whole,))
            else:
                yield Line(name, part(values), tuple(self._text(at, value) for value in values))
        for unknown in self._unknown(at):
            yield Line(predictor.shown_name, part([unknown]), (self._text(at, unknown),))

    def _unknown(self, at: int) -> list[float]:
        return [math.nan] if Empty(at) in self._solved.terms else []

    def _named(self, at: int) -> list[float]:
        """Its categories or its two values. Empty for a measurement."""
        predictor = self._model.predictors[at]
        seen = [level for level, count in enumerate(self._cohort.level_counts[at]) if count]
        if named := seen or predictor.two_values:
            return [*named, *self._unknown(at)]
        return [math.nan] if predictor.levels else []  # every one is too rare to be named

    def _fixed_values(self, at: int) -> list[float]:
        if named := self._named(at):
            return named
        extent = self._extent(at)
        length = float(np.ptp(extent.placed([extent.low, extent.high])))
        return [*_ticks(extent, extent.placed, length / (_CONDITIONS + 1)), *self._unknown(at)]

    def _base(self, at: int) -> Single | None:
        """The measurement's straight term or logarithm."""
        own = (term for term in self._model.preparation.terms if isinstance(term, Single))
        return next((term for term in own if term.predictor == at), None)

    def _extent(self, at: int) -> Extent:
        extent, base = extent_of(self._cohort, at), self._base(at)
        if isinstance(base, Held):
            low, high = max(extent.low, base.low), min(extent.high, base.high)
            return replace(extent, low=low, high=max(low, high), shift=base.shift)
        return replace(extent, shift=0.0) if base and base.logged and extent.low > 0 else extent

    def _text(self, at: int, value: float) -> str:
        if math.isnan(value):
            return tr("not known")
        if self._named(at):
            return self._model.predictors[at].value_text(value)
        base, text = self._base(at), compact(value, 12)
        if isinstance(base, Held) and value == base.low != 0:
            return f"≤ {text}"
        return f"≥ {text}" if isinstance(base, Held) and value == base.high else text


def _one_way(extent: Extent, part: Part) -> list[Extent]:
    """A curve's stretches between its turns: on one ruler, they would lie on top of each other."""
    values = extent.evenly(GRID)
    rises = np.diff(part(values))
    moving = np.flatnonzero(abs(rises) > 1e-12)
    cuts = {extent.low, extent.high}
    for at in moving[1:][np.diff(np.sign(rises[moving])) != 0].tolist():
        step = max(round_step(2 * (values[at] - values[at - 1])), extent.finest)
        cuts.add(multiple(round(values[at] / step), step))
    inside = sorted(cut for cut in cuts if extent.low <= cut <= extent.high)
    return [replace(extent, low=low, high=high) for low, high in pairwise(inside)] or [extent]


def _ticks(extent: Extent, part: Part, gap: float) -> list[float]:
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
        offered = [*_by_decades(extent), *(value for step in steps for value in multiples(step))]
    values = [low, high, *offered]
    return sorted(values[at] for at in spaced(part(values), 0.999 * gap, always=2))


def _by_decades(extent: Extent) -> list[float]:
    """The marks of a logarithmic scale, the roundest first. Empty on any other scale."""
    if extent.shift is None:
        return []
    least = max(extent.low, extent.shift / 10, extent.finest)
    powers = range(math.floor(math.log10(least)), math.floor(math.log10(extent.high)) + 1)
    marks = (multiple(each, 10.0**power) for each in (1, 5, 2, 3, 7, 4) for power in powers)
    return [mark for mark in marks if least <= mark < extent.high]


def spaced(places: np.ndarray, gap: float, always: int = 0) -> list[int]:
    """The positions of those that lie clear of the earlier ones."""
    kept: list[int] = []
    for at, place in enumerate(places.tolist()):
        if at < always or (abs(places[kept] - place) >= gap).all():
            kept.append(at)
    return kept


def _condition(name: str, value: str) -> str:
    return f"{name} {value}" if value.startswith(("≤", "≥")) else f"{name} = {value}"

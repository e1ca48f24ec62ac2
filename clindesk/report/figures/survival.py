"""Kaplan–Meier and cumulative-incidence curves, with the numbers at risk beneath."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from clindesk.engine.data.rounding import power_of_ten
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.data.timing import Timing
from clindesk.engine.survival.follow_up import CENSORED, COMPETING, EVENT, FollowUp
from clindesk.engine.survival.incidence import cumulative_incidence, incidence_band, numbers_at_risk
from clindesk.report.figures.shapes import Axis, Band, Counts, Line, Mark, Plot, Rule, Style
from clindesk.report.phrases import joined
from clindesk.tables.cleaning.derivations import TIME_UNITS, TimeUnit
from clindesk.text import tr

_STEPS = 200  # even ones, so that a curve does not give away the day of anyone's event
_MOST_TICKS = 8
_STROKE = 0.018  # of the vertical axis, on each side of a curve
_MOST_BANDS = 4  # more would hide each other
_TICK_STEPS = {"months": (1, 2, 3, 6, 12, 24, 60, 120), "years": (1, 2, 5, 10, 20, 50)}
_BEYOND = 2  # horizons, after which a curve says little about the question


class _Canvas:
    """The times at which curves are drawn, and which way up."""

    def __init__(self, follow_up: FollowUp, timing: Timing, longest: float) -> None:
        self._rises = bool((follow_up.status == COMPETING).any())
        end = min(longest, max(_round_down(_last_time(follow_up)), timing.horizon))
        self._times = np.linspace(0, end, _STEPS + 1)
        self._unit = _axis_unit(timing, end)
        self._scale = timing.scale_to(self._unit)
        step = _tick_step(end * self._scale, timing.horizon * self._scale, self._unit)
        self._ticks = step * np.arange(math.floor(end * self._scale / step * 1.001) + 1)
        self._highest = 0.0

    def _stairs(self, follow_up: FollowUp, *risks: np.ndarray) -> list[np.ndarray]:
        """The times, and each curve, for as long as enough rows are at risk."""
        kept = max(1, int((self._times <= _last_time(follow_up)).sum()))
        self._highest = max(self._highest, *(float(each[:kept].max()) for each in risks))
        heights = (each if self._rises else 1 - each for each in risks)
        times = np.repeat(self._times[:kept] * self._scale, 2)[1:]
        return [times, *(np.repeat(each[:kept], 2)[:-1] for each in heights)]

    def line(self, follow_up: FollowUp, style: Style, label: str, cause: int = EVENT) -> Line:
        x, y = self._stairs(follow_up, cumulative_incidence(follow_up, cause).at(self._times))
        return Line(x, y, style, label)

    def band(self, follow_up: FollowUp, style: Style) -> Band:
        x, *ends = self._stairs(follow_up, *(e.at(self._times) for e in incidence_band(follow_up)))
        return Band(x, np.minimum(*ends), np.maximum(*ends), style)

    def censoring(self, follow_up: FollowUp, style: Style) -> Line:
        """An upright stroke on each step of the curve in which someone was censored."""
        lost = follow_up.time[follow_up.status == CENSORED]
        steps = np.unique(self._times.searchsorted(lost, "right") - 1)
        times = self._times[steps[steps < _STEPS]] + self._times[1] / 2
        times = times[times <= _last_time(follow_up) - self._times[1]]
        risks = cumulative_incidence(follow_up).at(times - self._times[1] / 2)
        reach = _STROKE * (self._highest if self._rises or self._highest < 0.27 else 1)
        heights = (risks if self._rises else 1 - risks)[:, None] + [-reach, reach, np.nan]
        return Line(np.repeat(times * self._scale, 3), heights.ravel().clip(0, 1), style)

    def horizon(self, timing: Timing) -> Rule:
        label = tr("Horizon: {time}", time=timing.horizon_text)
        return Rule(timing.horizon * self._scale, vertical=True, label=label)

    def counts(self, follow_up: FollowUp, style: Style, name: str) -> Counts:
        times = self._ticks / self._scale * (1 - 1e-12)
        return Counts(name, self._ticks, tuple(numbers_at_risk(follow_up, times).tolist()), style)

    def plot(
        self, title: str, caption: str, marks: Sequence[Mark], counts: Sequence[Counts]
    ) -> Plot:
        unit, time = self._unit, tr("Time")
        top = min(1.0, 1.1 * self._highest or 1)
        if self._rises:
            y = Axis(tr("Cumulative incidence"), 0, top, percent=True)
            method = tr("Aalen–Johansen estimates, which allow for the competing events.")
        else:
            y = Axis(tr("Free of the event"), 0 if top > 0.3 else 1 - top, 1, percent=True)
            method = tr("Kaplan–Meier estimates.")
        end = max(float(self._times[-1] * self._scale), float(self._ticks[-1]))
        label = f"{time} ({tr(TIME_UNITS[unit][0])})" if unit else time
        x = Axis(label, 0, end, ticks=tuple(self._ticks.tolist()))
        return Plot(
            title,
            joined(method, caption),
            x,
            y,
            tuple(marks),
            "half",
            counts=tuple(counts),
            counts_title=tr("Number at risk"),
        )


def _axis_unit(timing: Timing, end: float) -> TimeUnit | Literal[""]:
    """Years or months, if the curve is long enough to tick at whole ones."""
    if not timing.unit:
        return ""
    if end * timing.scale_to("years") > 2.99 and timing.shown_unit != "months":
        return "years"
    return "months" if end * timing.scale_to("months") > 3.9 else timing.shown_unit


def _tick_step(end: float, horizon: float, unit: str) -> float:
    """A round one, which lands on the horizon unless that leaves under four numbers at risk."""
    power = power_of_ten(end / _MOST_TICKS)
    usual = [each * power for each in (1, 2, 5, 10)]
    if unit == "days" and end > 13:
        usual = sorted([*usual, 7, 30])
    steps = [
        step for step in _TICK_STEPS.get(unit, usual) if 1.99 <= end / step < _MOST_TICKS + 1
    ] or [usual[-1] if end / usual[-2] > _MOST_TICKS else usual[-2]]
    landing = (step for step in steps if abs(horizon / step - round(horizon / step)) < 0.01)
    return next((step for step in landing if end / step >= 2.99), steps[0])


def _round_down(time: float) -> float:
    """The time rounded down to two digits, so that the end of an axis is no patient's own time."""
    step = 10.0 ** (math.floor(math.log10(time or 1)) - 1)
    return step * math.floor(time / step)


def _last_time(follow_up: FollowUp) -> float:
    """The last at which the rows at risk are not too few to describe."""
    return float(np.sort(follow_up.time)[-FEWEST_PATIENTS:][0])


def follow_up_plot(follow_up: FollowUp, timing: Timing, event: str, banded: bool) -> Plot:
    """The incidence curve of all the rows. The band takes them to be independent."""
    canvas, style = _Canvas(follow_up, timing, _BEYOND * timing.horizon), Style(0)
    competes = (follow_up.status == COMPETING).any()
    marks: list[Mark] = [canvas.band(follow_up, style)] if banded else []
    marks.append(canvas.line(follow_up, style, event if competes else ""))
    if competes:
        marks.append(canvas.line(follow_up, Style(1), tr("Competing event"), COMPETING))
    marks.append(canvas.horizon(timing))
    return canvas.plot(
        tr("Time to {event}", event=event),
        tr("The band is a 95% interval.") if banded else "",
        marks,
        [canvas.counts(follow_up, style, tr("All"))],
    )


def levels_plot(
    follow_up: FollowUp,
    timing: Timing,
    title: str,
    groups: Sequence[tuple[str, np.ndarray]],
    banded: bool,
    tested: str,
) -> Plot:
    """The whole follow-up of each named mask over the rows. `tested` gives their test, if any."""
    canvas = _Canvas(follow_up, timing, math.inf)
    each = [(follow_up[rows], Style(at), name) for at, (name, rows) in enumerate(groups)]
    banded = banded and len(groups) <= _MOST_BANDS
    marks: list[Mark] = [canvas.band(own, style) for own, style, _ in each if banded]
    marks += [canvas.line(*one) for one in each]
    marks += [canvas.censoring(own, style) for own, style, _ in each]
    caption = joined(
        tr("Bands are 95% intervals.") if banded else "",
        tr("Strokes mark censoring. A curve stops where fewer than five are at risk."),
        tested and f"{tested[0].upper()}{tested[1:]}.",
    )
    plot = canvas.plot(title, caption, marks, [canvas.counts(*one) for one in each])
    return replace(plot, size="wide")


def groups_plot(
    follow_up: FollowUp, timing: Timing, groups: Sequence[tuple[str, str, np.ndarray]]
) -> Plot:
    """Curves up to the horizon. Each group has a short name, a longer one, and a mask of rows."""
    canvas = _Canvas(follow_up, timing, timing.horizon)
    styles = [Style(at) for at in (0, 4, 1)[:: 1 if len(groups) > 2 else 2]]
    each = list(zip(groups, styles, strict=False))
    return canvas.plot(
        tr("What happened in each risk group"),
        tr("The further apart the curves, the better the model separates the patients."),
        [canvas.line(follow_up[rows], style, label) for (_, label, rows), style in each],
        [canvas.counts(follow_up[rows], style, name) for (name, _, rows), style in each],
    )

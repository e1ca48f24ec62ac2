"""Kaplan–Meier and cumulative-incidence curves, with the numbers at risk beneath."""

import math
from collections.abc import Sequence

import numpy as np

from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.data.timing import Timing
from clindesk.engine.survival.follow_up import COMPETING, EVENT, FollowUp
from clindesk.engine.survival.incidence import cumulative_incidence, incidence_band, numbers_at_risk
from clindesk.report.figures.shapes import (
    Axis,
    Band,
    Counts,
    Line,
    Mark,
    Plot,
    Rule,
    Style,
)
from clindesk.report.phrases import joined
from clindesk.tables.cleaning.derivations import TIME_UNITS
from clindesk.text import tr

_STEPS = 200  # even ones, so that a curve does not give away the day of anyone's event
_MOST_TICKS = 6
_BEYOND = 2  # horizons, after which a curve says little about the question


class _Canvas:
    """The times at which curves are drawn, and which way up."""

    def __init__(self, follow_up: FollowUp, timing: Timing, longest: float) -> None:
        self._timing, self._scale = timing, timing.scale
        self._rises = bool((follow_up.status == COMPETING).any())
        end = min(longest, max(_last_time(follow_up), timing.horizon))
        self._times = np.linspace(0, end, _STEPS + 1)
        step = _tick_step(end * self._scale, timing.shown_horizon)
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

    def counts(self, follow_up: FollowUp, style: Style, name: str) -> Counts:
        times = self._ticks / self._scale * (1 - 1e-12)
        return Counts(name, self._ticks, tuple(numbers_at_risk(follow_up, times).tolist()), style)

    def plot(
        self, title: str, caption: str, marks: Sequence[Mark], counts: Sequence[Counts]
    ) -> Plot:
        unit, time = self._timing.shown_unit, tr("Time")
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


def _tick_step(end: float, horizon: float) -> float:
    """A round one that lands on the horizon, so that its number at risk is given."""
    parts = (horizon / count for count in range(_MOST_TICKS, 1, -1))
    usual = (step for step in parts if float(f"{step:.1g}") == step or step in (2.5, 12, 15, 25))
    return next((step for step in usual if end / step <= _MOST_TICKS), horizon)


def _last_time(follow_up: FollowUp) -> float:
    """The last at which the rows at risk are not too few to describe."""
    return float(np.sort(follow_up.time)[-FEWEST_PATIENTS:][0])


def follow_up_plot(follow_up: FollowUp, timing: Timing, event: str, banded: bool) -> Plot:
    """Of all the rows. The band takes them to be independent."""
    canvas, style = _Canvas(follow_up, timing, _BEYOND * timing.horizon), Style(0)
    competes = (follow_up.status == COMPETING).any()
    marks: list[Mark] = [canvas.band(follow_up, style)] if banded else []
    marks.append(canvas.line(follow_up, style, event if competes else ""))
    if competes:
        marks.append(canvas.line(follow_up, Style(1), tr("Competing event"), COMPETING))
    horizon = tr("Horizon: {time}", time=timing.horizon_text)
    marks.append(Rule(timing.horizon * timing.scale, vertical=True, label=horizon))
    return canvas.plot(
        tr("Time to {event}", event=event),
        tr("The band is a 95% interval.") if banded else "",
        marks,
        [canvas.counts(follow_up, style, tr("All"))],
    )


def groups_plot(
    follow_up: FollowUp, timing: Timing, groups: Sequence[tuple[str, str, np.ndarray]]
) -> Plot:
    """Up to the horizon. Each group has a short name, a longer one, and a mask over the rows."""
    canvas = _Canvas(follow_up, timing, timing.horizon)
    styles = [Style(at) for at in (0, 4, 1)[:: 1 if len(groups) > 2 else 2]]
    each = list(zip(groups, styles, strict=False))
    return canvas.plot(
        tr("What happened in each risk group"),
        tr("The further apart the curves, the better the model separates the patients."),
        [canvas.line(follow_up[rows], style, label) for (_, label, rows), style in each],
        [canvas.counts(follow_up[rows], style, name) for (name, _, rows), style in each],
    )

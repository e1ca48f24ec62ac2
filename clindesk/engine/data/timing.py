"""What makes an outcome "the event by a horizon": the times, their unit and the horizon."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from clindesk.tables.cleaning.derivations import TIME_UNITS, TimeUnit
from clindesk.text import compact, tr
from clindesk.text.times import time_text


@dataclass(frozen=True)
class Timing:
    """How follow-up is timed. The outcome is then the status, and the class to detect the event."""

    column: str
    horizon: float  # in the column's own unit
    competing: tuple[str, ...] = ()  # statuses that rule the event out; any other is censored
    unit: TimeUnit | Literal[""] = ""  # the column's, if known
    also_at: tuple[float, ...] = ()  # further horizons, for Cox regression
    one_curve: bool = False  # of censoring, whatever the predictors, as in the runs of format 2

    @property
    def shown_unit(self) -> TimeUnit | Literal[""]:
        """Years or months, if the horizon is a whole number of them, as 1826 days is."""
        if not (self.unit and math.isfinite(self.horizon)):
            return self.unit
        days = self.horizon * TIME_UNITS[self.unit][1]
        years, months = days / 365.25, days / TIME_UNITS["months"][1]
        if abs(years - round(years)) < 0.001 * years:
            return "years"
        in_months = self.unit != "years" and abs(months - round(months)) < 1e-6 * months
        return "months" if in_months else self.unit

    @property
    def scale(self) -> float:
        """Turns the column's unit into `shown_unit`."""
        return self.scale_to(self.shown_unit)

    def scale_to(self, unit: TimeUnit | Literal[""]) -> float:
        """What turns the column's unit into that one; 1 if either is unknown."""
        return TIME_UNITS[self.unit][1] / TIME_UNITS[unit][1] if self.unit and unit else 1.0

    def length(self, time: float) -> str:
        """A time of the column, for a sentence."""
        rounded = float(f"{time * self.scale:.3g}")
        return time_text(rounded, self.shown_unit) if self.unit else compact(rounded, 7)

    @property
    def shown_horizon(self) -> float:
        """The horizon in `shown_unit`."""
        return self.horizon if self.shown_unit == self.unit else round(self.horizon * self.scale)

    @property
    def horizon_text(self) -> str:
        return time_text(self.shown_horizon, self.shown_unit)

    @property
    def horizons(self) -> tuple[float, ...]:
        """The main horizon and the further ones, rising."""
        return tuple(sorted({self.horizon, *self.also_at}))

    def at(self, horizon: float) -> "Timing":
        """This timing with that horizon alone."""
        return replace(self, horizon=horizon, also_at=())

    @property
    def own_horizon_text(self) -> str:
        """The horizon in the column's own unit."""
        return time_text(self.horizon, self.unit)

    def by(self, horizon: float, unit: TimeUnit | Literal[""]) -> "Timing":
        """This timing with a horizon that is given in another unit."""
        ratio = TIME_UNITS[unit][1] / TIME_UNITS[self.unit][1] if unit and self.unit else 1
        return replace(self, horizon=float(f"{horizon * ratio:.12g}"))


def by_horizon(text: str, timing: Timing | None) -> str:
    """The text followed by its horizon, such as "relapse by 5 years", or alone without one."""
    return tr("{event} by {horizon}", event=text, horizon=timing.horizon_text) if timing else text


def outcome_columns(outcome: str, timing: Timing | None) -> tuple[str, ...]:
    """The outcome's column, and that of any follow-up times."""
    return (outcome, timing.column) if timing else (outcome,)


def event_statuses(event: str, timing: Timing | None) -> tuple[str, ...]:
    """The event, and the statuses that compete with it."""
    return (event, *timing.competing) if timing else (event,)

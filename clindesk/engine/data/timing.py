"""What makes an outcome "the event by a horizon": the times, their unit and the horizon."""

from dataclasses import dataclass
from typing import Literal

from clindesk.tables.cleaning.derivations import TIME_UNITS, TimeUnit
from clindesk.text import compact, mark, tr

_ONE = {
    "hours": mark("1 hour"),
    "days": mark("1 day"),
    "weeks": mark("1 week"),
    "months": mark("1 month"),
    "years": mark("1 year"),
}


@dataclass(frozen=True)
class Timing:
    """The outcome column is then the status, and the class to detect is the event."""

    column: str
    horizon: float  # in the column's own unit
    competing: tuple[str, ...] = ()  # statuses that rule the event out; any other is censored
    unit: TimeUnit | Literal[""] = ""  # the column's, if known

    @property
    def shown_unit(self) -> TimeUnit | Literal[""]:
        """Years, if the horizon is a whole number of them, as 1826 days is."""
        years = self.horizon * TIME_UNITS[self.unit][1] / 365.25 if self.unit else 0
        return "years" if years and abs(years - round(years)) < 0.001 * years else self.unit

    @property
    def scale(self) -> float:
        """Turns the column's unit into `shown_unit`."""
        shown = self.shown_unit
        return TIME_UNITS[self.unit][1] / TIME_UNITS[shown][1] if self.unit and shown else 1.0

    def length(self, time: float) -> str:
        """A time of the column, for a sentence."""
        return time_text(float(f"{time * self.scale:.3g}"), self.shown_unit)

    @property
    def horizon_text(self) -> str:
        if self.shown_unit == self.unit:
            return time_text(self.horizon, self.unit)
        return time_text(round(self.horizon * self.scale), self.shown_unit)


def time_text(time: float, unit: TimeUnit | Literal[""]) -> str:
    if not unit:
        return tr("time {time}", time=compact(time, 7))
    return tr(_ONE[unit]) if time == 1 else f"{compact(time, 7)} {tr(TIME_UNITS[unit][0])}"

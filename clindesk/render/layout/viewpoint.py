"""What the user has chosen to see of a plot: which curves, and which stretch of each axis."""

from dataclasses import dataclass, replace

import numpy as np

from clindesk.render.layout.scales import limits
from clindesk.report.figures.shapes import Axis, Mark, Plot, Zone

Stretch = tuple[float, float]  # shares of a whole axis, from its low end
WHOLE: Stretch = (0.0, 1.0)
_NARROWEST = 0.002


@dataclass(frozen=True)
class Viewpoint:
    hidden: frozenset[str] = frozenset()  # labels in the legend
    x: Stretch = WHOLE
    y: Stretch = WHOLE

    @property
    def zoomed(self) -> bool:
        return (self.x, self.y) != (WHOLE, WHOLE)

    def toggled(self, label: str) -> "Viewpoint":
        return replace(self, hidden=self.hidden ^ {label})

    def framed(self, plot: Plot, x: Stretch, y: Stretch) -> "Viewpoint":
        """This view moved to these shares of what is in sight, but never beyond the whole plot."""
        return replace(
            self,
            x=WHOLE if plot.x.names else _within(self.x, x),
            y=WHOLE if plot.y.names else _within(self.y, y),
        )

    def carried(self, plot: Plot, twin: Plot) -> "Viewpoint":
        """This view of `plot`, for the same plot in another language."""
        labels = ([m.label for m in one.marks if not isinstance(m, Zone)] for one in (plot, twin))
        pairs = zip(*labels, strict=False)
        return replace(self, hidden=frozenset(new for old, new in pairs if old in self.hidden))

    def applied(self, plot: Plot) -> Plot:
        """The plot as it is seen. Hiding a curve does not move the axes."""
        if self == Viewpoint():
            return plot
        x, y = _cut(plot, False, self.x), _cut(plot, True, self.y)
        return replace(plot, x=x, y=y, marks=self._shown(plot.marks))

    def _shown(self, marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
        """The marks in sight. One with no label goes with the curve whose colour it has."""
        named = [mark for mark in marks if not isinstance(mark, Zone) and mark.label]
        gone = {mark.style.index for mark in named if mark.label in self.hidden} - {None}
        gone -= {mark.style.index for mark in named if mark.label not in self.hidden}
        return tuple(
            mark
            for mark in marks
            if isinstance(mark, Zone)
            or (mark.label not in self.hidden and mark.style.index not in gone)
        )


def _within(seen: Stretch, part: Stretch) -> Stretch:
    length = min(max((seen[1] - seen[0]) * (part[1] - part[0]), _NARROWEST), 1)
    if length > 0.999:
        return WHOLE
    middle = seen[0] + (seen[1] - seen[0]) * sum(part) / 2
    start = min(max(middle - length / 2, 0), 1 - length)
    return start, start + length


def _cut(plot: Plot, vertical: bool, stretch: Stretch) -> Axis:
    axis = plot.y if vertical else plot.x
    if axis.names:
        return axis
    ends = np.interp(stretch, WHOLE, limits(plot, vertical))
    low, high = (10**ends if axis.log else ends).tolist()
    return replace(axis, low=low, high=high, ticks=axis.ticks if stretch == WHOLE else ())

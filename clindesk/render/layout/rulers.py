"""A ruler's ticks and figures. No figure is dropped: one with no room goes to another tier."""

import numpy as np

from clindesk.render.layout.drawing import CENTRE, Drawing, Look, segments
from clindesk.render.layout.fonts import text_width, wrap
from clindesk.render.layout.marks import Frame
from clindesk.render.layout.scales import Scale
from clindesk.report.figures.shapes import Ruler

_TICK, _APART = 4, 5


class RulerLayout:
    """Lays out a ruler's labels in tiers, even above the line and odd below, ever further off."""

    def __init__(self, ruler: Ruler, x: Scale, look: Look, width: float) -> None:
        self.ruler, self._size = ruler, look.size - 1
        self._line = 1.2 * self._size
        self._ends = left, right = x.pixels[0], x.pixels[-1]
        self._placed: list[tuple[float, float, int, str]] = []  # tick, middle, tier, text
        edges: list[float] = []  # how far each tier is filled
        for at, text in sorted(zip(x(ruler.at).tolist(), ruler.texts, strict=True)):
            if left <= at <= right:
                text, *rest = wrap(text, (right - left) / 2, self._size)
                text += "…" * bool(rest)
                half = text_width(text, self._size) / 2
                middle = min(max(at, left + half), width - half)
                free = (tier for tier, edge in enumerate(edges) if edge <= middle - half)
                tier = next(free, len(edges))
                edges[tier : tier + 1] = [middle + half + _APART]
                self._placed.append((at, middle, tier, text))
        self._above = _TICK + self._line * max(1, (len(edges) + 1) // 2)
        self._below = _TICK + self._line * (len(edges) // 2)
        self.height = self._above + self._below + 0.7 * look.size

    def level(self, frame: Frame) -> float:
        """Where its line lies."""
        return float(frame.y([self.ruler.row])[0]) + (self._above - self._below) / 2

    def _guide(self, drawing: Drawing, frame: Frame) -> None:
        if self.ruler.guides and self._placed:
            at = np.array([tick for tick, *_ in self._placed])
            foot = frame.down([self.ruler.row + self.ruler.guides + 0.5])[0]
            ends = np.full(len(at), self.level(frame)), np.full(len(at), foot)
            drawing.stroke(*segments(at, ends[0], at, ends[1]), frame.look.theme.hairline, 0.7)

    def draw(self, drawing: Drawing, frame: Frame) -> None:
        ruler, theme, y = self.ruler, frame.look.theme, self.level(frame)
        colour = theme.ink if ruler.style.index is None else theme.colour(ruler.style)
        self._guide(drawing, frame)
        if len(ruler.at):
            drawing.stroke(frame.across([min(ruler.at), max(ruler.at)]), [y, y], colour, 1.2)
        for at in frame.x(ruler.minor).tolist():
            if self._ends[0] <= at <= self._ends[1]:
                drawing.stroke([at, at], [y, y - _TICK / 2 - 0.5], colour, 0.6)
        for at, middle, tier, text in self._placed:
            reach = _TICK + tier // 2 * self._line
            drawing.stroke([at, at], [y, y + (reach if tier % 2 else -reach)], colour, 0.9)
            top = y + reach - 2 if tier % 2 else y - reach - self._line - 2
            drawing.write([text], middle, top, self._size, theme.ink, CENTRE)

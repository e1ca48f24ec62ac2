"""Colours, dashes and symbols, for paper and for light and dark screens."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from PySide6.QtGui import QColor, QPalette

from clindesk.report.figures.shapes import Style
from clindesk.text import Severity


class SeriesStyle(NamedTuple):
    on_light: str
    on_dark: str
    dash: tuple[float, ...]  # in line widths; empty is solid
    symbol: str


# Hues after Okabe and Ito, and Paul Tol, adjusted to a contrast of 3:1 or more.
PALETTE = (
    SeriesStyle("#0072b2", "#4fa8ec", (), "circle"),
    SeriesStyle("#d55e00", "#ff8a3d", (5, 1.5), "square"),
    SeriesStyle("#009470", "#2fcfa0", (1.2, 1.2), "up"),
    SeriesStyle("#c0609c", "#eda0cb", (5, 1.3, 1.2, 1.3), "diamond"),
    SeriesStyle("#b58500", "#f0d442", (2.6, 1.4), "down"),
    SeriesStyle("#332288", "#9f92ff", (10, 2), "plus"),
    SeriesStyle("#2f9ad4", "#a6e1ff", (5, 1.2, 1.2, 1.2, 1.2, 1.2), "cross"),
    SeriesStyle("#882255", "#e8638c", (8, 1.5, 3, 1.5), "pentagon"),
    SeriesStyle("#1a1a1a", "#f5f5f5", (16, 1.5), "star"),
    SeriesStyle("#7a5523", "#c9a26b", (1.2, 2.8), "left"),
    SeriesStyle("#11662e", "#9bd45a", (3.5, 3.5), "right"),
    SeriesStyle("#8e6fd8", "#d3bcff", (1.2, 1.2, 1.2, 4), "hourglass"),
    SeriesStyle("#00707a", "#5fe0e8", (7, 4), "bow tie"),
    SeriesStyle("#b3261e", "#ff9a90", (3, 1.2, 3, 4), "bar"),
    SeriesStyle("#6b7300", "#d4dc7a", (10, 1.5, 1.2, 1.5), "pillar"),
)
_REFERENCE = SeriesStyle("#767d86", "#9aa1aa", (4, 3), "circle")
_SEVERITIES = {
    "serious": ("#b3261e", "#ff9a90"),
    "warning": ("#8a5700", "#f2c14e"),
    "note": ("#1d5f99", "#8cc4f5"),
}


def series(style: Style) -> SeriesStyle:
    return _REFERENCE if style.index is None else PALETTE[style.index % len(PALETTE)]


def blend(under: QColor, over: QColor, share: float) -> QColor:
    """`under` with that share of `over` mixed in."""
    return QColor(
        round(under.red() + share * (over.red() - under.red())),
        round(under.green() + share * (over.green() - under.green())),
        round(under.blue() + share * (over.blue() - under.blue())),
    )


def translucent(colour: QColor, opacity: float) -> QColor:
    """The same colour, at an opacity from 0 to 1."""
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


@dataclass(frozen=True)
class Theme:
    """Every colour in use, derived from those of the background and the text."""

    paper: QColor
    ink: QColor

    @classmethod
    def of(cls, palette: QPalette) -> "Theme":
        active, role = QPalette.ColorGroup.Active, QPalette.ColorRole
        return cls(
            QColor(palette.color(active, role.Base)), QColor(palette.color(active, role.Text))
        )

    @cached_property
    def dark(self) -> bool:
        return self.paper.lightness() < self.ink.lightness()

    @cached_property
    def muted(self) -> QColor:
        return blend(self.paper, self.ink, 0.7)

    @cached_property
    def hairline(self) -> QColor:
        return blend(self.paper, self.ink, 0.12)

    @property
    def accent(self) -> QColor:
        return self.colour(Style(0))

    def colour(self, style: Style) -> QColor:
        chosen = series(style)
        return QColor(chosen.on_dark if self.dark else chosen.on_light)

    def fill(self, style: Style) -> QColor:
        """A bar's colour. Every other style is paler, so that classes differ in a grey print."""
        pale = style.index is not None and style.index % 2
        return translucent(self.colour(style), 0.26 if style.faint else 0.55 if pale else 0.85)

    def severity(self, severity: Severity) -> QColor:
        return QColor(_SEVERITIES[severity][self.dark])

    def tint(self, colour: QColor) -> QColor:
        """A background that hints at a colour and leaves text legible."""
        return blend(self.paper, colour, 0.13 if self.dark else 0.08)

    def shade(self, share: float) -> tuple[QColor, QColor]:
        """The fill of a matrix cell, and its text colour. No text reads well on a mid-blue."""
        deepest = QColor("#1f649c" if self.dark else "#74b4e8")
        fill = blend(self.paper, deepest, 0.08 + 0.92 * share)
        return fill, QColor("white") if self.dark else self.ink


PRINT = Theme(QColor("white"), QColor("#16191d"))

"""The shipped typeface, and the measuring and wrapping of text set in it. Sizes are pixels."""

import re
from functools import cache

from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF, QTextLayout

from clindesk.paths import RESOURCES

LEADING = 1.4  # the height of a line, in font sizes
_MEASURED_AT = 256


@cache
def register_fonts() -> str:
    """Make the typeface known to the running application, and return its family."""
    family, _, fallback = map(_register, ("OpenSans-Regular", "OpenSans-Bold", "DejaVuSans"))
    # For what Open Sans lacks, such as subscripts and arrows, whatever the computer has.
    QFont.insertSubstitution(family, fallback)
    return family


def _register(name: str) -> str:
    data = (RESOURCES / "fonts" / f"{name}.ttf").read_bytes()
    return QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFontFromData(data))[0]


def font(size: int, bold: bool = False) -> QFont:
    made = QFont(register_fonts())
    made.setPixelSize(size)
    made.setBold(bold)
    # Without hinting and kerning, a text is as wide as its letters on any device.
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    made.setKerning(False)
    # With a ligature, "final" could not be searched for in the PDF.
    made.setFeature(QFont.Tag("liga"), 0)
    return made


@cache
def can_draw(letter: str) -> bool:
    """Whether any font has it. Glyph 0 is the empty box."""
    layout = QTextLayout(letter, font(12))
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    return all(0 not in run.glyphIndexes() for run in layout.glyphRuns())


class _Advances(dict[str, float]):
    """Each letter's width at size 1. Plain numbers, so that threads can share them."""

    def __init__(self, bold: bool) -> None:
        self._bold = bold

    def __missing__(self, letter: str) -> float:
        metrics = QFontMetricsF(font(_MEASURED_AT, self._bold))
        self[letter] = metrics.horizontalAdvance(letter) / _MEASURED_AT
        return self[letter]


_ADVANCES = (_Advances(False), _Advances(True))


def _line_width(line: str, size: int, bold: bool) -> float:
    return size * sum(map(_ADVANCES[bold].__getitem__, line))


def text_width(text: str, size: int, bold: bool = False) -> float:
    """The width of the longest line."""
    return max(_line_width(line, size, bold) for line in text.split("\n"))


def word_width(text: str, size: int, bold: bool = False) -> float:
    """The width of the longest word."""
    return text_width(text.replace(" ", "\n"), size, bold)


def wrap(text: str, width: float, size: int, bold: bool = False) -> list[str]:
    """Lines no wider than `width`. A word is broken only if it would not fit a line of its own."""
    width += 0.01  # a text fits its own measured width, whatever the rounding
    lines = []
    for paragraph in text.replace("\t", " ").splitlines() or [""]:
        if _line_width(paragraph, size, bold) <= width:
            lines.append(paragraph)
            continue
        line, used = "", 0.0
        for piece in _pieces(paragraph, width, size, bold):
            if line and used + _line_width(piece.rstrip(" "), size, bold) > width:
                lines.append(line.rstrip(" "))
                line, used = "", 0.0
            line += piece
            used += _line_width(piece, size, bold)
        lines.append(line.rstrip(" "))
    return lines


def _pieces(paragraph: str, width: float, size: int, bold: bool) -> list[str]:
    pieces = []
    for word in re.findall(r" *[^ ]+ *", paragraph):
        fits = _line_width(word.rstrip(" "), size, bold) <= width
        pieces += [word] if fits else list(word)
    return pieces

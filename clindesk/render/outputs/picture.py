"""A figure as an image for a document or slide: titled, and on white whatever the theme."""

import math

from PySide6.QtGui import QImage, QPainter

from clindesk.render.layout.arrangement import is_half
from clindesk.render.layout.drawing import Drawing, Look, paint, stacked
from clindesk.render.layout.fonts import wrap
from clindesk.render.layout.matrix import matrix_drawings
from clindesk.render.layout.plot import plot_drawings
from clindesk.render.layout.theme import PRINT
from clindesk.render.layout.tree import class_legend, top_of
from clindesk.report.figures.shapes import Figure, Matrix, Plot

_LOOK = Look(PRINT, 12)
_MARGIN = 14
_MOST_PIXELS = 12e6
_LARGEST_TREE = (6000, 2000)  # beyond this, only the top levels stay legible in one image


def picture(figure: Figure) -> QImage:
    body, width = _body(figure)
    whole = Drawing()
    top = whole.write(wrap(figure.title, width, 14, bold=True), 0, 0, 14, PRINT.ink, bold=True)
    whole.place(body, 0, top + 8)
    across, down = width + 2 * _MARGIN, whole.height + 2 * _MARGIN
    scale = min(300 / 96, math.sqrt(_MOST_PIXELS / (across * down)))
    image = QImage(round(across * scale), round(down * scale), QImage.Format.Format_RGB32)
    image.fill(PRINT.paper)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(scale, scale)
        painter.translate(_MARGIN, _MARGIN)
        paint(painter, whole)
    per_metre = round(96 * scale / 0.0254)
    image.setDotsPerMeterX(per_metre)
    image.setDotsPerMeterY(per_metre)
    return image


def _body(figure: Figure) -> tuple[Drawing, float]:
    width: float = 460 if is_half(figure) else 720
    if isinstance(figure, Plot):
        return stacked(plot_drawings(figure, _LOOK, width)), width
    if isinstance(figure, Matrix):
        width = max(width, 200 + 44 * len(figure.x.names))
        return stacked(matrix_drawings(figure, _LOOK, width), 12), width
    diagram, body = top_of(figure, _LOOK, *_LARGEST_TREE), Drawing()
    width = max(diagram.width, 360)
    body.place(diagram.drawing(), (width - diagram.width) / 2, 0)
    return stacked([body, class_legend(figure, _LOOK, width)], 10), width

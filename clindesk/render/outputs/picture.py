"""A figure as a picture for a paper or a slide, on white whatever the theme."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from clindesk.render.layout.arrangement import is_half
from clindesk.render.layout.drawing import Drawing, Look, paint, stacked
from clindesk.render.layout.flow import flow_drawing
from clindesk.render.layout.fonts import register_fonts, wrap
from clindesk.render.layout.matrix import matrix_drawings
from clindesk.render.layout.plot import PlotLayout, plot_drawings
from clindesk.render.layout.theme import PRINT
from clindesk.render.layout.tree import class_legend, top_of
from clindesk.report.figures.shapes import Figure, Flow, Matrix, Plot, Tree

SINGLE_COLUMN, DOUBLE_COLUMN = 85, 175  # millimetres
PIXELS_PER_MM = 96 / 25.4

_SLIDE, _COLUMN = Look(PRINT, 12), Look(PRINT, 10)  # 9 and 7.5 points
_MARGIN = 4
_WIDEST_HALF = 460  # a squarish figure is enlarged beyond this, or its text would be lost in it
_TALLEST = 210 * PIXELS_PER_MM
_LARGEST_TREE = (6000, 2000)  # beyond this, only the top levels stay legible in one image
_TREE_SHRINKS_TO = 0.8  # which leaves 6-point text
_LINE_ART_DPI = 600
_MOST_PIXELS = 40e6
_NOT_XML = re.compile(
    rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]"
)  # Qt writes them as they are


@dataclass(frozen=True)
class Picture:
    """A drawing of this width, to be shown `scale` times as large as it was laid out."""

    title: str
    drawing: Drawing
    width: float
    scale: float = 1
    whole: bool = True  # not so for a tree that lacks its lower levels

    @property
    def size(self) -> QSizeF:
        """Its size with its margins, at 96 pixels to the inch."""
        return QSizeF(self.width + 2 * _MARGIN, self.drawing.height + 2 * _MARGIN) * self.scale

    def image(self, dpi: float) -> QImage:
        """The picture in pixels. A very large one gets fewer dots to the inch."""
        size = self.size
        zoom = min(dpi / 96, math.sqrt(_MOST_PIXELS / (size.width() * size.height())))
        image = QImage((size * zoom).toSize(), QImage.Format.Format_RGB32)
        image.fill(PRINT.paper)
        self.paint_on(image, zoom)
        image.setDotsPerMeterX(round(1000 * PIXELS_PER_MM * zoom))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def paint_on(self, device: QPaintDevice, zoom: float = 1) -> None:
        with QPainter(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(zoom * self.scale, zoom * self.scale)
            painter.translate(_MARGIN, _MARGIN)
            paint(painter, self.drawing)


def picture(figure: Figure, millimetres: float | None = None, titled: bool = True) -> Picture:
    """The figure at exactly this width, or else at whatever width suits it."""
    look = _SLIDE if millimetres is None else _COLUMN
    parts = _parts(figure, look, millimetres, math.inf)
    whole, size = Drawing(), look.size + 2
    if titled:
        lines = wrap(figure.title, parts[0].width, size, bold=True)
        whole.height = whole.write(lines, 0, 0, size, PRINT.ink, bold=True) + 8
    whole.place(stacked([part.drawing for part in parts], 12), 0, whole.height)
    return replace(parts[0], drawing=whole)


def page_pictures(figure: Figure, millimetres: float) -> list[Picture]:
    """The figure with no title, in several parts if it is taller than a page."""
    return _parts(figure, _COLUMN, millimetres, _TALLEST)


def _parts(figure: Figure, look: Look, millimetres: float | None, tallest: float) -> list[Picture]:
    room = None if millimetres is None else millimetres * PIXELS_PER_MM - 2 * _MARGIN
    width = min(room or _WIDEST_HALF, _WIDEST_HALF) if is_half(figure) else room or 720
    whole = True
    match figure:
        case Plot(size="half") if not figure.y.names:
            layout = PlotLayout(figure.for_journal(), look, width)
            drawings = [layout.drawing(layout.height_if_square)]
        case Plot():
            drawings = plot_drawings(figure.for_journal(), look, width, tallest)
        case Matrix():
            if room is None:
                width = max(width, 200 + 44 * len(figure.x.names))
            drawings = matrix_drawings(figure, look, width, tallest)
        case Flow():
            drawings = [flow_drawing(figure, look, width)]
        case Tree():
            limits = (room / _TREE_SHRINKS_TO, _TALLEST) if room else _LARGEST_TREE
            diagram, body = top_of(figure, look, *limits), Drawing()
            width, whole = max(diagram.width, room or 360), diagram.whole
            body.place(diagram.drawing(), (width - diagram.width) / 2, 0)
            drawings = [stacked([body, class_legend(figure, look, width)], 10)]
    scale = 1 if room is None else (room + 2 * _MARGIN) / (width + 2 * _MARGIN)
    return [Picture(figure.title, drawing, width, scale, whole) for drawing in drawings]


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer


def image_bytes(kind: bytes, picture: Picture, dpi: float = _LINE_ART_DPI) -> bytes:
    buffer = _buffer()
    writer = QImageWriter(buffer, kind)
    if kind == b"tiff":
        writer.setCompression(1)  # LZW, which loses nothing
    if not writer.write(picture.image(dpi)):
        raise RuntimeError(writer.errorString())
    return bytes(buffer.data().data())


def _pdf_bytes(picture: Picture) -> bytes:
    buffer = _buffer()
    writer = QPdfWriter(buffer)
    writer.setTitle(picture.title)
    writer.setResolution(96)
    points, exact = picture.size * 72 / 96, QPageSize.SizeMatchPolicy.ExactMatch
    writer.setPageSize(QPageSize(points, QPageSize.Unit.Point, "", exact))
    writer.setPageMargins(QMarginsF())
    picture.paint_on(writer)
    return bytes(buffer.data().data())


def _svg_bytes(picture: Picture) -> bytes:
    buffer, generator, size = _buffer(), QSvgGenerator(), picture.size
    generator.setOutputDevice(buffer)
    generator.setTitle(picture.title)
    generator.setResolution(96)
    generator.setSize(QSize(round(size.width()), round(size.height())))
    generator.setViewBox(QRectF(0, 0, size.width(), size.height()))
    picture.paint_on(generator)
    # The text stays editable. Arial is the narrower face, so nothing collides where it stands in.
    family = f'font-family="{register_fonts()}'.encode()
    return _NOT_XML.sub(b" ", buffer.data().data()).replace(family, family + b", Arial, sans-serif")


PICTURE_FORMATS: dict[str, Callable[[Picture], bytes]] = {
    ".png": partial(image_bytes, b"png"),
    ".tif": partial(image_bytes, b"tiff"),
    ".tiff": partial(image_bytes, b"tiff"),
    ".pdf": _pdf_bytes,
    ".svg": _svg_bytes,
}

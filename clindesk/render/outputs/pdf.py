"""A report as a PDF of vectors and searchable text. No widgets, so any thread may call it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from PySide6.QtCore import QBuffer, QCoreApplication, QIODevice, QLocale, QMarginsF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter
from PySide6.QtWidgets import QApplication

from clindesk import __version__
from clindesk.render.layout.drawing import RIGHT, Drawing, paint
from clindesk.render.layout.fonts import LEADING, wrap
from clindesk.render.layout.theme import PRINT
from clindesk.render.outputs.pages import Paginator
from clindesk.render.threads import take_short_turns
from clindesk.report.blocks import Report
from clindesk.text import tr

Paper = Literal["A4", "Letter"]

_DPI = 96
_SIDE, _TOP, _FOOT = 68, 60, 46  # margins, in pixels
_FOOTER_SIZE = 9
_MOST_PAGES = 8  # of a report that has parts to spare
_LETTER_COUNTRIES = {"US", "CA", "MX", "PR", "PH", "CL", "CO", "VE", "CR", "GT", "PA", "SV", "NI"}


def default_paper() -> Paper:
    """The size that is usual in the computer's country."""
    return "Letter" if QLocale.system().name().rpartition("_")[2] in _LETTER_COUNTRIES else "A4"


def ensure_application() -> QCoreApplication:
    """The running application, or a new one that needs no display and can still hold widgets."""
    return QApplication.instance() or QApplication(["clindesk", "-platform", "offscreen"])


def pdf_bytes(
    report: Report, paper: Paper = "A4", progress: Callable[[float], None] | None = None
) -> bytes:
    """The report as a PDF. `progress` hears of the share done, and may raise to cancel."""
    ensure_application()
    take_short_turns()
    tell = progress or (lambda share: None)
    size = QPageSize(QPageSize.PageSizeId[paper])
    sheet = size.sizePixels(_DPI)
    width = sheet.width() - 2 * _SIDE
    footer = wrap(report.footer, width - 110, _FOOTER_SIZE)
    footer_top = sheet.height() - _FOOT - len(footer) * _FOOTER_SIZE * LEADING
    paginator = Paginator(
        width, footer_top - 16 - _TOP, lambda share: tell(0.4 * share), compact=True
    )
    report = replace(report, sections=tuple(each for each in report.sections if not each.draft))
    pages = paginator.pages(*paginator.fitted(report, _MOST_PAGES))

    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(report.title)
    writer.setCreator(f"ClinDesk {__version__}")
    writer.setResolution(_DPI)
    writer.setPageSize(size)
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        for number, page in enumerate(pages, 1):
            tell(0.4 + 0.6 * (number - 1) / len(pages))
            if number > 1:
                writer.newPage()
            for top, drawing in page.drawings:
                _paint_at(painter, drawing, _TOP + top * page.scale, page.scale)
            _paint_at(painter, _footer(footer, number, len(pages), width), footer_top, 1)
    tell(1.0)
    return bytes(buffer.data().data())


def _paint_at(painter: QPainter, drawing: Drawing, top: float, scale: float) -> None:
    painter.resetTransform()
    painter.translate(_SIDE, top)
    painter.scale(scale, scale)
    paint(painter, drawing)


def _footer(lines: list[str], number: int, count: int, width: float) -> Drawing:
    drawing = Drawing()
    drawing.fill(0, -5, width, 0.6, PRINT.hairline)
    drawing.write(lines, 0, 0, _FOOTER_SIZE, PRINT.muted)
    page = tr("Page {number} of {count}", number=number, count=count)
    drawing.write([page], width, 0, _FOOTER_SIZE, PRINT.muted, RIGHT)
    return drawing

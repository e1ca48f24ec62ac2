"""A report as a PDF of vectors and searchable text. No widgets, so any thread may call it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from PySide6.QtCore import QBuffer, QCoreApplication, QIODevice, QLocale, QMarginsF
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter
from PySide6.QtWidgets import QApplication

from clindesk import __version__
from clindesk.render.layout.drawing import RIGHT, Drawing, paint
from clindesk.render.layout.fonts import LEADING, wrap
from clindesk.render.layout.theme import PRINT
from clindesk.render.outputs.strips import Strip, Typesetter
from clindesk.render.threads import take_short_turns
from clindesk.report.blocks import Grid, Pages, Report, Section
from clindesk.text import tr

Paper = Literal["A4", "Letter"]

_DPI = 96
_SIDE, _TOP, _FOOT = 68, 60, 46  # margins, in pixels
_FOOTER_SIZE = 9
_LAST_LINES = 4  # stay together, so that the last page never holds just one
_FIRST_PAGE_SCALES = (1.0, 0.95, 0.9, 0.86, 0.82)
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
    pages = _pages(report, width, footer_top - 16 - _TOP, lambda share: tell(0.4 * share))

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


@dataclass
class _Page:
    scale: float = 1
    used: float = 0
    drawings: list[tuple[float, Drawing]] = field(default_factory=list)

    def add(self, strip: Strip) -> None:
        if self.drawings:
            self.used += strip.before
        elif strip.header:
            self.add(Strip(strip.header))
        self.drawings.append((self.used, strip.drawing))
        self.used += strip.drawing.height


def _pages(
    report: Report, width: float, height: float, tell: Callable[[float], None]
) -> list[_Page]:
    """The pages, laid out until settled: page numbers in tables can move the pages they name."""
    starts: dict[str, int] = {}
    typeset: dict[int, list[Strip]] = {}
    report = replace(report, sections=tuple(each for each in report.sections if not each.draft))
    rounds = 4 if any(map(_names_pages, report.sections)) else 1
    done = 0.0
    for _ in range(rounds):
        pages, alone = _opening(report, width, height, starts)
        found = {section.key: 1 for section in report.sections[:1]}
        setter = Typesetter(width, height, starts)
        for index, section in enumerate(report.sections[1:], 1):
            if index not in typeset or _names_pages(section):
                typeset[index] = setter.section_title(section.title)
                for strips in setter.blocks(section.blocks):
                    done = max(done, index / len(report.sections))
                    tell(done)
                    typeset[index] += strips
                for strip in (
                    typeset[index][-_LAST_LINES:] if section is report.sections[-1] else ()
                ):
                    strip.keep = True
            if section.blocks:
                pages += [_Page()] if alone else []
                alone = False
                found.setdefault(section.key, _flow(typeset[index], pages, height))
        if found == starts:
            break
        starts = found
    return pages


def _names_pages(section: Section) -> bool:
    grids = (block for block in section.blocks if isinstance(block, Grid))
    return any(isinstance(cell, Pages) for grid in grids for row in grid.rows for cell in row)


def _opening(
    report: Report, width: float, height: float, starts: Mapping[str, int]
) -> tuple[list[_Page], bool]:
    """The title and first section, and whether they could be fitted to one page."""

    def typeset(scale: float) -> list[Strip]:
        setter = Typesetter(width / scale, height / scale, starts)
        strips = setter.masthead(report)
        for section in report.sections[:1]:
            title = setter.section_title(section.title)
            for strip in title[:1]:
                strip.before = 10
            strips += title + [strip for part in setter.blocks(section.blocks) for strip in part]
        return strips

    for scale in _FIRST_PAGE_SCALES:
        page = _Page(scale)
        for strip in typeset(scale):
            page.add(strip)
        if page.used * scale <= height:
            return [page], True
    pages = [_Page()]
    _flow(typeset(1), pages, height)
    return pages, False


def _flow(strips: Sequence[Strip], pages: list[_Page], height: float) -> int:
    """Add strips to the last page and to new ones; return the page on which they start."""
    start = 0
    for group in _groups(strips):
        need = sum(strip.before + strip.drawing.height for strip in group)
        if pages[-1].drawings and need <= height < pages[-1].used + need:
            pages.append(_Page())
        for strip in group:
            if pages[-1].drawings and pages[-1].used + strip.before + strip.drawing.height > height:
                pages.append(_Page())
            pages[-1].add(strip)
            start = start or len(pages)
    return start or len(pages)


def _groups(strips: Sequence[Strip]) -> Iterator[Sequence[Strip]]:
    """The runs of strips that stay together."""
    start = 0
    for end, strip in enumerate(strips, 1):
        if not strip.keep or end == len(strips):
            yield strips[start:end]
            start = end

"""A report's strips dealt onto pages, and onto few enough of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from clindesk.render.layout.drawing import Drawing
from clindesk.render.outputs.strips import Strip, Typesetter
from clindesk.report.blocks import Grid, Pages, Report, Section

_LAST_LINES = 4  # stay together, so that the last page never holds just one
_FIRST_PAGE_SCALES = (1.0, 0.95, 0.9, 0.86, 0.82)
_SMALLER = 0.92  # which leaves text of over 8 points


@dataclass
class Page:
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


class Paginator:
    """Lays out one report, or versions of it, in a text area of that size."""

    def __init__(
        self, width: float, height: float, tell: Callable[[float], None], compact: bool
    ) -> None:
        """`tell` hears of the share done. Only if `compact` are tables folded, or type reduced."""
        self._compact = compact
        self._width, self._height, self._tell, self._done = width, height, tell, 0.0
        self._typeset: dict[tuple[Section, float], list[Strip]] = {}
        self._first: tuple[list[Page], bool] | None = None

    def fitted(self, report: Report, most: int, fullness: float = 1) -> tuple[Report, float]:
        """The fullest version within so many pages, so full on average, or else the shortest.

        With it comes the scale of its type.
        """

        def fits(left_out: Sequence[int], scale: float) -> bool:
            pages = self.pages(report.without(left_out), scale)
            filled = sum(page.used * page.scale for page in pages) / self._height
            return len(pages) <= most and filled <= most * fullness

        if not report.spare or fits((), 1):
            return report, 1
        left_out, scale = [at for at, part in enumerate(report.spare) if part.repeats], 1.0
        if not fits(left_out, scale):
            left_out, scale = list(range(len(report.spare))), _SMALLER if self._compact else 1
        for at in reversed(left_out):
            if fits(fewer := [other for other in left_out if other != at], scale):
                left_out = fewer
        return report.without(left_out), scale

    def pages(self, report: Report, scale: float) -> list[Page]:
        """The pages, laid out until settled: page numbers in tables can move the pages named."""
        starts: dict[str, int] = {}
        for _ in range(4 if any(map(_names_pages, report.sections)) else 1):
            if self._first is None or starts:
                self._first = self._opening(report, starts)
            opening, alone = self._first
            pages = [replace(page, drawings=list(page.drawings)) for page in opening]
            found = {section.key: 1 for section in report.sections[:1]}
            for index, section in enumerate(report.sections[1:], 1):
                strips = self._strips(section, scale, starts, index / len(report.sections))
                for strip in strips[-_LAST_LINES:] if section is report.sections[-1] else ():
                    strip.keep = True
                if section.blocks:
                    pages += [Page(scale)] if alone or pages[-1].scale != scale else []
                    alone = False
                    found.setdefault(section.key, _flow(strips, pages, self._height / scale))
            if found == starts:
                break
            starts = found
        return pages

    def _strips(
        self, section: Section, scale: float, starts: Mapping[str, int], share: float
    ) -> list[Strip]:
        if (section, scale) not in self._typeset or _names_pages(section):
            setter = Typesetter(self._width / scale, self._height / scale, starts, self._compact)
            strips = self._typeset[section, scale] = setter.section_title(section.title)
            self._done = max(self._done, share)
            for more in setter.blocks(section.blocks):
                self._tell(self._done)
                strips += more
        return self._typeset[section, scale]

    def _opening(self, report: Report, starts: Mapping[str, int]) -> tuple[list[Page], bool]:
        """The title and first section, and whether they could be fitted to one page."""

        def typeset(scale: float) -> list[Strip]:
            setter = Typesetter(self._width / scale, self._height / scale, starts)
            strips = setter.masthead(report)
            for section in report.sections[:1]:
                title = setter.section_title(section.title)
                for strip in title[:1]:
                    strip.before = 10
                strips += title + [one for part in setter.blocks(section.blocks) for one in part]
            return strips

        for scale in _FIRST_PAGE_SCALES:
            page = Page(scale)
            for strip in typeset(scale):
                page.add(strip)
            if page.used * scale <= self._height:
                return [page], True
        pages = [Page()]
        _flow(typeset(1), pages, self._height)
        return pages, False


def _names_pages(section: Section) -> bool:
    grids = (block for block in section.blocks if isinstance(block, Grid))
    return any(isinstance(cell, Pages) for grid in grids for row in grid.rows for cell in row)


def _flow(strips: Sequence[Strip], pages: list[Page], height: float) -> int:
    """Add strips to the last page and to new ones; return the page on which they start."""
    start = 0
    for group in _groups(strips):
        need = sum(strip.before + strip.drawing.height for strip in group)
        if pages[-1].drawings and need <= height < pages[-1].used + need:
            pages.append(Page(pages[-1].scale))
        for strip in group:
            if pages[-1].drawings and pages[-1].used + strip.before + strip.drawing.height > height:
                pages.append(Page(pages[-1].scale))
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

"""A report, or one table, as a Word document to edit. No widgets, so any thread may call it."""

import io
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Mm, Pt
from docx.table import _Cell
from docx.text.paragraph import Paragraph as WordParagraph

from clindesk.render.layout.arrangement import is_half, paired
from clindesk.render.layout.drawing import Look
from clindesk.render.layout.grid import Columns, cell_texts, side_by_side
from clindesk.render.layout.theme import PRINT
from clindesk.render.outputs import word_styles as styles
from clindesk.render.outputs.pages import Paginator
from clindesk.render.outputs.pdf import Paper, ensure_application
from clindesk.render.outputs.picture import (
    PIXELS_PER_MM,
    SINGLE_COLUMN,
    Picture,
    image_bytes,
    page_pictures,
    picture,
)
from clindesk.render.outputs.strips import introduces_figure
from clindesk.render.outputs.word_styles import add_field, element
from clindesk.render.threads import take_short_turns
from clindesk.report.blocks import Block, Bullets, Caution, Grid, Heading, Pages, Paragraph, Report
from clindesk.report.figures.shapes import Figure, Node, Tree
from clindesk.text import tr
from clindesk.text.messages import severity_name

_DPI = 300
_TABLE = Look(PRINT, 11)  # measures the columns; Arial at 8 points is a little narrower
_KEPT_TOGETHER = 15  # a table of up to so many rows stays on one page
# Word breaks its own pages. A report is measured as the PDF would set it, with room for its gaps.
_MOST_PAGES, _FULLNESS = 12, 0.875
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def docx_bytes(
    report: Report, paper: Paper = "A4", progress: Callable[[float], None] | None = None
) -> bytes:
    """The report as a Word file. `progress` hears of the share done, and may raise to cancel."""
    writer = _Writer(report.title, paper, {each.key: each.title for each in report.sections})
    tell = progress or (lambda share: None)
    width, height = (side * PIXELS_PER_MM for side in writer.text_size)
    paginator = Paginator(width, height, lambda share: tell(0.2 * share), compact=False)
    report, _ = paginator.fitted(report, _MOST_PAGES, _FULLNESS)
    writer.footer(report.footer)
    writer.text(report.title, "Title")
    writer.text(report.byline, "Subtitle")
    done, total = 0, sum(len(section.blocks) for section in report.sections)
    for section in report.sections:
        if section.blocks and section.title:
            writer.text(section.title, "Heading 1")
        for row in paired(section.blocks):
            block, *beside = (section.blocks[at] for at in row)
            if isinstance(block, Grid) and not block.title:  # it needs a numbered caption
                block = replace(block, title=section.title)
            writer.block(block, *beside, keep=introduces_figure(section.blocks, row[0]))
            done += len(row)
            tell(0.2 + 0.8 * done / total)
    return writer.saved()


def table_docx_bytes(grid: Grid, paper: Paper = "A4") -> bytes:
    writer = _Writer(grid.title, paper, {})
    writer.block(grid)
    return writer.saved()


def _clean(text: str) -> str:
    return _NOT_XML.sub(" ", text)


def _add_picture(paragraph: WordParagraph, part: Picture, millimetres: float) -> None:
    content = io.BytesIO(image_bytes(b"png", part, _DPI))
    shape = paragraph.add_run().add_picture(content, Mm(millimetres))
    shape._inline.attrib.update({"distL": "0", "distR": "0"})  # or two would not fit a line
    shape._inline.docPr.set("descr", _clean(part.title))


class _Writer:
    def __init__(self, title: str, paper: Paper, section_titles: Mapping[str, str]) -> None:
        ensure_application()
        take_short_turns()
        self._document, self._width = styles.new_document(_clean(title), paper)
        self.text_size = self._width, styles.text_height(self._document)  # in millimetres
        # Looking a style up by name takes python-docx longer than writing the paragraph.
        self._style_ids = {style.name: style.style_id for style in self._document.styles}
        self._section_titles = section_titles
        self._numbered: Counter[str] = Counter()

    def saved(self) -> bytes:
        for paragraph in self._document.paragraphs[-2:-1]:  # no last page of a single line
            paragraph.paragraph_format.keep_with_next = True
        output = io.BytesIO()
        self._document.save(output)
        return output.getvalue()

    def footer(self, text: str) -> None:
        footer = self._document.sections[0].footer
        footer.paragraphs[0].text = _clean(text)
        number = footer.add_paragraph(style="Footer")
        number.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        add_field(number, "PAGE", "1")

    def text(self, text: str, style: str) -> WordParagraph:
        return self._fill(self._document.add_paragraph(), text, style)

    def _fill(self, paragraph: WordParagraph, text: str, style: str) -> WordParagraph:
        paragraph._p.style = self._style_ids[style]
        if text:
            paragraph.add_run(_clean(text))
        return paragraph

    def block(self, block: Block, *beside: Block, keep: bool = False) -> None:
        """Adds a block, with any figure `beside` it. A paragraph may `keep` with the next one."""
        match block:
            case Heading():
                self.text(block.text, "Heading 2")
            case Paragraph():
                plain = styles.NOTE if block.small else "Body Text"
                paragraph = self.text(block.text, styles.LEAD if block.lead else plain)
                paragraph.paragraph_format.keep_with_next = keep or None
            case Bullets():
                for item in block.items:
                    self.text(item, "List Bullet")
            case Caution():
                paragraph = self.text("", styles.caution_style(block.severity))
                paragraph.add_run(f"{severity_name(block.severity)}: ").bold = True
                paragraph.add_run(_clean(block.text))
            case Grid():
                self._grid(block)
            case _ if beside and isinstance(beside[0], Figure):
                self._pair(block, beside[0])
            case _:
                self._figure(block)

    def _caption(self, label: str, title: str) -> WordParagraph:
        """Adds a caption, numbered by a field as Word's own are, so that it can be referred to."""
        self._numbered[label] += 1
        paragraph = self.text(f"{label} ", "Caption")
        add_field(paragraph, rf"SEQ {label} \* ARABIC", str(self._numbered[label]))
        paragraph.add_run(_clean(f". {title}"))
        return paragraph

    def _figure(self, figure: Figure) -> None:
        width = SINGLE_COLUMN if is_half(figure) else self._width
        parts = page_pictures(figure, width)
        for part in parts:
            _add_picture(self.text("", styles.FIGURE), part, width)
        self._legend(figure.title, figure.caption)
        if isinstance(figure, Tree) and not parts[0].whole:
            self.text(tr("The whole tree, as an outline:"), "Body Text")
            self._outline(figure.root, 0)

    def _pair(self, left: Figure, right: Figure) -> None:
        """Adds two pictures on one line, level at their tops, each with its own caption."""
        width, line = min(SINGLE_COLUMN, (self._width - 2) / 2), self.text("", styles.FIGURE)
        parts = [picture(figure, width, titled=False) for figure in (left, right)]
        height = max(part.drawing.height for part in parts)
        for part in parts:
            part.drawing.height = height
            _add_picture(line, part, width)
        self._legend(tr("{title} (left)", title=left.title), left.caption, keep=True)
        self._legend(tr("{title} (right)", title=right.title), right.caption)

    def _legend(self, title: str, note: str, keep: bool = False) -> None:
        caption = self._caption(tr("Figure"), title)
        caption.paragraph_format.space_before = Pt(2)
        caption.paragraph_format.keep_with_next = keep or bool(note)
        if note:
            self.text(note, styles.NOTE).paragraph_format.keep_with_next = keep or None

    def _outline(self, node: Node, depth: int) -> None:
        branch = node.branch and f"{node.branch}: "
        paragraph = self.text(branch + " · ".join(node.lines), styles.CELL)
        paragraph.paragraph_format.left_indent = Mm(min(4 * depth, self._width / 2))
        for child in node.children:
            self._outline(child, depth + 1)

    def _grid(self, grid: Grid) -> None:
        rows = cell_texts(grid, self._section_titles)
        columns = Columns(grid, rows, _TABLE)
        room, wide = (width * PIXELS_PER_MM for width in self.text_size)
        turned = False
        if not columns.fits(room):
            columns = side_by_side(grid, rows, _TABLE, wide, _TABLE.size)
            turned = columns.fits(wide)
        if turned:
            styles.turn_page(self._document)
            room = wide
        for column, cell in enumerate(grid.rows[0] if grid.rows else ()):
            if isinstance(cell, Pages):  # pages move as the document is edited
                columns.header[column] = tr("Section")
        if grid.title:
            self._caption(tr("Table"), grid.title)
        for index, part in enumerate(columns.parts(room) if columns.header else ()):
            if index:
                further = self.text(tr("Further columns"), styles.NOTE)
                further.paragraph_format.keep_with_next = True
            self._table(columns, part, rows, room)
        self.text(grid.caption, styles.NOTE)  # even if empty: Word joins tables that touch
        if turned:
            styles.turn_page(self._document)

    def _table(
        self,
        columns: Columns,
        part: list[int],
        rows: Sequence[Sequence[str]],
        room: float,
    ) -> None:
        headed = any(columns.header)
        lines = [columns.header, *rows] if headed else rows
        table = self._document.add_table(0, len(part), styles.TABLE)
        table.autofit = False
        widths = columns.widths(part, room)
        for column, pixels in zip(table.columns, widths, strict=True):
            column.width = Mm(pixels / PIXELS_PER_MM)
        for number, texts in enumerate(lines):
            row, head = table.add_row(), headed and not number
            properties = row._tr.get_or_add_trPr()
            properties.extend(map(element, ("cantSplit", "tblHeader") if head else ("cantSplit",)))
            keep = head or number == len(lines) - 1 or len(lines) <= _KEPT_TOGETHER
            shown = [texts[column] for column in part] if head else columns.row(texts, part, widths)
            for column, cell, text in zip(part, row.cells, shown, strict=True):
                self._cell(cell, text, head, columns.words[column], keep)

    def _cell(self, cell: _Cell, text: str, head: bool, words: bool, keep: bool) -> None:
        paragraph = self._fill(cell.paragraphs[0], text, styles.HEAD if head else styles.CELL)
        if not words:
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        if keep:
            paragraph.paragraph_format.keep_with_next = True
        if head:
            under = element("bottom", val="single", sz="4")
            properties = cell._tc.get_or_add_tcPr()
            properties.extend([element("tcBorders", under), element("vAlign", val="bottom")])

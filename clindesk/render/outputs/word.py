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

from clindesk.render.layout.arrangement import is_half
from clindesk.render.layout.drawing import Look
from clindesk.render.layout.grid import Columns, cell_texts, side_by_side
from clindesk.render.layout.theme import PRINT
from clindesk.render.outputs import word_styles as styles
from clindesk.render.outputs.pdf import Paper, ensure_application
from clindesk.render.outputs.picture import PIXELS_PER_MM, SINGLE_COLUMN, image_bytes, page_pictures
from clindesk.render.outputs.word_styles import add_field, element
from clindesk.render.threads import take_short_turns
from clindesk.report.blocks import Block, Bullets, Caution, Grid, Heading, Pages, Paragraph, Report
from clindesk.report.figures.shapes import Figure, Node, Tree
from clindesk.text import tr
from clindesk.text.messages import severity_name

_DPI = 300
_TABLE = Look(PRINT, 11)  # measures the columns; Arial at 8 points is a little narrower
_KEPT_TOGETHER = 25  # a table of up to so many rows stays on one page
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def docx_bytes(
    report: Report, paper: Paper = "A4", progress: Callable[[float], None] | None = None
) -> bytes:
    """The report as a Word file. `progress` hears of the share done, and may raise to cancel."""
    writer = _Writer(report.title, paper, {each.key: each.title for each in report.sections})
    writer.footer(report.footer)
    writer.text(report.title, "Title")
    writer.text(report.byline, "Subtitle")
    done, total = 0, sum(len(section.blocks) for section in report.sections)
    for section in report.sections:
        if section.blocks and section.title:
            writer.text(section.title, "Heading 1")
        for block in section.blocks:
            if isinstance(block, Grid) and not block.title:  # it needs a numbered caption
                block = replace(block, title=section.title)
            writer.block(block)
            done += 1
            if progress:
                progress(done / total)
    return writer.saved()


def table_docx_bytes(grid: Grid, paper: Paper = "A4") -> bytes:
    writer = _Writer(grid.title, paper, {})
    writer.block(grid)
    return writer.saved()


def _clean(text: str) -> str:
    return _NOT_XML.sub(" ", text)


class _Writer:
    def __init__(self, title: str, paper: Paper, section_titles: Mapping[str, str]) -> None:
        ensure_application()
        take_short_turns()
        self._document, self._width = styles.new_document(_clean(title), paper)
        self._width_on_its_side = styles.text_height(self._document)
        # Looking a style up by name takes python-docx longer than writing the paragraph.
        self._style_ids = {style.name: style.style_id for style in self._document.styles}
        self._section_titles = section_titles
        self._numbered: Counter[str] = Counter()

    def saved(self) -> bytes:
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

    def block(self, block: Block) -> None:
        match block:
            case Heading():
                self.text(block.text, "Heading 2")
            case Paragraph():
                plain = styles.NOTE if block.small else "Body Text"
                self.text(block.text, styles.LEAD if block.lead else plain)
            case Bullets():
                for item in block.items:
                    self.text(item, "List Bullet")
            case Caution():
                paragraph = self.text("", styles.caution_style(block.severity))
                paragraph.add_run(f"{severity_name(block.severity)}: ").bold = True
                paragraph.add_run(_clean(block.text))
            case Grid():
                self._grid(block)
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
            run = self.text("", styles.FIGURE).add_run()
            shape = run.add_picture(io.BytesIO(image_bytes(b"png", part, _DPI)), Mm(width))
            shape._inline.docPr.set("descr", _clean(figure.title))
        caption = self._caption(tr("Figure"), figure.title)
        caption.paragraph_format.space_before = Pt(2)
        caption.paragraph_format.keep_with_next = bool(figure.caption)
        if figure.caption:
            self.text(figure.caption, styles.NOTE)
        if isinstance(figure, Tree) and not parts[0].whole:
            self.text(tr("The whole tree, as an outline:"), "Body Text")
            self._outline(figure.root, 0)

    def _outline(self, node: Node, depth: int) -> None:
        branch = node.branch and f"{node.branch}: "
        paragraph = self.text(branch + " · ".join(node.lines), styles.CELL)
        paragraph.paragraph_format.left_indent = Mm(min(4 * depth, self._width / 2))
        for child in node.children:
            self._outline(child, depth + 1)

    def _grid(self, grid: Grid) -> None:
        rows = cell_texts(grid, self._section_titles)
        columns = Columns(grid, rows, _TABLE)
        room, wide = (width * PIXELS_PER_MM for width in (self._width, self._width_on_its_side))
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
            self._table(columns, part, rows, bool(grid.caption), room)
        self.text(grid.caption, styles.NOTE)  # even if empty: Word joins tables that touch
        if turned:
            styles.turn_page(self._document)

    def _table(
        self,
        columns: Columns,
        part: list[int],
        rows: Sequence[Sequence[str]],
        captioned: bool,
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
            last = number == len(lines) - 1
            keep = captioned if last else head or len(lines) <= _KEPT_TOGETHER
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

"""An empty Word document with the report's page and styles, and what python-docx lacks."""

from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph
from PySide6.QtGui import QColor, QPageSize

from clindesk import __version__
from clindesk.render.layout.theme import PRINT
from clindesk.render.outputs.pdf import Paper
from clindesk.text import SEVERITIES, Severity, language

LEAD, NOTE, FIGURE = "Key Sentence", "Small Print", "Figure"
TABLE, CELL, HEAD = "Ruled Table", "Table Text", "Table Heading"

_MARGIN = 20  # millimetres
_PROOFING = {"en": "en-GB", "it": "it-IT"}


def caution_style(severity: Severity) -> str:
    return f"Caution ({severity})"


def element(tag: str, *children: Any, **attributes: str) -> Any:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})
    made.extend(children)
    return made


def add_field(paragraph: Paragraph, instruction: str, shown: str) -> None:
    """A value that Word works out, with what to show until it does."""
    run = paragraph.add_run(shown)
    paragraph._p.append(element("fldSimple", run._r, instr=instruction))


def new_document(title: str, paper: Paper) -> tuple[Document, float]:
    """The document, and the width of its text in millimetres."""
    document = docx.Document()
    sheet = QPageSize(QPageSize.PageSizeId[paper]).size(QPageSize.Unit.Millimeter)
    page = document.sections[0]
    page.page_width, page.page_height = Mm(sheet.width()), Mm(sheet.height())
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(_MARGIN)
    page.footer_distance = Mm(_MARGIN / 3)  # leaves a gap above the footer's two lines
    about = document.core_properties
    about.title, about.author, about.comments = title[:255], "", f"ClinDesk {__version__}"
    about.created = about.modified = datetime.now(UTC)
    document.styles.element.xpath(".//w:lang")[0].set(qn("w:val"), _PROOFING[language()])
    # The template is Word 2010's, and would open in compatibility mode.
    for mode in document.settings.element.xpath('.//*[@w:name="compatibilityMode"]'):
        mode.set(qn("w:val"), "15")
    _text_styles(document)
    _table_style(document)
    return document, sheet.width() - 2 * _MARGIN


def text_height(document: Document) -> float:
    """The height of the text in millimetres, between the margins of the first page."""
    return float((document.sections[0].page_height or Mm(0)).mm) - 2 * _MARGIN


def turn_page(document: Document) -> None:
    """Starts a page that lies on its side, or stands upright again."""
    page = document.add_section()
    page.page_width, page.page_height = page.page_height, page.page_width
    upright = page.orientation == WD_ORIENT.PORTRAIT
    page.orientation = WD_ORIENT.LANDSCAPE if upright else WD_ORIENT.PORTRAIT


def _text_styles(document: Document) -> None:
    def define(
        name: str,
        size: float,
        before: float,
        after: float,
        colour: QColor = PRINT.ink,
        **font: bool,
    ) -> Any:
        if name not in document.styles:
            made = document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            made.base_style = document.styles["Normal"]
        style = document.styles[name]
        style.element._remove_rPr()  # the template's theme fonts would outrank these
        style.font.name, style.font.size, style.font.bold = "Arial", Pt(size), font.get("bold")
        style.font.color.rgb = RGBColor.from_string(_hex(colour))
        style.paragraph_format.space_before = Pt(before)
        style.paragraph_format.space_after = Pt(after)
        return style

    define("Normal", 10, 0, 0).paragraph_format.line_spacing = 1.0
    define("Body Text", 10, 0, 6)
    define("List Bullet", 10, 0, 6)
    define("Title", 18, 0, 4, bold=True)
    define("Subtitle", 9, 0, 6, PRINT.muted)
    define("Heading 1", 14, 16, 6, PRINT.accent, bold=True)
    define("Heading 2", 11, 9, 3, bold=True)
    define("Footer", 7.5, 0, 0, PRINT.muted)
    define("Caption", 9.5, 10, 3, bold=True).paragraph_format.keep_with_next = True
    define(LEAD, 10.5, 4, 6, bold=True)
    define(NOTE, 8, 3, 8, PRINT.muted)
    define(CELL, 8, 1.5, 1.5)
    define(HEAD, 8, 2, 2, bold=True)
    figure = define(FIGURE, 10, 8, 0).paragraph_format
    figure.alignment, figure.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    for severity in SEVERITIES:
        style, colour = define(caution_style(severity), 9.5, 3, 6), PRINT.severity(severity)
        bar = element("left", val="single", sz="18", space="6", color=_hex(colour))
        style.paragraph_format.left_indent = Mm(3)
        tint = element("shd", val="clear", fill=_hex(PRINT.tint(colour)))
        style.element.pPr[0:0] = [element("pBdr", bar), tint]


def _table_style(document: Document) -> None:
    """Adds the style of tables: horizontal rules only, as journals set their tables."""
    rules = (
        element("top", val="single", sz="8"),
        element("bottom", val="single", sz="8"),
        element("insideH", val="single", sz="2", color=_hex(PRINT.hairline)),
    )
    padding = (element(side, w="80", type="dxa") for side in ("left", "right"))
    style = document.styles.add_style(TABLE, WD_STYLE_TYPE.TABLE)
    style.element.append(
        element("tblPr", element("tblBorders", *rules), element("tblCellMar", *padding))
    )


def _hex(colour: QColor) -> str:
    return colour.name().removeprefix("#").upper()

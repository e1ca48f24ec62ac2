import io

import docx
import pytest
from docx.table import Table

from clindesk.render.outputs.word import docx_bytes
from clindesk.report.blocks import Grid, Paragraph, Section
from clindesk.report.figures.shapes import Figure
from clindesk.text import set_language
from tests.render import gallery

pytestmark = pytest.mark.usefixtures("qapp")


def read(report, paper="A4"):
    return docx.Document(io.BytesIO(docx_bytes(report, paper)))


def styled(document, style):
    chosen = (each for each in document.paragraphs if each.style.name == style)
    return ["".join(paragraph._p.xpath(".//w:t/text()")) for paragraph in chosen]


def cells(table):
    return tuple(tuple(cell.text for cell in row.cells) for row in table.rows)


@pytest.fixture(scope="module")
def full(qapp):
    return read(gallery.full_report())


def test_headings_and_lists_are_words_own(full):
    assert styled(full, "Title") == [full.core_properties.title] == ["Predicting heart disease"]
    assert styled(full, "Heading 1") == ["Summary", "Performance", "Extremes", "Checklist"]
    assert styled(full, "Heading 2") == ["Cautions", gallery.LONG]
    assert styled(full, "List Bullet") == [gallery.SIGNS, gallery.MARKUP]
    assert "not a medical device" in full.sections[0].footer.paragraphs[0].text


def test_captions_are_numbered_in_order_by_fields(full):
    blocks = [block for section in gallery.full_report().sections for block in section.blocks]
    for label, kind in (("Figure", Figure), ("Table", Grid)):
        titles = [block.title for block in blocks if isinstance(block, kind)]
        found = [text for text in styled(full, "Caption") if text.startswith(label)]
        found = [text.removesuffix(" (left)").removesuffix(" (right)") for text in found]
        assert found == [f"{label} {n}. {title}" for n, title in enumerate(titles, 1)]
        fields = full.element.xpath(f'.//w:fldSimple[starts-with(@w:instr, "SEQ {label} ")]')
        assert len(fields) == len(titles)


def test_tables_are_editable_repeat_their_header_and_fit_the_page(full):
    grid = gallery.grid()
    assert cells(full.tables[0]) == (grid.header, *grid.rows)
    placed = [(page, each) for page in full.sections for each in page.iter_inner_content()]
    for page, table in (pair for pair in placed if isinstance(pair[1], Table)):
        repeated = [bool(row._tr.xpath("w:trPr/w:tblHeader")) for row in table.rows]
        assert repeated == [True] + [False] * (len(table.rows) - 1)
        width = sum(column.width for column in table.columns)
        assert width <= 1.001 * (page.page_width - page.left_margin - page.right_margin)
    headers = {text for table in full.tables for text in cells(table)[0]}
    assert headers >= set(gallery.grid(5, 15).header)
    assert cells(full.tables[-1]) == (
        ("Item", "Section"),
        ("Plots", "Performance"),
        ("Nowhere", "–"),
    )


def test_eight_groups_stay_side_by_side_on_a_turned_page():
    document = read(gallery.report(Section("s", "S", (gallery.by_hospital(), Paragraph("Next")))))
    (table,) = document.tables
    assert len(table.columns) == 12
    assert [page.page_width > page.page_height for page in document.sections] == [
        False,
        True,
        False,
    ]


def test_figures_have_300_dots_to_the_inch_and_fit_a_page(full):
    assert len(full.inline_shapes) >= 18
    for shape in full.inline_shapes:
        image = full.part.related_parts[shape._inline.xpath(".//a:blip/@r:embed")[0]].image
        assert image.horz_dpi == 300 == pytest.approx(image.px_width / shape.width.inches, abs=0.5)
        assert shape.height.mm < 230


def test_a_tree_too_large_to_draw_is_listed_whole(full):
    outline = " ".join(styled(full, "Table Text"))
    assert all(f"leaf {n}." in outline for n in range(1, 40))


def test_paper_language_and_characters_that_xml_forbids():
    set_language("it")
    blocks = (Paragraph("a\x0bb\x00c"), Grid("T\x1b", ("h\x01",), (("x\ny\x02",),)))
    document = read(gallery.report(Section("s", "S", blocks)), "Letter")
    assert document.sections[0].page_width.inches == pytest.approx(8.5, abs=0.01)
    assert document.styles.element.xpath(".//w:lang/@w:val") == ["it-IT"]
    assert styled(document, "Body Text") == ["a b c"]
    assert cells(document.tables[0]) == (("h ",), ("x\ny ",))

import io
import re
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import pairwise
from types import SimpleNamespace

import pytest
from pypdf import PdfReader
from PySide6.QtCore import QLocale, QThread

from clindesk.render.layout.fonts import text_width
from clindesk.render.outputs.pdf import default_paper, pdf_bytes
from clindesk.report.blocks import Grid, Heading, Paragraph, Section
from clindesk.report.figures.shapes import Axis, Line, Plot, Style
from tests.render import gallery

pytestmark = pytest.mark.usefixtures("qapp")


def read(report, paper="A4"):
    return PdfReader(io.BytesIO(pdf_bytes(report, paper)))


@cache
def texts(reader):
    return [" ".join(page.extract_text().split()) for page in reader.pages]


def after_page_one(*blocks):
    first = Section("first", "First", (Paragraph("Hello"),))
    return read(gallery.report(first, Section("next", "Next", blocks)))


def placed(page):
    """The place and size of each letter, in points, from the page's own operators."""
    found, stack, matrix = [], [], (1, 0, 0, 1, 0, 0)
    for values, operator in page.get_contents().operations:
        if operator == b"q":
            stack.append(matrix)
        elif operator == b"Q":
            matrix = stack.pop()
        elif operator == b"cm":
            (a, b, c, d, e, f), (g, h, i, j, k, m) = map(float, values), matrix
            top = (a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j)
            matrix = (*top, e * g + f * i + k, e * h + f * j + m)
        elif operator == b"Tf":
            size, x, y = float(values[1]), 0.0, 0.0
        elif operator == b"Td":
            x, y = x + float(values[0]), y - float(values[1])
        elif operator == b"Tj":
            a, b, c, d, e, f = matrix
            found.append((a * x + c * y + e, b * x + d * y + f, size * max(abs(a), abs(b))))
    return found


@pytest.fixture(scope="module", params=["A4", "Letter"])
def full(request, qapp):
    return request.param, read(gallery.full_report(), request.param)


def test_paper_title_and_footers(full):
    paper, reader = full
    box = reader.pages[0].mediabox
    assert (box.width, box.height) == {"A4": (595, 842), "Letter": (612, 792)}[paper]
    assert reader.metadata.title == "Predicting heart disease"
    for number, text in enumerate(texts(reader), 1):
        assert f"Page {number} of {len(reader.pages)}" in text
        assert "not a medical device" in text


def test_no_bitmaps(full):
    assert not any(page.images for page in full[1].pages)


def test_every_letter_is_legible_and_inside_the_margins(full):
    for page in full[1].pages:
        x, y, sizes = zip(*placed(page), strict=True)
        assert min(x) >= 50 and max(x) <= page.mediabox.width - 50
        assert min(y) >= 33 and max(y) <= page.mediabox.height - 45
        assert min(sizes) >= 6.7
        # Only the footer stands in the strip at the foot.
        assert len({round(v) for v in y if v < 55}) == 1


def test_text_stays_text_and_can_be_found(full):
    text = " ".join(texts(full[1]))
    assert text.count(gallery.MARKUP) >= 6
    assert gallery.SIGNS in text
    assert "=1+1" in text
    wanted = [f"predictor {n}." for n in range(47)] + [f"Measure {n}." for n in range(1, 15)]
    assert [word for word in (*wanted, *gallery.NAMES) if word not in text] == []


def test_page_cells_name_where_sections_start(full):
    pages = texts(full[1])
    assert pages[1].startswith("Performance")
    assert "Plots 2 Nowhere –" in pages[-1]


def test_page_cells_can_look_ahead():
    where = Grid("", ("Item", "Page"), (("Both", gallery.Pages(("last", "long"))),))
    report = gallery.report(
        Section("first", "First", (where,)),
        Section("long", "Long", (gallery.grid(90),)),
        Section("last", "The end", (Paragraph("Done"),)),
    )
    pages = texts(read(report))
    assert len(pages) > 3 and "The end" in pages[-1]
    assert f"Both 2, {len(pages)}" in pages[0]


def test_first_section_shrinks_to_one_page_before_it_flows_on():
    def opening(rows):
        section = Section("first", "", (*gallery.summary(), gallery.grid(rows)))
        return read(gallery.report(section)).pages

    (shrunk,) = opening(9)
    flowed = opening(40)
    assert len(flowed) > 1
    assert max(size for *_, size in placed(shrunk)) < max(size for *_, size in placed(flowed[0]))


def test_long_table_repeats_its_header_and_keeps_every_row():
    pages = texts(after_page_one(gallery.grid(130)))[1:]
    assert len(pages) >= 3
    assert all("Classifier Measure 1." in page for page in pages)
    assert re.findall(r" r(\d+)\.", " ".join(pages)) == [str(row) for row in range(130)]


def test_wide_table_repeats_its_first_column():
    assert texts(after_page_one(gallery.grid(2, 15)))[1].count("Linear SVM r1.") == 3


def test_eight_groups_stay_side_by_side():
    text = texts(after_page_one(gallery.by_hospital()))[1]
    assert (text.count("Body mass"), text.count("(24.1–29.6)")) == (1, 9)


def test_cell_taller_than_a_page_is_continued():
    cell = "\n".join(f"line{n}." for n in range(150))
    reader = after_page_one(Grid("Tall", ("a", "b"), (("x", cell),)))
    assert len(re.findall(r"line\d+\.", " ".join(texts(reader)))) == 150
    assert all(y > 33 for page in reader.pages for _, y, _ in placed(page))


def test_no_heading_is_left_at_the_foot_of_a_page():
    pages_used = set()
    for filler in range(34, 41):
        blocks = (*[Paragraph("Filler")] * filler, Heading("Stay"), Paragraph("together"))
        pages = texts(after_page_one(*blocks))
        assert any("Stay together" in page for page in pages)
        pages_used.add(len(pages))
    assert pages_used == {2, 3}


def test_long_label_is_wrapped_and_loses_nothing():
    plot = gallery.forest((gallery.LONG, "short"))
    assert text_width(gallery.LONG, 10) > 800
    assert gallery.LONG in texts(after_page_one(plot))[1].replace(" ", "")


@pytest.mark.parametrize("leaves", [4, 39, 500])
def test_every_leaf_of_a_tree_is_shown(leaves):
    text = " ".join(texts(after_page_one(gallery.tree(leaves))))
    assert set(map(int, re.findall(r"leaf (\d+)\.", text))) == set(range(1, leaves + 1))
    assert ("as an outline" in text) == (leaves > 4)


def test_half_plots_share_a_row():
    half = gallery.curves(names=gallery.NAMES[:2])
    assert len(after_page_one(*[half] * 4).pages) == 2
    assert len(after_page_one(*[replace(half, size="wide")] * 4).pages) == 3


def test_progress_rises_to_one_and_can_cancel():
    report = gallery.report(*[Section(key, key, (gallery.grid(60),)) for key in "abc"])
    shares = []
    pdf_bytes(report, progress=shares.append)
    assert shares == sorted(shares) and shares[-1] == 1 and len(shares) > 4

    def cancel(share):
        if share > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        pdf_bytes(report, progress=cancel)


def test_a_thread_writes_the_same_text(qtbot):
    report = gallery.report(Section("a", "A", gallery.summary()))

    class Writer(QThread):
        def run(self):
            self.data = pdf_bytes(report)

    writer = Writer()
    writer.start()
    assert writer.wait(30_000)
    assert texts(PdfReader(io.BytesIO(writer.data))) == texts(read(report))


def test_needs_no_display_and_leaves_room_for_widgets(monkeypatch):
    for variable in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(variable, raising=False)
    script = """
import sys
from clindesk.render.outputs.pdf import pdf_bytes
from clindesk.report.blocks import Report
from PySide6.QtWidgets import QLabel
assert pdf_bytes(Report("Title", "", "", ())).startswith(b"%PDF")
assert "pyqtgraph" not in sys.modules
QLabel("A widget").show()
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)


@pytest.mark.parametrize(("name", "paper"), [("en_US", "Letter"), ("en_GB", "A4"), ("it_IT", "A4")])
def test_paper_follows_the_systems_locale(name, paper, monkeypatch):
    monkeypatch.setattr(
        "clindesk.render.outputs.pdf.QLocale", SimpleNamespace(system=lambda: QLocale(name))
    )
    assert default_paper() == paper


def test_a_line_of_no_length_leaves_no_malformed_path():
    lines = (Line([1, 1], [1, 1], Style(0, faint=True)), Line([0, 1], [0, 1], Style(1)))
    page = after_page_one(Plot("Plot", "", Axis("x", 0, 2), Axis("y", 0, 2), lines)).pages[1]
    operators = [operator for _, operator in page.get_contents().operations]
    assert {before for before, this in pairwise(operators) if this == b"h"} <= {b"l", b"c"}
    assert b"l" in operators

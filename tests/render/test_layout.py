from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QRawFont

from clindesk.render.layout.drawing import Look, Polyline, Symbols, stacked
from clindesk.render.layout.fonts import font, text_width, wrap
from clindesk.render.layout.matrix import matrix_drawings
from clindesk.render.layout.plot import plot_drawings
from clindesk.render.layout.scales import ticks
from clindesk.render.layout.theme import PALETTE, PRINT, Theme
from clindesk.render.layout.tree import Diagram
from clindesk.report.figures.shapes import Axis, Line, Matrix, Plot, Points, Style, Tree
from clindesk.text import SEVERITIES, set_language
from tests.render import gallery

pytestmark = pytest.mark.usefixtures("qapp")
LOOK = Look(PRINT, 12)
DARK = Theme(QColor("#2d2d2d"), QColor("white"))
FIGURES = [
    block
    for block in (*gallery.summary(), *gallery.plots(), *gallery.extremes())
    if isinstance(block, Plot | Matrix | Tree)
]


def box_of(label):
    """Measured by Qt, not by the layout's own sums."""
    length = QFontMetricsF(font(label.size, label.bold)).horizontalAdvance(label.text)
    if label.upright:
        return QRectF(label.x - 0.75 * label.size, label.y - length, 0.95 * label.size, length)
    return QRectF(label.x, label.y - 0.75 * label.size, length, 0.95 * label.size)


@pytest.mark.parametrize("width", [330, 660, 1100])
@pytest.mark.parametrize("figure", FIGURES, ids=lambda figure: figure.title[:20])
def test_no_text_is_clipped_or_overlaps(figure, width):
    if isinstance(figure, Tree):
        diagram = Diagram(figure.root, LOOK)
        drawing, width = diagram.drawing(), diagram.width
    else:
        lay_out = plot_drawings if isinstance(figure, Plot) else matrix_drawings
        drawing = stacked(lay_out(figure, LOOK, width), 12)
    boxes = sorted(map(box_of, drawing.labels), key=QRectF.top)
    whole = QRectF(-1, -1, width + 2, drawing.height + 2)
    assert boxes and all(map(whole.contains, boxes))
    for index, box in enumerate(boxes):
        assert not any(map(box.intersects, boxes[index + 1 : index + 60]))


def test_a_point_stands_at_its_ticks():
    plot = Plot("", "", Axis("x", 0.01, 100, log=True), Axis("y", 0, 1), (Points([10], [0.2]),))
    (drawing,) = plot_drawings(plot, LOOK, 600)
    (symbol,) = [shape for shape in drawing.shapes if isinstance(shape, Symbols)]
    centres = {label.text: box_of(label).center() for label in drawing.labels}
    assert symbol.x[0] == pytest.approx(centres["10"].x(), abs=0.5)
    assert symbol.y[0] == pytest.approx(centres["0.2"].y(), abs=1.5)


def test_a_line_is_cut_where_it_leaves_the_frame():
    def corners(x, y):
        plot = Plot("", "", Axis("x", 0, 1), Axis("y", 0, 1), (Line(x, y, Style(0)),))
        curve = plot_drawings(plot, LOOK, 600)[0].shapes[-1]
        assert isinstance(curve, Polyline)
        points = np.column_stack([curve.x, curve.y])
        return points[np.isfinite(curve.x)]

    cut = corners([0, 0.2, 0.6, 1], [0.5, 0.5, -0.5, 0.5])
    assert cut == pytest.approx(corners([0, 0.2, 0.4, 0.8, 1], [0.5, 0.5, 0, 0, 0.5]), abs=0.1)


def test_tick_labels_follow_the_language():
    def labels(axis, low, high):
        return [text for _, text in ticks(axis, np.array([low, high]), 4)]

    assert labels(Axis(""), -0.5, 1) == ["−0.5", "0.0", "0.5", "1.0"]
    assert labels(Axis("", percent=True), 0, 1) == ["0%", "50%", "100%"]
    set_language("it")
    assert labels(Axis("", log=True), -2, 1) == ["0,01", "0,1", "1", "10"]


@given(st.text("abW µ_", max_size=120), st.floats(15, 300))
def test_wrapping_fits_and_loses_nothing(text, width):
    lines = wrap(text, width, 12)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(text_width(line.strip(), 12) <= width + 0.02 for line in lines)


def test_nodes_of_a_tree_keep_apart_and_in_order():
    nodes = Diagram(gallery.tree(200).root, LOOK).nodes
    assert len(nodes) == 399
    for left, right in pairwise(nodes):
        assert left.level < right.level or left.x + left.width / 2 < right.x - right.width / 2


def test_the_shipped_font_has_the_signs():
    for bold in (False, True):
        raw = QRawFont.fromFont(font(12, bold))
        assert raw.familyName() == "Open Sans"
        assert all(raw.supportsCharacter(ord(sign)) for sign in gallery.SIGNS)


def contrast(first, second):
    def luminance(colour):
        rgb = np.array(colour.getRgbF()[:3])
        linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    low, high = sorted([luminance(first), luminance(second)])
    return high / low


@pytest.mark.parametrize("theme", [PRINT, DARK], ids=["light", "dark"])
def test_colours_stand_out(theme):
    for index in (None, *range(len(PALETTE))):
        assert contrast(theme.colour(Style(index)), theme.paper) >= 3
    for colour in (theme.muted, *map(theme.severity, SEVERITIES)):
        assert contrast(colour, theme.tint(colour)) >= 4.5
    assert all(contrast(*theme.shade(share)) >= 6 for share in np.linspace(0, 1, 101))


def test_styles_differ_by_more_than_colour():
    assert len(PALETTE) >= 12
    assert all(a.dash != b.dash and a.symbol != b.symbol for a, b in combinations(PALETTE, 2))

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from clindesk.render.layout.viewpoint import Viewpoint
from clindesk.report.figures.shapes import Axis, Band, Handle, Line, Plot, Points, Rule, Style
from tests.render import gallery

LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
X = np.linspace(0, 1, 11)
TWO_CURVES = Plot(
    "Two curves",
    "",
    Axis("Dose", 0, 1),
    Axis("Response", 0, 1, percent=True),
    (
        Band(X, X**2 - 0.05, X**2 + 0.05, Style(0)),
        Line(X, X**2, Style(0), "Square"),
        Line(X, np.sqrt(X), Style(1), gallery.MARKUP),
    ),
)


def as_seen(plot):
    return plot.parent().seeing()(plot.parent().block)


@pytest.fixture
def live(show):
    return lambda plot: show(plot)[0].body


def at(plot, x, y):
    return plot.frame.point(x, y).toPoint()


def move(plot, point, held=Qt.MouseButton.NoButton):
    here = QPointF(point)
    kind, none = QMouseEvent.Type.MouseMove, Qt.MouseButton.NoButton
    QApplication.sendEvent(plot, QMouseEvent(kind, here, here, none, held, Qt.NoModifier))


def drag(plot, *points):
    QTest.mousePress(plot, LEFT, pos=points[0])
    for point in points[1:]:
        move(plot, point, LEFT)
    QTest.mouseRelease(plot, LEFT, pos=points[-1])
    QApplication.processEvents()


def keys(plot, *pressed):
    for key in pressed:
        QTest.keyClick(plot, key)
        QApplication.processEvents()


def ends(plot):
    return pytest.approx([*plot.frame.x.values, *plot.frame.y.values], abs=0.01)


def test_the_pointer_reads_the_nearest_value_or_else_its_own_place(live):
    plot = live(TWO_CURVES)
    move(plot, at(plot, 0.7, 0.49) + QPoint(5, 4))
    assert plot.readout == ["Square", "Dose: 0.7", "Response: 49.0%"]
    move(plot, at(plot, 0.9, 0.1))
    dose, response = (float(line.split()[1].rstrip("%")) for line in plot.readout)
    assert (dose, response / 100) == pytest.approx((0.9, 0.1), abs=0.005)
    move(plot, QPoint(0, 0))
    assert plot.readout == []


def test_rows_bars_and_logarithms_are_read_in_their_own_terms(live):
    points = Points([0.5, 4], [0, 1], x_ends=([0.25, 2], [1, 8]))
    plot = live(Plot("OR", "", Axis("OR", log=True), Axis("", names=("age", "sex")), (points,)))
    move(plot, at(plot, 4, 1))
    assert plot.readout == ["sex", "OR: 4 (2–8)"]
    histogram = gallery.histogram()
    plot, bars = live(histogram), histogram.marks[0]
    move(plot, at(plot, (bars.left[12] + bars.right[12]) / 2, 1))
    assert plot.readout[-1] == f"Shuffles: {bars.top[12]}"


def test_the_legend_hides_a_curve_with_its_band_and_shows_it_again(live):
    plot = live(TWO_CURVES)
    entry, before = plot.drawing.entries["Square"].center().toPoint(), len(plot.drawing.shapes)
    drag(plot, entry)
    assert as_seen(plot).marks == TWO_CURVES.marks[2:]
    assert len(plot.drawing.shapes) == before - 3  # the band, the line, and its sample
    move(plot, at(plot, 0.7, 0.49))
    assert "Square" not in plot.readout
    drag(plot, entry)
    assert as_seen(plot) is TWO_CURVES and len(plot.drawing.shapes) == before


def test_a_drag_zooms_in_another_moves_and_there_are_ways_back(live):
    plot = live(TWO_CURVES)
    reset = plot.parent().controls()[0]
    for back in (reset.click, lambda: QTest.mouseDClick(plot, LEFT), lambda: keys(plot, Qt.Key_0)):
        assert not reset.isVisible()
        drag(plot, at(plot, 0.2, 0.9), at(plot, 0.6, 0.5))
        assert ends(plot) == [0.2, 0.6, 0.5, 0.9] and reset.isVisible()
        drag(plot, at(plot, 0.5, 0.85), at(plot, 0.4, 0.7), at(plot, 0.4, 0.55))
        assert ends(plot) == [0.3, 0.7, 0.6, 1]  # and no further than the edge
        seen = as_seen(plot)
        assert ends(plot) == [seen.x.low, seen.x.high, seen.y.low, seen.y.high]
        back()
        QTest.mouseRelease(plot, LEFT)
        QApplication.processEvents()
        assert ends(plot) == [0, 1, 0, 1]
    drag(plot, at(plot, 0.5, 0.5), at(plot, 0.5, 0.5) + QPoint(2, 2))
    assert not plot.viewpoint.zoomed  # a click, by an unsteady hand


def test_the_wheel_zooms_around_the_pointer_only_with_control(page, show, qtbot):
    plot = show(TWO_CURVES, gallery.grid(40))[0].body
    point = at(plot, 0.8, 0.25)
    on_page = QPointF(plot.mapTo(page, point))
    QTest.wheelEvent(page.windowHandle(), on_page, QPoint(0, 480), QPoint(), CONTROL)
    qtbot.waitUntil(lambda: plot.frame.x.values[0] > 0.4)
    assert (at(plot, 0.8, 0.25) - point).manhattanLength() <= 6
    zoomed = plot.viewpoint
    QTest.wheelEvent(page.windowHandle(), on_page, QPoint(0, -120))
    assert page.verticalScrollBar().value() > 0 and plot.viewpoint == zoomed


def test_the_keyboard_reads_hides_and_zooms(live):
    plot = live(TWO_CURVES)
    keys(plot, *[Qt.Key_Right] * 5, Qt.Key_Down)
    assert plot.readout == [gallery.MARKUP, "Dose: 0.4", "Response: 63.2%"]
    assert "63.2%" in plot.accessibleDescription()
    keys(plot, *[Qt.Key_Plus] * 8, *[Qt.Key_Right] * 9)
    assert plot.frame.x.values[0] > 0.8 and "Dose: 1" in plot.readout  # the view has followed
    keys(plot, *[Qt.Key_Minus] * 8, Qt.Key_2)
    assert plot.viewpoint == Viewpoint(frozenset({gallery.MARKUP}))


def test_the_view_outlasts_new_values_but_not_another_plot(live):
    plot = live(TWO_CURVES)
    keys(plot, Qt.Key_Plus, Qt.Key_1)
    chosen = plot.viewpoint
    assert live(replace(TWO_CURVES, marks=TWO_CURVES.marks[1:])).viewpoint == chosen != Viewpoint()
    assert live(gallery.histogram()).viewpoint == Viewpoint()


@pytest.mark.parametrize(
    ("mark", "handle"),
    [
        (Points([0.5], [0.25]), Handle((0.5, 0.25), 1 - X, X, X**2)),
        (Rule(0.5, vertical=True), Handle((0.5, None), 1 - X, X)),
    ],
)
def test_the_threshold_is_dragged_along_its_path(page, live, mark, handle):
    plot, heard = live(replace(TWO_CURVES, marks=(*TWO_CURVES.marks, mark), handle=handle)), []
    page.threshold_dragged.connect(heard.append)
    drag(plot, at(plot, 0.5, 0.25), at(plot, 0.7, 0.5), at(plot, 0.71, 0.5), at(plot, 0.8, 0.6))
    assert heard == pytest.approx([0.3, 0.2]) and not plot.viewpoint.zoomed
    drag(plot, at(plot, 0.1, 0.9), at(plot, 0.3, 0.6))
    assert len(heard) == 2 and plot.viewpoint.zoomed


def test_any_plot_stands_any_use(show):
    rng = np.random.default_rng(0)
    plots = [b for b in (*gallery.plots(), *gallery.extremes()) if isinstance(b, Plot)]
    some_keys = [Qt.Key_Plus, Qt.Key_Right, Qt.Key_Down, Qt.Key_Up, Qt.Key_1, Qt.Key_2]
    for view in show(*plots):
        plot, whole = view.body, view.body.frame.x.values
        for _ in range(4):
            points = [QPoint(*rng.integers(0, plot.size().toTuple()).tolist()) for _ in range(3)]
            move(plot, points[0])
            drag(plot, *points)
            keys(plot, *(some_keys[i] for i in rng.integers(0, len(some_keys), 3)))
            low, high = plot.frame.x.values
            assert whole[0] - 1e-9 <= low < high <= whole[1] + 1e-9

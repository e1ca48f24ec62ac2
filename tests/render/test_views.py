import html
import random
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QPalette, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QToolButton, QToolTip, QWidget

from clindesk.render.layout.theme import PRINT, Theme
from clindesk.render.widgets.plot_view import PlotView
from clindesk.report.blocks import Grid, Paragraph
from clindesk.report.figures.shapes import Style
from tests.render import gallery

LEFT = Qt.MouseButton.LeftButton


def press(view, text):
    next(button for button in view.findChildren(QToolButton) if button.text() == text).click()


def colours(image):
    points = ((x, y) for x in range(0, image.width(), 2) for y in range(image.height()))
    return {image.pixel(x, y) for x, y in points}


def turn_wheel(widget, modifier=Qt.KeyboardModifier.NoModifier):
    at, phase = QPointF(50, 50), Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(at, at, QPoint(), QPoint(0, -120), Qt.NoButton, modifier, phase, False)
    widget.wheelEvent(event)
    return event.isAccepted()


@pytest.mark.parametrize("width", [700, 1100])
def test_every_block_is_shown_within_the_width(page, show, width):
    page.resize(width, 600)
    blocks = (*gallery.summary(), *gallery.plots(), *gallery.extremes())
    views = show(*blocks)
    page.widget().grab()
    assert [view.block for view in views] == list(blocks)
    assert page.horizontalScrollBar().maximum() == 0
    for index, view in enumerate(views):
        assert view.isVisible() and page.widget().rect().contains(view.geometry())
        assert not any(view.geometry().intersects(v.geometry()) for v in views[index + 1 :])
    labels = page.findChildren(QLabel)
    assert gallery.MARKUP in [label.text() for label in labels]
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)


def test_halves_pair_up_only_where_there_is_room(page, show, qtbot):
    left, right = show(gallery.curves(), gallery.matrix())
    assert left.y() == right.y()
    page.resize(700, 600)
    qtbot.waitUntil(lambda: right.y() > left.geometry().bottom())


def test_showing_again_keeps_widgets_scroll_and_unchanged_drawings(page, show):
    def blocks(step):
        changing = (Paragraph(f"Step {step}"), gallery.histogram(100 + step))
        return (*changing, gallery.forest(), gallery.grid(), gallery.matrix(), gallery.tree(4))

    views = show(*blocks(0))
    page.verticalScrollBar().setValue(420)
    before = [view.body.drawing for view in views[1:3]]
    widgets, items = len(page.findChildren(QWidget)), len(views[1].body._scene.items())
    for step in range(1, 12):
        assert show(*blocks(step)) == views
    assert page.verticalScrollBar().value() == 420
    assert views[1].body.drawing is not before[0] and views[2].body.drawing is before[1]
    assert (len(page.findChildren(QWidget)), len(views[1].body._scene.items())) == (widgets, items)


def test_views_follow_their_blocks_and_the_rest_go(page, show):
    histogram, forest, _ = show(gallery.histogram(), gallery.forest(), gallery.grid())
    assert show(gallery.forest(), gallery.histogram()) == [forest, histogram]
    assert show() == [] and not page.widget().children()


def test_the_last_of_many_hurried_changes_is_what_stays(page, show):
    rng = random.Random(0)
    blocks = (*gallery.summary(), *gallery.plots(), Grid("Empty", (), ()), Paragraph(""))
    for _ in range(40):
        page.show_blocks(rng.sample(blocks, rng.randint(0, 8)))
        page.resize(rng.randint(500, 1300), 600)
        QApplication.processEvents()
    views = show(*blocks)
    assert [view.block for view in views] == list(blocks)
    assert set(page.widget().children()) == set(views)


@pytest.mark.parametrize("block", [gallery.histogram(), gallery.grid(8, 15), gallery.tree(39)])
def test_the_wheel_scrolls_the_page(page, show, block):
    show(block, gallery.forest(), gallery.grid(20))
    QTest.wheelEvent(page.windowHandle(), QPointF(400, 150), QPoint(0, -120))
    assert page.verticalScrollBar().value() > 0


def test_cells_answer_mouse_and_keyboard(page, show, qtbot):
    live, inert = show(gallery.matrix(), gallery.matrix(title="Inert", key=""))
    clicks = []
    page.cell_clicked.connect(lambda *cell: clicks.append(cell))
    for view in (inert, live):
        qtbot.mouseClick(view.body, LEFT, pos=view.body.drawing.cells[1, 0].center().toPoint())
    for key in (Qt.Key_Up, Qt.Key_Up, Qt.Key_Right, Qt.Key_Return):
        qtbot.keyClick(live.body, key)
    assert clicks == [("counts", 1, 0), ("counts", 0, 1)]
    assert "column disease" in live.body.accessibleDescription()


def test_tab_visits_named_controls_in_reading_order(page, show, qtbot):
    show(gallery.tree(39), gallery.grid())
    views = show(gallery.matrix(), gallery.grid(), gallery.tree(39))
    page.setFocus()
    for control in (control for view in views for control in view.controls()):
        qtbot.keyClick(QApplication.focusWidget(), Qt.Key_Tab)
        assert QApplication.focusWidget() is control and control.accessibleName()


@pytest.mark.parametrize("figure", [gallery.forest(), gallery.matrix(), gallery.tree(6)])
def test_a_figure_is_copied_or_offered_for_saving(page, show, qtbot, figure):
    (view,) = show(figure)
    with qtbot.waitSignal(page.save_wanted) as wanted:
        press(view, "Save…")
    handed = []
    wanted.args[0](lambda *given: handed.extend(given))
    assert handed == [figure, None]
    QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Mouse, QPoint(), QPoint()))
    menu = view.findChild(QMenu)
    next(action for action in menu.actions() if action.text() == "Copy as a picture").trigger()
    menu.close()
    image = QApplication.clipboard().image()
    QApplication.clipboard().clear()
    assert image.width() > 1100 and len(colours(image.scaledToWidth(200))) > 10


def test_a_copied_table_holds_no_formula(show):
    (view,) = show(Grid("T", (gallery.MARKUP, "n"), (("=1+1", "-0.5"), ("a\nb", "3/10"))))
    press(view, "Copy")
    data = QApplication.clipboard().mimeData()
    page, text = data.html(), data.text()
    QApplication.clipboard().clear()
    assert html.escape(gallery.MARKUP) in page
    assert "mso-number-format:'\\@'\">&nbsp;=1+1<" in page and 'x:num="-0.5"' in page
    assert text.startswith(gallery.MARKUP + "\tn") and "\n=" not in text


def test_row_help_is_one_click_away_and_plain(show, qtbot):
    (view,) = show(gallery.grid())
    qtbot.mouseClick(view.body.viewport(), LEFT, pos=QPoint(12, 12))
    assert html.escape(gallery.MARKUP) in QToolTip.text()
    QToolTip.hideText()


def test_a_tree_opens_legibly_and_zooms(show, qtbot):
    (view,) = show(gallery.tree(500))
    panner, opening = view.panner, view.panner.zoom
    assert opening >= 0.85 and panner.horizontalScrollBar().maximum() == 0
    assert not turn_wheel(panner) and panner.zoom == opening
    assert turn_wheel(panner, Qt.KeyboardModifier.ControlModifier) and panner.zoom < opening
    qtbot.keyClick(panner, Qt.Key_Plus)
    assert panner.zoom == pytest.approx(opening)
    press(view, "All levels")
    assert len(panner.diagram.nodes) == 999 and panner.horizontalScrollBar().maximum() > 0
    press(view, "Fit")
    panner.grab()
    assert panner.zoom * panner.diagram.width < panner.width()


def test_plots_follow_a_change_of_palette(page, show, qtbot):
    (view,) = show(gallery.forest())
    assert PRINT.colour(Style(1)).rgb() in colours(view.grab().toImage())
    before, dark = QApplication.palette(), QPalette(QColor("#353535"), QColor("#202020"))
    QApplication.setPalette(dark)
    try:
        qtbot.waitUntil(lambda: view.body.drawing.labels[0].colour == Theme.of(dark).muted)
        image = page.widget().grab(view.geometry()).toImage()
    finally:
        QApplication.setPalette(before)
    assert Theme.of(dark).colour(Style(1)).rgb() in colours(image)
    assert image.pixelColor(200, 60).lightness() < 80


def test_a_plot_alone_fits_the_room_it_is_given(qtbot):
    view = PlotView()
    qtbot.addWidget(view)
    view.show_figure(replace(gallery.splits(), caption="One row for each fold."))
    view.show()
    for height in (230, 400):
        view.resize(420, height)
        qtbot.waitUntil(view.is_complete, timeout=60_000)
        assert view.childrenRect().height() == pytest.approx(height, abs=1)
        assert "Fold 1" in [label.text for label in view.body.drawing.labels]

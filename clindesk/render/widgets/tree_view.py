"""A decision tree on screen, with zoom and pan."""

import math

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QPainter, QTransform, QWheelEvent
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QWidget

from clindesk.render.layout.drawing import Drawing, Look, paint
from clindesk.render.layout.tree import Diagram, class_legend, top_of
from clindesk.render.widgets.canvas import Canvas
from clindesk.render.widgets.card import FigureCard
from clindesk.report.figures.shapes import Style, Tree
from clindesk.text import mark

_STEP = 1.25
_LEGIBLE, _LARGEST = 0.85, 3.0
_SKETCHY = 0.35  # below this zoom no text can be read, so nodes are plain boxes
_MARGIN = 12
_TALLEST = 470


class Panner(QGraphicsView):
    """Paints only the nodes in sight, so that the size of the tree hardly matters."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setScene(QGraphicsScene(self))
        self.setDragMode(QGraphicsView.DragMode.ScrollHandDrag)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.diagram: Diagram | None = None
        self._reaches: list[QRectF] = []

    @property
    def zoom(self) -> float:
        return self.transform().m11()

    def show_diagram(self, diagram: Diagram) -> None:
        self.diagram = diagram
        self._reaches = [diagram.reach(placed) for placed in diagram.nodes]
        box = QRectF(0, 0, diagram.width, diagram.height)
        self.setSceneRect(box.adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN))
        self.viewport().update()

    def _fitting_zoom(self) -> float:
        box = self.sceneRect()
        return min(1.0, (self.width() - 6) / box.width(), (self.height() - 6) / box.height())

    def set_zoom(self, zoom: float) -> None:
        zoom = min(max(zoom, min(self._fitting_zoom(), 0.5)), _LARGEST)
        self.setTransform(QTransform.fromScale(zoom, zoom))

    def zoom_in(self) -> None:
        self.set_zoom(self.zoom * _STEP)

    def zoom_out(self) -> None:
        self.set_zoom(self.zoom / _STEP)

    def fit(self) -> None:
        self.set_zoom(self._fitting_zoom())

    def show_root(self) -> None:
        if self.diagram:
            self.set_zoom(max(self._fitting_zoom(), _LEGIBLE))
            self.centerOn(self.diagram.nodes[0].x, 0)

    def drawBackground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        if self.diagram is None:
            return
        drawing, theme, exposed = Drawing(), self.diagram.look.theme, QRectF(exposed)
        sketchy = self.zoom < _SKETCHY
        painter.setPen(theme.muted)
        for placed, reach in zip(self.diagram.nodes, self._reaches, strict=True):
            if not reach.intersects(exposed):
                continue
            if not sketchy:
                self.diagram.draw(drawing, placed)
                continue
            shares, foot = placed.node.shares, round(placed.y + placed.height)
            colour = theme.fill(Style(shares.index(max(shares)) if shares else None))
            box = QRectF(placed.x - placed.width / 2, placed.y, placed.width, placed.height)
            painter.fillRect(box, colour)
            for child in placed.children:
                painter.drawLine(round(placed.x), foot, round(child.x), round(child.y))
        paint(painter, drawing)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorUnderMouse)
            self.set_zoom(self.zoom * _STEP ** (event.angleDelta().y() / 120))
            self.setTransformationAnchor(QGraphicsView.ViewportAnchor.AnchorViewCenter)
            event.accept()
        else:
            event.ignore()  # so that it scrolls the page

    def keyPressEvent(self, event: QKeyEvent) -> None:
        match event.key():
            case Qt.Key.Key_Plus | Qt.Key.Key_Equal:
                self.zoom_in()
            case Qt.Key.Key_Minus:
                self.zoom_out()
            case Qt.Key.Key_0:
                self.fit()
            case Qt.Key.Key_Home:
                self.show_root()
            case _:
                super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        event.ignore()  # the card has the menu


class TreeView(FigureCard):
    block: Tree

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.body = QWidget(self)
        self.panner, self._legend = Panner(self.body), Canvas(self.body)
        self._all_levels = self.add_button(
            mark("All levels"), mark("Show every level, or only the top ones"), self._grow
        )
        self._all_levels.setCheckable(True)
        self.add_button(mark("Zoom in"), mark("Zoom in"), self.panner.zoom_in)
        self.add_button(mark("Zoom out"), mark("Zoom out"), self.panner.zoom_out)
        self.add_button(mark("Fit"), mark("Fit the tree to the window"), self.panner.fit)
        self.add_picture_buttons()
        self._shown: object = None

    def _grow(self) -> None:
        self._show_tree(self.look(), self.panner.width())
        self.panner.show_root()

    def _show_tree(self, look: Look, width: int) -> Diagram:
        """Shows the tree; a wide one by its top levels, or its first branches would be hidden."""
        top = top_of(self.block, look, (width - 50) / _LEGIBLE, math.inf)
        self._all_levels.setVisible(not top.whole)
        whole = self._all_levels.isChecked() and not top.whole
        self.panner.show_diagram(Diagram(self.block.root, look) if whole else top)
        return top

    def arrange_body(self, look: Look, width: int, height: int | None) -> tuple[float, float]:
        panner, shown = self.panner, (self.block.root, width)
        top = self._show_tree(look, width)
        panner.setAccessibleName(self.block.title)
        down = round(min(top.height + 3 * _MARGIN, _TALLEST) if top.whole else _TALLEST)
        panner.setGeometry(0, 0, width, down)
        self.show()  # a hidden view has no size to centre in
        if shown != self._shown:
            self._shown = shown
            panner.show_root()
        key = class_legend(self.block, look, width)
        self._legend.setGeometry(0, down + 6, width, round(key.height))
        self._legend.show_drawing(key)
        return width, down + 6 + key.height

    def controls(self) -> list[QWidget]:
        return [*super().controls()[:-1], self.panner]

    def is_complete(self) -> bool:
        return self._legend.is_complete()

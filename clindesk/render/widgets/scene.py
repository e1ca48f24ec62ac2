"""A drawing as pyqtgraph items. Slow to import: `canvas` loads it in the background."""

from collections import defaultdict
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPolygonItem, QStyleOptionGraphicsItem, QWidget

from clindesk.render.layout.drawing import (
    Area,
    Drawing,
    Inscription,
    Polyline,
    Rectangles,
    Shape,
    Symbols,
    paint_labels,
    polygon,
    symbol_path,
)


class _Labels(pg.GraphicsObject):
    """All the text in one item, and plain: pyqtgraph's own labels would read it as HTML."""

    def __init__(self) -> None:
        super().__init__()
        self.labels: list[Inscription] = []
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e5, 1e6)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: Any = None
    ) -> None:
        top, bottom = option.exposedRect.top() - 30, option.exposedRect.bottom() + 30
        paint_labels(painter, (t for t in self.labels if t.upright or top < t.y < bottom))


class Scene(pg.GraphicsView):
    """Shows a drawing. Items are kept and refilled, so redrawing allocates nothing new."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, background=None)
        # The wheel, clicks and keys belong to the widgets around it.
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setAutoFillBackground(False)
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # the cache would outlive its palette
        self.setAntialiasing(True)
        self._items: dict[type, list[Any]] = defaultdict(list)
        self._labels = _Labels()
        self.addItem(self._labels)

    def show_drawing(self, drawing: Drawing) -> None:
        used: dict[type, int] = defaultdict(int)
        for depth, shape in enumerate(drawing.shapes):
            if not len(shape.x):
                continue
            pool, index = self._items[type(shape)], used[type(shape)]
            if index == len(pool):
                pool.append(_new_item(shape))
                self.addItem(pool[-1])
            _refill(pool[index], shape, self.devicePixelRatioF())
            pool[index].setZValue(depth)
            used[type(shape)] += 1
        for kind, pool in self._items.items():
            for index, item in enumerate(pool):
                item.setVisible(index < used[kind])
        self._labels.labels = drawing.labels
        self._labels.setZValue(len(drawing.shapes))
        self.viewport().update()


def _new_item(shape: Shape) -> Any:
    match shape:
        case Polyline():
            return pg.PlotCurveItem()
        case Symbols():
            return pg.ScatterPlotItem()
        case Rectangles():
            return pg.BarGraphItem(x0=[0], y0=[0], width=[0], height=[0])
        case Area():
            return QGraphicsPolygonItem()


def _refill(item: Any, shape: Shape, pixel_ratio: float) -> None:
    no_pen = QPen(Qt.PenStyle.NoPen)
    match shape:
        case Polyline():
            item.setData(shape.x, shape.y, pen=shape.pen(), connect="finite", antialias=True)
        case Symbols():
            item.setData(
                shape.x,
                shape.y,
                symbol=symbol_path(shape.name),
                size=shape.size,
                pen=pg.mkPen(shape.edge, width=1.2 * pixel_ratio),
                brush=QBrush(shape.fill),
                antialias=True,
                useCache=len(shape.x) > 100,  # cached symbols are quicker, but less sharp
            )
        case Rectangles():
            brushes = [QBrush(fill) for fill in shape.fills]
            item.setOpts(
                x0=shape.x,
                y0=shape.y,
                width=shape.width,
                height=shape.height,
                pen=no_pen,
                brush=brushes[0],
                brushes=brushes if len(brushes) > 1 else None,
            )
        case Area():
            item.setPolygon(polygon(shape.x, shape.y))
            item.setPen(no_pen)
            item.setBrush(QBrush(shape.fill))

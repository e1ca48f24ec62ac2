"""A plot that answers the pointer and the keyboard."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from clindesk.render.layout import pointing
from clindesk.render.layout.drawing import Drawing, Look
from clindesk.render.layout.marks import Frame
from clindesk.render.layout.plot import PlotLayout
from clindesk.render.layout.readings import Trace, named_values, nearest, traces, value_text
from clindesk.render.layout.viewpoint import Stretch, Viewpoint
from clindesk.render.widgets.canvas import Canvas, Overlay
from clindesk.report.figures.shapes import Plot
from clindesk.text import tr

_ZOOM_STEP = 1.25
_GRIP = 12  # how near the threshold a press must be, in pixels
_MOST_STEPS = 60  # of an arrow key, along one curve
_Key, _Cursor = Qt.Key, Qt.CursorShape


@dataclass
class _Drag:
    start: QPointF
    viewpoint: Viewpoint
    threshold: int | None  # its place on the handle's path, if that is what was grasped


class LivePlot(Canvas):
    """A plot on which dragging moves the threshold, marks a part to zoom in on, or pans."""

    viewpoint_changed = Signal()
    threshold_dragged = Signal(float)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.viewpoint = Viewpoint()
        self.readout: list[str] = []
        self.frame: Frame
        self.seen: Plot
        self._plot: Plot | None = None
        self._traces: list[Trace] = []
        self._place = (0, 0)  # the trace that the keyboard is on, and the place on it
        self._drag: _Drag | None = None
        self._overlay = Overlay(self)
        # Several turns of the wheel or moves of the mouse cost one layout.
        self._redrawing = QTimer(self, singleShot=True, interval=0)
        self._redrawing.timeout.connect(self._redraw)

    def show_plot(self, plot: Plot, look: Look, width: int, height: int | None) -> None:
        """Shows the plot. Zoom and hidden curves last while the title and axes stay the same."""
        old = self._plot
        if old is None or (old.title, old.x, old.y) != (plot.title, plot.x, plot.y):
            self.viewpoint, self._drag = Viewpoint(), None
        self._plot, self._look, self._size = plot, look, (width, height)
        self._redraw()

    def is_complete(self) -> bool:
        return super().is_complete() and not self._redrawing.isActive()

    def reset_zoom(self) -> None:
        self._look_from(Viewpoint(self.viewpoint.hidden))

    def _look_from(self, viewpoint: Viewpoint) -> None:
        if viewpoint != self.viewpoint:
            self.viewpoint = viewpoint
            self._redrawing.start()

    def _redraw(self) -> None:
        assert self._plot is not None
        self._redrawing.stop()
        (width, height), hidden = self._size, self.viewpoint.hidden
        self.seen = self.viewpoint.applied(self._plot)
        layout = PlotLayout(self.seen, self._look, width, named=self._plot.marks, hidden=hidden)
        drawing = layout.drawing(height)
        self.frame, self._traces = layout.frame(height), traces(self.seen)
        if self.seen.handle:
            pointing.grip(drawing, self.frame, self.seen.handle)
        self.show_drawing(drawing)
        if not (self._drag and self._drag.threshold is not None):
            self._say(())
        self.viewpoint_changed.emit()

    def _say(self, lines: Sequence[str], at: QPointF | None = None, hint: str = "") -> None:
        """Show a reading beside a point, which is ringed unless there is a hint."""
        self.readout, drawing = list(lines), Drawing()
        if at is not None:
            if not hint:
                pointing.ring(drawing, at, self._look)
            pointing.callout(drawing, lines, hint, at, QRectF(self.rect()), self._look)
        elif self.hasFocus() and self._plot:
            pointing.outline(drawing, self.frame.box, self._look)
        self._overlay.show_drawing(drawing)

    def _read(self, trace: Trace, index: int) -> None:
        at = self.frame.point(trace.x[index], trace.y[index])
        self._say(trace.lines(self.seen, index), at)

    def _label_at(self, point: QPointF) -> str | None:
        return next(
            (name for name, box in self.drawing.entries.items() if box.contains(point)), None
        )

    def _on_threshold(self, point: QPointF) -> bool:
        handle = self.seen.handle
        return bool(handle and pointing.distance_to(handle, self.frame, point) <= _GRIP)

    def _shares(self, point: QPointF) -> tuple[float, float]:
        box = self.frame.box
        return (point.x() - box.left()) / box.width(), (box.bottom() - point.y()) / box.height()

    def _frame(self, x: Stretch, y: Stretch, start: Viewpoint | None = None) -> None:
        self._look_from((start or self.viewpoint).framed(self.seen, x, y))

    def _zoom(self, factor: float, around: QPointF) -> None:
        x, y = ((at - at / factor, at + (1 - at) / factor) for at in self._shares(around))
        self._frame(x, y)

    def _hover(self, point: QPointF) -> None:
        frame, cursor = self.frame, _Cursor.OpenHandCursor
        if (label := self._label_at(point)) is not None:
            cursor, shown = _Cursor.PointingHandCursor, label not in self.viewpoint.hidden
            self._say((), point, tr("Click to hide") if shown else tr("Click to show"))
        elif self._on_threshold(point):
            cursor = _Cursor.SizeAllCursor
            self._say((), point, tr("Drag to change the threshold"))
        elif not frame.box.adjusted(-4, -4, 4, 4).contains(point):
            cursor = _Cursor.ArrowCursor
            self._say(())
        else:
            zoomed = self.viewpoint.zoomed
            cursor = cursor if zoomed else _Cursor.CrossCursor
            if found := nearest(self._traces, frame, point.x(), point.y()):
                self._read(self._traces[found[0]], found[1])
            else:
                x = value_text(self.seen.x, frame.x.value_at(point.x()))
                y = value_text(self.seen.y, frame.y.value_at(point.y()))
                hint = tr("Double-click to see it all") if zoomed else tr("Drag to zoom in")
                self._say(named_values(self.seen, x, y), point, hint)
        self.setCursor(cursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if event.button() != Qt.MouseButton.LeftButton or self._plot is None:
            event.ignore()
        elif (label := self._label_at(point)) is not None:
            self._look_from(self.viewpoint.toggled(label))
        elif self._on_threshold(point):
            self._drag = _Drag(point, self.viewpoint, -1)
        elif self.frame.box.contains(point):
            self._drag = _Drag(point, self.viewpoint, None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, drag = event.position(), self._drag
        if self._plot is None:
            return
        if drag is None:
            self._hover(point)
        elif drag.threshold is not None:
            self._move_threshold(drag, point)
        elif drag.viewpoint.zoomed:
            x, y = np.subtract(self._shares(drag.start), self._shares(point)).tolist()
            self._frame((x, 1 + x), (y, 1 + y), drag.viewpoint)
        else:
            marked = Drawing()
            pointing.outline(marked, self._marked(drag.start, point), self._look, tinted=True)
            self._overlay.show_drawing(marked)

    def _move_threshold(self, drag: _Drag, point: QPointF) -> None:
        if handle := self.seen.handle:
            index, at = pointing.along(handle, self.frame, point)
            value = float(handle.values[index])
            as_risk = tr("Threshold {risk}", risk=value_text(pointing.RISK, value))
            self._say([handle.readings[index] if handle.readings else as_risk], at)
            if index != drag.threshold:
                drag.threshold = index
                self.threshold_dragged.emit(value)

    def _marked(self, start: QPointF, end: QPointF) -> QRectF:
        """An axis of names is never cut, and nor is one that the drag did not move along."""
        box, part = self.frame.box, QRectF(start, end).normalized()
        least = QApplication.startDragDistance()
        if self.seen.x.names or part.width() < least:
            part = QRectF(box.left(), part.top(), box.width(), part.height())
        if self.seen.y.names or part.height() < least:
            part = QRectF(part.left(), box.top(), part.width(), box.height())
        return part & box

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if drag and drag.threshold is None and not drag.viewpoint.zoomed:
            part = self._marked(drag.start, event.position())
            (left, bottom), (right, top) = map(self._shares, (part.bottomLeft(), part.topRight()))
            self._frame((left, right), (bottom, top))
        if drag:
            self._say(())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._label_at(event.position()) is None:
            self.reset_zoom()
        else:
            self.mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._plot and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._zoom(_ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())
            event.accept()
        else:
            event.ignore()  # so that it scrolls the page

    def leaveEvent(self, event: QFocusEvent | QEvent) -> None:
        self._say(())

    focusInEvent = focusOutEvent = leaveEvent

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._overlay.setGeometry(self.rect())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, labels = event.key(), list(self.drawing.entries)
        if self._plot is None:
            event.ignore()
        elif key in (_Key.Key_Plus, _Key.Key_Equal, _Key.Key_Minus):
            self._zoom(_ZOOM_STEP ** (-1 if key == _Key.Key_Minus else 1), self._keyboard_point())
        elif key == _Key.Key_0:
            self.reset_zoom()
        elif _Key.Key_1 <= key < _Key.Key_1 + min(len(labels), 9):
            self._look_from(self.viewpoint.toggled(labels[key - _Key.Key_1]))
        elif self._traces and key in (_Key.Key_Left, _Key.Key_Right):
            self._step(0, 1 if key == _Key.Key_Right else -1)
        elif self._traces and key in (_Key.Key_Up, _Key.Key_Down):
            self._step(1 if key == _Key.Key_Down else -1, 0)
        else:
            event.ignore()

    def _keyboard_place(self) -> tuple[Trace, int]:
        trace = self._traces[min(self._place[0], len(self._traces) - 1)]
        return trace, int(trace.present[min(self._place[1], len(trace.present) - 1)])

    def _keyboard_point(self) -> QPointF:
        if not self._traces:
            return self.frame.box.center()
        trace, index = self._keyboard_place()
        return self.frame.point(trace.x[index], trace.y[index])

    def _step(self, across: int, along: int) -> None:
        """Read the next curve, or further along this one, and bring that place into sight."""
        if not self.readout:
            across = along = 0
        position = (self._place[0] + across) % len(self._traces)
        count = len(self._traces[position].present)
        place = self._place[1] + along * max(1, count // _MOST_STEPS)
        self._place = position, min(max(place, 0), count - 1)
        x, y = (at - min(max(at, 0), 1) for at in self._shares(self._keyboard_point()))
        if x or y:
            self._frame((x, 1 + x), (y, 1 + y))
            self._redraw()
        self._read(*self._keyboard_place())
        self.setAccessibleDescription(". ".join(self.readout))

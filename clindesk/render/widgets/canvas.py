"""The widget that shows a drawing through pyqtgraph."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from clindesk.render.layout.drawing import Drawing, paint
from clindesk.render.threads import take_short_turns


@cache
def preload() -> Future[ModuleType]:
    """Start importing pyqtgraph, which would stall the window, on another thread."""
    take_short_turns()
    pool = ThreadPoolExecutor(1)
    loading = pool.submit(import_module, "clindesk.render.widgets.scene")
    pool.shutdown(wait=False)
    return loading


class Canvas(QWidget):
    _next_build = 0.0  # building a scene is slow, so canvases take turns with the event loop

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.drawing = Drawing()
        self._scene: Any = None
        self._waiting = QTimer(self, interval=5)
        self._waiting.timeout.connect(self._build)

    def show_drawing(self, drawing: Drawing) -> None:
        self.drawing = drawing
        if self._scene is not None:
            self._scene.show_drawing(drawing)
        elif not self._waiting.isActive():
            self._waiting.start()

    def is_complete(self) -> bool:
        return not self._waiting.isActive()

    def _build(self) -> None:
        if not preload().done() or time.perf_counter() < Canvas._next_build:
            return
        self._waiting.stop()
        self._scene = preload().result().Scene(self)
        self._scene.setGeometry(self.rect())
        self._scene.show_drawing(self.drawing)
        self._scene.lower()
        self._scene.show()
        Canvas._next_build = time.perf_counter() + 0.01

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._scene is not None:
            self._scene.setGeometry(self.rect())


class Overlay(QWidget):
    """A few shapes over a canvas, which change too often to go through its scene."""

    def __init__(self, parent: Canvas) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._drawing = Drawing()

    def show_drawing(self, drawing: Drawing) -> None:
        if drawing.shapes or self._drawing.shapes:
            self._drawing = drawing
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint(painter, self._drawing)

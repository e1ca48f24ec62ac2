"""The widget that shows a drawing through pyqtgraph."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from clindesk.render.drawing import Drawing


@cache
def preload() -> Future[ModuleType]:
    """Start importing pyqtgraph, which would stall the window, on another thread."""
    pool = ThreadPoolExecutor(1)
    loading = pool.submit(import_module, "clindesk.render.scene")
    pool.shutdown(wait=False)
    return loading


class Canvas(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.drawing = Drawing()
        self._scene: Any = None
        self._retry = QTimer(self, singleShot=True, interval=20)
        self._retry.timeout.connect(self._present)

    def show_drawing(self, drawing: Drawing) -> None:
        self.drawing = drawing
        self._present()

    def is_complete(self) -> bool:
        return not self._retry.isActive()

    def _present(self) -> None:
        if self._scene is None:
            if not preload().done():
                self._retry.start()
                return
            self._scene = preload().result().Scene(self)
            self._scene.setGeometry(self.rect())
            self._scene.show()
        self._scene.show_drawing(self.drawing)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._scene is not None:
            self._scene.setGeometry(self.rect())

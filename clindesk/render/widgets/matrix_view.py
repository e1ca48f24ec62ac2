"""A matrix on screen, whose cells can be chosen by mouse or keyboard."""

from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QWidget

from clindesk.render.layout.drawing import Drawing, Look, stacked
from clindesk.render.layout.matrix import matrix_drawings
from clindesk.render.layout.theme import Theme
from clindesk.render.widgets.canvas import Canvas
from clindesk.render.widgets.card import FigureCard
from clindesk.report.figures.shapes import Matrix
from clindesk.text import tr

CHOOSING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
_STEPS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}


class Cells(Canvas):
    chosen = Signal(int, int)
    moved = Signal(int, int)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setMouseTracking(True)
        self._plain, self._clickable, self._current = Drawing(), False, (0, 0)

    def show_cells(self, drawing: Drawing, clickable: bool) -> None:
        self._plain, self._clickable = drawing, clickable
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if clickable else Qt.FocusPolicy.NoFocus)
        self._move_to(self._current if self._current in drawing.cells else (0, 0))

    def _move_to(self, cell: tuple[int, int]) -> None:
        self._current = cell
        drawing = replace(self._plain, shapes=list(self._plain.shapes))
        if self.hasFocus() and cell in drawing.cells:
            box = drawing.cells[cell].adjusted(1, 1, -1, -1)
            drawing.surround(box, Theme.of(self.palette()).severity("warning"), 2.5)
            self.moved.emit(*cell)
        self.show_drawing(drawing)

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        cells = self._plain.cells.items() if self._clickable else ()
        return next((cell for cell, box in cells if box.contains(point)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over = self._cell_at(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if over else Qt.CursorShape.ArrowCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position())
        if cell and event.button() == Qt.MouseButton.LeftButton:
            self._move_to(cell)
            self.chosen.emit(*cell)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        event.setAccepted(self._cell_at(event.position()) is not None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        down, right = _STEPS.get(event.key(), (0, 0))
        cell = (self._current[0] + down, self._current[1] + right)
        if not self._clickable or cell not in self._plain.cells:
            event.ignore()
        elif event.key() in CHOOSING_KEYS:
            self.chosen.emit(*cell)
        elif cell != self._current:
            self._move_to(cell)
        else:
            event.ignore()

    def focusInEvent(self, event: QFocusEvent | QEvent) -> None:
        self._move_to(self._current)

    focusOutEvent = focusInEvent


class MatrixView(FigureCard):
    cell_clicked = Signal(str, int, int)
    block: Matrix
    body: Cells

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.add_picture_buttons()
        self.body = Cells(self)
        self.body.chosen.connect(self._choose)
        self.body.moved.connect(self._describe)

    def arrange_body(self, look: Look, width: int, height: int | None) -> tuple[float, float]:
        if len(self.block.x.names) <= 4:
            look = replace(look, size=look.size + 1)
        drawing = stacked(matrix_drawings(self.block, look, width), 12)
        self.body.show_cells(drawing, clickable=bool(self.block.key))
        return width, drawing.height

    def is_complete(self) -> bool:
        return self.body.is_complete()

    def _choose(self, row: int, column: int) -> None:
        self.cell_clicked.emit(self.block.key, row, column)

    def _describe(self, row: int, column: int) -> None:
        matrix = self.block
        self.body.setAccessibleDescription(
            tr(
                "Row {row}, column {column}: {text}",
                row=matrix.y.names[row],
                column=matrix.x.names[column],
                text=matrix.texts[row][column],
            )
        )

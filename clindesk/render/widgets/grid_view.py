"""A table on screen: as tall as its rows, scrolling sideways only if its columns need it."""

import math
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolTip,
    QWidget,
)

from clindesk.render.layout.drawing import CENTRE, Drawing, Look, paint
from clindesk.render.layout.grid import Columns, cell_texts
from clindesk.render.layout.theme import blend
from clindesk.render.outputs.clipboard import copy_table
from clindesk.render.widgets.block_view import plain_tip
from clindesk.render.widgets.card import Card
from clindesk.render.widgets.matrix_view import CHOOSING_KEYS
from clindesk.report.blocks import Grid
from clindesk.text import mark

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_Role = Qt.ItemDataRole
_BADGE = 20  # room for the question mark that offers a row's help
_ABOVE = 4


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: list[list[str]] = []
        self.header: list[str] = []
        self.help: dict[int, str] = {}
        self.columns: Columns

    def fill(self, grid: Grid, look: Look) -> None:
        rows = cell_texts(grid, {})
        self.columns = Columns(grid, rows, look)
        self.help = {row: text for row, text in enumerate(grid.row_help) if text}
        # A reset would lose the selection and the keyboard's place.
        reshaped = (len(rows), len(self.columns.header)) != (len(self.rows), len(self.header))
        if reshaped:
            self.beginResetModel()
        self.rows, self.header = rows, self.columns.header
        if reshaped:
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.header)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.rows[index.row()][index.column()]
        if role == _Role.AccessibleDescriptionRole:
            return self.help.get(index.row())
        if role == _Role.ToolTipRole and index.column() == 0 and index.row() in self.help:
            return plain_tip(self.help[index.row()])
        return None

    def headerData(self, section: int, way: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        named = role == _Role.DisplayRole and way == Qt.Orientation.Horizontal
        return self.header[section] if named else None

    def indent(self, column: int) -> int:
        return _BADGE if self.help and column == 0 else 0

    def lines(self, text: str, column: int, width: float, head: bool = False) -> list[str]:
        return self.columns.wrapped(text, width - self.indent(column), head)

    def cell(self, text: str, column: int, box: QRect, head: bool) -> Drawing:
        drawing, look = Drawing(), self.columns.look
        lines = self.lines(text, column, box.width(), head)
        top = box.bottom() - _ABOVE - len(lines) * look.line if head else box.top() + _ABOVE
        ends = (box.left() + self.indent(column), box.left() + box.width())
        self.columns.write(drawing, lines, column, ends, top, head)
        rule = look.theme.muted if head else look.theme.hairline
        drawing.fill(box.left(), box.bottom(), box.width(), 1, rule)
        return drawing


class _Header(QHeaderView):
    def __init__(self, parent: QWidget, model: _Model) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._model = model

    def paintSection(self, painter: QPainter, box: QRect, column: int) -> None:
        theme = self._model.columns.look.theme
        painter.fillRect(box, blend(theme.paper, theme.ink, 0.045))
        paint(painter, self._model.cell(self._model.header[column], column, box, head=True))


class _Delegate(QStyledItemDelegate):
    def __init__(self, parent: QWidget, model: _Model) -> None:
        super().__init__(parent)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, box, row, column = self._model, option.rect, index.row(), index.column()
        look = model.columns.look
        drawing = model.cell(model.rows[row][column], column, box, head=False)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, blend(look.theme.paper, look.theme.accent, 0.18))
        painter.setPen(look.theme.accent)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.drawRect(box.adjusted(0, 0, -1, -2))
        if column == 0 and row in model.help:
            badge = QRectF(box.left() + 5, box.top() + _ABOVE + look.line / 2 - 7, 14, 14)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawEllipse(badge)
            drawing.write(
                ["?"], badge.center().x(), badge.top(), 10, look.theme.accent, CENTRE, True
            )
        paint(painter, drawing)
        painter.restore()


class GridTable(QTableView):
    copy_wanted = Signal(object, object)  # slices of the rows and of the columns
    cursor_moved = Signal(QPoint)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.cells = _Model(self)
        self.setHorizontalHeader(_Header(self, self.cells))
        self.setModel(self.cells)
        self.setItemDelegate(_Delegate(self, self.cells))
        self.verticalHeader().hide()
        for header in (self.verticalHeader(), self.horizontalHeader()):
            header.setMinimumSectionSize(1)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setShowGrid(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._clicked)

    def fit(self, width: int) -> tuple[int, int]:
        """Size the columns and rows; return the width and height that they take."""
        model, columns = self.cells, self.cells.columns
        room = width - model.indent(0) - len(model.header)
        shares = columns.widths(range(len(model.header)), room) if model.header else []
        widths = [math.ceil(share) + model.indent(index) for index, share in enumerate(shares)]
        for column, across in enumerate(widths):
            self.setColumnWidth(column, across)

        def height(texts: list[str], head: bool) -> int:
            depths = (
                len(model.lines(text, column, widths[column], head))
                for column, text in enumerate(texts)
                if "\n" in text or shares[column] < columns.natural[column]
            )
            return math.ceil(max(depths, default=1) * columns.look.line) + 2 * _ABOVE + 1

        heights = [height(row, False) for row in model.rows]
        for row, down in enumerate(heights):
            self.setRowHeight(row, down)
        head = height(model.header, True) if any(model.header) else 0
        self.horizontalHeader().setFixedHeight(head)
        self.horizontalHeader().viewport().update()
        self.viewport().update()
        wide, policy = sum(widths) > width, Qt.ScrollBarPolicy
        self.setHorizontalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if wide else policy.ScrollBarAlwaysOff
        )
        bar = self.horizontalScrollBar().sizeHint().height() if wide else 0
        return min(width, sum(widths)), head + sum(heights) + bar

    def _clicked(self, index: QModelIndex) -> None:
        if index.column() == 0:
            self._explain(index.row())

    def _explain(self, row: int) -> None:
        if row in self.cells.help:
            at = self.viewport().mapToGlobal(QPoint(_BADGE, self.rowViewportPosition(row) + 8))
            QToolTip.showText(at, plain_tip(self.cells.help[row]), self, QRect(), 60_000)

    def _copy_selection(self) -> None:
        selection = self.selectionModel().selection()
        if not selection.isEmpty():
            chosen = selection.first()
            across = slice(chosen.left(), chosen.right() + 1)
            self.copy_wanted.emit(slice(chosen.top(), chosen.bottom() + 1), across)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self._copy_selection()
        elif event.key() in CHOOSING_KEYS:
            self._explain(self.currentIndex().row())
        else:
            super().keyPressEvent(event)
            if event.isAccepted():
                middle = self.visualRect(self.currentIndex()).center()
                self.cursor_moved.emit(self.viewport().mapToGlobal(middle))


class GridView(Card):
    block: Grid
    body: GridTable

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.add_export(mark("Copy"), mark("Copy the table"), self.copy)
        self.add_export(mark("Save…"), mark("Save the table…"), self.save)
        self.body = GridTable(self)
        self.body.copy_wanted.connect(self._copy_part)

    def arrange_body(self, look: Look, width: int, height: int | None) -> tuple[float, float]:
        self.body.cells.fill(self.block, look)
        return self.body.fit(width)

    def copy(self) -> None:
        self._copy_part(slice(None), slice(0, None))

    def _copy_part(self, down: slice, across: slice) -> None:
        def copy(grid: Grid) -> None:
            rows = [row[across] for row in cell_texts(grid, {})[down]]
            copy_table(grid.header[across], rows, grid.text_columns - across.start)

        self.copy_with(copy)

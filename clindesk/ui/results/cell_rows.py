"""The rows behind one cell of a confusion matrix."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QDialog, QWidget

from clindesk.render.outputs.clipboard import copy_table
from clindesk.text import tr
from clindesk.ui.controls.layouts import MARGIN, column, row
from clindesk.ui.controls.widgets import Label, button, table_view
from clindesk.ui.data.models import Index, Role

_ROOT = QModelIndex()
_SIZED_COLUMNS = 40


class _Texts(QAbstractTableModel):
    def __init__(
        self, header: Sequence[str], rows: Sequence[Sequence[str]], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._header, self._rows = header, rows

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self._rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._header)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        return self._rows[index.row()][index.column()] if role == Role.DisplayRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return self._header[section] if across and role == Role.DisplayRole else None


class CellRows(QDialog):
    def __init__(
        self, parent: QWidget, caption: str, header: Sequence[str], rows: Sequence[Sequence[str]]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Rows in this cell"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.view = table_view(tr("Rows in this cell"))
        self.view.setModel(_Texts(header, rows, self))
        self.view.verticalHeader().hide()
        for position, name in enumerate(header[:_SIZED_COLUMNS]):
            self.view.setColumnWidth(
                position, min(max(self.fontMetrics().horizontalAdvance(name) + 24, 90), 220)
            )
        copy = button(tr("Copy"), lambda: copy_table(header, rows, 0))
        actions = row(None, copy, button(tr("Close"), self.close))
        self.setLayout(column(Label(caption), self.view, actions, margin=MARGIN))
        self.resize(860, 460)

"""The table's rows and its list of columns, for Qt's item views."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from clindesk.engine.data.proposals.roles import can_predict
from clindesk.render.layout.theme import blend, translucent
from clindesk.report.exports.inspection import contents
from clindesk.study.planning import with_predictors
from clindesk.tables.cleaning.derivations import days_of
from clindesk.tables.cleaning.recipe import EditCell
from clindesk.tables.table import KIND_NAMES, Column, Table, folded
from clindesk.text import decimal_mark, tr
from clindesk.ui.controls.widgets import theme, tip
from clindesk.ui.session import Session

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
# Qt asks each cell for seven roles at every repaint, so the rest must be turned away cheaply.
_ROW_ROLES = {Role.DisplayRole, Role.BackgroundRole, Role.ToolTipRole, Role.TextAlignmentRole}
_UNUSED_ROLES = {Role.FontRole, Role.DecorationRole, Role.BackgroundRole, Role.SizeHintRole}
_BARS = 16
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
NAME, KIND, MISSING, DISTRIBUTION = range(4)


class RowsModel(QAbstractTableModel):
    """A table's rows, by their numbers in the file. Unreadable and corrected cells stand out."""

    def __init__(
        self, table: Table, positions: np.ndarray | None = None, edits: Iterable[EditCell] = ()
    ) -> None:
        super().__init__()
        self._table = table
        self._positions = np.arange(len(table)) if positions is None else positions
        self._corrected = {(edit.row, folded(edit.column)) for edit in edits}

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self._positions)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self._table.columns)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if role not in _ROW_ROLES:
            return None
        if orientation == Qt.Orientation.Vertical:
            shown = role == Role.DisplayRole and section < len(self._positions)
            return str(self._table.file_rows[self._positions[section]]) if shown else None
        if role == Role.DisplayRole:
            return self._table.columns[section].name
        return tip(self._table.columns[section].title) if role == Role.ToolTipRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ROW_ROLES:
            return None
        column, position = self._table.columns[index.column()], self._positions[index.row()]
        if role == Role.TextAlignmentRole:
            return _RIGHT if column.kind == "number" else None
        if (
            role != Role.DisplayRole
            and self._corrected
            and (self._table.file_rows[position], folded(column.name)) in self._corrected
        ):
            if role == Role.ToolTipRole:
                return tip(tr("You corrected this cell. The file is unchanged."))
            return blend(theme().paper, theme().accent, 0.25)
        value = column.values[position]
        if not np.isnan(value):
            if role != Role.DisplayRole:
                return None
            label = column.label(value)
            return label.replace(".", decimal_mark()) if column.kind == "number" else label
        found = np.flatnonzero(column.unreadable_rows == position)
        if role == Role.BackgroundRole:
            colours = theme()
            return (
                blend(colours.paper, colours.severity("warning"), 0.35)
                if len(found)
                else colours.hairline
            )
        if not len(found):
            return None
        if role == Role.ToolTipRole:
            return tip(tr("This cell could not be read, and counts as missing."))
        return column.unreadable_texts[found[0]]


class ColumnsModel(QAbstractTableModel):
    """The list of columns, in which a tick makes one a predictor."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._search = ""
        self._bars: dict[str, np.ndarray] = {}
        self._predictors: set[str] = set()
        self.columns: list[Column] = []

    def reload(self, search: str | None = None) -> None:
        self.beginResetModel()
        self._search = self._search if search is None else folded(search)
        study = self._session.study
        self.columns = (
            [c for c in study.table.columns if self._search in folded(_listed(c))] if study else []
        )
        self._bars = {}
        self.endResetModel()
        self.refresh_roles()

    def refresh_roles(self) -> None:
        plan = self._session.plan
        self._predictors = set(plan.roles.predictors) if plan else set()
        if self.columns:
            self.dataChanged.emit(self.index(0, NAME), self.index(len(self.columns) - 1, KIND))

    def can_tick(self, column: Column) -> bool:
        return self._session.plan is not None and can_predict(column) and not self._role(column)

    def tick(self, columns: list[Column], used: bool) -> None:
        study, plan = self._session.study, self._session.plan
        if study and plan:
            names = [column.name for column in columns if self.can_tick(column)]
            self._session.set_plan(with_predictors(study.table, plan, names, used))

    def bars(self, position: int) -> np.ndarray:
        """A histogram of the numbers, or the counts of the commonest categories."""
        column = self.columns[position]
        if column.name not in self._bars:
            values = days_of(column) if column.kind == "date" else column.values
            values = values[:: 1 + len(values) // 20_000]
            values = values[~np.isnan(values)]
            counts = np.unique(values, return_counts=True)[1]
            if column.kind not in ("number", "category", "date"):
                counts = counts[:0]
            elif len(counts) > _BARS and column.kind == "category":
                counts = np.sort(counts)[::-1][:_BARS]
            elif len(counts) > _BARS:
                scaled = (values - values.min()) / (values.max() - values.min())
                counts = np.histogram(scaled, _BARS)[0]
            self._bars[column.name] = counts / counts.max(initial=1)
        return self._bars[column.name]

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 4

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return (tr("Predictor"), tr("Kind"), tr("Missing"), tr("Distribution"))[section]
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if index.isValid() and index.column() == NAME and self.can_tick(self.columns[index.row()]):
            flags |= Qt.ItemFlag.ItemIsUserCheckable
        return flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in _UNUSED_ROLES:
            return None
        column, field = self.columns[index.row()], index.column()
        if role == Role.DisplayRole:
            kind = tr("yes/no") if column.is_yes_no else tr(KIND_NAMES[column.kind])
            return (_listed(column), self._role(column) or kind, str(column.missing or ""), None)[
                field
            ]
        if role == Role.CheckStateRole and field == NAME:
            used = column.name in self._predictors
            return Qt.CheckState.Checked if used else Qt.CheckState.Unchecked
        if role == Role.ForegroundRole and not self.can_tick(column):
            return theme().accent if self._role(column) else theme().muted
        if role == Role.TextAlignmentRole and field == MISSING:
            return _RIGHT
        if role == Role.ToolTipRole:
            return tip(f"{_listed(column)}: {contents(column) or tr(KIND_NAMES[column.kind])}")
        return (
            contents(column) if role == Role.AccessibleTextRole and field == DISTRIBUTION else None
        )

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        self.tick([self.columns[index.row()]], Qt.CheckState(value) == Qt.CheckState.Checked)
        return True

    def _role(self, column: Column) -> str:
        plan = self._session.plan
        if plan is None:
            return ""
        roles = {
            plan.roles.group: tr("patient"),
            plan.roles.centre: tr("centre"),
            plan.roles.date: tr("date"),
            plan.roles.time: tr("follow-up"),
            plan.roles.outcome: tr("outcome"),
        }
        return roles.get(column.name, "")


def _listed(column: Column) -> str:
    """Its name in the file, and then its label and unit."""
    return f"{column.name} · {column.title}" if column.caption else column.title


class DistributionDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        model = index.model()
        assert isinstance(model, ColumnsModel)
        bars, box = model.bars(index.row()), QRectF(option.rect).adjusted(8, 3, -8, -3)
        width = min(box.width() / max(len(bars), 1), 14)
        selected = option.state & option.state.State_Selected
        colour = (
            option.palette.highlightedText().color()
            if selected
            else translucent(theme().accent, 0.75)
        )
        for at, share in enumerate(bars.tolist()):
            height = max(box.height() * share, 1 if share else 0)
            painter.fillRect(
                QRectF(box.left() + at * width, box.bottom() - height, width - 1, height), colour
            )

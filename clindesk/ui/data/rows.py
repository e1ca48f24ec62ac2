"""The table's rows: look at them, correct a cell, or leave some out."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from clindesk.study.study import Study
from clindesk.tables.cleaning.corrections import correction
from clindesk.tables.cleaning.recipe import DropRows, EditCell, Step
from clindesk.tables.table import Column, Table
from clindesk.text import tr
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Choice, Label, button, form, table_view
from clindesk.ui.data.fields import ask_step, text_field
from clindesk.ui.data.models import RowsModel
from clindesk.ui.session import Session

_SIZED_COLUMNS, _SIZED_ROWS = 30, 20
_MOST_OFFERED = 200  # categories


class RowList(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._study: Study | None = None  # the one on show
        self._positions = np.arange(0)
        self.which = Choice(
            tr("Rows shown"),
            (
                ("all", tr("All rows")),
                ("empty", tr("Rows with empty cells")),
                ("unreadable", tr("Rows with cells that could not be read")),
            ),
            letters=14,
        )
        self.which.chosen.connect(self.refresh)
        self._size = Label(tone="muted")
        self.view = table_view(tr("Rows of the table"))
        self.view.activated.connect(self._correct)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._pop_up)
        self._menu, buttons = QMenu(self), []
        for text, act, explanation in (
            (tr("Correct…"), self._correct, tr("Correct the selected cell.")),
            (tr("Leave out"), self._leave_out, tr("Leave out the selected rows.")),
        ):
            self._menu.addAction(text, act)
            buttons.append(button(text, act, explanation))
        top = row(self.which, self._size, *buttons, spacing=6)
        top.setStretchFactor(self._size, 1)
        self.setLayout(column(top, self.view, spacing=6))

    def refresh(self) -> None:
        study = self._study = self._session.study
        if study is None:
            return
        table, view = study.table, self.view
        self._positions = _positions(table, self.which.value())
        bars = view.horizontalScrollBar(), view.verticalScrollBar()
        scrolled, old_selection = [bar.value() for bar in bars], view.selectionModel()
        edits = [step for step in study.recipe.steps if isinstance(step, EditCell)]
        self._model = RowsModel(table, self._positions, edits)
        view.setModel(self._model)
        if old_selection:
            old_selection.deleteLater()
        for position, each in enumerate(table.columns[:_SIZED_COLUMNS]):
            first = (each.label(value) for value in each.values[:_SIZED_ROWS])
            width = self.fontMetrics().horizontalAdvance(max([each.name, *first], key=len))
            view.setColumnWidth(position, min(width + 24, 190))
        if any(scrolled):  # so that a corrected cell stays in sight
            view.updateGeometries()
            for bar, value in zip(bars, scrolled, strict=True):
                bar.setValue(value)
        rows, columns = len(self._positions), len(table.columns)
        self._size.setText(tr("Rows: {rows}. Columns: {columns}.", rows=rows, columns=columns))

    def reveal(self, name: str) -> None:
        if self._study and (found := self._study.table.find(name)):
            position = self._study.table.columns.index(found)
            self.view.scrollTo(self._model.index(max(self.view.rowAt(0), 0), position))

    def _pop_up(self, point: QPoint) -> None:
        self._menu.popup(self.view.viewport().mapToGlobal(point))

    def _correct(self) -> None:
        study, index = self._study, self.view.currentIndex()
        if study is None or not index.isValid():
            self._session.tell(tr("Select the cell to correct first."))
            return
        source = study.table.columns[index.column()]
        if source.source or source.made_from:
            self._session.tell(
                tr("“{column}” is worked out from others. Correct those.", column=source.name)
            )
            return
        file_row = int(study.table.file_rows[self._positions[index.row()]])
        step = _ask_correction(self.window(), study, source, file_row, index.data() or "")
        # Row numbers mean other rows in another sheet, which may have been taken meanwhile.
        if step and self._session.study and self._session.study.sheet is study.sheet:
            self._session.add_step(step)

    def _leave_out(self) -> None:
        chosen = np.zeros(len(self._positions), bool)
        if self._study:
            selection = self.view.selectionModel().selection()
            for part in map(selection.at, range(selection.count())):
                chosen[part.top() : part.bottom() + 1] = True
        if self._study is None or not chosen.any():
            self._session.tell(tr("Select the rows to leave out first."))
            return
        rows = self._study.table.file_rows[self._positions[chosen]]
        self._session.add_step(DropRows(tuple(rows.tolist())))


def _ask_correction(
    parent: QWidget, study: Study, source: Column, file_row: int, shown: str
) -> Step | None:
    field = text_field(tr("Correct value"), shown)
    control: QWidget = field
    if source.kind == "category":
        control = choices = QComboBox(editable=True)
        choices.setAccessibleName(field.accessibleName())
        choices.setLineEdit(field)
        choices.addItems(source.levels[:_MOST_OFFERED])
        choices.setCompleter(None)  # type: ignore[arg-type]
        choices.setEditText(shown)
    field.selectAll()
    question = tr("Row {row}, “{column}”. Empty means missing.", row=file_row, column=source.name)
    note = Label(tr("The file itself is never changed."), "muted")
    return ask_step(
        parent,
        tr("Correct a cell"),
        column(Label(question), form(control), note),
        lambda: correction(study.recipe, source, file_row, field.text()),
    )


def _positions(table: Table, which: str) -> np.ndarray:
    wanted = np.full(len(table), which == "all")
    for each in table.columns:
        if which == "empty" and each.kind != "empty":
            wanted |= np.isnan(each.values)
        elif which == "unreadable":
            wanted[each.unreadable_rows] = True
    return np.flatnonzero(wanted)

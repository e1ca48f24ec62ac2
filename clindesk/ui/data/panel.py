"""The Data panel."""

from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSplitter, QWidget

from clindesk.tables.cleaning.recipe import assumptions
from clindesk.tables.table import Table
from clindesk.text import tr
from clindesk.ui.controls.layouts import (
    MARGIN,
    Capped,
    clear,
    column,
    follow_in_tab_order,
    holder,
    row,
)
from clindesk.ui.controls.widgets import Choice, Label, button, table_view
from clindesk.ui.data.columns import ColumnList
from clindesk.ui.data.models import RowsModel
from clindesk.ui.data.reading import change_reading
from clindesk.ui.data.roles import RoleChoices
from clindesk.ui.notices import FindingList, Message
from clindesk.ui.session import Session

_SIZED_COLUMNS, _SIZED_ROWS = 30, 20
_LATER = 40  # milliseconds


class DataPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.roles = RoleChoices(session)
        self.findings = FindingList(session, open_notes=1)
        self.findings.anchor = self.roles.patient
        self._steps = column(spacing=4)
        messages = Capped(holder(column(self.findings, self._steps, None, spacing=4)), 170)
        self.columns = ColumnList(session)
        self.columns.picked.connect(self._reveal)
        self.which_rows = Choice(
            tr("Rows shown"),
            (
                ("all", tr("All rows")),
                ("empty", tr("Rows with empty cells")),
                ("unreadable", tr("Rows with cells that could not be read")),
            ),
        )
        self.which_rows.chosen.connect(self._show_rows)
        self._size = Label(tone="muted")
        self.rows = table_view(tr("Rows of the table"))
        self.assumed = Label(tone="muted")
        reading = button(tr("Change…"), lambda: change_reading(self.window(), session))
        reading.setAccessibleName(tr("Change how the file is read"))

        top, bottom = row(self.which_rows, self._size), row(self.assumed, reading)
        top.setStretchFactor(self._size, 1)
        bottom.setStretchFactor(self.assumed, 1)
        halves = QSplitter(childrenCollapsible=False, handleWidth=MARGIN)
        halves.addWidget(self.columns)
        halves.addWidget(holder(column(top, self.rows, bottom, spacing=6)))
        halves.setStretchFactor(1, 1)
        halves.setSizes([480, 600])
        layout = column(self.roles, messages, halves, spacing=10, margin=MARGIN)
        layout.setStretchFactor(halves, 1)
        self.setLayout(layout)
        session.table_changed.connect(self._show_table)
        session.checked.connect(self._show_findings)
        self._show_findings()
        # Drawn in a later turn, or together with the rest it would stall the window.
        QTimer.singleShot(_LATER, self, self._show_table)

    def _show_table(self) -> None:
        study = self._session.study
        if study is None:
            return
        self.assumed.setText(" ".join(assumptions(study.table)))
        clear(self._steps)
        for step in study.recipe.steps:
            undo = tr("Undo"), partial(self._session.undo_step, step)
            message = Message(step.describe(), "note", [undo])
            self._steps.addWidget(message)
            follow_in_tab_order(self.roles.patient, message)
        self._show_rows()

    def _show_rows(self) -> None:
        study = self._session.study
        if study is None:
            return
        table = study.table
        positions = _positions(table, self.which_rows.value())
        old_selection = self.rows.selectionModel()
        self._model = RowsModel(table, positions)
        self.rows.setModel(self._model)
        if old_selection:
            old_selection.deleteLater()
        for position, each in enumerate(table.columns[:_SIZED_COLUMNS]):
            first = (each.label(value) for value in each.values[:_SIZED_ROWS])
            longest = max([each.name, *first], key=len)
            self.rows.setColumnWidth(
                position, min(self.fontMetrics().horizontalAdvance(longest) + 24, 190)
            )
        self._size.setText(
            tr("Rows: {rows}. Columns: {columns}.", rows=len(positions), columns=len(table.columns))
        )

    def _show_findings(self) -> None:
        known = self._session.preview
        self.findings.show_findings(known.findings if known else ())

    def _reveal(self, name: str) -> None:
        study = self._session.study
        if study and self.rows.model() and (found := study.table.find(name)):
            position = study.table.columns.index(found)
            self.rows.scrollTo(self._model.index(max(self.rows.rowAt(0), 0), position))


def _positions(table: Table, which: str) -> np.ndarray:
    wanted = np.full(len(table), which == "all")
    for each in table.columns:
        if which == "empty" and each.kind != "empty":
            wanted |= np.isnan(each.values)
        elif which == "unreadable":
            wanted[each.unreadable_rows] = True
    return np.flatnonzero(wanted)

"""Chooses the columns by which curves are drawn, before a run or after it."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from clindesk.engine.data.roles import Roles
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.curves_by import curve_columns
from clindesk.tables.table import Table
from clindesk.text import tr
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Choice, button, name_of
from clindesk.ui.results.controls import Controls
from clindesk.ui.session import Session


class CurveChoice(QWidget):
    """Chooses curves by group. Each choice adds a column, and the newest is drawn first."""

    def __init__(self, change: Callable[[tuple[str, ...]], object]) -> None:
        super().__init__()
        self._chosen: tuple[str, ...] = ()
        self._column = Choice(tr("Curves by"), letters=24)
        self._column.setPlaceholderText(tr("Choose a column…"))
        self._column.chosen.connect(lambda: change((self._column.value(), *self._chosen)))
        self._clear = button(tr("Clear"), lambda: change(()))
        self.setLayout(row(name_of(self._column), self._column, self._clear, None))

    def show_columns(self, table: Table, roles: Roles, chosen: tuple[str, ...]) -> None:
        self._chosen = chosen
        free = (each for each in curve_columns(table, roles) if each.name not in chosen)
        self._column.offer((each.name, each.shown_name) for each in free)
        self._column.show_value(None)
        self._clear.setVisible(bool(chosen))


class CurveControls(Controls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._choice = CurveChoice(lambda names: session.change_reporting(curves_by=names))
        self.setLayout(column(self._choice))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        result = assessment.result
        chosen = assessment.reporting.curves_for(result.plan.curves_by)
        self._choice.show_columns(result.table, result.plan.roles, chosen)

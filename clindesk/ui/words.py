"""The one table in which columns and categories get the words that the results use."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from clindesk.engine.data.wording import Wording
from clindesk.study.study import Run
from clindesk.tables.table import Column
from clindesk.text import InputError, mark, tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column
from clindesk.ui.controls.widgets import Label
from clindesk.ui.session import Session

_MOST_NAMED = 20  # categories of one column
_MOST_COLUMNS = 300
_LABEL, _UNIT = 1, 2


def _values(source: Column, run: Run) -> tuple[str, ...]:
    """The values that can be named: a category's, or the outcome's or a two-way split's codes."""
    coded = source.two_values or source.name == run.result.plan.roles.outcome
    nameable = (source.kind == "category" or coded) and source.distinct <= _MOST_NAMED
    return source.as_classes()[0] if nameable else ()


class WordsTable(QTableWidget):
    """A line for each column, and beneath it one for each of its categories."""

    def __init__(self, run: Run) -> None:
        super().__init__(0, 3)
        self.setAccessibleName(tr("Names and units"))
        self.setHorizontalHeaderLabels((tr("In the table"), tr("Label"), tr("Unit")))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.setMinimumSize(640, 380)
        self._given = {one.column: one for one in run.reporting.words}
        self.lines: dict[tuple[str, str | None], int] = {}  # by column and value
        roles, table = run.result.plan.roles, run.result.table
        first = map(table.column, (roles.outcome, *roles.predictors))
        able = (one for one in (*first, *table.columns) if one.kind in ("number", "category"))
        self._columns = list(dict.fromkeys(able))[:_MOST_COLUMNS]
        for source in self._columns:
            own = self._given.get(source.name, Wording(source.name, source.caption, source.unit))
            self._add((source.name, None), source.name, own.caption, own.unit)
            for value in _values(source, run):
                self._add((source.name, value), f"      {value}", own.names.get(value, ""), None)

    def _add(self, key: tuple[str, str | None], *texts: str | None) -> None:
        line = self.lines[key] = self.rowCount()
        self.insertRow(line)
        for across, text in enumerate(texts):
            item = QTableWidgetItem(text or "")
            if across == 0 or text is None:
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)
            self.setItem(line, across, item)

    def _typed(self, line: int, across: int) -> str:
        item = self.item(line, across)
        return " ".join(item.text().split()) if item else ""

    def words(self) -> tuple[Wording, ...]:
        """The wording of the columns whose words differ from the table's. Raises `InputError`."""
        self.setCurrentCell(-1, -1)  # ends the edit that is under way
        names: dict[str, dict[str, str]] = {source.name: {} for source in self._columns}
        for (name, value), line in self.lines.items():
            if value is not None:
                names[name][value] = self._typed(line, _LABEL) or value
        found = dict(self._given)
        for source in self._columns:
            own, line = names[source.name], self.lines[source.name, None]
            if len({name.casefold() for name in own.values()}) < len(own):
                raise InputError(
                    mark("Give each category of “{column}” a name of its own."), column=source.name
                )
            renamed = {value: name for value, name in own.items() if name != value}
            typed = self._typed(line, _LABEL), self._typed(line, _UNIT)
            found[source.name] = Wording(source.name, *typed, renamed)
            if not renamed and typed == (source.caption, source.unit):
                del found[source.name]
        return tuple(found.values())


def edit_words(parent: QWidget, session: Session) -> None:
    """Asks for the words, which then hold for every run of the study."""
    if (run := session.displayed) is None:
        return
    table = WordsTable(run)
    note = tr(
        "The results and the report use these words at once, with no new run. A unit is only "
        "shown: no value is converted."
    )
    if dialogs.fill_in(parent, tr("Names and units"), column(Label(note), table), table.words):
        session.reword(table.words())

"""The list of columns: search it, tick the predictors, and clean a column."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QLineEdit, QMenu, QPushButton, QTableView, QWidget

from clindesk.tables.cleaning.recipe import SetKind, Step
from clindesk.tables.table import KIND_NAMES, Column
from clindesk.text import tr, trn
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Label, button, no_mnemonic, table_view
from clindesk.ui.data import deriving, naming, steps
from clindesk.ui.data.models import (
    DISTRIBUTION,
    KIND,
    MISSING,
    NAME,
    ColumnsModel,
    DistributionDelegate,
)
from clindesk.ui.session import Session
from clindesk.ui.words import edit_words


class _Search(QLineEdit):
    """The search box, where focus lands when a remedy's button goes, so Ctrl+Z must undo that."""

    def event(self, event: QEvent) -> bool:
        keys = QKeySequence.StandardKey
        undoes = isinstance(event, QKeyEvent) and any(map(event.matches, (keys.Undo, keys.Redo)))
        if undoes and event.type() == QEvent.Type.ShortcutOverride and not self.text():
            return False
        return super().event(event)


class ColumnList(QWidget):
    picked = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = ColumnsModel(session)
        self.search = _Search(placeholderText=tr("Search the columns"), clearButtonEnabled=True)
        self.search.setAccessibleName(tr("Search the columns"))
        self.search.textChanged.connect(self._reload)
        self.view = self._make_view()
        self._count = Label(tone="muted")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._fill_menu)
        change = QPushButton(tr("Change this column"))
        change.setAccessibleName(change.text())
        change.setMenu(self.menu)
        tick_all = button(
            tr("All"),
            lambda: self.model.tick(self.model.columns, True),
            tr("Use every listed column as a predictor."),
        )
        tick_none = button(
            tr("None"),
            lambda: self.model.tick(self.model.columns, False),
            tr("Untick every listed column."),
        )
        footer = row(self._count, change)
        footer.setStretchFactor(self._count, 1)
        self.setLayout(
            column(row(self.search, tick_all, tick_none, spacing=4), self.view, footer, spacing=6)
        )
        session.table_changed.connect(self._reload)
        session.plan_changed.connect(self._refresh)
        self._reload()

    def current(self) -> Column | None:
        index = self.view.currentIndex()
        return self.model.columns[index.row()] if index.isValid() else None

    def _make_view(self) -> QTableView:
        view = table_view(tr("Columns"))
        view.setModel(self.model)
        view.setShowGrid(False)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        view.setItemDelegateForColumn(DISTRIBUTION, DistributionDelegate(view))
        view.verticalHeader().hide()
        header, letter = view.horizontalHeader(), self.fontMetrics().averageCharWidth()
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        for field, letters in ((KIND, 13), (MISSING, 10), (DISTRIBUTION, 14)):
            header.resizeSection(field, letters * letter)
        view.setMinimumWidth(54 * letter)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(self._pop_up)
        view.selectionModel().currentRowChanged.connect(self._on_picked)
        return view

    def _reload(self) -> None:
        before = self.current()
        self.model.reload(self.search.text())
        names = [each.name for each in self.model.columns]
        self.view.selectRow(names.index(before.name) if before and before.name in names else 0)
        self._refresh()

    def _refresh(self) -> None:
        self.model.refresh_roles()
        count = len(self._session.plan.roles.predictors) if self._session.plan else 0
        self._count.setText(trn("{n} predictor ticked", "{n} predictors ticked", count))

    def _on_picked(self, index: QModelIndex) -> None:
        if index.isValid():
            self.picked.emit(self.model.columns[index.row()].name)

    def _pop_up(self, point: QPoint) -> None:
        self.menu.popup(self.view.viewport().mapToGlobal(point))

    def _fill_menu(self) -> None:
        self.menu.clear()
        chosen = self.current()
        if chosen is None:
            return
        self.menu.addAction(no_mnemonic(chosen.name[:60])).setEnabled(False)
        from_file = not (chosen.source or chosen.made_from)
        for kind, name in KIND_NAMES.items():
            if kind not in ("empty", chosen.kind) and from_file:
                step = partial(self._session.add_step, SetKind(chosen.name, kind))
                self.menu.addAction(tr("Read as: {kind}", kind=tr(name)), step)
        self.menu.addSeparator()
        few, numeric = steps.has_few_values(chosen), chosen.kind == "number"
        if self._session.run:  # a cleaning step would put the results out of date
            words = partial(edit_words, self.window(), self._session)
            self.menu.addAction(tr("Names and units…"), words)
        for text, dialog, offered in (
            (tr("Name the categories…"), naming.name_codes, naming.can_name(chosen)),
            (tr("Label and unit…"), naming.label_column, self._session.run is None),
            (tr("Declare a code missing…"), steps.declare_missing, from_file),
            (tr("Merge or rename categories…"), steps.merge_categories, few),
            (
                tr("Make an outcome with a cut-off…"),
                steps.outcome_by_cutoff,
                numeric and chosen.missing < len(chosen.values),
            ),
            (tr("Make an outcome by merging classes…"), steps.outcome_by_classes, few),
            (tr("Keep only some rows…"), steps.keep_rows, True),
        ):
            if offered:
                self.menu.addAction(text, partial(self._ask, dialog, chosen))
        self.menu.addSeparator()
        self._offer_derivations(chosen)

    def _offer_derivations(self, chosen: Column) -> None:
        study = self._session.study
        if study is None or chosen.missing == len(chosen.values):
            return
        numeric, paired = chosen.kind == "number", bool(deriving.partners(study.table, chosen))
        for text, dialog, offered in (
            (tr("Derive its logarithm…"), deriving.logarithm, numeric),
            (tr("Derive a ratio…"), deriving.ratio, numeric and paired),
            (tr("Derive a difference…"), deriving.difference, numeric and paired),
            (tr("Derive bands…"), deriving.bands, numeric),
            (
                tr("Derive the time to another date…"),
                deriving.time_between,
                chosen.kind == "date" and paired,
            ),
        ):
            if offered:
                self.menu.addAction(text, partial(self._ask, partial(dialog, study.table), chosen))

    def _ask(self, dialog: Callable[[QWidget, Column], Step | None], chosen: Column) -> None:
        if step := dialog(self.window(), chosen):
            self._session.add_step(step)

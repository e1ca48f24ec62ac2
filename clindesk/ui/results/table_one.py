"""The controls of Table 1: its groups, its lines and its figures."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import TableOne
from clindesk.engine.results.table_one.characteristics import Groups, can_group
from clindesk.engine.results.table_one.described import describable, described_columns
from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Choice, Label, button, check_box, name_of
from clindesk.ui.results.controls import Controls
from clindesk.ui.session import Session
from clindesk.ui.words import edit_words

_TEST_SET = True  # in the list of groupings, beside the columns' names
_NAME = Qt.ItemDataRole.UserRole


class _Lines(QListWidget):
    """The columns, ticked and in the order of Table 1, and then the others."""

    def __init__(self, assessment: Assessment) -> None:
        super().__init__()
        self.setAccessibleName(tr("Lines of Table 1"))
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.setMinimumHeight(320)
        result = assessment.result
        shown = described_columns(assessment, Groups(result, assessment.reporting.table_one), False)
        for source in dict.fromkeys((*shown, *describable(result))):
            item = QListWidgetItem(source.shown_name, self)
            item.setData(_NAME, source.name)
            item.setCheckState(
                Qt.CheckState.Checked if source in shown else Qt.CheckState.Unchecked
            )

    def shift(self, by: int) -> None:
        if (at := self.currentRow()) >= 0 and 0 <= at + by < self.count():
            self.insertItem(at + by, self.takeItem(at))
            self.setCurrentRow(at + by)

    def ticked(self) -> tuple[str, ...]:
        items = map(self.item, range(self.count()))
        return tuple(one.data(_NAME) for one in items if one.checkState() == Qt.CheckState.Checked)


class PatientsControls(Controls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.by = Choice(tr("Group by"), letters=16)
        self.by.chosen.connect(self._change)
        self.means = check_box(tr("Means (SD)"), self._change)
        self.p_values = check_box(tr("P-values"), self._change)
        self.lines = button(tr("Choose the lines…"), self._choose_lines)
        self.words = button(tr("Names and units…"), lambda: edit_words(self.window(), session))
        shown = (name_of(self.by), self.by, self.means, self.p_values)
        self.setLayout(row(*shown, None, self.lines, self.words))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        result, roles = assessment.result, assessment.result.plan.roles
        wanted = (self.session.displayed or assessment).reporting.table_one
        usual = None if roles.timing else roles.outcome
        others = (c for c in result.table.columns if c.name not in (usual, roles.group))
        split = [(_TEST_SET, tr("Training and test"))] * result.plan.validation.scheme.one_test_set
        self.by.offer(
            [
                (None, result.target.shown_name if usual else tr("No groups")),
                *split,
                *((c.name, c.shown_name) for c in others if can_group(c)),
            ]
        )
        by = None if wanted.by == usual else wanted.by
        self.by.show_value(_TEST_SET if split and wanted.by_test_set else by)
        self.means.setChecked(wanted.means)
        self.p_values.setChecked(wanted.p_values)

    def _change(self) -> None:
        if run := self.session.displayed:
            by, columns = self.by.value(), run.reporting.table_one.columns
            figures = self.means.isChecked(), self.p_values.isChecked()
            wanted = TableOne(None if by is _TEST_SET else by, *figures, columns, by is _TEST_SET)
            self.session.change_reporting(table_one=wanted)

    def _choose_lines(self) -> None:
        if (run := self.session.displayed) is None:
            return
        lines = _Lines(Assessment(run.result, run.reporting))
        up, down = (
            button(tr("Move up"), lambda: lines.shift(-1)),
            button(tr("Move down"), lambda: lines.shift(1)),
        )
        note = Label(tr("Tick the columns to describe, and put them in order."))
        fields = column(note, lines, row(up, down, None))
        if dialogs.fill_in(self.window(), tr("Lines of Table 1"), fields):
            wanted = replace(run.reporting.table_one, columns=lines.ticked())
            self.session.change_reporting(table_one=wanted)

"""The cleaning steps, in one list."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSizePolicy, QWidget

from clindesk.tables.cleaning.recipe import Step, on_screen
from clindesk.text import tr, trn
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Label, button, tip
from clindesk.ui.session import Session

_LINES_IN_SIGHT = 4


class StepList(QWidget):
    """The list of cleaning steps, hidden while there are none."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._steps: tuple[Step, ...] = ()
        self._count = Label(tone="muted")
        self.view = QListWidget()
        self.view.setAccessibleName(tr("Cleaning steps"))
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        top = row(self._count, button(tr("Remove this step"), self._remove))
        top.setStretchFactor(self._count, 1)
        self.setLayout(column(top, self.view, spacing=4))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    def refresh(self) -> None:
        study = self._session.study
        self._steps = study.recipe.steps if study else ()
        self.view.clear()
        for text in map(on_screen, self._steps):
            QListWidgetItem(text, self.view).setToolTip(tip(text))
        lines = min(len(self._steps), _LINES_IN_SIGHT)
        self.view.setFixedHeight(lines * max(self.view.sizeHintForRow(0), 0) + 6)
        self.view.setCurrentRow(len(self._steps) - 1)
        self._count.setText(trn("{n} cleaning step", "{n} cleaning steps", len(self._steps)))
        self.setVisible(bool(self._steps))

    def _remove(self) -> None:
        if self.view.currentRow() >= 0:
            self._session.remove_step(self._steps[self.view.currentRow()])

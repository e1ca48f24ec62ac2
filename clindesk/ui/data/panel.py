"""The Data panel."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QSplitter, QWidget

from clindesk.findings.alike import together
from clindesk.tables.cleaning.recipe import assumptions
from clindesk.text import tr
from clindesk.ui.controls.layouts import (
    MARGIN,
    clear,
    column,
    holder,
    row,
    scrolling,
)
from clindesk.ui.controls.widgets import Label, button
from clindesk.ui.data.columns import ColumnList
from clindesk.ui.data.follow_up_view import RowsAndFollowUp
from clindesk.ui.data.joining import ask_join
from clindesk.ui.data.reading import change_reading
from clindesk.ui.data.roles import RoleChoices
from clindesk.ui.data.rows import RowList
from clindesk.ui.data.step_list import StepList
from clindesk.ui.data.updating import ask_update
from clindesk.ui.notices import FindingList, mend_message
from clindesk.ui.session import Session

_MESSAGE_LINES = 7
_LATER = 40  # milliseconds


class DataPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.roles = RoleChoices(session)
        self.findings = FindingList(session, open_notes=1)
        self.findings.anchor = self.roles.patient
        self._mends = column(spacing=4)
        self._all_clear = Label(tr("The checks have found nothing."), "muted")
        # Of one height whatever it holds, so that no control moves when a message comes or goes.
        messages = scrolling(column(self.findings, self._mends, self._all_clear, None, spacing=4))
        messages.setFixedHeight(_MESSAGE_LINES * self.fontMetrics().lineSpacing())
        self.columns = ColumnList(session)
        self.rows, self.steps = RowList(session), StepList(session)
        self.columns.picked.connect(self.rows.reveal)
        # The steps stay with the rows, or a small screen has no room for a follow-up curve.
        self.tabs = RowsAndFollowUp(session, holder(column(self.rows, self.steps, spacing=6)))
        self.columns.picked.connect(self.tabs.show_rows)
        self.assumed = Label(tone="muted")
        reading = button(tr("Change…"), lambda: change_reading(self.window(), session))
        reading.setAccessibleName(tr("Change how the file is read"))
        updating = button(
            tr("Update…"),
            lambda: ask_update(self.window(), session),
            tr("Take in the rows that were added or changed since the file was read."),
        )
        updating.setAccessibleName(tr("Update the table"))

        joining = button(
            tr("Join…"),
            lambda: ask_join(self.window(), session),
            tr("Add the columns of a second sheet or file, by the patient's code."),
        )
        joining.setAccessibleName(tr("Join a second sheet"))

        bottom = row(self.assumed, reading, joining, updating)
        bottom.setStretchFactor(self.assumed, 1)
        halves = QSplitter(childrenCollapsible=False, handleWidth=MARGIN)
        halves.addWidget(self.columns)
        halves.addWidget(holder(column(self.tabs, bottom, spacing=6)))
        halves.setStretchFactor(1, 1)
        halves.setSizes([480, 600])
        layout = column(self.roles, halves, messages, spacing=10, margin=MARGIN)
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
        self.steps.refresh()
        self.rows.refresh()

    def _show_findings(self) -> None:
        known = self._session.preview
        if known is None:
            self._all_clear.hide()
            return
        answered = known.answered
        self.findings.show_findings(together(known.findings, lambda one: one not in answered))
        mends = together(known.plan.mended) if known.plan else []
        clear(self._mends)
        for mend in mends:
            self._mends.addWidget(mend_message(mend, self._session))
        self._all_clear.setVisible(not (known.findings or mends))

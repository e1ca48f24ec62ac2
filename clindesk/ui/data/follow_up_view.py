"""The follow-up beside the table's rows, so that a horizon is chosen with the curve in sight."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from clindesk.render.widgets.section_view import SectionView
from clindesk.report.blocks import Caution
from clindesk.report.sections.prognosis.follow_up import set_up_blocks
from clindesk.text import tr
from clindesk.ui.controls.layouts import column, holder
from clindesk.ui.files.blocks import offer_exports
from clindesk.ui.jobs import Request
from clindesk.ui.results.curve_controls import CurveChoice
from clindesk.ui.session import Session


class RowsAndFollowUp(QTabWidget):
    """Tabs for the rows and the follow-up. With no follow-up time, it is the rows alone."""

    def __init__(self, session: Session, rows: QWidget) -> None:
        super().__init__(documentMode=True, tabBarAutoHide=True)
        self._session, self._rows = session, rows
        self.tabBar().setAccessibleName(tr("Parts of this page"))
        self.follow_up = SectionView()
        self.follow_up.setAccessibleName(tr("Follow-up"))
        offer_exports(self.follow_up, session)
        self._curves = CurveChoice(lambda names: session.change_plan(curves_by=names))
        self._curves.setContentsMargins(0, 6, 0, 0)
        self._page = holder(column(self._curves, self.follow_up, spacing=4))
        self._page.setParent(self)
        self._page.hide()
        self.addTab(rows, tr("Rows"))
        session.plan_changed.connect(self._list_tabs)
        session.checked.connect(self._draw)
        self._list_tabs()

    def show_rows(self) -> None:
        self.setCurrentWidget(self._rows)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._draw()

    def _list_tabs(self) -> None:
        timed = bool(self._session.plan and self._session.plan.roles.timing)
        if timed and self.count() == 1:
            self.setCurrentIndex(self.insertTab(0, self._page, tr("Follow-up")))
        elif not timed and self.count() > 1:
            self.removeTab(0)

    def _draw(self) -> None:
        known = self._session.preview
        if not (self.isVisible() and known and known.plan and known.plan.roles.timing):
            return
        self._curves.show_columns(known.table, known.plan.roles, known.plan.curves_by)
        if (fitter := known.fitter) is None:
            self.follow_up.show_blocks([Caution(str(known.problem), "serious")])
        else:
            make = partial(set_up_blocks, known.table, fitter.plan, fitter.dataset)
            show = partial(self.follow_up.show_blocks, remake=make)
            self._session.drawing.start_latest(Request("", lambda _: make(), show))

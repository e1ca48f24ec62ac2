"""Picks the competitors whose curves are drawn together."""

from PySide6.QtWidgets import QCheckBox, QGridLayout

from clindesk.engine.results.assessment import Assessment
from clindesk.report.sections.usefulness.side_by_side import side_by_side_keys
from clindesk.ui.controls.layouts import clear
from clindesk.ui.controls.widgets import check_box
from clindesk.ui.results.controls import Controls
from clindesk.ui.session import Session

_IN_A_ROW = 4


class SideBySideControls(Controls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.ticks: dict[str, QCheckBox] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setColumnStretch(_IN_A_ROW, 1)

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        competitors, shown = assessment.result.competitors, side_by_side_keys(assessment)
        if tuple(self.ticks) != competitors:
            clear(self._grid)
            self.ticks = {
                each: check_box(assessment.name(each), self._pick) for each in competitors
            }
            for at, tick in enumerate(self.ticks.values()):
                self._grid.addWidget(tick, *divmod(at, _IN_A_ROW))
        elif self.session.displayed and self.session.displayed.reporting != assessment.reporting:
            return  # the user has already moved on
        for each, tick in self.ticks.items():
            tick.setChecked(each in shown)

    def _pick(self) -> None:
        picked = tuple(key for key, tick in self.ticks.items() if tick.isChecked())
        self.session.change_reporting(side_by_side=picked)

"""Controls above the pages on tests and markers. None of them needs another run."""

import numpy as np
from PySide6.QtWidgets import QLineEdit

from clindesk.engine.fitting.existing_scores import read_cutoff
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.markers.marker import Marker
from clindesk.report.markers.wording import typed_text
from clindesk.text import tr
from clindesk.ui.controls.layouts import row
from clindesk.ui.controls.widgets import button, name_of
from clindesk.ui.results.controls import Controls
from clindesk.ui.results.reporting_controls import PrevalenceField
from clindesk.ui.session import Session


class MarkerControls(Controls):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.prevalence = PrevalenceField(session)
        self.setLayout(row(name_of(self.prevalence), self.prevalence, None))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        self.prevalence.refresh()


class CutoffControls(Controls):
    """The cut-offs beyond a marker's usual one. Dragging moves the last of them."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._marker: Marker | None = None
        self.typed = QLineEdit(placeholderText=tr("Separated by semicolons, or drag the line"))
        self.typed.setAccessibleName(tr("Further cut-offs"))
        self.typed.editingFinished.connect(self._read)
        self.another = button(tr("Add one to drag"), self._add)
        self.prevalence = PrevalenceField(session)
        fields = (name_of(self.typed), self.typed, self.another)
        self.setLayout(row(*fields, name_of(self.prevalence), self.prevalence))

    def show_for(self, assessment: Assessment, key: str) -> None:
        super().show_for(assessment, key)
        panel = assessment.result.panel
        before, self._marker = self._marker, panel.by_key.get(key, panel.best)
        if before is not self._marker or not self.typed.isModified():
            self._show()
        self.prevalence.refresh()

    def drag_to(self, value: float) -> None:
        self._set((*self._further()[:-1], value))

    def _further(self) -> tuple[float, ...]:
        run, marker = self.session.displayed, self._marker
        return run.reporting.cutoffs.get(marker.column.name, ()) if run and marker else ()

    def _show(self) -> None:
        if marker := self._marker:
            texts = (typed_text(marker.column, marker.score, v) for v in self._further())
            self.typed.setText("; ".join(texts))

    def _set(self, values: tuple[float, ...]) -> None:
        if (run := self.session.displayed) and self._marker:
            cutoffs = {**run.reporting.cutoffs, self._marker.column.name: values}
            self.session.change_reporting(cutoffs=cutoffs)
            self._show()

    def _read(self) -> None:
        if self._marker is None or not self.typed.isModified():
            return
        texts = filter(str.strip, self.typed.text().split(";"))
        column, low_is_risk = self._marker.column, self._marker.score.low_is_risk
        self.session.take_typed(
            lambda: self._set(tuple(read_cutoff(column, t.strip(), low_is_risk) for t in texts))
        )

    def _add(self) -> None:
        """Adds a cut-off at the middle one of the values that are not yet cut-offs."""
        if marker := self._marker:
            taken = (*self._further(), marker.score.cutoff)
            free = np.setdiff1d(
                marker.levels[1:][marker.usable[1:]],
                [marker.turned(v) for v in taken if v is not None],
            )
            if len(free):
                self._set((*self._further(), marker.turned(float(free[len(free) // 2]))))

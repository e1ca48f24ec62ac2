"""Updating a model on the second table, and saving the result."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent

from clindesk.engine.applying.applied import AppliedRisks
from clindesk.report.applying.model_card import disclosures
from clindesk.report.applying.recalibration import recalibration_section, update_name
from clindesk.report.applying.scored import ScoringOutputs
from clindesk.report.applying.wording import model_name
from clindesk.report.blocks import Block, Paragraph
from clindesk.text import tr
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import Choice, button, name_of
from clindesk.ui.files.calculator import export_calculator
from clindesk.ui.session import Session
from clindesk.ui.use.sharing import export_model
from clindesk.ui.use.tab import UseTab


class Recalibrating(UseTab):
    update_chosen = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._applied: AppliedRisks | None = None
        self._scored: ScoringOutputs | None = None
        kinds = [(with_slope, update_name(with_slope)) for with_slope in (False, True)]
        self.kind = Choice(tr("What to update"), [(None, tr("Automatic")), *kinds])
        self.kind.show_value(session.second_table and session.second_table.with_slope)
        self.kind.chosen.connect(self._choose)
        self.save_button = button(tr("Save the updated model…"), self._save)
        self.calculator_button = button(tr("Export its calculator…"), self._export_calculator)
        top = row(name_of(self.kind), self.kind, self.save_button, self.calculator_button, None)
        top.setContentsMargins(0, 8, 0, 8)
        self.setLayout(column(top, self.view, spacing=0))

    def show_table(self, applied: AppliedRisks | None) -> None:
        if self._applied and applied is not self._applied:  # the choice was for other patients
            self.kind.show_value(None)
        self._applied = applied

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def refresh(self) -> None:
        if self.subject is None or not self.isVisible():
            return
        applied, self._scored = self._applied, None
        if applied and applied.has_outcome:
            self._scored = ScoringOutputs(self.subject.shared, applied, True, self.kind.value())
        for control in (self.kind, self.save_button, self.calculator_button):
            control.setEnabled(self._scored is not None)
        shared = self.subject.shared
        self.calculator_button.setVisible(shared.has_equation and not shared.naming)
        self.draw(partial(_blocks, self._scored))

    def _choose(self) -> None:
        self.refresh()
        self.update_chosen.emit(self._scored)

    def _export_calculator(self) -> None:
        if scored := self._scored:
            self.update_chosen.emit(scored)
            name = tr("{name} (recalibrated)", name=scored.shared.outcome)
            export_calculator(self, self.session, name, lambda: scored.updated_model)

    def _save(self) -> None:
        if scored := self._scored:
            self.update_chosen.emit(scored)
            shared = scored.shared
            name = f"{shared.outcome} – {model_name(shared)} – {Path(scored.applied.name).stem}"
            export_model(self, self.session, shared, name, lambda: scored.updated_model)


def _blocks(scored: ScoringOutputs | None) -> Iterator[Block]:
    if scored is None:
        yield Paragraph(
            tr("First open a table with the outcome, under “A second table”."), lead=True
        )
        yield Paragraph(
            tr(
                "A model often tells patients apart well in a new place, while its risks there are "
                "too high, too low or too extreme. Recalibration corrects the risks, and leaves "
                "the order of the patients as it is."
            )
        )
    elif scored.update:
        yield from recalibration_section(scored.offered, scored.update).blocks
        yield from disclosures(scored.updated_model)

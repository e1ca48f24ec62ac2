"""Exporting a regression as a calculator workbook."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from clindesk.engine.applying.shared import SharedModel
from clindesk.render.outputs.characters import Rendered
from clindesk.report.applying.model_card import disclosures
from clindesk.report.bedside.calculator import calculator_bytes
from clindesk.text import tr
from clindesk.ui.files.exporting import export
from clindesk.ui.session import Session


def export_calculator(
    parent: QWidget, session: Session, outcome: str, model: Callable[[], SharedModel]
) -> None:
    """Exports a calculator of `model`, called on a thread, then says what it would give away."""

    def content(*_: object) -> Rendered:
        shared = model()
        return Rendered(calculator_bytes(shared), " ".join(c.text for c in disclosures(shared)))

    name, kinds = tr("{name} calculator", name=outcome), {tr("Excel workbook"): (".xlsx",)}
    export(parent, session, tr("Export a calculator"), name, kinds, content)

"""Exporting a points score as a one-page card."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from clindesk.engine.applying.shared import SharedModel
from clindesk.render.outputs.documents import as_pdf
from clindesk.render.outputs.pdf import default_paper
from clindesk.report.bedside.ward_card import card_report
from clindesk.text import tr
from clindesk.ui.files.exporting import export
from clindesk.ui.session import Session


def export_card(
    parent: QWidget, session: Session, outcome: str, model: Callable[[], SharedModel]
) -> None:
    """Exports the points card of `model`, which is called on a thread."""
    name, kinds = tr("{name} card", name=outcome), {tr("PDF document"): (".pdf",)}
    title, paper = tr("Export the card"), default_paper()
    export(parent, session, title, name, kinds, lambda *_: as_pdf(card_report(model()), paper))

"""Exporting a model alone, for a colleague to open and validate."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from clindesk.engine.applying.shared import SharedModel, check_shareable
from clindesk.engine.applying.words import in_words
from clindesk.engine.results.score_card import has_card
from clindesk.report.applying.model_card import disclosures, model_blocks
from clindesk.report.applying.wording import model_name
from clindesk.report.bedside.equation import equation_rows, shared_equation_section
from clindesk.report.bedside.nomogram import nomogram_section
from clindesk.report.blocks import Block, Heading, Paragraph
from clindesk.store.files import MODEL_SUFFIX, model_bytes
from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.controls.layouts import column, row
from clindesk.ui.controls.widgets import button, tip
from clindesk.ui.files.calculator import export_calculator
from clindesk.ui.files.exporting import export
from clindesk.ui.files.ward_card import export_card
from clindesk.ui.session import Session
from clindesk.ui.use.tab import UseTab


class Sharing(UseTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model_button = button(tr("Export the model…"), self._export_model)
        self.equation_button = button(tr("Export the equation…"), self._export_equation)
        self.calculator_button = button(
            tr("Export a calculator…"),
            self._export_calculator,
            tr("A workbook that gives this model's risks, without ClinDesk and without macros."),
        )
        self.card_button = button(tr("Export the card…"), self._export_card)
        top = row(
            self.model_button, self.card_button, self.equation_button, self.calculator_button, None
        )
        top.setContentsMargins(0, 8, 0, 8)
        self.setLayout(column(top, self.view, spacing=0))

    def refresh(self) -> None:
        if self.subject is None:
            return
        shared = self.subject.shared
        self.model_button.setEnabled(not shared.naming)
        why = tr("The model would name patients.")
        self.model_button.setToolTip(tip(why) if shared.naming else "")
        for each in (self.equation_button, self.calculator_button):
            each.setVisible(shared.has_equation and not shared.naming)
        self.card_button.setVisible(shared.has_equation and has_card(shared.model))
        self.draw(partial(_blocks, shared))

    def _export_model(self) -> None:
        if self.subject:
            shared = self.subject.shared
            name = f"{shared.outcome} – {model_name(shared)}"
            export_model(self, self.session, shared, name, lambda: shared)

    def _export_equation(self) -> None:
        if self.subject:
            shared = self.subject.shared
            name = tr("{name} equation", name=shared.outcome)
            self.export_rows(
                tr("Export the equation"), name, partial(equation_rows, in_words(shared).model)
            )

    def _export_card(self) -> None:
        if self.subject:
            shared = self.subject.shared
            export_card(self, self.session, shared.outcome, lambda: shared)

    def _export_calculator(self) -> None:
        if self.subject:
            shared = self.subject.shared
            export_calculator(self, self.session, shared.outcome, lambda: shared)


def export_model(
    parent: QWidget,
    session: Session,
    shared: SharedModel,
    name: str,
    made: Callable[[], SharedModel],
) -> None:
    """Exports the model that `made` gives on a thread: `shared`, or an update of it."""
    if shared.model.classifier.traits.keeps_rows:
        question = tr("Export a model that contains patient data?")
        answers = (tr("Export"), tr("Cancel"))
        if dialogs.ask(parent, question, next(disclosures(shared)).text, answers) != 0:
            return
    kinds, title = {tr("ClinDesk model"): (MODEL_SUFFIX,)}, tr("Export the model")
    export(parent, session, title, name, kinds, lambda path, _: model_bytes(made(), path.name))


def _blocks(shared: SharedModel) -> Iterator[Block]:
    check_shareable(shared)
    purpose = tr("A colleague can open the model in ClinDesk, and validate it on other patients.")
    yield Paragraph(purpose, lead=True)
    yield from disclosures(shared)
    yield Paragraph(
        tr(
            "The file holds the fitted model, its cleaning steps, its estimates and a summary of "
            "each predictor (mean, range and counts). The table's file and patients' codes are "
            "not in it."
        )
    )
    yield Heading(tr("The model"))
    shared = shared.anonymous
    yield from model_blocks(shared)
    if shared.has_equation:
        for section in (
            shared_equation_section(shared),
            nomogram_section(shared.model, shared.cohort),
        ):
            if section.blocks:
                yield from (Heading(section.title), *section.blocks)

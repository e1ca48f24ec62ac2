"""A points score on one page of its own."""

from clindesk import __version__
from clindesk.engine.applying.shared import SharedModel, check_shareable
from clindesk.engine.applying.words import in_words
from clindesk.engine.results.score_card import has_card
from clindesk.report.applying.model_card import research_use
from clindesk.report.applying.wording import cautions, classifier_name, origin, target
from clindesk.report.bedside.score_card import card_section
from clindesk.report.blocks import Paragraph, Report, Section
from clindesk.report.phrases import joined
from clindesk.text import InputError, mark, tr


def card_report(shared: SharedModel) -> Report:
    """Raises `InputError` for another kind of model, or one that is unfit for use."""
    if not has_card(shared.model):
        raise InputError(
            mark("A card needs the points score, and this model is: {classifier}."),
            classifier=classifier_name(shared),
        )
    notices = cautions(shared.caveats)
    if not shared.has_equation:
        serious = (each.on_paper for each in notices if each.severity == "serious")
        raise InputError(mark("No card is made for this model. {why}"), why=joined(*serious))
    check_shareable(shared)
    shared = in_words(shared)
    care = tr("Do not use this risk to decide on a patient's care.")
    about = (*origin(shared), *(step.describe() for step in shared.steps))
    warned = (each.on_paper for each in notices)
    blocks = (
        *card_section(shared.model).blocks,
        Paragraph(joined(*about, *warned, care), small=True),
    )
    title = shared.title or tr("Predicting {target}", target=target(shared))
    section = Section("card", classifier_name(shared), blocks)
    return Report(title, f"ClinDesk {__version__}", research_use(), (section,))

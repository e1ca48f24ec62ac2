"""Saving a model that has no study, and no table either."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from clindesk.engine.applying.shared import SharedModel
from clindesk.report.applying.wording import model_name
from clindesk.store.files import MODEL_SUFFIX, save_model
from clindesk.text import tr
from clindesk.ui.controls import dialogs
from clindesk.ui.jobs import Request
from clindesk.ui.preferences import Preferences
from clindesk.ui.session import Session


def save_lone_model(
    parent: QWidget, session: Session, then: Callable[[SharedModel], object]
) -> None:
    """Asks where to save the model, and calls `then` once it is in its file."""
    if (shared := session.shared) is None:
        return
    kinds = {tr("ClinDesk model"): (MODEL_SUFFIX,)}
    path = dialogs.ask_file_to_save(parent, tr("Save the model"), model_name(shared), kinds)
    if path is None:
        return

    def finished(_: object) -> None:
        Preferences().add_recent(path)
        session.mark_model_saved(shared, path)
        session.tell(tr("“{name}” is saved.", name=path.name))
        then(shared)

    session.filing.start(
        Request(tr("Saving"), lambda _: save_model(shared, path), finished, writes=True)
    )

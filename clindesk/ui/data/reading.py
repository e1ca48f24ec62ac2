"""Overriding how the open table is read."""

from PySide6.QtWidgets import QWidget

from clindesk.tables.sheet import ReadChoices
from clindesk.ui.files.opening import read_again
from clindesk.ui.files.reading_options import ask_reading
from clindesk.ui.session import Session


def change_reading(parent: QWidget, session: Session) -> None:
    study, options = session.study, session.read_options
    if study is None:
        return
    choices = study.sheet.choices
    if not session.source:
        choices = ReadChoices(header_rows=choices.header_rows)
    wanted, recipe = ask_reading(parent, choices, options, study.recipe) or (options, study.recipe)
    if wanted != options:
        read_again(session, wanted, recipe)
    elif recipe != study.recipe:
        session.change_recipe(lambda _: recipe)

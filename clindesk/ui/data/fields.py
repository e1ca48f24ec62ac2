"""What the dialogs that make cleaning steps have in common."""

from collections.abc import Callable

from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from clindesk.tables.cleaning.recipe import Step
from clindesk.tables.parsing.numbers import typed_value
from clindesk.text import InputError, mark
from clindesk.ui.controls import dialogs


def text_field(name: str, text: str = "") -> QLineEdit:
    field = QLineEdit(text)
    field.setMinimumWidth(220)
    field.setAccessibleName(name)
    return field


def filled(field: QLineEdit) -> str:
    if not field.text().strip():
        raise InputError(mark("Fill in “{field}”."), field=field.accessibleName())
    return " ".join(field.text().split())


def number_in(field: QLineEdit) -> float:
    return typed_value(filled(field), field.accessibleName())


def ask_step(parent: QWidget, title: str, fields: QLayout, step: Callable[[], Step]) -> Step | None:
    """Asks for a step. While `step` raises `InputError`, the dialog says so and stays open."""
    return step() if dialogs.fill_in(parent, title, fields, check=step) else None

"""The few questions that must be answered before going on."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLayout,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from clindesk.tables.readers.limits import SUFFIXES
from clindesk.text import InputError, tr
from clindesk.ui.controls.layouts import MARGIN, column
from clindesk.ui.controls.widgets import Label, no_mnemonic
from clindesk.ui.preferences import Preferences

Kinds = Mapping[str, Sequence[str]]  # a kind of file in words, and its suffixes

_unanswered: list[QDialog] = []


def is_asking() -> bool:
    """Whether a dialog awaits its answer, even out of sight, while events are still handled."""
    return bool(_unanswered or QApplication.activeModalWidget())


def finish_typing() -> None:
    """Enters the value being typed, which a shortcut would leave out: it moves no focus."""
    if focused := QApplication.focusWidget():
        focused.clearFocus()
        focused.setFocus()


def ask_file_to_open(parent: QWidget, title: str, kinds: Kinds) -> Path | None:
    dialog = _file_dialog(parent, title, kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def ask_table_to_open(parent: QWidget, title: str) -> Path | None:
    return ask_file_to_open(parent, title, {tr("Tables"): SUFFIXES, tr("All files"): ("",)})


def ask_file_to_save(parent: QWidget, title: str, name: str, kinds: Kinds) -> Path | None:
    """Asks where to save. The dialog adds the suffix to `name`, and asks before overwriting."""
    suffixes = [each[0] for each in kinds.values()]
    dialog = _file_dialog(parent, title, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffixes[0])
    safe = "".join("_" if letter in '<>:"/\\|?*' else letter for letter in name)[:100]
    dialog.selectFile(safe + suffixes[0])
    dialog.filterSelected.connect(
        lambda chosen: dialog.setDefaultSuffix(suffixes[dialog.nameFilters().index(chosen)])
    )
    path = _chosen(dialog)
    if path is None or path.suffix.lower() in suffixes:
        return path
    # Another suffix is part of the name, so that a report can never replace a table.
    path = path.with_name(path.name + suffixes[0])
    return None if os.access(path, os.F_OK) and not _may_replace(parent, path) else path


def ask(parent: QWidget, question: str, detail: str, answers: Sequence[str]) -> int:
    """The position of the answer. The first is the default; the last stands for Escape."""
    box = QMessageBox(QMessageBox.Icon.Question, "ClinDesk", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{detail}".strip())
    role = QMessageBox.ButtonRole
    roles = [role.AcceptRole, *[role.DestructiveRole] * (len(answers) - 2), role.RejectRole]
    buttons = [box.addButton(no_mnemonic(a), r) for a, r in zip(answers, roles, strict=False)]
    box.setDefaultButton(buttons[0])
    box.setEscapeButton(buttons[-1])
    answer_to(box)
    clicked = box.clickedButton()
    box.deleteLater()
    return buttons.index(clicked) if clicked in buttons else len(buttons) - 1  # type: ignore[arg-type]


def fill_in(
    parent: QWidget, title: str, fields: QLayout, check: Callable[[], object] = lambda: None
) -> bool:
    """Show fields with OK and Cancel. They can still be read until control returns to Qt.

    If `check` raises `InputError`, the dialog says so and stays open.
    """
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    problem = Label(tone="serious")
    problem.hide()

    def accept() -> None:
        try:
            check()
        except InputError as error:
            problem.setText(str(error))
            problem.show()
            dialog.resize(dialog.size().expandedTo(dialog.sizeHint()))
        else:
            dialog.accept()

    standard = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(standard.Ok | standard.Cancel)
    buttons.accepted.connect(accept)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(fields, problem, buttons, spacing=14, margin=MARGIN))
    for line in dialog.findChildren(QLineEdit):
        line.textChanged.connect(problem.hide)
    for text in dialog.findChildren(QPlainTextEdit):
        text.textChanged.connect(problem.hide)
    dialog.setMinimumWidth(max(440, dialog.minimumSizeHint().width()))
    accepted = answer_to(dialog) == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return accepted


def answer_to(dialog: QDialog) -> int:
    _unanswered.append(dialog)
    try:
        return dialog.exec()
    finally:
        _unanswered.pop()


def _may_replace(parent: QWidget, path: Path) -> bool:
    question = tr("“{name}” already exists. Replace it?", name=path.name)
    return ask(parent, question, "", (tr("Replace"), tr("Cancel"))) == 0


def _file_dialog(parent: QWidget, title: str, kinds: Kinds) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(Preferences().folder()))
    # Qt's own Italian lacks these two.
    dialog.setLabelText(QFileDialog.DialogLabel.LookIn, tr("Folder:"))
    dialog.setLabelText(QFileDialog.DialogLabel.FileType, tr("File type:"))
    dialog.setNameFilters(
        [f"{kind} ({' '.join('*' + s for s in suffixes)})" for kind, suffixes in kinds.items()]
    )
    return dialog


def _chosen(dialog: QFileDialog) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if answer_to(dialog) else None
    dialog.deleteLater()
    if path:
        Preferences().set_folder(path.parent)
    return path

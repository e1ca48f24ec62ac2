"""The start screen: open a table, an example or a recent file."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QWidget

from clindesk.paths import RESOURCES
from clindesk.text import tr
from clindesk.ui.controls.layouts import column, holder, row, scrolling
from clindesk.ui.controls.widgets import Label, button, heading, no_mnemonic, tip
from clindesk.ui.files.opening import EXAMPLES, Opener
from clindesk.ui.preferences import Preferences
from clindesk.ui.shell.help import show_guide

_WIDTH, _EXAMPLE_WIDTH = 560, 210


class StartScreen(QWidget):
    def __init__(self, opener: Opener) -> None:
        super().__init__()
        icon = QLabel()
        icon.setPixmap(QIcon(str(RESOURCES / "icon.png")).pixmap(56))
        purpose = tr("Compare classifiers on a patient table, and export a report.")
        self.open_button = button(tr("Open a table or a study…"), opener.choose_file)
        self.open_button.setMinimumHeight(44)
        formats = tr(
            "CSV, Excel, OpenDocument, SPSS or Stata, with one row for each patient or visit. You "
            "can also drop a file here, or paste cells copied from a spreadsheet. Nothing leaves "
            "this computer."
        )
        items = [
            row(
                icon,
                column(heading("ClinDesk", 2.2), Label(purpose, wrap=False), spacing=0),
                None,
                spacing=14,
            ),
            self.open_button,
            Label(formats, "muted"),
            heading(tr("Try an example"), 1.1),
        ]
        for example in EXAMPLES:
            opening = button(tr(example.title), partial(opener.open_example, example))
            opening.setFixedWidth(_EXAMPLE_WIDTH)
            items.append(row(opening, Label(tr(example.description), "muted"), spacing=12))
        guide = button(tr("Ten-minute guide"), lambda: show_guide(self.window()))
        typing = button(tr("Type in a published model…"), opener.type_equation)
        items.append(row(guide, typing, None))
        if recent := Preferences().recent()[:5]:
            items.append(heading(tr("Recent files"), 1.1))
            links = []
            for path in recent:
                name = self.fontMetrics().elidedText(
                    path.name, Qt.TextElideMode.ElideMiddle, _WIDTH - 40
                )
                spec = button(path.name, partial(opener.open, path))
                spec.setText(no_mnemonic(name))
                spec.setFlat(True)
                spec.setToolTip(tip(str(path)))
                links.append(row(spec, None))
            items.append(column(*links, spacing=0))
        middle = holder(column(None, *items, None, spacing=12, margin=8))  # type: ignore[arg-type]
        middle.setFixedWidth(_WIDTH)
        self.setLayout(column(scrolling(row(None, middle, None))))

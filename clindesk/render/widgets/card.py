"""A figure or table with its title, caption and buttons."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QPalette
from PySide6.QtWidgets import QApplication, QMenu, QToolButton, QWidget

from clindesk.render.layout.drawing import Look
from clindesk.render.layout.fonts import font
from clindesk.render.outputs.picture import picture
from clindesk.render.widgets.block_view import BlockView, Text
from clindesk.text import mark, tr
from clindesk.text.translate import speaking

Receiver = Callable[[Any, str | None], None]  # of a block, and of its language if not the window's
# Gets a block in the report's language, given the block and what makes it again.
Rewording = Callable[[Any, Callable[[], Any], Receiver], None]


class Card(BlockView):
    save_wanted = Signal(object)  # with `export`, whose receiver may outlive the card
    remake: Callable[[], Any] | None = None  # makes the block again, in the language then spoken
    reword: Rewording | None = None

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self._title, self._caption = Text(self), Text(self)
        self._buttons: list[tuple[QToolButton, str, str]] = []
        self._exports: list[QToolButton] = []
        self.body: QWidget

    def add_button(self, text: str, name: str, act: Callable[[], None]) -> QToolButton:
        """Offer an action beside the title, and under its full name in the context menu."""
        button = QToolButton(self)
        button.setAutoRaise(True)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.clicked.connect(act)
        self._buttons.append((button, text, name))
        return button

    def add_export(self, text: str, name: str, act: Callable[[], None]) -> None:
        """Offer an action that takes the block out of the window."""
        self._exports.append(self.add_button(text, name, act))

    def allow_export(self, allowed: bool) -> None:
        for button in self._exports:
            button.setVisible(allowed)

    def controls(self) -> list[QWidget]:
        return [*(button for button, _, _ in self._buttons), self.body]

    def seeing(self) -> Callable[[Any], Any]:
        """What takes from the block, in any language, whatever the user has put out of sight."""
        return lambda block: block

    def export(self, receive: Receiver) -> None:
        """Hands over the block as it is seen, in the report's language."""
        if self.block is None:
            return
        as_seen = self.seeing()
        if self.reword and self.remake:
            self.reword(self.block, self.remake, lambda block, code: receive(as_seen(block), code))
        else:
            receive(as_seen(self.block), None)

    def copy_with(self, copy: Callable[[Any], None]) -> None:
        def receive(block: Any, code: str | None) -> None:
            with speaking(code):
                copy(block)

        self.export(receive)

    def save(self) -> None:
        self.save_wanted.emit(self.export)

    def arrange_body(self, look: Look, width: int, height: int | None) -> tuple[float, float]:
        """Fill the body, and return its width and height."""
        raise NotImplementedError

    def arrange(self, look: Look, width: int, height: int | None) -> float:
        block, theme = self.block, look.theme
        self.setAccessibleName(block.title)
        self.body.setAccessibleName(block.title or block.caption or tr("Results"))
        self.body.setAccessibleDescription(block.caption)
        self._title.write(block.title, look.size + 1, theme.ink, bold=True)
        self._caption.write(block.caption, look.size, theme.muted)
        right, top = self._place_buttons(look, width)
        top = max(top, 2 + self._title.place(0, 2, right - 8)) + 3
        below = self._caption.place(0, 0, width) + 6 if block.caption else 0
        across, down = self.arrange_body(look, width, height and height - top - below)
        self.body.setGeometry(0, top, round(across), round(down))
        self._caption.move(0, top + round(down) + 6)
        return top + round(down) + below

    def _place_buttons(self, look: Look, right: int) -> tuple[int, int]:
        palette = QPalette()
        palette.setColor(QPalette.ColorRole.ButtonText, look.theme.muted)
        for button, text, name in reversed(self._buttons):
            button.setText(tr(text))
            button.setToolTip(tr(name))
            button.setAccessibleName(
                tr("{action}: {title}", action=tr(name), title=self.block.title)
            )
            button.setFont(font(look.size - 1))
            button.setPalette(palette)
            button.resize(button.sizeHint())
            right -= button.width()
            button.move(right, 0)
        return right, button.height()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for button, _, name in self._buttons:
            if button.isVisible():
                menu.addAction(tr(name)).triggered.connect(button.click)
        menu.popup(event.globalPos() + QPoint(1, 1))


class FigureCard(Card):
    def add_picture_buttons(self) -> None:
        self.add_export(mark("Copy"), mark("Copy as a picture"), self.copy_picture)
        self.add_export(mark("Save…"), mark("Save as a picture…"), self.save)

    def copy_picture(self) -> None:
        self.copy_with(lambda figure: QApplication.clipboard().setImage(picture(figure).image(300)))

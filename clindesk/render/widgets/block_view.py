"""What the views of all blocks have in common, and the views of running text."""

import dataclasses
import html
import math
import re
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontInfo, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from clindesk.render.layout.drawing import Look
from clindesk.render.layout.fonts import font, text_width
from clindesk.render.layout.theme import Theme
from clindesk.report.blocks import Bullets, Caution, Heading, Paragraph
from clindesk.text import SEVERITIES, language
from clindesk.text.messages import severity_name


def same(a: Any, b: Any) -> bool:
    """Equality of blocks, including those that hold arrays."""
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if isinstance(a, np.ndarray):
        return np.array_equal(a, b, equal_nan=True)
    if a.__class__.__eq__ is object.__eq__:
        return all(same(getattr(a, f.name), getattr(b, f.name)) for f in dataclasses.fields(a))
    if isinstance(a, tuple | list):
        return len(a) == len(b) and all(map(same, a, b))
    return bool(a == b)


def plain_tip(text: str) -> str:
    """The text as HTML that shows it as it stands, since tooltips guess whether they are HTML."""
    return "<p>" + html.escape(text).replace("\n", "<br>") + "</p>"


class Text(QLabel):
    """A label of plain text, selectable and wrapped."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setWordWrap(True)

    def write(self, text: str, size: int, colour: QColor, bold: bool = False) -> None:
        # A label wraps only between words: give a very long one invisible places to break.
        self.setText(re.sub(r"\S{41,}", lambda word: "\u200b".join(word[0]), text))
        self.setFont(font(size, bold))
        palette = QPalette()
        for role in (QPalette.ColorRole.WindowText, QPalette.ColorRole.Text):
            palette.setColor(role, colour)
        self.setPalette(palette)
        self.setVisible(bool(text))

    def place(self, x: float, y: float, width: float) -> int:
        """Take the height that this width needs, and return it."""
        height = self.heightForWidth(int(width)) if self.text() else 0
        self.setGeometry(int(x), int(y), int(width), height)
        return height


class BlockView(QWidget):
    """Shows one block, and does nothing when asked to show the same again."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.block: Any = None
        self._setting: object = None
        self._height = 0

    def look(self) -> Look:
        return Look(Theme.of(self.palette()), max(12, QFontInfo(QApplication.font()).pixelSize()))

    def present(self, block: Any, width: int, height: int | None = None) -> int:
        """Lay the block out in this width (and height, if given); return the height it takes."""
        look = self.look()
        setting = (width, height, look, language())
        if setting != self._setting or not same(block, self.block):
            self.block, self._setting = block, setting
            self._height = math.ceil(self.arrange(look, width, height))
            self.update()
        return self._height

    def arrange(self, look: Look, width: int, height: int | None) -> float:
        raise NotImplementedError

    def controls(self) -> list[QWidget]:
        """The children that Tab visits, in order."""
        return []

    def is_complete(self) -> bool:
        return True


class TextView(BlockView):
    """A heading or a paragraph."""

    block: Heading | Paragraph

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._text = Text(self)

    def arrange(self, look: Look, width: int, height: int | None) -> float:
        block, theme = self.block, look.theme
        if isinstance(block, Heading):
            self._text.write(block.text, look.size + 4, theme.accent, bold=True)
        elif block.small:
            self._text.write(block.text, look.size, theme.muted)
        else:
            self._text.write(
                block.text, look.size + (3 if block.lead else 1), theme.ink, block.lead
            )
        return self._text.place(0, 0, width)


class BulletsView(BlockView):
    block: Bullets

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._items: list[Text] = []

    def arrange(self, look: Look, width: int, height: int | None) -> float:
        items, y = self.block.items, 0
        self._items += [Text(self) for _ in items[len(self._items) :]]
        for index, label in enumerate(self._items):
            label.write(items[index] if index < len(items) else "", look.size + 1, look.theme.ink)
            if label.text():
                y += label.place(18, y, width - 18) + 4
        return max(0, y - 4)

    def paintEvent(self, event: QPaintEvent) -> None:
        look = self.look()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(look.theme.accent)
            for label in self._items:
                if label.text():
                    painter.drawEllipse(4, label.y() + round(look.line / 2) - 1, 5, 5)


class CautionView(BlockView):
    block: Caution

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._name, self._text = Text(self), Text(self)

    def arrange(self, look: Look, width: int, height: int | None) -> float:
        size, severity = look.size + 1, self.block.severity
        indent = 26 + text_width("\n".join(map(severity_name, SEVERITIES)), size, bold=True)
        self._name.write(severity_name(severity), size, look.theme.severity(severity), bold=True)
        self._text.write(self.block.text, size, look.theme.ink)
        self._name.place(13, 6, indent - 13)
        return self._text.place(indent, 6, width - indent - 10) + 13

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = self.look().theme
        colour = theme.severity(self.block.severity)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.tint(colour))
            painter.fillRect(0, 0, 3, self.height(), colour)

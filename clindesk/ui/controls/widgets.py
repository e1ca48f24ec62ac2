"""Small pieces that every panel uses. Text is always plain, and every control has a name."""

import html
from collections.abc import Callable, Iterable
from typing import Any, Literal

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLabel,
    QPushButton,
    QRadioButton,
    QSizePolicy,
    QSpinBox,
    QTableView,
    QToolButton,
    QWidget,
)

from clindesk.render.layout.theme import Theme
from clindesk.text import Severity
from clindesk.ui.controls.layouts import column, follow_in_tab_order

Tone = Severity | Literal["plain", "muted"]


def theme() -> Theme:
    return Theme.of(QApplication.palette())


def tip(text: str) -> str:
    """A tooltip that shows the text as it is, wrapped."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def no_mnemonic(text: str) -> str:
    """The text with & doubled, for buttons, menus and tabs, where it would underline a letter."""
    return text.replace("&", "&&")


class Label(QLabel):
    def __init__(self, text: str = "", tone: Tone = "plain", wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        self.setText(text)
        if wrap:
            self.setMinimumWidth(60)  # or one long word would stretch the window
        self._tone: Tone = tone
        self._colour = QColor()
        self._tint()

    def _tint(self) -> None:
        if self._tone == "plain":
            return
        colour = theme().muted if self._tone == "muted" else theme().severity(self._tone)
        if colour != self._colour:
            self._colour, palette = colour, QPalette()
            palette.setColor(QPalette.ColorRole.WindowText, colour)
            palette.setColor(QPalette.ColorRole.Text, colour)
            self.setPalette(palette)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._tint()


def heading(text: str, scale: float = 1.35) -> Label:
    label = Label(text)
    font = label.font()
    font.setBold(True)
    font.setPointSizeF(font.pointSizeF() * scale)
    label.setFont(font)
    return label


def button(text: str, action: Callable[[], object], explanation: str = "") -> QPushButton:
    made = QPushButton(no_mnemonic(text))
    made.setAccessibleName(text)
    made.setToolTip(tip(explanation))
    made.setAutoDefault(True)  # so that Enter presses it, like Space
    made.clicked.connect(lambda: action())
    return made


def check_box(text: str, action: Callable[[], object], explanation: str = "") -> QCheckBox:
    """A check box whose `action` hears of the user's clicks only."""
    made = QCheckBox(no_mnemonic(text))
    made.setAccessibleName(text)
    made.setToolTip(tip(explanation))
    made.clicked.connect(lambda: action())
    return made


def radio(text: str, action: Callable[[], object], group: QButtonGroup) -> QRadioButton:
    made = QRadioButton(no_mnemonic(text))
    made.setAccessibleName(text)
    made.clicked.connect(lambda: action())
    group.addButton(made)
    return made


class Choice(QComboBox):
    """A list of values, each with a label. `chosen` is sent for the user's choices only."""

    chosen = Signal()

    def __init__(
        self, name: str, options: Iterable[tuple[Any, str]] = (), letters: int = 0
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(20)
        if letters:  # users' own names can be of any length
            self.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            self.setMinimumContentsLength(letters)
        self._options: list[tuple[Any, str]] = []
        self.offer(options)
        self.activated.connect(self._on_activated)

    def offer(self, options: Iterable[tuple[Any, str]]) -> None:
        options = list(options)
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([label for _, label in options])

    def value(self) -> Any:
        return self._options[self.currentIndex()][0] if self.currentIndex() >= 0 else None

    def show_value(self, value: Any) -> None:
        values = [option for option, _ in self._options]
        self.setCurrentIndex(values.index(value) if value in values else -1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a page must not change a setting

    def _on_activated(self, _: int) -> None:
        self.chosen.emit()


class Count(QSpinBox):
    """A box for a whole number, whose `action` hears of the user's changes only."""

    def __init__(
        self, name: str, low: int, high: int, action: Callable[[], object], suffix: str = ""
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setRange(low, high)
        self.setSuffix(suffix)
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(72)
        self.valueChanged.connect(lambda: action())

    def show_value(self, value: int) -> None:
        if value != self.value():
            with QSignalBlocker(self):
                self.setValue(value)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Expander(QWidget):
    """Expert settings, hidden until asked for. `build` makes them at that moment."""

    def __init__(self, title: str, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build
        self.body: QWidget | None = None
        self.toggle = QToolButton()
        self.toggle.setText(no_mnemonic(title))
        self.toggle.setAccessibleName(title)
        self.toggle.setCheckable(True)
        self.toggle.setAutoRaise(True)
        self.toggle.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.toggle.setArrowType(Qt.ArrowType.RightArrow)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.toggled.connect(self._on_toggled)
        self._layout = column(self.toggle)
        self.setLayout(self._layout)

    def _on_toggled(self, opened: bool) -> None:
        if self.body is None:
            self.body = self._build()
            self._layout.addWidget(self.body)
            follow_in_tab_order(self.toggle, self.body)
        self.body.setVisible(opened)
        self.toggle.setArrowType(Qt.ArrowType.DownArrow if opened else Qt.ArrowType.RightArrow)


def form(*controls: QWidget) -> QFormLayout:
    """Each control beside its accessible name."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
    for control in controls:
        layout.addRow(name_of(control), control)
    return layout


def name_of(control: QWidget) -> Label:
    return Label(control.accessibleName(), wrap=False)


def table_view(name: str) -> QTableView:
    """A table view that is compact, read-only, and left by Tab."""
    view = QTableView(wordWrap=False)
    view.setTabKeyNavigation(False)
    view.setAccessibleName(name)
    view.setCornerButtonEnabled(False)
    view.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 5)
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
    return view

"""Small pieces that every panel uses. Text is always plain, and every control has a name."""

import html
from collections.abc import Callable, Iterable
from typing import Any, Literal

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QRadioButton,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from clindesk.render.theme import Theme
from clindesk.text import Severity

Tone = Severity | Literal["plain", "muted"]
MARGIN = 16


def theme() -> Theme:
    return Theme.of(QApplication.palette())


def tip(text: str) -> str:
    """A tooltip that shows the text as it is, wrapped."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def no_mnemonic(text: str) -> str:
    """For buttons, menus and tabs, where & would underline the next letter."""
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
    """`action` hears of the user's clicks only."""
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
    """`action` hears of the user's changes only."""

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


class Fold(QWidget):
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


def follow_in_tab_order(first: QWidget, container: QWidget) -> None:
    """Widgets made late would otherwise come last when tabbing."""
    for control in container.findChildren(QWidget):
        inside_another = isinstance(control.parentWidget(), QComboBox | QSpinBox)
        tabbable = control.focusPolicy() & Qt.FocusPolicy.TabFocus
        if tabbable and not inside_another and control.window() is first.window():
            QWidget.setTabOrder(first, control)
            first = control


Item = QWidget | QLayout | None  # None is stretch


def row(*items: Item, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, 0)


def column(*items: Item, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margin)


def _filled(layout: Any, items: Iterable[Item], spacing: int, margin: int) -> Any:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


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


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(holder(layout))
    return area


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def table_view(name: str) -> QTableView:
    """Compact, read-only, and left by Tab."""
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


class Capped(QScrollArea):
    """As tall as its content, up to a limit, and then it scrolls."""

    def __init__(self, content: QWidget, most: int) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._content, self._most = content, most
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(content)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            QTimer.singleShot(0, self, self._fit)
        return super().eventFilter(watched, event)

    def _fit(self) -> None:
        content = self._content
        wanted = (
            content.heightForWidth(self.viewport().width())
            if content.hasHeightForWidth()
            else content.sizeHint().height()
        )
        self.setFixedHeight(max(0, min(wanted, self._most)))

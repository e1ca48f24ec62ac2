"""Arranging widgets: rows, columns, scrolling and the order of tabbing."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

MARGIN = 16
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


def follow_in_tab_order(first: QWidget, container: QWidget) -> None:
    """Tabs from `first` into the container, since widgets made late would otherwise come last."""
    for control in container.findChildren(QWidget):
        inside_another = isinstance(control.parentWidget(), QComboBox | QSpinBox)
        tabbable = control.focusPolicy() & Qt.FocusPolicy.TabFocus
        if tabbable and not inside_another and control.window() is first.window():
            QWidget.setTabOrder(first, control)
            first = control

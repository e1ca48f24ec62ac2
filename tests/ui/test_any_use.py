"""By keyboard alone, on a small screen, and at random."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QScrollArea,
    QToolButton,
    QWidget,
)

from clindesk.ui.results.tabs import TABS
from clindesk.ui.shell.sidebar import STEPS
from tests.ui.monkey import CONTROLS, Monkey, write_tables


def controls(window):
    for control in window.centralWidget().findChildren(QWidget):
        part = isinstance(control.parent(), QComboBox | QAbstractSpinBox | QLineEdit) or isinstance(
            control, QHeaderView
        )
        own = not control.objectName().startswith(("qt_", "Scroll"))
        if (
            isinstance(control, (*CONTROLS, QAbstractSpinBox))
            and control.isVisible()
            and own
            and not part
        ):
            yield control


@pytest.mark.parametrize("language", ["en", "it"])
def test_every_control_has_a_name_is_reached_by_tab_and_fits_the_screen(compared, language):
    compared.window.switch_language(language)
    compared.window.resize(1366, 700)
    for page in [*STEPS, *(tab.key for tab in TABS if tab.applies(compared.session))]:
        compared.go(page)
        for fold in compared.panel.findChildren(QToolButton):
            if fold.isVisible() and fold.arrowType() == Qt.ArrowType.RightArrow:
                fold.click()
        compared.settle()
        for control in controls(compared.window):
            name = control.accessibleName()
            assert name, (page, control)
            # Arrow keys move among the radio buttons of a group.
            in_group = isinstance(control, QAbstractButton) and control.group()
            assert in_group or control.focusPolicy() & Qt.FocusPolicy.TabFocus, (page, name)
        assert (compared.window.width(), compared.window.height()) == (1366, 700), page
        for area in compared.panel.findChildren(QScrollArea):
            assert not (area.isVisible() and area.horizontalScrollBar().maximum()), page


def test_random_clicks(user, tmp_path):
    Monkey(user, write_tables(tmp_path), tmp_path, seed=0).play(150)

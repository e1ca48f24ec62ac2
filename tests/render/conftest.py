import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from clindesk.render.widgets.section_view import SectionView


@pytest.fixture
def page(qtbot):
    view = SectionView()
    qtbot.addWidget(view)
    view.resize(1100, 600)
    with qtbot.waitActive(view):
        view.show()
        view.activateWindow()
    return view


@pytest.fixture
def show(page, qtbot):
    def show_blocks(*blocks):
        page.show_blocks(blocks)
        qtbot.waitUntil(page.is_complete, timeout=60_000)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        return page.views()

    return show_blocks

"""Starts the window."""

import gc
import signal
import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from clindesk import __version__
from clindesk.render.widgets.canvas import preload
from clindesk.ui.appearance import apply_language, apply_style
from clindesk.ui.errors import unexpected
from clindesk.ui.preferences import Preferences
from clindesk.ui.shell.window import Window
from clindesk.ui.taskbar import pin_to_launcher


def open_window(path: Path | None, language: str | None = None) -> Window:
    QApplication.setApplicationName("ClinDesk")
    QApplication.setApplicationVersion(__version__)
    QApplication.setDesktopFileName("clindesk")
    apply_style()
    apply_language(language or Preferences().language())
    window = Window()
    window.session.computing.pool.chosen_size = Preferences().workers()
    window.show()
    pin_to_launcher(window.winId())

    def once_shown() -> None:
        if not window.isVisible():  # closed already
            return
        # What is loaded by then stays, and searching it for garbage would stall the window.
        preload().add_done_callback(lambda _: gc.freeze())
        window.session.warm_up()
        if not window.autosave.offer_recovery(path, window.opener) and path:
            window.opener.open(path)

    QTimer.singleShot(30, window, once_shown)
    return window


def prepare_window(path: Path | None, language: str | None) -> Callable[[], int]:
    """Shows the window, and returns the event loop that keeps it going."""
    application = QApplication.instance() or QApplication(sys.argv[:1])
    window = open_window(path, language)
    sys.excepthook = lambda kind, error, trace: window.session.complain(unexpected(error))
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return application.exec

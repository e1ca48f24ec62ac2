"""A failure before the window appears leaves a message and a log."""

import os
import subprocess
import sys

import pytest
from PySide6.QtCore import QStandardPaths

from clindesk.paths import RESOURCES, private_folder
from clindesk.ui.starting import COULD_NOT_START
from clindesk.ui.taskbar import APP_ID


@pytest.fixture
def start(tmp_path):
    """Starts the program on a desktop whose only way to show a message writes it to a file."""
    if sys.platform != "linux":
        pytest.skip("the message would wait for a click")
    (tmp_path / "zenity").write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/shown"\n')
    (tmp_path / "zenity").chmod(0o755)

    def started(preamble, *arguments, **variables):
        script = f"import sys; {preamble}; from clindesk.cli import main; sys.exit(main())"
        variables |= {"CLINDESK_HOME": str(tmp_path / "home"), "PATH": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, "-c", script, *arguments],
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == COULD_NOT_START
        assert "Traceback" not in done.stderr
        log = tmp_path / "home" / "errors.log"
        shown = (tmp_path / "shown").read_text()
        assert str(log) in shown
        return shown, log.read_text()

    return started


def test_a_library_that_does_not_load(start):
    shown, log = start("sys.modules['PySide6'] = None", "--language", "it")
    assert "avviarsi" in shown
    assert "PySide6" in log


def test_a_display_that_qt_cannot_use(start):
    _, log = start("pass", QT_QPA_PLATFORM="no-such-platform")
    assert "no-such-platform" in log


def test_a_fault_while_the_window_is_built(start):
    _, log = start("import clindesk.ui.app as app; app.Window = None")
    assert "TypeError" in log


def test_the_private_folder_is_where_qt_would_put_it(monkeypatch):
    monkeypatch.delenv("CLINDESK_HOME", raising=False)
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    assert private_folder().as_posix() == f"{usual}/ClinDesk"


def test_the_installers_shortcut_has_the_windows_identity():
    script = (RESOURCES.parent / "packaging/windows/installer.nsi").read_text("utf-8")
    assert f'!define APP_ID "{APP_ID}"' in script


def test_the_window_opens_without_loading_the_slow_libraries():
    script = "import sys, clindesk.ui.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert "clindesk.ui.app" in loaded.split()
    slow = {"scipy.special", "scipy.optimize", "scipy.linalg", "sklearn", "numba", "docx"}
    assert slow & set(loaded.split()) == set()

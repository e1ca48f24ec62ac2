"""A virtual screen, and the keyboard of someone using the window on it."""

import os
import subprocess
import time
from pathlib import Path

from bundling.tools import run
from checking.sandbox import expect, wait_for
from checking.system import SILENT

TOOLS = {"Xvfb": "xvfb", "xdotool": "xdotool", "openbox": "openbox", "import": "imagemagick"}


def start() -> None:
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1366x768x24"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
    subprocess.Popen(["openbox"], **SILENT)


def photograph(path: Path) -> None:
    run("import", "-window", "root", path)


def wait_for_window(launcher: subprocess.Popen, file: Path) -> str:
    """The main window, once its title names the file."""

    def shown() -> bool:
        expect(not launcher.poll(), f"the window's launcher failed with status {launcher.poll()}")
        return file.stem in _xdotool("getactivewindow", "getwindowname")

    wait_for(f"a window on {file.name}", shown, seconds=180)
    time.sleep(3)
    return _xdotool("getactivewindow")


def press(key: str) -> None:
    _xdotool("key", key)


def confirm(window: str) -> None:
    """Wait for a dialog to cover the window, and take its default answer."""
    wait_for("a dialog", lambda: _covered(window), seconds=60)
    time.sleep(3)
    press("Return")
    time.sleep(2)
    _xdotool("windowactivate", window)
    wait_for("the dialog to close", lambda: not _covered(window), seconds=30)


def save_as(window: str, shortcut: str, path: str, saved: Path) -> None:
    """Press the shortcut until its dialog opens, as it does once a run ends, and answer it."""

    def dialog_opens() -> bool:
        if not _covered(window):
            press(shortcut)
            time.sleep(3)
        return _covered(window)

    wait_for(f"the dialog of {shortcut}", dialog_opens)
    time.sleep(2)
    press("ctrl+a")
    _xdotool("type", "--delay", "40", path)
    press("Return")
    wait_for(saved.name, saved.exists, seconds=120)
    # Under Wine, no window has the keyboard once a Qt program's file dialog has closed.
    _xdotool("windowactivate", window)
    time.sleep(3)
    expect(_xdotool("getwindowfocus") == window, "the window did not get the keyboard back")


def _covered(window: str) -> bool:
    return _xdotool("getactivewindow") not in ("", window)


def _xdotool(*arguments: str) -> str:
    done = subprocess.run(["xdotool", *arguments], capture_output=True, encoding="utf-8")
    return done.stdout.strip()

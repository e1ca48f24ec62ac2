"""Sets a checkout up, using nothing but the standard library."""

# So that an old Python gets as far as being told that it is too old.
from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)

PINS = ROOT / "packaging" / "pins"
WHEELS = PINS / "wheels.txt"  # what the program needs
DEVELOPMENT = PINS / "development.txt"  # that, and what the tests and linters need
BUILD_BACKEND = PINS / "build-backend.txt"

# Each system library that Qt loads, with the Debian package that holds it.
QT_LIBRARIES = {
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
SCREEN_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def run_module(module: str, pins: Path, folder: Path | None = None) -> int:
    """Run a module in .venv on this process's arguments, first installing what is missing."""
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("ClinDesk needs Python 3.11 or later.")
    _install_system_packages()
    _install_project(pins)
    command = [str(PYTHON), "-m", module, *sys.argv[1:]]
    if folder:
        os.chdir(folder)
    if os.name != "nt":  # On Windows, exec would return to the prompt without waiting.
        os.execv(PYTHON, command)
    return subprocess.call(command)


def apt_install(packages: Sequence[str]) -> bool:
    """Install Debian packages or, without the rights, print the line that does."""
    update = ["apt-get", "update"]
    install = ["apt-get", "install", "-y", "--no-install-recommends", *packages]
    as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    as_root += ["env", "DEBIAN_FRONTEND=noninteractive"]
    if shutil.which("apt-get") and shutil.which(as_root[0]):
        subprocess.call([*as_root, *update], stdout=sys.stderr)
        if subprocess.call([*as_root, *install], stdout=sys.stderr) == 0:
            return True
    print(
        "Some system packages are missing. On Debian or Ubuntu, this line installs them:\n"
        f"sudo {shlex.join(update)} && sudo {shlex.join(install)}",
        file=sys.stderr,
    )
    return False


def absent_packages(libraries: dict[str, str]) -> list[str]:
    return [package for library, package in libraries.items() if not _loads(library)]


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _install_system_packages() -> None:
    if sys.platform != "linux":
        return
    essential = absent_packages(QT_LIBRARIES)
    if not importlib.util.find_spec("ensurepip"):
        essential.append(f"python3.{sys.version_info.minor}-venv")
    wanted = essential + absent_packages(SCREEN_LIBRARIES)
    # The tests and the command line can go on without the screen's libraries.
    if wanted and not apt_install(wanted) and essential:
        sys.exit(1)


def _install_project(pins: Path) -> None:
    sources = (ROOT / "pyproject.toml", WHEELS, DEVELOPMENT, BUILD_BACKEND)
    # The path counts because an editable install points at it.
    state = hashlib.sha256(b"".join(map(Path.read_bytes, sources)) + os.fsencode(ROOT)).hexdigest()
    record = VENV / "installed.txt"
    installed = record.read_text().split() if record.exists() and PYTHON.exists() else []
    if installed[:1] != [state]:
        installed = [state]
    if pins.name in installed:
        return
    print(f"Installing into {VENV}. This takes a few minutes, once.", file=sys.stderr)
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        _run_step([sys.executable, "-m", "venv", "--clear", str(VENV)])
    # An isolated build would fetch a backend that is not pinned.
    install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--no-build-isolation"]
    for listed in (BUILD_BACKEND, pins):
        _run_step([*install, "--use-pep517", "--require-hashes", "--requirement", str(listed)])
    _run_step([*install, "--no-deps", "--editable", "."])
    record.write_text("\n".join([*installed, pins.name]))


def _run_step(command: list[str]) -> None:
    # Standard output is kept for the program, whose JSON may be going down a pipe.
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit(f"Set-up stopped at: {shlex.join(command)}")

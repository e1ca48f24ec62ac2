"""What the bundles leave out."""

import re
from pathlib import Path

from bundling.tools import files_in, remove, remove_matching

_STANDARD_LIBRARY = (
    *("config-*", "ensurepip", "idlelib", "lib2to3", "site-packages", "test", "tkinter"),
    *("sqlite3", "turtle*", "venv", "**/__pycache__"),
    *(
        f"lib-dynload/{name}*"
        for name in ("_crypt", "_curses", "_sqlite", "_test", "_tk", "nis", "readline")
    ),
)
_LIBRARIES = (
    *("**/tests", "*/include", "numpy/_core/include", "pyqtgraph/examples", "*.whl"),
    "sklearn/datasets/images",
    *(f"**/*.{end}" for end in ("a", "c", "cpp", "h", "lib", "pxd", "pxi", "pyi", "pyx", "tp")),
)
# pyqtgraph imports OpenGL, OpenGLWidgets and Test, though the program draws without them.
_QT_MODULES = "Core|Gui|Widgets|Svg|OpenGL|OpenGLWidgets|Test"
_QT_KEPT = re.compile(
    rf"""
    \w+\.py | support/.* | (lib)?pyside6\.abi3\.(dll|so.*) | Qt({_QT_MODULES})\.(pyd|abi3\.so)
    | (Qt/lib/lib)?Qt6({_QT_MODULES}|DBus|XcbQpa)\.(dll|so\.6) | Qt/lib/libicu.*
    | (Qt/)?translations/qtbase_it\.qm
    | (Qt/)?plugins/\w+/(lib)?
      ( q(windows|xcb|offscreen|modernwindowsstyle|xdgdesktopportal|svg|svgicon|ico|jpeg|tiff)
      | (compose|ibus)platforminputcontextplugin
      )\.(dll|so)
    """,
    re.VERBOSE,
)


def prune_standard_library(folder: Path) -> None:
    remove_matching(folder, _STANDARD_LIBRARY)


def prune_libraries(site_packages: Path) -> None:
    remove_matching(site_packages, _LIBRARIES)
    qt = site_packages / "PySide6"
    remove(*(qt / name for name in files_in(qt) if not _QT_KEPT.fullmatch(name.as_posix())))
    for folder in sorted(site_packages.rglob("*"), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()

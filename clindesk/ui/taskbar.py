"""Tells Windows that the window is ClinDesk's. Otherwise "Pin to taskbar" would pin Python."""

import ctypes
import sys
from pathlib import Path
from uuid import UUID

APP_ID = "ClinDesk.ClinDesk"  # the installer gives its shortcut the same

_PROPERTY_STORE = UUID("886d8eeb-8cf2-4446-8d02-cdba1dbdcf99")
_APP_USER_MODEL = UUID("9f4c2855-9f79-4b39-a8d0-e1d42de1d5f3")
_RELAUNCH_COMMAND, _RELAUNCH_ICON, _RELAUNCH_NAME, _ID = 2, 3, 4, 5
_RELEASE, _SET_VALUE = 2, 6  # places in IPropertyStore's table of methods
_TEXT = 31  # VT_LPWSTR


class _TextVariant(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_uint16),
        ("reserved", ctypes.c_uint16 * 3),
        ("text", ctypes.c_wchar_p),
        ("padding", ctypes.c_void_p),
    )


def claim_taskbar_identity() -> None:
    """Gives the program its own button on Windows' taskbar. Call it before any window exists."""
    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID(APP_ID)


def pin_to_launcher(window_handle: int) -> None:
    """Say what a pinned button starts. The portable bundle has no shortcut that would."""
    launcher = Path(sys.executable).parent.parent / "ClinDesk.exe"
    if sys.platform == "win32" and launcher.exists():
        store, pointer = ctypes.c_void_p(), ctypes.c_void_p
        if ctypes.windll.shell32.SHGetPropertyStoreForWindow(
            pointer(window_handle), _PROPERTY_STORE.bytes_le, ctypes.byref(store)
        ):
            return
        methods = ctypes.cast(store, ctypes.POINTER(ctypes.POINTER(pointer)))[0]
        set_value = ctypes.WINFUNCTYPE(ctypes.c_long, pointer, pointer, pointer)(
            methods[_SET_VALUE]
        )
        for number, text in (
            (_RELAUNCH_COMMAND, f'"{launcher}"'),
            (_RELAUNCH_ICON, f"{launcher},0"),
            (_RELAUNCH_NAME, "ClinDesk"),
            (_ID, APP_ID),  # last, since the taskbar then reads the others
        ):
            key = _APP_USER_MODEL.bytes_le + number.to_bytes(4, "little")
            set_value(store, key, ctypes.byref(_TextVariant(kind=_TEXT, text=text)))
        ctypes.WINFUNCTYPE(ctypes.c_ulong, pointer)(methods[_RELEASE])(store)

"""Installing and starting the Windows bundles, under Wine."""

import getpass
import shutil
import subprocess
from pathlib import Path, PureWindowsPath
from typing import ClassVar

from bundling import windows
from checking import wine
from checking.sandbox import FOLDER, HOME, wait_for
from checking.system import Command, System, built, output_of

_PREFIX = FOLDER / "wine"
_USER = _PREFIX / "drive_c/users" / getpass.getuser()
_UNINSTALL_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\ClinDesk"


class Windows(System):
    name = "windows"
    tools: ClassVar = wine.TOOLS | windows.TOOLS
    documents = HOME / "Documenti di Windows"
    installed = _USER / "AppData/Local/Programs/ClinDesk"
    package = windows.PLATFORM.site_packages(Path()) / "clindesk"

    def __init__(self) -> None:
        wine.create_prefix(_PREFIX)

    def unpack(self, folder: Path) -> Path:
        shutil.unpack_archive(built("windows-portable.zip"), folder)
        return next(folder.iterdir())

    def install_earlier_version(self, modules: list[Path]) -> None:
        bundle, setup = FOLDER / "earlier-windows", FOLDER / "earlier-setup.exe"
        for name in modules:
            (bundle / name).parent.mkdir(parents=True, exist_ok=True)
            (bundle / name).touch()
        windows.write_installer(bundle, "0.0.0", setup)
        output_of("wine", setup, "/S")

    def installer(self, portable: Path) -> Command:
        return ["wine", built("windows-setup.exe"), "/S"]

    def uninstall(self) -> None:
        output_of("wine", self.installed / "Uninstall ClinDesk.exe", "/S")
        # The uninstaller hands over to a copy of itself, whose last act is to remove this key.
        wait_for("the uninstaller", lambda: not _registered(_UNINSTALL_KEY), seconds=120)

    def desktop_items(self) -> dict[str, bool]:
        menu = _USER / "AppData/Roaming/Microsoft/Windows/Start Menu/Programs"
        return {
            "Start menu entry": (menu / "ClinDesk.lnk").exists(),
            "entry among the installed apps": _registered(_UNINSTALL_KEY),
            "study file type": _registered(r"HKCU\Software\Classes\.clindesk"),
            "model file type": _registered(r"HKCU\Software\Classes\.clindesk-model"),
        }

    def console(self, bundle: Path) -> Command:
        return ["wine", bundle / "bin/clindesk.exe"]

    def window(self, file: Path) -> Command:
        return ["wine", self.installed / "ClinDesk.exe", self.spell(file)]

    def double_click(self, file: Path) -> Command:
        wine.merge_user_classes()
        return ["wine", "start", "/wait", self.spell(file)]

    def spell(self, file: Path) -> str:
        return str(PureWindowsPath("Z:", file))


def _registered(key: str) -> bool:
    return subprocess.run(["wine", "reg", "query", key], capture_output=True).returncode == 0

"""Installing and starting the Linux bundle."""

import shutil
from pathlib import Path
from typing import ClassVar

from bundling.linux import PLATFORM
from bundling.runtime import write_checksums
from bundling.tools import PACKAGING
from checking.sandbox import FOLDER, HOME
from checking.system import Command, System, built, output_of


class Linux(System):
    name = "linux"
    tools: ClassVar = {
        "desktop-file-validate": "desktop-file-utils",
        "gio": "libglib2.0-bin",
        "update-mime-database": "shared-mime-info",
    }
    documents = HOME / "Documents"
    installed = HOME / ".local/opt/clindesk"
    package = PLATFORM.site_packages(Path()) / "clindesk"

    def unpack(self, folder: Path) -> Path:
        output_of("tar", "-xf", built("linux.tar.gz"), "-C", folder)
        return next(folder.iterdir())

    def install_earlier_version(self, modules: list[Path]) -> None:
        bundle = shutil.copytree(PACKAGING / "linux", FOLDER / "earlier-linux")
        for name in [*modules, "clindesk.svg", "licences/README.txt"]:
            (bundle / name).parent.mkdir(parents=True, exist_ok=True)
            (bundle / name).touch()
        write_checksums(bundle)
        output_of(*self.installer(bundle))

    def installer(self, portable: Path) -> Command:
        return [portable / "install"]

    def uninstall(self) -> None:
        output_of(self.installed / "uninstall")

    def desktop_items(self) -> dict[str, bool]:
        entry = HOME / ".local/share/applications/clindesk.desktop"
        if entry.exists():
            output_of("desktop-file-validate", entry)
        return {
            "menu entry": entry.exists(),
            "command": (HOME / ".local/bin/clindesk").is_symlink(),
            "file types": (HOME / ".local/share/mime/packages/clindesk.xml").exists(),
        }

    def console(self, bundle: Path) -> Command:
        return [bundle / "clindesk"]

    def window(self, file: Path) -> Command:
        return [HOME / ".local/bin/clindesk", file]

    def double_click(self, file: Path) -> Command:
        return ["gio", "open", file]

    def spell(self, file: Path) -> str:
        return str(file)

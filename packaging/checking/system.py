"""What the check needs from each operating system."""

import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from bundling.tools import DIST
from checking.sandbox import PATIENCE, expect

Command = list[str | Path]
SILENT = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)


def output_of(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(
        command, cwd=cwd, input="", capture_output=True, encoding="utf-8", timeout=PATIENCE
    )
    said = f"{done.stdout[-2000:]}{done.stderr[-2000:]}"
    expect(done.returncode == 0, f"status {done.returncode} from {command}\n{said}")
    return done.stdout


def built(ending: str) -> Path:
    found = list(DIST.glob(f"ClinDesk-*-{ending}"))
    expect(len(found) == 1, f"dist/ should hold one *-{ending}: run packaging/bundle")
    return found[0]


class System(ABC):
    name: ClassVar[str]
    tools: ClassVar[dict[str, str]]
    documents: Path  # the user's files
    installed: Path  # where the installer puts the program by default
    package: Path  # the program's modules, relative to a bundle

    @abstractmethod
    def unpack(self, folder: Path) -> Path:
        """Unpack the portable bundle inside a folder, and return its top folder."""

    @abstractmethod
    def install_earlier_version(self, modules: list[Path]) -> None:
        """Install, with the real installer's code, a version that has only these modules."""

    @abstractmethod
    def installer(self, portable: Path) -> Command: ...

    @abstractmethod
    def uninstall(self) -> None: ...

    @abstractmethod
    def desktop_items(self) -> dict[str, bool]:
        """Each thing that installing adds to the desktop, and whether it is there now."""

    @abstractmethod
    def console(self, bundle: Path) -> Command: ...

    @abstractmethod
    def window(self, file: Path) -> Command:
        """Starts the installed window on a file, and ends with it."""

    @abstractmethod
    def double_click(self, file: Path) -> Command: ...

    @abstractmethod
    def spell(self, file: Path) -> str:
        """A path as it is typed on this system."""

"""The folders and outside programs that a build uses."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from environment import ROOT, apt_install

PACKAGING = ROOT / "packaging"
BUILD = ROOT / "build"
DIST = ROOT / "dist"


def run(*command: str | Path, cwd: Path | None = None) -> str:
    """Run a program and return its output. A failure ends the build."""
    done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{done.stdout}\n{command[0]} failed with status {done.returncode}.")
    return done.stdout


def require(programs: dict[str, str]) -> None:
    """Make sure of uv, micromamba, and these programs, given with their Debian packages."""
    if absent := [name for name in ("uv", "micromamba") if not shutil.which(name)]:
        sys.exit(f"Install {' and '.join(absent)} first: see docs/developer/bundles.md.")
    packages = [package for name, package in programs.items() if not shutil.which(name)]
    if packages and not apt_install(packages):
        sys.exit(1)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(folder: Path) -> list[Path]:
    """Every file below a folder, relative to it, in a fixed order."""
    return sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def remove_matching(folder: Path, patterns: Iterable[str]) -> None:
    for pattern in patterns:
        remove(*folder.glob(pattern))


def cached(name: str, inputs: Iterable[Path], make: Callable[[Path], None]) -> Path:
    """A folder in build/, which `make` fills again only when an input file has changed."""
    folder, stamp = BUILD / name, BUILD / f"{name}.inputs"
    state = "\n".join(map(sha256, inputs))
    if not (folder.exists() and stamp.exists() and stamp.read_text() == state):
        print(f"Preparing {name}", flush=True)
        remove(folder, stamp)
        BUILD.mkdir(exist_ok=True)
        make(folder)
        stamp.write_text(state)
    return folder

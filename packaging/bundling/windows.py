"""The Windows bundles: a per-user installer and a portable zip."""

import shutil
import zipfile
from pathlib import Path, PureWindowsPath

from bundling import licences, runtime
from bundling.pins import PYTHON_VERSION
from bundling.tools import BUILD, DIST, PACKAGING, files_in, remove_matching, run
from environment import ROOT

COMPILER = "x86_64-w64-mingw32-gcc"
TOOLS = {COMPILER: "gcc-mingw-w64-x86-64-win32", "makensis": "nsis"}
_SOURCES = PACKAGING / "windows"
_ICON = ROOT / "resources/icon.ico"


def _copy_python(prefix: Path, target: Path) -> None:
    for path in [prefix / "python.exe", *prefix.glob("*.dll"), *prefix.glob("Library/bin/*.dll")]:
        shutil.copy(path, target)
    shutil.copytree(prefix / "DLLs", target / "DLLs")
    # Python manages without _wmi, whose queries can crash when many processes start at once.
    unwanted = ["_sqlite*", "_test*", "_tkinter*", "_wmi*", "*.ico", "*.pdb"]
    remove_matching(target / "DLLs", unwanted)
    # This file stops Python from adding the folders that another Python left in the registry.
    paths = target / f"python{PYTHON_VERSION.replace('.', '')}._pth"
    paths.write_text("DLLs\nLib\nLib\\site-packages\n")


PLATFORM = runtime.Platform("windows", "x86_64-pc-windows-msvc", "Lib", _copy_python)


def build(wheel: Path, version: str) -> None:
    bundle = runtime.stage(PLATFORM, wheel)
    _compile_launchers(bundle, version)
    for package in ("mingw-w64-common", "nsis"):
        licences.add(package, [Path("/usr/share/doc", package, "copyright")], bundle / "licences")
    runtime.write_checksums(bundle)
    _write_zip(bundle, version)
    write_installer(bundle, version, DIST / f"ClinDesk-{version}-windows-setup.exe")


def _compile_launchers(bundle: Path, version: str) -> None:
    resources = BUILD / "launcher-resources.o"
    values = [f"-DNUMBERS={version.replace('.', ',')}", f"-DVERSION={version}"]
    folders = ["-I", _ICON.parent, "-I", _SOURCES]
    run("x86_64-w64-mingw32-windres", *values, *folders, _SOURCES / "launcher.rc", resources)
    common = ["-municode", "-Os", "-s", "-Wall", "-Werror", _SOURCES / "launcher.c", resources]
    run(COMPILER, *common, "-mwindows", "-DWINDOWED", "-lshlwapi", "-o", bundle / "ClinDesk.exe")
    # Windows ignores letter case, so the two launchers cannot share a folder.
    (bundle / "bin").mkdir()
    run(COMPILER, *common, "-lshlwapi", "-o", bundle / "bin/clindesk.exe")


def _write_zip(bundle: Path, version: str) -> None:
    folder = f"ClinDesk-{version}"
    path = DIST / f"{folder}-windows-portable.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in files_in(bundle):
            archive.write(bundle / name, folder / name)


def write_installer(bundle: Path, version: str, output: Path) -> None:
    removals = BUILD / "removals.nsh"
    removals.write_text("\n".join(_removals(files_in(bundle))), encoding="utf-8")
    values = {
        "VERSION": version,
        "BUNDLE": bundle,
        "ICON": _ICON,
        "REMOVALS": removals,
        "OUTPUT": output,
    }
    definitions = [f"-D{name}={value}" for name, value in values.items()]
    run("makensis", "-WX", "-INPUTCHARSET", "UTF8", *definitions, _SOURCES / "installer.nsi")


def _removals(files: list[Path]) -> list[str]:
    """Installer commands that delete these files by name, so that any others survive."""
    lines = [
        rf'Delete "$INSTDIR\{PureWindowsPath(file)}"'
        for file in files
        if file.parent.name != "__pycache__"
    ]
    for folder in sorted({folder for file in files for folder in file.parents[:-1]}, reverse=True):
        # These hold nothing but compiled code.
        command = "RMDir /r" if folder.name == "__pycache__" else "RMDir"
        lines.append(rf'{command} "$INSTDIR\{PureWindowsPath(folder)}"')
    return lines

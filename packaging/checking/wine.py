"""A Wine prefix with enough of Windows 10 for the bundle to run unchanged."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from bundling.pins import conda_prefix
from bundling.tools import run
from bundling.windows import COMPILER
from checking.system import SILENT, output_of

TOOLS = {"wine": "wine", "/usr/lib/wine/wine64": "wine64"}
PINS = "wine"
_OVERRIDES = (
    "mscoree,mshtml=",  # no offer to download Mono and Gecko
    "ucrtbase,mscms=n,b",  # the copies added below
    "winedbg.exe=d",  # a crash would wait for ever in the debugger
    "winemenubuilder.exe=d",
)


def create_prefix(prefix: Path) -> None:
    os.environ.update(
        WINEPREFIX=str(prefix), WINEDEBUG="-all", WINEDLLOVERRIDES=";".join(_OVERRIDES)
    )
    prefix.mkdir()
    # These start Wine's services, which would hold a pipe open.
    subprocess.run(["wineserver", "--persistent"], check=True, **SILENT)
    subprocess.run(["wine", "winecfg", "-v", "win10"], check=True, **SILENT)
    system = prefix / "drive_c/windows/system32"
    extras = conda_prefix(PINS)
    icu = next(extras.glob("Library/bin/icuuc??.dll"))
    for library in (extras / "ucrtbase.dll", icu, *extras.glob("Library/bin/icudt??.dll")):
        (system / library.name).unlink(missing_ok=True)
        shutil.copy(library, system)
    _forward_icu(icu, system)
    for name in ("bcryptprimitives.dll", "mscms.dll"):
        run(COMPILER, "-shared", Path(__file__).with_name("wine-stubs.c"), "-o", system / name)


def merge_user_classes() -> None:
    """Windows shows the user's file types in HKEY_CLASSES_ROOT; Wine shows only the machine's."""
    output_of("wine", "reg", "copy", r"HKCU\Software\Classes", r"HKLM\Software\Classes", "/s", "/f")


def _forward_icu(icu: Path, system: Path) -> None:
    """Windows has ICU's functions under plain names; conda-forge's end in a version number."""
    version = icu.stem.removeprefix("icuuc")
    exports = run("x86_64-w64-mingw32-objdump", "-p", icu)
    names = re.findall(rf"\] (\w+)_{version}$", exports, re.MULTILINE)
    lines = [f"{name} = {icu.stem}.{name}_{version}" for name in names]
    definitions = system / "icuuc.def"
    definitions.write_text("\n".join(["EXPORTS", *lines, ""]))
    run(COMPILER, "-shared", definitions, "-o", system / "icuuc.dll")

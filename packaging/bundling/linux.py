"""The Linux bundle: a self-contained folder, in an archive."""

import shutil
from pathlib import Path

from bundling import runtime
from bundling.pins import PYTHON_VERSION
from bundling.tools import DIST, PACKAGING, run
from environment import ROOT

TOOLS = {"patchelf": "patchelf"}
_LIBRARY = f"lib/python{PYTHON_VERSION}"


def _copy_python(prefix: Path, target: Path) -> None:
    (target / "bin").mkdir()
    shutil.copy(prefix / "bin/python", target / "bin")
    # Each library goes in once, under the name by which it is loaded: a USB stick holds no links.
    for library in sorted({path.resolve() for path in prefix.glob("lib/*.so.*")}):
        name = run("patchelf", "--print-soname", library).strip()
        beside_qt = name.startswith("libxcb")
        folder = f"{_LIBRARY}/site-packages/PySide6/Qt/lib" if beside_qt else "lib"
        shutil.copy(library, target / folder / name)


PLATFORM = runtime.Platform("linux", "x86_64-manylinux_2_34", _LIBRARY, _copy_python)


def build(wheel: Path, version: str) -> None:
    bundle = runtime.stage(PLATFORM, wheel)
    shutil.copytree(PACKAGING / "linux", bundle, dirs_exist_ok=True)
    shutil.copy(ROOT / "resources/icon.svg", bundle / "clindesk.svg")
    runtime.write_checksums(bundle)
    name = f"ClinDesk-{version}"
    options = ["--owner=0", "--group=0", "--mode=a+rX", rf"--transform=s|^\.|{name}|"]
    run(
        "tar",
        "-czf",
        DIST / f"{name}-linux.tar.gz",
        *options,
        "--hard-dereference",
        ".",
        cwd=bundle,
    )

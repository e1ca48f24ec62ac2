"""The exact versions in the bundles and checkouts: choosing them, and installing conda-forge's."""

import json
import sys
from pathlib import Path

from bundling.tools import BUILD, cached, run
from environment import BUILD_BACKEND, DEVELOPMENT, OLDEST_PYTHON, PINS, ROOT, WHEELS

PYTHON_VERSION = "3.12"

_SHARED = f"python={PYTHON_VERSION} bzip2 libexpat libffi liblzma libzlib openssl"
# Qt needs the xcb-util libraries, which many desktops lack and only an administrator can add.
_XCB = "xcb-util xcb-util-cursor xcb-util-image xcb-util-keysyms xcb-util-renderutil xcb-util-wm"
# What to take from conda-forge. Other dependencies (pip, Tk, readline) are left behind.
_CONDA = {
    "linux": ("linux-64", f"{_SHARED} libuuid {_XCB}"),
    "windows": ("win-64", f"{_SHARED} vc14_runtime vcomp14"),
    "wine": ("win-64", "icu ucrt"),
}


def conda_pins(name: str) -> Path:
    return PINS / f"conda-{name}.txt"


def conda_records(prefix: Path) -> list[dict]:
    records = [json.loads(path.read_text()) for path in sorted(prefix.glob("conda-meta/*.json"))]
    # micromamba adds pip to any Python. It is never run, and never enters a bundle.
    return [record for record in records if record["name"] != "pip"]


def conda_prefix(name: str) -> Path:
    """A folder in which exactly the packages of one pin file are unpacked."""

    def install(prefix: Path) -> None:
        pinned = conda_pins(name).read_text().splitlines()
        specs = ["=".join(line.split()[:3]) for line in pinned]
        # The name written into the binaries in place of the builder's own folder.
        relocation = ["--relocate-prefix", "/opt/clindesk"]
        _micromamba(name, prefix, "--no-deps", "--always-copy", *relocation, *specs)
        if differences := set(pinned) ^ set(map(_pin, conda_records(prefix))):
            sys.exit("Packages differ from their pins:\n" + "\n".join(sorted(differences)))

    return cached(f"conda-{name}", [conda_pins(name)], install)


def update_conda_pins() -> None:
    for name, (_, wanted) in _CONDA.items():
        names = {spec.partition("=")[0] for spec in wanted.split()}
        solution = _micromamba(name, BUILD / "unused", "--dry-run", "--json", *wanted.split())
        records = json.loads(solution)["actions"]["LINK"]
        lines = sorted(_pin(record) for record in records if record["name"] in names)
        conda_pins(name).write_text("\n".join(lines) + "\n")


def update_wheel_pins(upgrade: bool) -> None:
    """Without `upgrade`, a pin moves only if pyproject.toml no longer allows it."""
    project = ROOT / "pyproject.toml"
    newest = ["--upgrade"] if upgrade else []
    _pin_wheels(project, WHEELS, *newest)
    # The three share one environment, so each must agree with those before it.
    agreeing = [*newest, "--constraints", WHEELS]
    _pin_wheels(BUILD_BACKEND.with_suffix(".in"), BUILD_BACKEND, *agreeing)
    _pin_wheels(project, DEVELOPMENT, "--extra", "dev", *agreeing, "--constraints", BUILD_BACKEND)


def _pin(record: dict) -> str:
    return " ".join(record[key] for key in ("name", "version", "build", "sha256"))


def _micromamba(name: str, prefix: Path, *arguments: str) -> str:
    channel = ["--override-channels", "--channel", "conda-forge", "--platform", _CONDA[name][0]]
    return run("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, *channel, *arguments)


def _pin_wheels(source: Path, pins: Path, *options: str | Path) -> None:
    pythons = ["--universal", "--python-version", ".".join(map(str, OLDEST_PYTHON))]
    form = ["--generate-hashes", "--no-header", "--no-annotate"]
    run("uv", "pip", "compile", "--quiet", *pythons, *form, *options, "--output-file", pins, source)

"""Gathers the licence of everything in a bundle."""

import re
import shutil
import sys
from importlib.metadata import distributions
from pathlib import Path

from bundling.pins import conda_records
from bundling.tools import PACKAGING

NOTICE = PACKAGING / "third-party.txt"
_LICENCE_NAME = re.compile("licen[cs]e|copying", re.IGNORECASE)
# Qt's wheels name the GNU licences but do not hold them.
_QT_WHEELS = ("pyside6", "shiboken6")
_GNU_LICENCES = [Path("/usr/share/common-licenses", name) for name in ("LGPL-3", "GPL-3")]


def collect(prefix: Path, site_packages: Path, folder: Path) -> None:
    for record in conda_records(prefix):
        source = Path(record["extracted_package_dir"], "info")
        _copy_licences(source, folder / f"{record['name']}-{record['version']}")
    for package in distributions(path=[str(site_packages)]):
        stem = f"{re.sub(r'[-.]', '_', package.name).lower()}-{package.version}"
        if not stem.startswith(_QT_WHEELS):
            _copy_licences(site_packages / f"{stem}.dist-info", folder / stem)
    add("Qt", [*_GNU_LICENCES, *site_packages.glob("*/sboms/pyside6-essentials*.spdx")], folder)
    shutil.copy(NOTICE, folder / "README.txt")


def add(name: str, texts: list[Path], folder: Path) -> None:
    (folder / name).mkdir()
    for text in texts:
        shutil.copy(text, folder / name / f"{text.name}.txt")


def _copy_licences(source: Path, target: Path) -> None:
    if (source / "licenses").is_dir():
        shutil.copytree(source / "licenses", target)
        return
    texts = [path for path in source.iterdir() if _LICENCE_NAME.search(path.name)]
    if not texts:
        sys.exit(f"{target.name} comes with no licence text.")
    add(target.name, texts, target.parent)

"""A bundle's own Python, with the libraries and the program installed in it."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bundling import licences, pins, pruning
from bundling.tools import BUILD, cached, files_in, remove, remove_matching, run, sha256
from environment import BUILD_BACKEND, ROOT, WHEELS


@dataclass(frozen=True)
class Platform:
    name: str
    wheel_tag: str  # as uv names it
    library: str  # the standard library's place in the runtime
    copy_python: Callable[[Path, Path], None]  # from a conda prefix into the runtime

    def site_packages(self, bundle: Path) -> Path:
        return bundle / "runtime" / self.library / "site-packages"


def build_wheel() -> Path:
    folder = BUILD / "wheel"
    remove(folder)
    backend = ["--build-constraints", BUILD_BACKEND, "--require-hashes"]
    run("uv", "build", "--quiet", "--wheel", *_python(), *backend, "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def stage(platform: Platform, wheel: Path) -> Path:
    """A fresh bundle folder, complete but for its launchers and checksums."""
    recipe = sorted(Path(__file__).parent.glob("*.py"))
    base = cached(
        f"base-{platform.name}",
        [WHEELS, pins.conda_pins(platform.name), licences.NOTICE, *recipe],
        lambda folder: _make_base(platform, folder),
    )
    bundle = BUILD / f"bundle-{platform.name}"
    remove(bundle)
    shutil.copytree(base, bundle, copy_function=os.link)
    # With no index to turn to, this fails if the pins no longer satisfy pyproject.toml.
    # uv's cache would hand back an earlier build of the same version.
    _install(platform, bundle, "--no-cache", "--no-index", "--find-links", wheel.parent, "clindesk")
    _compile(platform.site_packages(bundle) / "clindesk", bundle)
    return bundle


def write_checksums(folder: Path) -> None:
    """List every file in the format of sha256sum."""
    listing = folder / "SHA256SUMS"
    remove(listing)
    lines = [f"{sha256(folder / name)}  {name}\n" for name in files_in(folder)]
    listing.write_text("".join(lines), encoding="utf-8")


def _make_base(platform: Platform, bundle: Path) -> None:
    prefix = pins.conda_prefix(platform.name)
    runtime, site = bundle / "runtime", platform.site_packages(bundle)
    site.parent.parent.mkdir(parents=True)
    shutil.copytree(prefix / platform.library, site.parent)
    pruning.prune_standard_library(site.parent)
    _install(platform, bundle, "--require-hashes", "--no-deps", "--requirement", WHEELS)
    pruning.prune_libraries(site)
    platform.copy_python(prefix, runtime)
    licences.collect(prefix, site, bundle / "licences")
    _compile(site.parent, bundle)


def _install(platform: Platform, bundle: Path, *arguments: str | Path) -> None:
    site = platform.site_packages(bundle)
    target = ["--target", site, "--python-platform", platform.wheel_tag, *_python()]
    run("uv", "pip", "install", "--quiet", "--no-build", "--link-mode=copy", *target, *arguments)
    remove_matching(site, ["bin", ".lock"])


def _compile(folder: Path, bundle: Path) -> None:
    # A read-only folder cannot keep bytecode made at run time, and unzipping changes the dates
    # by which it is usually checked.
    options = ["-q", "-j0", "--invalidation-mode", "unchecked-hash", "-s", bundle]
    run(_interpreter(), "-I", "-m", "compileall", *options, folder)


def _interpreter() -> Path:
    """A Python that runs here, and whose bytecode suits both bundles."""
    return pins.conda_prefix("linux") / "bin" / "python"


def _python() -> list[str | Path]:
    return ["--python", _interpreter()]

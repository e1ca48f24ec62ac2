"""Where the check runs: no network, an empty home, and no processes but its own."""

import contextlib
import os
import re
import signal
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from bundling.tools import BUILD, remove, run

FOLDER = BUILD / "check"
# Every path that the bundles see has spaces and accents.
HOME = FOLDER / "Niccolò Dell'Università"
PATIENCE = 600  # seconds: the first run compiles, and Wine is slow

T = TypeVar("T")


class Failure(Exception):
    pass


def expect(condition: object, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


def wait_for(what: str, probe: Callable[[], T], seconds: float = PATIENCE) -> T:
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        expect(time.monotonic() < deadline, f"gave up waiting for {what}")
        time.sleep(0.5)
    return found


def inside() -> bool:
    """True when started by the first process of a namespace of its own, as `enter` arranges."""
    return "CLINDESK_SANDBOX" in os.environ and os.getppid() == 1


def enter() -> None:
    """Start this script again in new namespaces. All that it starts there ends when it does."""
    user = [] if os.geteuid() == 0 else ["--map-root-user"]
    namespaces = ["--net", "--mount", "--pid", "--mount-proc", "--kill-child", *user]
    # As the first process, the shell collects those that have ended.
    shell = ["sh", "-c", '"$@"; exit', "sh"]
    variables = {"PATH": os.environ["PATH"], "HOME": str(HOME), "LANG": "C.UTF-8"}
    command = ["unshare", *namespaces, *shell, sys.executable, *sys.argv]
    os.execvpe("unshare", command, variables | {"CLINDESK_SANDBOX": "1"})


def prepare() -> None:
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    expect(not routes, "the network is not cut off")
    remove(FOLDER)
    HOME.mkdir(parents=True)
    # The screen's socket must not replace that of a real one.
    run("mount", "--mkdir", "-t", "tmpfs", "none", "/tmp/.X11-unix")
    # A user may have another Python set up. Either setting would stop the bundled one.
    (FOLDER / "numpy.py").write_text("raise SystemExit('This numpy is not the bundled one.')")
    os.environ.update(PYTHONHOME=str(FOLDER), PYTHONPATH=str(FOLDER))


def make_read_only(folder: Path) -> None:
    """Unlike permissions, this binds root too."""
    run("mount", "--bind", "--options", "ro", folder, folder)
    expect(not os.access(folder, os.W_OK), f"{folder} can still be written to")


def bundled_pythons() -> list[int]:
    """The ids of the program's running processes, workers included."""
    listing = run("ps", "-e", "-ww", "-o", "pid,args").replace("\\", "/").splitlines()
    return [int(line.split()[0]) for line in listing if re.search("/runtime/(bin/)?python", line)]


def end_bundled_pythons() -> None:
    for process in bundled_pythons():
        with contextlib.suppress(ProcessLookupError):
            os.kill(process, signal.SIGKILL)

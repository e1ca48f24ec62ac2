"""Whatever state the cache of compiled code is in, a kernel gives its answer."""

import errno
import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

from clindesk.engine.models import kernel_cache

SOURCE = """
from clindesk.engine.models.compiled import kernel

@kernel
def twice(number):
    return 2 * number
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def start(tmp_path, cache):
    """Loads a kernel afresh. Gives its answer for 21, and whether it had to be compiled."""

    def started(source=SOURCE):
        path = tmp_path / "doubling.py"
        path.write_text(source)
        module = importlib.util.module_from_spec(importlib.util.spec_from_loader("math", None))
        exec(compile(source, str(path), "exec"), vars(module))
        return module.twice(21), bool(module.twice.stats.cache_misses)

    return started


@pytest.mark.parametrize(
    "damage",
    [
        lambda code: b"",
        lambda code: code[: len(code) // 2],
        lambda code: bytes(len(code)),
        lambda code: code[:400] + bytes(64) + code[464:],
    ],
    ids=["empty", "cut", "zeros", "hole in the machine code"],
)
def test_a_damaged_file_is_compiled_again_and_replaced(start, cache, damage):
    assert start() == (42, True)
    (file,) = cache.rglob("*.nbc")
    file.write_bytes(damage(file.read_bytes()))
    assert start() == (42, True)
    assert start() == (42, False)


def test_a_folder_that_cannot_be_made_is_done_without(start, cache):
    cache.write_text("a file is in the way")
    assert start() == start() == (42, True)


def test_a_full_disk_leaves_no_draft(start, cache, monkeypatch):
    def fill_up(path, _):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert start() == (42, True)
    assert not any(path.is_file() for path in cache.rglob("*"))


def test_each_version_keeps_its_own_code(start, monkeypatch):
    start()
    with monkeypatch.context() as later:
        later.setattr(kernel_cache, "__version__", "99.0")
        assert start() == (42, True)
    assert start() == (42, False)


def test_a_changed_source_is_compiled_again(start):
    start()
    assert start(SOURCE.replace("2 *", "3 *")) == (63, True)


NETWORK = """
from clindesk.engine.models.registry import CLASSIFIERS
from tests.engine.models.conftest import _make
mlp, (training, x) = CLASSIFIERS["mlp"], _make(rows=272, features=25)
print(mlp.score(mlp.fit(training, mlp.defaults() | {"alpha": 0.3}), x).tolist())
"""


def test_the_first_session_gets_the_answers_of_later_ones(cache, pytestconfig):
    command = [sys.executable, "-c", NETWORK]
    first, later = (subprocess.check_output(command, cwd=pytestconfig.rootpath) for _ in range(2))
    assert list(cache.rglob("*.nbc"))
    assert first == later

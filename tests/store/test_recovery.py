import subprocess
import sys

import pytest

from clindesk.store.recovery import Recovery
from clindesk.text import InputError

_KEEP_AND_WAIT = """
import sys
from pathlib import Path
from clindesk.store.files import load_study
from clindesk.store.recovery import Recovery
recovery = Recovery(Path(sys.argv[1]))
recovery.keep(load_study(Path(sys.argv[2])))
print(flush=True)
input()
"""


@pytest.fixture
def crashed(tmp_path, sample_path):
    """The folder of a program that was killed, and whose work was not on offer while it ran."""
    command = [sys.executable, "-c", _KEEP_AND_WAIT, tmp_path, sample_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        assert other.stdout.readline()
        assert Recovery(tmp_path).leftovers() == []
        other.kill()
    return tmp_path


def test_one_window_recovers_the_work_and_a_clean_exit_removes_it(crashed, sample):
    first, second = Recovery(crashed), Recovery(crashed)
    [leftover] = first.leftovers()
    assert first.adopt(leftover).plan == sample.plan
    assert second.leftovers() == []
    with pytest.raises(InputError, match="already recovered"):
        second.adopt(leftover)
    second.discard(leftover)
    assert list(crashed.glob("*/*.clindesk"))
    first.clear()
    assert list(crashed.iterdir()) == []


def test_a_damaged_leftover_can_still_be_discarded(crashed):
    recovery = Recovery(crashed)
    [leftover] = recovery.leftovers()
    next(crashed.glob("*/*.clindesk")).write_bytes(b"PK")
    with pytest.raises(InputError, match="damaged"):
        recovery.adopt(leftover)
    recovery.discard(leftover)
    assert list(crashed.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="a Windows profile is private as a whole")
def test_what_is_kept_is_private(tmp_path, sample):
    recovery = Recovery(tmp_path / "recovery")
    recovery.keep(sample)
    recovery.keep(sample)
    modes = sorted(path.stat().st_mode & 0o777 for path in tmp_path.rglob("*"))
    recovery.clear()
    assert modes == [0o600, 0o600, 0o700, 0o700]

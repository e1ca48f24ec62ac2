import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from clindesk.engine.results.reporting import Reporting
from clindesk.store.recovery import Recovery
from clindesk.study.reproduction import reproduced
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
    assert modes == [0o600] * 3 + [0o700] * 2


def titled(study, title):
    *earlier, run = study.runs
    return replace(study, runs=(*earlier, replace(run, reporting=Reporting(title=title))))


def recovered(folder):
    """What the next start would find if the program died now."""
    copy = shutil.copytree(folder, tempfile.mkdtemp(dir=folder.parent), dirs_exist_ok=True)
    later = Recovery(Path(copy))
    study = later.adopt(later.leftovers()[0])
    later.clear()
    return study


@pytest.fixture
def keeping(tmp_path, sample):
    recovery = Recovery(tmp_path / "recovery")
    recovery.keep(sample)
    yield recovery, tmp_path / "recovery"
    recovery.clear()


def test_a_small_edit_is_kept_without_writing_the_study_again(keeping, sample):
    recovery, folder = keeping
    [whole] = folder.glob("*/*.clindesk")
    before = whole.stat()
    for title in ("A", "Ab"):
        recovery.keep(titled(sample, title))
    [added] = folder.glob("*/added-*")
    assert (whole.stat().st_ino, whole.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert added.stat().st_size < 2000
    back = recovered(folder)
    assert back.runs[-1].reporting.title == "Ab"
    assert reproduced(sample.runs[-1].result, back.runs[-1].result).same
    recovery.keep(sample)
    assert recovered(folder).runs[-1].reporting == sample.runs[-1].reporting


def test_additions_to_an_earlier_study_are_not_applied_to_a_later_one(keeping, sample, monkeypatch):
    recovery, folder = keeping
    recovery.keep(titled(sample, "Earlier"))
    with monkeypatch.context() as dying:
        dying.setattr(Path, "unlink", lambda path: None)
        recovery.keep(replace(titled(sample, "Later"), sheet=replace(sample.sheet)))
    assert list(folder.glob("*/added-*"))
    assert recovered(folder).runs[-1].reporting.title == "Later"


def test_a_study_that_a_disk_cleaner_removed_is_written_again(keeping, sample):
    recovery, folder = keeping
    next(folder.glob("*/*.clindesk")).unlink()
    recovery.keep(titled(sample, "A"))
    assert recovered(folder).runs[-1].reporting.title == "A"

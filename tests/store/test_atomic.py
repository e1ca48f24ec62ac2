import errno
import os
import sys

import pytest

from clindesk.store.atomic import check_writable, replacing, write_atomically
from clindesk.store.files import save_study
from clindesk.text import InputError

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and links")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "report {0}.pdf"
    path.write_bytes(b"old")
    return path


def test_the_old_file_stays_until_the_new_one_is_whole(old):
    with replacing(old) as file:
        file.write(b"new")
        file.flush()
        assert old.read_bytes() == b"old"
    assert (old.read_bytes(), list(old.parent.iterdir())) == (b"new", [old])


@pytest.mark.parametrize(("code", "cause"), [(errno.ENOSPC, "disk is full"), (errno.EIO, "drive")])
def test_a_failure_leaves_the_old_file_and_no_litter(old, monkeypatch, code, cause):
    def fail(descriptor):
        raise OSError(code, "")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match=cause):
        write_atomically(old, b"new")
    assert (old.read_bytes(), list(old.parent.iterdir())) == (b"old", [old])


@pytest.mark.parametrize("attempt", [check_writable, lambda path: write_atomically(path, b"new")])
def test_a_place_that_cannot_be_written_is_explained(old, attempt):
    with pytest.raises(InputError, match="does not exist"):
        attempt(old.parent / "nowhere" / "a.pdf")
    with pytest.raises(InputError, match="is a folder"):
        attempt(old.parent)
    with pytest.raises(InputError):
        attempt(old.parent / ("x" * 300))
    old.chmod(0o444)
    with pytest.raises(InputError, match="may not write"):
        attempt(old)
    assert (old.read_bytes(), list(old.parent.iterdir())) == (b"old", [old])


def test_checking_changes_nothing(old):
    check_writable(old)
    check_writable(old.with_name("new.pdf"))
    assert (old.read_bytes(), list(old.parent.iterdir())) == (b"old", [old])


@posix
def test_permissions_and_links_are_kept(old):
    old.chmod(0o660)
    link = old.with_name("link")
    link.symlink_to(old)
    write_atomically(link, b"new")
    assert (link.is_symlink(), old.read_bytes(), old.stat().st_mode & 0o777) == (
        True,
        b"new",
        0o660,
    )


def test_a_later_save_removes_the_draft_of_a_killed_one(old):
    with replacing(old):
        [draft] = old.parent.glob("*.part")
    draft.write_bytes(b"patient data")
    os.utime(draft, (0, 0))
    write_atomically(old, b"new")
    assert list(old.parent.iterdir()) == [old]


@posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
def test_a_study_is_private_unless_its_file_was_opened_to_others(tmp_path, sample, mode):
    path, drafts = tmp_path / "work.clindesk", []
    save_study(sample, path)
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(mode)
    os.utime(path, (0, 0))
    with replacing(path, private=True):
        drafts += [draft.stat().st_mode & 0o777 for draft in tmp_path.glob("*.part")]
    assert (drafts, path.stat().st_mode & 0o777) == ([0o600], mode)
    assert path.stat().st_mtime > 0


def test_a_rename_that_is_refused_for_a_moment_is_tried_again(old, monkeypatch):
    refusals, rename = [PermissionError()] * 3, os.replace

    def held(*paths):
        if refusals:
            raise refusals.pop()
        rename(*paths)

    monkeypatch.setattr(os, "replace", held)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    write_atomically(old, b"new")
    refusals += [PermissionError()] * 100
    with pytest.raises(InputError, match="open in another program"):
        write_atomically(old, b"newer")
    assert (old.read_bytes(), list(old.parent.iterdir())) == (b"new", [old])


def test_the_last_check_can_still_spare_the_old_file(old):
    with pytest.raises(ZeroDivisionError):
        write_atomically(old, b"new", lambda: 1 / 0)
    assert (old.read_bytes(), list(old.parent.iterdir())) == (b"old", [old])

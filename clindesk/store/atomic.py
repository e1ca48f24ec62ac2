"""Writing a file so that it is always either wholly old or wholly new."""

import contextlib
import errno
import os
import secrets
import shutil
import stat
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from clindesk.text import InputError, mark

_STALE_SECONDS = 600  # an older draft belongs to no save that is still going on
_RENAME_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)  # seconds

LastCheck = Callable[[], object]  # raises to leave the old file as it is


def write_atomically(path: Path, content: bytes, last_check: LastCheck = lambda: None) -> None:
    """Replaces the file whole or not at all. `last_check` may still raise to stop it."""
    with replacing(path, last_check=last_check) as file:
        file.write(content)


@contextlib.contextmanager
def replacing(
    path: Path, private: bool = False, last_check: LastCheck = lambda: None
) -> Iterator[BinaryIO]:
    """A draft that takes the place of `path` once it is complete and on the disk.

    An existing file keeps its permissions. A new one is its owner's alone if it is `private`.
    """
    with _explained(path), _draft(path, private) as (file, draft, target):
        yield file
        file.flush()
        os.fsync(file.fileno())
        file.close()
        with contextlib.suppress(OSError):  # the file is new, or its drive keeps no permissions
            _copy_permissions(target, draft)
        _rename(draft, target, last_check)
    with contextlib.suppress(OSError):  # the save itself has succeeded
        _sweep(target)
        _sync_folder(target.parent)


def check_writable(path: Path) -> None:
    """Raise now what a save would raise later. Nothing is changed."""
    with _explained(path), _draft(path, private=True):
        pass


def lock_beside(path: Path) -> Path:
    """The file that whoever saves `path` locks, by whichever link they reach it."""
    target = Path(os.path.realpath(path))
    return target.with_name(f"{_draft_prefix(target)}saving.lock")


@contextlib.contextmanager
def _draft(path: Path, private: bool) -> Iterator[tuple[BinaryIO, Path, Path]]:
    exists = _is_replaceable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f"{_draft_prefix(target)}{secrets.token_hex(4)}.part")
    mode = 0o600 if private or exists else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file, draft, target
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _is_replaceable(path: Path) -> bool:
    """Whether there is a file to replace. Raises if there is one that must not be replaced."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return False
    if not stat.S_ISREG(mode):
        raise IsADirectoryError
    # Renaming would replace a read-only file, and fail late on one that Excel has open.
    path.open("r+b").close()
    if not mode & 0o222:
        raise PermissionError
    return True


def _copy_permissions(old: Path, new: Path) -> None:
    if sys.platform == "win32":
        import ctypes

        access_list, size = 4, ctypes.c_ulong()  # DACL_SECURITY_INFORMATION
        descriptor = ctypes.create_string_buffer(1 << 17)  # an access list is under 64 kB
        security = ctypes.windll.advapi32
        if security.GetFileSecurityW(
            str(old), access_list, descriptor, len(descriptor), ctypes.byref(size)
        ):
            security.SetFileSecurityW(str(new), access_list, descriptor)
    else:
        with contextlib.suppress(PermissionError):  # the user is not in that group
            os.chown(new, -1, old.stat().st_gid)
        shutil.copystat(old, new)  # with any access list, but also with the old file's times
        os.utime(new)


def _rename(draft: Path, target: Path, last_check: LastCheck) -> None:
    """Renames the file, trying again: an antivirus or an indexer can hold either for a moment."""
    for pause in (*_RENAME_PAUSES, None):
        last_check()
        try:
            draft.replace(target)
            return
        except PermissionError:
            if pause is None:
                raise
            time.sleep(pause)


def _draft_prefix(target: Path) -> str:
    return f".clindesk-{zlib.crc32(os.fsencode(target.name)):08x}-"


def _sweep(target: Path) -> None:
    """Removes the drafts that killed saves left, which may hold patient data."""
    for draft in target.parent.glob(f"{_draft_prefix(target)}*.part"):
        if time.time() - draft.stat().st_mtime > _STALE_SECONDS:
            draft.unlink()


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(_problem(error), name=path.name or path, folder=path.parent) from None


def _problem(error: OSError) -> str:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return mark(
            "“{name}” cannot be saved, because the folder “{folder}” does not exist. Choose "
            "another folder."
        )
    if isinstance(error, IsADirectoryError):
        return mark("“{name}” is a folder or a device, not a file. Choose another name.")
    if isinstance(error, PermissionError) or error.errno == errno.EROFS:
        return mark(
            "“{name}” cannot be saved: it is open in another program, or you may not write "
            "there. Close it, or choose another name or folder."
        )
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return mark(
            "“{name}” was not saved, because the disk is full. Any earlier version is unchanged. "
            "Free some space, or save to another drive."
        )
    if error.errno in (errno.ENAMETOOLONG, errno.EINVAL):
        return mark("“{name}” cannot be a file's name on this drive. Choose a short, plain name.")
    return mark(
        "“{name}” could not be written to its drive. Any earlier version is unchanged. Check "
        "that the drive is connected, or save to another."
    )

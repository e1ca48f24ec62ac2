"""Writing a file so that it is always either wholly old or wholly new."""

import contextlib
import errno
import os
import secrets
import stat
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from clindesk.text import InputError, mark

_STALE_SECONDS = 600  # an older draft belongs to no save that is still going on


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


@contextlib.contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """A draft that takes the place of `path` once it is complete and on the disk."""
    with _explained(path), _draft(path, private) as (file, draft, target):
        yield file
        file.flush()
        os.fsync(file.fileno())
        file.close()
        draft.replace(target)
    with contextlib.suppress(OSError):  # the save itself has succeeded
        _sweep(target)
        _sync_folder(target.parent)


def check_writable(path: Path) -> None:
    """Raise now what a save would raise later. Nothing is changed."""
    with _explained(path), _draft(path, private=True):
        pass


@contextlib.contextmanager
def _draft(path: Path, private: bool) -> Iterator[tuple[BinaryIO, Path, Path]]:
    old_mode = _existing_mode(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f"{_draft_prefix(target)}{secrets.token_hex(4)}.part")
    mode = 0o600 if private else 0o666 if old_mode is None else old_mode
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if old_mode is not None:
                with contextlib.suppress(OSError):  # some drives keep no permissions
                    draft.chmod(mode)
            yield file, draft, target
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _existing_mode(path: Path) -> int | None:
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise IsADirectoryError
    # Renaming would replace a read-only file, and fail late on one that Excel has open.
    path.open("r+b").close()
    if not mode & 0o222:
        raise PermissionError
    return stat.S_IMODE(mode)


def _draft_prefix(target: Path) -> str:
    return f".clindesk-{zlib.crc32(os.fsencode(target.name)):08x}-"


def _sweep(target: Path) -> None:
    """A killed save leaves its draft, which may hold patient data."""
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

"""How many workers this computer, and a job, have room for."""

import errno
import math
import os

import psutil

WORKER_BYTES = 230 << 20  # the libraries, and a full cache of prepared folds
_COPIES_OF_DATA = 8  # as received, as arrays, and as the features of the folds in hand
_RESERVE_BYTES = 300 << 20  # with less than this free, the system is about to swap
_SECONDS_WORTH_A_WORKER = 2.0  # about what one takes to start
_PAGING_FILE_TOO_SMALL = 1455  # Windows' error number


def all_cores() -> int:
    """The logical cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def free_bytes() -> int:
    return psutil.virtual_memory().available


def workers_in_memory(data_bytes: int, running: int) -> int:
    """How many workers fill half of the memory that would be free without those `running`."""
    budget = (free_bytes() + running * WORKER_BYTES) // 2
    return max(1, budget // (WORKER_BYTES + _COPIES_OF_DATA * data_bytes))


def workers_worth_starting(seconds: float) -> int:
    """The workers for a job so long on one core. Estimates are rough, so never under two."""
    return max(2, math.floor(seconds / _SECONDS_WORTH_A_WORKER))


def memory_is_short() -> bool:
    return free_bytes() < _RESERVE_BYTES


def is_out_of_memory(error: BaseException) -> bool:
    """Whether Python, or the system when asked for a process or a mapping, had no memory left."""
    if isinstance(error, OSError):
        return (
            error.errno == errno.ENOMEM or getattr(error, "winerror", 0) == _PAGING_FILE_TOO_SMALL
        )
    return isinstance(error, MemoryError)

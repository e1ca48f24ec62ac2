"""The parent's end of one worker process."""

import contextlib
import copy
import io
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from typing import Any

from clindesk.jobs.worker import OUT_OF_MEMORY, Failure, receive, send

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_KILLED = -9  # as Linux ends a process when the memory runs out


@dataclass(frozen=True, eq=False)
class Task:
    """A worker calls `function(context, *arguments)`."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    key: str = ""  # what it works on, for progress and failures
    seconds: float = 1.0  # its expected time
    bundle: int | None = None  # a job's tasks of one bundle go to one worker, to share its caches


# A worker's next message, or None once it has no more to say.
Replies = queue.SimpleQueue[tuple["WorkerProcess", bytes | None]]


class _Packer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Sends a copy of a dataclass's attributes: another thread may cache one more meanwhile."""
        if not is_dataclass(type(value)):
            return NotImplemented
        maker, arguments, *state = value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return maker, arguments, *map(copy.copy, state[:1])


def packed(kind: str, body: object) -> bytes:
    """A message for a worker."""
    message = io.BytesIO()
    _Packer(message, pickle.HIGHEST_PROTOCOL).dump((kind, body))
    return message.getvalue()


class WorkerProcess:
    def __init__(self, replies: Replies) -> None:
        # Not multiprocessing, whose children would run the caller's main script again.
        # On Windows, `platform` asks WMI, which can crash when many processes start at once.
        start = (
            f"import sys; sys.path[:] = {sys.path!r}; sys.modules['_wmi'] = None; "
            "import clindesk.jobs.worker as w; w.serve()"
        )
        flags = ("CREATE_NO_WINDOW", "BELOW_NORMAL_PRIORITY_CLASS")  # Windows only
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-c", start],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ONE_THREAD,
            creationflags=sum(getattr(subprocess, flag, 0) for flag in flags),
        )
        self.task: Task | None = None
        self.had_company = False  # whether others could be working when it got its task
        self.has_context = False
        self.number = 0  # as its warm-up is told
        self.warming = False
        self.time_factor: float | None = None
        self._reply_too_large = False
        self._listener = threading.Thread(target=self._listen, args=(replies,), daemon=True)
        try:
            self._listener.start()
        except RuntimeError as error:  # there was no room for its stack
            with self.process:
                self.process.kill()
            raise MemoryError from error

    def post(self, message: bytes) -> None:
        assert self.process.stdin is not None
        with contextlib.suppress(OSError):  # the listener reports a death
            send(self.process.stdin, message)

    def end(self) -> None:
        assert self.process.stdin is not None
        self.process.kill()
        self.process.wait()
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        self._listener.join()

    def last_words(self) -> tuple[Failure, bool]:
        """Once it has fallen silent: why, and whether more memory might have saved it."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(0 if self._reply_too_large else 1)
        if self._reply_too_large or self.process.returncode == OUT_OF_MEMORY:
            return Failure("memory"), True
        return Failure("died"), self.process.returncode == _KILLED

    def _listen(self, replies: Replies) -> None:
        assert self.process.stdout is not None
        try:
            with self.process.stdout as pipe:
                while (message := receive(pipe)) is not None:
                    if self.warming:  # read here, since no job may be listening
                        answer = pickle.loads(message)[1]
                        self.time_factor = answer if isinstance(answer, float) else None
                        self.warming = False
                    else:
                        replies.put((self, message))
        except MemoryError:
            self._reply_too_large = True
        finally:
            replies.put((self, None))

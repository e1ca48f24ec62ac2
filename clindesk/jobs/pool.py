"""Worker processes. Unlike a thread, a process can be stopped in the middle of a fit."""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from clindesk.jobs.worker import Failure, receive, send
from clindesk.text import language

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_POLL_SECONDS = 0.02


class Cancelled(Exception):
    """The user stopped the job."""


@dataclass(frozen=True, eq=False)
class Task:
    """A worker calls `function(context, *arguments)`."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    key: str = ""  # what it works on, for progress and failures
    seconds: float = 1.0  # its expected time


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self, replies: queue.SimpleQueue[tuple["_Worker", bytes | None]]) -> None:
        # Not multiprocessing, whose children would run the caller's main script again.
        start = (
            f"import sys; sys.path[:] = {sys.path!r}; import clindesk.jobs.worker as w; w.serve()"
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
        self.job: object = None
        self.warming = False
        self.time_factor: float | None = None
        self._listener = threading.Thread(target=self._listen, args=(replies,), daemon=True)
        self._listener.start()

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

    def _listen(self, replies: queue.SimpleQueue[tuple["_Worker", bytes | None]]) -> None:
        assert self.process.stdout is not None
        with self.process.stdout as pipe:
            while (message := receive(pipe)) is not None:
                if self.warming:  # read here, since no job may be listening
                    time_factor = pickle.loads(message)[1]
                    self.time_factor, self.warming = (
                        time_factor if isinstance(time_factor, float) else None,
                        False,
                    )
                else:
                    replies.put((self, message))
        replies.put((self, None))


class Pool:
    """Runs one job at a time. Workers start when first needed, and stay for the next job."""

    def __init__(
        self, size: int | None = None, warm_up: Callable[[int], float | None] | None = None
    ) -> None:
        self.size = size or all_cores()
        self._warm_up = warm_up
        self._workers: list[_Worker] = []
        self._time_factor = 1.0
        self._replies: queue.SimpleQueue[tuple[_Worker, bytes | None]] = queue.SimpleQueue()
        self._busy = threading.Lock()

    def start(self) -> None:
        """Have every worker warm up before there is a job."""
        with self._busy:
            while len(self._workers) < self.size:
                self._hire()

    @property
    def warming(self) -> bool:
        return any(worker.warming for worker in self._workers)

    def seconds(self, cost: float) -> float:
        """How long the workers would take over an effort, at the pace that `warm_up` returned."""
        self._time_factor = min(
            filter(None, (each.time_factor for each in self._workers)), default=self._time_factor
        )
        return cost * self._time_factor / self.size

    def process_ids(self) -> list[int]:
        return [worker.process.pid for worker in self._workers]

    def close(self) -> None:
        with self._busy:
            self._dismiss(self._workers)

    @contextlib.contextmanager
    def working(
        self,
        context: object,
        tasks: Iterable[Task],
        cancel: threading.Event,
        on_progress: Callable[[float | None], None],
    ) -> Iterator[Iterator[tuple[Task, Any]]]:
        """Each task as it ends, with its answer or `Failure`. Leaving stops what still runs.

        `on_progress` hears what a task reports, and None while the workers are still warming up.
        """
        with self._busy:
            try:
                sent = _message("context", (language(), context))
                yield self._answers(sent, iter(tasks), cancel, on_progress)
            finally:
                self._dismiss([worker for worker in self._workers if worker.task])
                for worker in self._workers:
                    worker.post(_message("context", ("en", None)))  # patient data leaves too

    def _answers(
        self,
        context: bytes,
        tasks: Iterator[Task],
        cancel: threading.Event,
        on_progress: Callable[[float | None], None],
    ) -> Iterator[tuple[Task, Any]]:
        self._dismiss([worker for worker in self._workers if worker.process.poll() is not None])
        job = object()
        self._hand_out(job, context, tasks)
        while any(worker.task for worker in self._workers):
            if cancel.is_set():
                raise Cancelled
            try:
                worker, message = self._replies.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if all(worker.warming for worker in self._workers):
                    on_progress(None)
                continue
            if worker not in self._workers:
                continue
            body: Any
            kind, body = pickle.loads(message) if message else ("done", Failure("died"))
            if kind == "progress":
                on_progress(body)
                continue
            task, worker.task = worker.task, None
            if message is None:
                self._dismiss([worker])
            if task and isinstance(body, Failure):
                yield task, body  # first, so that the caller can drop related tasks
                task = None
            self._hand_out(job, context, tasks)
            if task:
                yield task, body

    def _hand_out(self, job: object, context: bytes, tasks: Iterator[Task]) -> None:
        while sum(worker.task is not None for worker in self._workers) < self.size:
            task = next(tasks, None)
            if task is None:
                return
            worker = next((idle for idle in self._workers if not idle.task), None) or self._hire()
            worker.task = task
            if worker.job is not job:
                worker.job = job
                worker.post(context)
            worker.post(_message("task", (task.function, task.arguments)))

    def _hire(self) -> _Worker:
        worker = _Worker(self._replies)
        if self._warm_up:
            worker.warming = True
            worker.post(_message("warm", partial(self._warm_up, len(self._workers))))
        self._workers.append(worker)
        return worker

    def _dismiss(self, workers: list[_Worker]) -> None:
        self._workers = [worker for worker in self._workers if worker not in workers]
        for worker in workers:
            worker.end()


def _message(kind: str, body: object) -> bytes:
    return pickle.dumps((kind, body), pickle.HIGHEST_PROTOCOL)

"""Worker processes. Unlike a thread, a process can be stopped in the middle of a fit."""

import contextlib
import pickle
import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from clindesk.jobs import capacity
from clindesk.jobs.capacity import all_cores
from clindesk.jobs.process import Replies, Task, WorkerProcess, packed
from clindesk.jobs.worker import Failure
from clindesk.text import language

__all__ = ["Cancelled", "Pool", "Task", "all_cores"]

IDLE_SECONDS = 120.0
_POLL_SECONDS = 0.02
_MEMORY_CHECK_SECONDS = 0.25
_LONG_JOB_SECONDS = 4.0  # of one core: worth a new worker in place of one that is still compiling
_SPARE = 1  # the worker whose warm-up goes on to what a job may never need


class Cancelled(Exception):
    """The user stopped the job."""


class Pool:
    """Runs one job at a time. Workers start when first needed, and stay for the next job.

    With no `size`, each job gets as many workers as the cores, the free memory and its length
    warrant. With or without one, it goes on with fewer if the memory runs short.
    """

    def __init__(
        self, size: int | None = None, warm_up: Callable[[int], float | None] | None = None
    ) -> None:
        self.chosen_size = size  # may be changed at any time, and holds from the next job
        self._warm_up = warm_up
        self._workers: list[WorkerProcess] = []
        self._time_factor = 1.0
        self._data_bytes = 0  # of the latest job
        self._is_long = False  # the present job
        self._width = 1  # how many workers the present job may use
        self._retries: list[Task] = []
        self._replies: Replies = queue.SimpleQueue()
        self._busy = threading.Lock()
        self._idle_timer: threading.Timer | None = None

    @property
    def size(self) -> int:
        """The most workers that there can be."""
        return self.chosen_size or all_cores()

    def start(self) -> None:
        """Have enough workers for a short job warm up. Left idle, all but one are released."""
        with self._busy:
            self._dismiss(self._workers[self.size :])
            wanted = min(self._width_for(0), capacity.workers_worth_starting(0))
            # A job will try again, and can say what is wrong.
            with contextlib.suppress(OSError, MemoryError):
                while len(self._workers) < wanted:
                    self._hire()
            self._restart_idle_timer()

    @property
    def warming(self) -> bool:
        """Whether a job would have to wait for its first worker."""
        return bool(self._workers) and all(worker.warming for worker in self._workers)

    def seconds(self, cost: float) -> float:
        """How long the workers would take over an effort, at the pace that `warm_up` returned."""
        return cost * self.time_factor() / self._width_for(cost)

    def time_factor(self) -> float:
        """This computer's time for a second of expected work, on one core."""
        self._time_factor = min(
            filter(None, (each.time_factor for each in self._workers)), default=self._time_factor
        )
        return self._time_factor

    def process_ids(self) -> list[int]:
        return [worker.process.pid for worker in self._workers]

    def close(self) -> None:
        with self._busy:
            if self._idle_timer:
                self._idle_timer.cancel()
            self._idle_timer = None
            self._dismiss(self._workers)

    @contextlib.contextmanager
    def working(
        self,
        context: object,
        tasks: Iterable[Task],
        cost: float,
        cancel: threading.Event,
        on_progress: Callable[[float | None], None],
    ) -> Iterator[Iterator[tuple[Task, Any]]]:
        """Each task as it ends, with its answer or `Failure`. Leaving stops what still runs.

        `cost` is the job's expected seconds on one core. `on_progress` hears what a task reports,
        and None while the workers are still warming up.
        """
        with self._busy:
            try:
                sent = packed("context", (language(), context))
                self._dismiss([each for each in self._workers if each.process.poll() is not None])
                self._data_bytes, self._retries = len(sent), []
                self._width = self._width_for(cost)
                self._is_long = cost * self.time_factor() > _LONG_JOB_SECONDS
                self._dismiss(self._workers[self._width :])
                yield self._answers(sent, iter(tasks), cancel, on_progress)
            finally:
                self._retries = []
                self._dismiss([worker for worker in self._workers if worker.task])
                for worker in self._workers:
                    worker.has_context = False
                    worker.post(packed("context", ("en", None)))  # patient data leaves too
                if self._idle_timer:
                    self._restart_idle_timer()

    def _width_for(self, cost: float) -> int:
        if self.chosen_size:
            return self.chosen_size
        running = len(self._workers)
        worthwhile = max(running, capacity.workers_worth_starting(cost * self.time_factor()))
        return min(self.size, worthwhile, capacity.workers_in_memory(self._data_bytes, running))

    def _answers(
        self,
        context: bytes,
        tasks: Iterator[Task],
        cancel: threading.Event,
        on_progress: Callable[[float | None], None],
    ) -> Iterator[tuple[Task, Any]]:
        self._hand_out(context, tasks)
        checked = time.monotonic()
        while self._working():
            if cancel.is_set():
                raise Cancelled
            if time.monotonic() - checked > _MEMORY_CHECK_SECONDS:
                checked = time.monotonic()
                if len(self._workers) > 1 and capacity.memory_is_short():
                    self._go_on_without(self._workers[-1], len(self._workers) - 1)
                self._hand_out(context, tasks)  # to any that has warmed up since
            try:
                worker, message = self._replies.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                if self.warming:
                    on_progress(None)
                continue
            if worker not in self._workers:
                continue
            body: Any
            if message is None:
                body, starved = worker.last_words()
            else:
                kind, body = pickle.loads(message)
                if kind == "progress":
                    on_progress(body)
                    continue
                starved = isinstance(body, Failure) and body.cause == "memory"
            # Memory that the others hold must not decide whether a task has an answer.
            if starved and worker.had_company:
                self._go_on_without(worker, max(1, len(self._workers) // 2))
                self._hand_out(context, tasks)
                continue
            task, worker.task = worker.task, None
            if message is None:
                self._dismiss([worker])
            if task and isinstance(body, Failure):
                yield task, body  # first, so that the caller can drop related tasks
                task = None
            self._hand_out(context, tasks)
            if task:
                yield task, body

    def _working(self) -> int:
        return sum(worker.task is not None for worker in self._workers)

    def _go_on_without(self, worker: WorkerProcess, width: int) -> None:
        """Narrow the job to `width` workers. The tasks of those that go are done again."""
        leaving = [worker, *[other for other in self._workers if other is not worker][width:]]
        self._retries += [each.task for each in leaving if each.task]
        self._width = width
        self._dismiss(leaving)

    def _hand_out(self, context: bytes, tasks: Iterator[Task]) -> None:
        while self._working() < self._width:
            task = self._retries.pop() if self._retries else next(tasks, None)
            if task is None:
                return
            worker = self._free_worker()
            if worker is None:
                self._retries.append(task)
                return
            worker.task, worker.had_company = task, self._width > 1
            if not worker.has_context:
                worker.has_context = True
                worker.post(context)
            worker.post(packed("task", (task.function, task.arguments)))

    def _free_worker(self) -> WorkerProcess | None:
        """An idle worker, or None if a task is better left for a busy one than one warming up."""
        if self._is_long and not self.warming:
            self._dismiss(
                [w for w in self._workers if w.number == _SPARE and w.warming and not w.task]
            )
        while True:
            idle = [worker for worker in self._workers if not worker.task]
            usable = [worker for worker in idle if self.warming or not worker.warming]
            if usable or len(self._workers) >= self._width:
                return next(iter(usable or ([] if self._working() else idle)), None)
            try:
                self._hire(spare=not self._is_long)
            except (OSError, MemoryError):
                if not self._workers:
                    raise
                self._width = len(self._workers)

    def _hire(self, spare: bool = True) -> None:
        worker, number = WorkerProcess(self._replies), len(self._workers)
        worker.number = number + 2 if number == _SPARE and not spare else number
        if self._warm_up:
            worker.warming = True
            worker.post(packed("warm", partial(self._warm_up, worker.number)))
        self._workers.append(worker)

    def _dismiss(self, workers: list[WorkerProcess]) -> None:
        self.time_factor()  # which outlives them
        self._workers = [worker for worker in self._workers if worker not in workers]
        for worker in workers:
            worker.end()

    def _restart_idle_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = threading.Timer(IDLE_SECONDS, self._release_idle)
        self._idle_timer.daemon = True
        self._idle_timer.start()

    def _release_idle(self) -> None:
        """Ends the idle workers but one, so that the next job starts at once."""
        with self._busy:
            if threading.current_thread() is self._idle_timer:  # or else a job came first
                self._dismiss(self._workers[1:])

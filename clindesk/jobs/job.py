"""A piece of work on the pool, with progress, time left and cancelling."""

import contextlib
import threading
import time
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

from clindesk.jobs.pool import Cancelled, Pool, Task
from clindesk.jobs.worker import Failure, in_turn
from clindesk.text import InputError, mark, tr

_REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class Progress:
    """How far a job has got."""

    share: float
    key: str = ""  # the classifier being fitted, if any
    seconds_left: float | None = None
    warming: bool = False  # the workers are loading, or compiling for the first time


@dataclass
class Job:
    """The caller's end of a job. Its callbacks are called on the thread that runs the job."""

    pool: Pool
    cancel: threading.Event = field(default_factory=threading.Event)
    on_progress: Callable[[Progress], None] | None = None
    on_partial: Callable[[Any], None] | None = None  # the result so far
    _expected: float = 0.0
    _expected_pace: float = 1.0
    _done: float = 0.0
    _started: float = field(default_factory=time.monotonic)
    _reported: float = 0.0

    def expect(self, seconds: float) -> None:
        """Declare the work of all stages beforehand, so that progress spans them."""
        self._expected = max(self._expected, self._done + seconds)

    def advance(self, share: float) -> None:
        """Reports progress made on the job's own thread. Raises `Cancelled` when the user asks."""
        if self.cancel.is_set():
            raise Cancelled
        self._report(Progress(share))

    @contextlib.contextmanager
    def answers(
        self, context: object, tasks: Sequence[Task], dropped: Container[str] = ()
    ) -> Iterator[Iterator[tuple[Task, Any]]]:
        """Tasks as they end. Those whose key has entered `dropped` are not started."""
        self.expect(sum(task.seconds for task in tasks))

        bundles: dict[object, list[Task]] = {}
        for task in tasks:
            bundles.setdefault(task if task.bundle is None else task.bundle, []).append(task)
        parts: dict[Task, list[Task]] = {}

        def wanted() -> Iterator[Task]:
            for bundle in bundles.values():
                self._expected -= sum(task.seconds for task in bundle if task.key in dropped)
                own = [task for task in bundle if task.key not in dropped]
                if len(own) > 1:
                    joined = Task(in_turn, tuple((task.function, task.arguments) for task in own))
                    parts[joined], own = own, [joined]
                yield from own

        def apart(task: Task, answer: Any) -> Iterable[tuple[Task, Any]]:
            if task not in parts:
                return [(task, answer)]
            return zip(
                parts[task], repeat(answer) if isinstance(answer, Failure) else answer, strict=False
            )

        left = self._expected - self._done
        self._expected_pace = self.pool.seconds(left) / (left or 1)
        with self.pool.working(context, wanted(), left, self.cancel, self._heard) as answers:
            yield (self._counted(*each) for both in answers for each in apart(*both))

    def gather(self, context: object, tasks: Sequence[Task]) -> list[Any]:
        """Every answer, in the order of the tasks. The first failure ends the job."""
        with self.answers(context, tasks) as answers:
            found = {task: checked(answer) for task, answer in answers}
        return [found[task] for task in tasks]

    def _heard(self, share: float | None) -> None:
        if share is not None:
            self.advance(share)
        elif not self._done:
            self._started = time.monotonic()  # waiting says nothing about the pace
            self._report(Progress(0, warming=True))

    def _counted(self, task: Task, answer: Any) -> tuple[Task, Any]:
        self._done += task.seconds
        # Until a second's work is done, the estimate counts for more than the pace so far.
        time_factor = (time.monotonic() - self._started + self._expected_pace) / (self._done + 1)
        left = max(self._expected - self._done, 0)
        self._report(
            Progress(self._done / ((self._done + left) or 1), task.key, left * time_factor)
        )
        return task, answer

    def _report(self, progress: Progress) -> None:
        now = time.monotonic()
        if self.on_progress and now - self._reported >= _REPORT_SECONDS:
            self._reported = now
            self.on_progress(progress)


class TaskFailed(InputError):
    """A worker's failure, in words for the user."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(mark("This could not be done. {cause}"), cause=failure_cause(failure))
        self.failure = failure


def checked(answer: Any) -> Any:
    """A task's answer, or its failure raised in words."""
    if isinstance(answer, InputError):
        raise answer
    if isinstance(answer, Failure):
        raise TaskFailed(answer)
    return answer


def out_of_memory() -> str:
    """What to tell the user."""
    return tr("The computer ran out of memory. Close other programs, or use fewer rows.")


def failure_cause(failure: Failure) -> str:
    """The cause and what to try, in the user's language."""
    if failure.cause == "memory":
        return out_of_memory()
    if failure.cause == "died":
        return tr(
            "The process doing the work stopped unexpectedly, perhaps for lack of memory. "
            "Try again."
        )
    return tr("The calculation failed ({detail}). Try other settings.", detail=failure.detail)

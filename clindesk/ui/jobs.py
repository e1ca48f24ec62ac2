"""The QThreads that run jobs and relay what they say. Nothing else in the window starts one."""

import gc
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from clindesk.jobs.job import Job, Progress
from clindesk.jobs.pool import Cancelled, Pool
from clindesk.text import InputError
from clindesk.ui.errors import unexpected


@dataclass(frozen=True)
class Request:
    """A job whose `work` runs on a thread, touching no widget. The rest runs on the window's."""

    label: str
    work: Callable[[Job], Any]
    finished: Callable[[Any], None]
    partial: Callable[[Any], None] | None = None
    stopped: Callable[[], None] | None = None  # after failing or being cancelled
    # One that writes a file is never dropped from the queue, nor cancelled once it has written.
    writes: bool = False


class _Thread(QThread):
    progressed = Signal(object)
    partial = Signal(object)

    def __init__(self, request: Request, pool: Pool, parent: QObject) -> None:
        super().__init__(parent)
        self.request, self._pool = request, pool
        self.cancel = threading.Event()
        self.answer: Any = None
        self.error: Exception | None = None

    def run(self) -> None:
        on_partial = self.partial.emit if self.request.partial else None
        try:
            self.answer = self.request.work(
                Job(self._pool, self.cancel, self.progressed.emit, on_partial)
            )
        except Exception as error:
            self.error = error


class Runner(QObject):
    """Runs requests one after another. Each ends finished, failed or cancelled, and only one."""

    changed = Signal()  # it has started or ended a request
    progressed = Signal(object)
    failed = Signal(str)
    cancelled = Signal()

    def __init__(self, pool: Pool, parent: QObject) -> None:
        super().__init__(parent)
        self.pool = pool
        self._thread: _Thread | None = None
        self._waiting: deque[Request] = deque()
        self._after_writing: list[Callable[[], object]] = []
        self._closed = False

    @property
    def busy(self) -> bool:
        return self._thread is not None

    @property
    def writing(self) -> bool:
        """Whether a file is being written, or is waiting to be."""
        running = [self._thread.request] if self._thread else []
        return any(request.writes for request in (*running, *self._waiting))

    @property
    def label(self) -> str:
        return self._thread.request.label if self._thread else ""

    def warm_up(self) -> None:
        """Start workers ahead of a request. Nothing would end those of a closed runner."""
        if not self._closed and not self.busy:
            self.pool.start()

    def start(self, request: Request) -> None:
        if not self._closed:
            self._waiting.append(request)
            self._next()

    def after_writing(self, then: Callable[[], object]) -> None:
        """Calls `then` once the files under way are written; never if one fails or is stopped."""
        self._after_writing.append(then)

    def start_latest(self, request: Request) -> None:
        """Starts work of which only the newest matters: requests still waiting are dropped."""
        self._waiting.clear()
        self.start(request)

    def cancel(self) -> None:
        self._waiting = deque(request for request in self._waiting if request.writes)
        if self._thread:
            self._thread.cancel.set()

    def close(self) -> None:
        self._closed = True
        self.cancel()
        if self._thread:
            self._thread.wait()
        self.pool.close()

    def _next(self) -> None:
        if self._thread or not self._waiting:
            return
        self._thread = _Thread(self._waiting.popleft(), self.pool, self)
        self._thread.progressed.connect(self._on_progress)
        self._thread.partial.connect(self._on_partial)
        self._thread.finished.connect(self._on_end)
        self._thread.start()
        self.changed.emit()

    def _on_progress(self, progress: Progress) -> None:
        self.progressed.emit(progress)

    def _on_partial(self, answer: Any) -> None:
        thread = self._thread
        if thread and thread.request.partial and not thread.cancel.is_set():
            thread.request.partial(answer)

    def _on_end(self) -> None:
        thread, self._thread = self._thread, None
        assert thread is not None
        thread.wait()
        thread.deleteLater()
        if self._closed:
            return
        try:
            self._deliver(thread)
        finally:
            self._next()
            self.changed.emit()
        while self._after_writing and not self.writing:
            self._after_writing.pop(0)()

    def _deliver(self, thread: _Thread) -> None:
        request, error = thread.request, thread.error
        if error is None and (request.writes or not thread.cancel.is_set()):
            request.finished(thread.answer)
            return
        if request.writes:
            self._after_writing.clear()
        if request.stopped:
            request.stopped()
        if error is None or isinstance(error, Cancelled):
            self.cancelled.emit()
        else:
            self.failed.emit(str(error) if isinstance(error, InputError) else unexpected(error))


class Collector(QObject):
    """Collects garbage on the window's thread alone: on another, freeing a widget would crash."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._ticks = 0
        self._timer = QTimer(self, interval=500)
        self._timer.timeout.connect(self._collect)
        self._timer.start()

    def close(self) -> None:
        self._timer.stop()
        gc.enable()

    def _collect(self) -> None:
        if gc.get_count()[0] > 2000:
            self._ticks += 1
            gc.collect(2 if self._ticks % 20 == 0 else 1)

"""A worker process: it runs what its parent sends, and ends when the parent goes.

The pipes carry pickles between two halves of this program, never anything from a user's file.
"""

import gc
import os
import pickle
import queue
import threading
from dataclasses import dataclass
from typing import IO, Any, Literal

from clindesk.jobs.capacity import is_out_of_memory
from clindesk.text import InputError, set_language

OUT_OF_MEMORY = 71  # the exit status of a worker that had no room for a message
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at the usual 700, cached folds are searched over and over


@dataclass(frozen=True)
class Failure:
    """Why a task gave no answer."""

    cause: Literal["error", "memory", "died"]
    detail: str = ""


_replies: IO[bytes] | None = None


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "little"))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes | None:
    """The next message, or None once the other end has gone."""
    size = int.from_bytes(pipe.read(8), "little")
    message = pipe.read(size)
    return message if size and len(message) == size else None


def report_progress(share: float) -> None:
    """Tells the job's owner what share of a long task is done."""
    _reply("progress", share)


def serve() -> None:
    global _replies
    requests, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A library that prints must not write into the replies. On Windows, one that looks at
    # standard input while it loads would wait for the thread that is reading it.
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    if hasattr(os, "nice"):
        os.nice(5)  # the window comes first

    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    try:
        _work(inbox)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)


def _work(inbox: queue.SimpleQueue[bytes]) -> None:
    context = None
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    while True:
        kind, body = pickle.loads(inbox.get())
        if kind == "context":
            set_language(body[0])
            context = body[1]
            if context is None:  # a job's data goes now; the libraries need no second search
                gc.collect()
                gc.freeze()
        elif kind == "warm":
            _reply("warm", _attempt(body))
        else:
            function, arguments = body
            _reply("done", _attempt(function, context, *arguments))


def _listen(requests: IO[bytes], inbox: queue.SimpleQueue[bytes]) -> None:
    try:
        while (message := receive(requests)) is not None:
            inbox.put(message)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    os._exit(0)  # even in the middle of a fit


def in_turn(context: object, *calls: tuple[Any, tuple[Any, ...]]) -> Any:
    """The answer or failure of each function with its arguments; one failure if memory ran out."""
    answers = [_attempt(function, context, *arguments) for function, arguments in calls]
    starved = (each for each in answers if isinstance(each, Failure) and each.cause == "memory")
    return next(starved, answers)


def _attempt(function: Any, *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except InputError as error:
        return error
    except Exception as error:
        if is_out_of_memory(error):
            return Failure("memory")
        first_line = str(error).strip().partition("\n")[0]
        return Failure("error", f"{type(error).__name__}: {first_line[:200]}")


def _reply(kind: str, body: Any) -> None:
    if _replies is not None:
        send(_replies, pickle.dumps((kind, body), pickle.HIGHEST_PROTOCOL))

"""Tasks for the workers, which import them by this module's name. It loads quickly."""

import importlib.util
import os
import signal
import time
import weakref

import psutil


def process_id(context):
    return os.getpid()


def only_the_first_warms_up(worker):
    time.sleep(3600 if worker else 0)


def needs_the_memory_to_itself(others, number, killed):
    """Runs out of memory for as long as there is another worker."""
    if len({child.pid for child in psutil.Process().parent().children()} - others) > 1:
        if killed:
            os.kill(os.getpid(), signal.SIGKILL)
        raise MemoryError
    return number


def waits_to_be_alone(others, number):
    while len({child.pid for child in psutil.Process().parent().children()} - others) > 1:
        time.sleep(0.01)
    return number


def asks_for_too_much(context):
    return bytearray(1 << 60)


class TooLargeToSend:
    def __reduce__(self):
        raise MemoryError


class TooLargeToReceive:
    def __reduce__(self):
        return bytearray, (1 << 60,)


def answers_too_much(context):
    return TooLargeToSend()


def finds_wmi(context):
    return importlib.util.find_spec("_wmi") is not None


_remembered = []


def ties_a_knot(context):
    """Puts the job's data in a cycle, as a `Fitter` is."""
    context.itself = context
    _remembered.append(weakref.ref(context))


def still_held(context):
    return [each() is not None for each in _remembered]

"""Wall-clock and CPU time, the latter with every worker process."""

import contextlib
import time

import numpy as np
import psutil


def _cpu_by_process():
    spent = {0: time.process_time()}
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            spent[child.pid] = sum(child.cpu_times()[:2])
    return spent


def timed(work, *arguments, at_least=0.0):
    """Wall and CPU seconds as an array, and the answer. Short work is repeated and averaged."""
    before, start, runs = _cpu_by_process(), time.perf_counter(), 0
    while not runs or time.perf_counter() - start < at_least:
        answer, runs = work(*arguments), runs + 1
    wall = time.perf_counter() - start
    cpu = sum(spent - before.get(pid, 0) for pid, spent in _cpu_by_process().items())
    return np.array([wall, cpu]) / runs, answer


def until_quiet():
    """Wait for the workers to finish loading and compiling."""
    while timed(time.sleep, 0.5)[0][1] > 0.025:
        pass


def pair(values, digits=2):
    """Wall-clock, then CPU in brackets."""
    return f"{values[0]:.{digits}f} ({values[1]:.{digits}f})"


def wanted(name, only):
    """`only` is empty, or pieces of names with semicolons between."""
    return any(piece.strip().lower() in name.lower() for piece in only.split(";"))

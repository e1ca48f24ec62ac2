"""Time, estimated time and peak memory of the default comparison as the table grows."""

import sys
import tempfile
import threading

import psutil
from speed_clock import pair, timed, until_quiet, wanted
from speed_jobs import CLEVELAND, COLON, WILMS, registry, whole_job

from clindesk.engine.fitting.warm_up import warm_up
from clindesk.engine.run import plan_cost, set_up
from clindesk.engine.spec.plan import default_classifiers
from clindesk.jobs.pool import Pool

USUAL = {"classifiers": default_classifiers()}


def peak_memory(work):
    """The largest sum of resident memory over this process and its workers."""
    peak, done, me = 0, threading.Event(), psutil.Process()
    family = [me, *me.children()]

    def watch():
        nonlocal peak
        while not done.wait(0.05):
            peak = max(peak, sum(process.memory_info().rss for process in family))

    watcher = threading.Thread(target=watch)
    watcher.start()
    answer = work()
    done.set()
    watcher.join()
    return peak, answer


def measure(name, source, settings):
    pool = Pool(warm_up=warm_up)
    whole_job(CLEVELAND, USUAL, pool)
    until_quiet()
    unit = timed(whole_job, CLEVELAND, USUAL, pool, at_least=2)[0]
    peak, (seconds, assessment) = peak_memory(lambda: timed(whole_job, source, settings, pool))
    result = assessment.result
    estimate = pool.seconds(plan_cost(set_up(result.table, result.plan)).seconds)
    print(
        f"{name} | {result.plan.validation.scheme} | {pair(seconds, 1)} | "
        f"{pair(seconds / unit, 0)} | {estimate:.1f} | {peak / 2**20:.0f}"
    )
    pool.close()


def main(only):
    print("\nTable | Scheme | Time, s (CPU) | Times Cleveland's (CPU) | Estimate, s | Memory, MB")
    for name, source in {"Cleveland": CLEVELAND, "Colon": COLON, "Wilms": WILMS}.items():
        if wanted(name, only):
            measure(name, source, USUAL)
    with tempfile.TemporaryDirectory() as folder:
        for rows in (25_000, 100_000):
            if wanted(name := f"{rows} rows, the window's plan", only):
                measure(name, registry(rows, folder), None)


if __name__ == "__main__":
    main(sys.argv[1])

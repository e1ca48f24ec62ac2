"""Time, estimated time and peak memory of the default comparison as the table grows."""

import sys
import tempfile
import threading

import psutil
from speed_jobs import CLEVELAND, COLON, WILMS, enlarged, timed, whole_job

from clindesk.engine.classifiers import CLASSIFIERS
from clindesk.engine.pace import warm_up
from clindesk.engine.plan import Entry, Validation
from clindesk.engine.pool import Pool
from clindesk.engine.proposal import default_entries
from clindesk.engine.run import plan_effort, set_up

NO_KERNEL = tuple(e for e in default_entries() if CLASSIFIERS[e.key].max_rows is None)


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
    whole_job(CLEVELAND, {"entries": (Entry("tree"),), "validation": Validation(repeats=20)}, pool)
    whole_job(CLEVELAND, {"entries": settings["entries"]}, pool)
    peak, (seconds, a) = peak_memory(lambda: timed(whole_job, source, settings, pool))
    estimate = pool.seconds(plan_effort(set_up(a.result.table, a.result.plan)).seconds)
    print(f"{name} | {len(a.result.dataset)} | {seconds:.1f} | {estimate:.1f} | {peak / 2**20:.0f}")
    pool.close()


def main(only):
    print("\nCase | Rows | Time, s | Estimate, s | Peak memory, MB")
    everything, searched = (
        {"entries": default_entries()},
        {"entries": default_entries(), "search": "grid"},
    )
    with tempfile.TemporaryDirectory() as folder:
        cases = {
            "Cleveland": (CLEVELAND, everything),
            "Cleveland, grid search": (CLEVELAND, searched),
            "Cleveland, grid search, 9 shuffles": (CLEVELAND, {**searched, "permutations": 9}),
            "Colon": (COLON, everything),
            "Wilms": (WILMS, everything),
            **{
                f"Cleveland × {times}, no RBF SVM": (
                    enlarged(CLEVELAND, times, folder),
                    {"entries": NO_KERNEL},
                )
                for times in (1, 10, 100)
            },
        }
        for name, (source, settings) in cases.items():
            if only.lower() in name.lower():
                measure(name, source, settings)


if __name__ == "__main__":
    main(sys.argv[1])

"""Time, estimated time and peak memory of the default comparison as the table grows."""

import sys
import tempfile
import threading

import psutil
from speed_jobs import CLEVELAND, COLON, WILMS, enlarged, timed, whole_job

from clindesk.engine.fitting.warm_up import warm_up
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.run import plan_cost, set_up
from clindesk.engine.spec.plan import ClassifierSpec, default_classifiers
from clindesk.engine.spec.search_kinds import GRID
from clindesk.jobs.pool import Pool

NO_KERNEL = tuple(e for e in default_classifiers() if CLASSIFIERS[e.key].traits.max_rows is None)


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
    whole_job(
        CLEVELAND,
        {
            "classifiers": (ClassifierSpec("tree"),),
            "validation": Validation(StratifiedKFold(repeats=20)),
        },
        pool,
    )
    whole_job(CLEVELAND, {"classifiers": settings["classifiers"]}, pool)
    peak, (seconds, a) = peak_memory(lambda: timed(whole_job, source, settings, pool))
    estimate = pool.seconds(plan_cost(set_up(a.result.table, a.result.plan)).seconds)
    print(f"{name} | {len(a.result.dataset)} | {seconds:.1f} | {estimate:.1f} | {peak / 2**20:.0f}")
    pool.close()


def main(only):
    print("\nCase | Rows | Time, s | Estimate, s | Peak memory, MB")
    everything, searched = (
        {"classifiers": default_classifiers()},
        {"classifiers": default_classifiers(), "search": GRID},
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
                    {"classifiers": NO_KERNEL},
                )
                for times in (1, 10, 100)
            },
        }
        for name, (source, settings) in cases.items():
            if only.lower() in name.lower():
                measure(name, source, settings)


if __name__ == "__main__":
    main(sys.argv[1])

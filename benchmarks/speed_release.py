"""This checkout beside an earlier one, job by job in turn, on Cleveland.

Each side is a process that uses its own checkout's `speed_jobs` and `speed_ratios`.
"""

import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from speed_clock import pair, timed, until_quiet, wanted

QUICK, GRID = "Default comparison, nested selection", "Logistic regression, nested grid"
BOOSTING, THOROUGH = "Gradient boosting, 10-fold × 3", "Thorough"
# The first release's Thorough put 999 shuffles through every search. A few stand for them all.
SHUFFLES, FEW = 999, 19
TURNS = 7  # one run of either side varies by more than they differ


def serve(checkout):
    sys.path[:0] = [checkout, str(Path(checkout, "benchmarks"))]
    ratios = importlib.import_module("speed_ratios")
    jobs = {name: settings for name, (settings, *_) in ratios.JOBS.items()}
    jobs[BOOSTING] = ratios.one("boosting")
    del jobs[BOOSTING]["validation"]
    jobs[THOROUGH] = jobs[QUICK] | {"search": jobs[GRID]["search"]}
    pool = ratios.Pool(warm_up=ratios.warm_up)
    for name in (QUICK, BOOSTING):
        ratios.whole_job(ratios.CLEVELAND, jobs[name], pool)
        until_quiet()
    print(json.dumps(list(jobs)), flush=True)
    for line in sys.stdin:
        name, changes, *more = json.loads(line)
        arguments = (ratios.CLEVELAND, jobs[name] | changes, pool, *more)
        seconds, assessment = timed(ratios.whole_job, *arguments, at_least=1)
        risks = [each.risks.tolist() for each in assessment.result.evaluations.values()]
        print(json.dumps([seconds.tolist(), risks]), flush=True)
    pool.close()


class Side:
    def __init__(self, checkout):
        command = [sys.executable, __file__, "--serve", str(checkout)]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        self.jobs = json.loads(self.process.stdout.readline())

    def measure(self, name, changes=None, *more):
        print(json.dumps([name, changes or {}, *more]), file=self.process.stdin, flush=True)
        return tuple(map(np.array, json.loads(self.process.stdout.readline())))


def main(only):
    if "CLINDESK_RELEASE" not in os.environ:
        print("\nSet CLINDESK_RELEASE to a checkout of the first release to compare with it.")
        return
    old, new = Side(os.environ["CLINDESK_RELEASE"]), Side(Path(__file__).resolve().parents[1])
    print("\nJob | Release, s (CPU) | Now, s (CPU) | Ratio (CPU) | Largest difference in a risk")
    for name in filter(lambda name: wanted(name, only), new.jobs):
        turns = [(old.measure(name), new.measure(name, {}, name == THOROUGH)) for _ in range(TURNS)]
        before, now = np.median([[seconds for seconds, _ in both] for both in turns], axis=0)
        (_, risks), (_, own) = turns[0]
        if name == THOROUGH:
            shuffling = old.measure(name, {"permutations": FEW})[0] - before
            before += shuffling * (SHUFFLES + 1) / (FEW + 1)
        gap = "" if name == THOROUGH else f"{np.abs(own - risks).max():.0e}"
        print(f"{name} | {pair(before)} | {pair(now)} | {pair(before / now)} | {gap}")
    if wanted(QUICK, only):
        print(f"{QUICK}, and its test | | {pair(new.measure(QUICK, {}, True)[0])}")
    for side in (old, new):
        side.process.communicate()


if __name__ == "__main__":
    if sys.argv[1] == "--serve":
        serve(sys.argv[2])
    else:
        main(sys.argv[1])

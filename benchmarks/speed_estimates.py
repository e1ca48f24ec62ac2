"""The time that the window would announce, beside the CPU time that one worker then takes."""

import contextlib
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

from speed_clock import timed, until_quiet, wanted
from speed_features import SIZES, write_tables

from clindesk.engine.analyses.registry import add_diagnostic, diagnostic_cost
from clindesk.engine.fitting.warm_up import warm_up
from clindesk.engine.run import plan_cost, run, set_up
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.study.planning import TEST_WITHIN, first_plan
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import read_sheet

# Each is the window's plan with its test against chance: the table, and any one classifier.
RUNS = {
    "The default comparison": ("yes_no", None),
    "Logistic regression": ("yes_no", "logistic"),
    "Cox regression": ("timed", "cox"),
    "Short model": ("yes_no", "short"),
    "Points": ("yes_no", "points"),
}
EXPLAINED = ("logistic", "forest")


def times(pool, only):
    """Each job's name, its estimated seconds before the pace, and its real ones."""
    for name, (file, key) in RUNS.items():
        if not wanted(name, only):
            continue
        table = build_table(read_sheet(Path(f"{file}.csv")))
        plan = first_plan(table)
        plan = replace(plan, classifiers=(ClassifierSpec(key),)) if key else plan
        cost = plan_cost(set_up(table, plan), test_within=TEST_WITHIN)
        (_, seconds), result = timed(run, table, plan, Job(pool), (), TEST_WITHIN)
        yield name, cost.seconds, seconds
        for each in () if key else EXPLAINED:
            cost = diagnostic_cost(result, "explanation", each)
            _, seconds = timed(add_diagnostic, result, "explanation", each, Job(pool))[0]
            yield f"SHAP, {each}", cost.seconds, seconds


def main(only):
    pool = Pool(1, warm_up=warm_up)
    pool.start()
    # The pace is taken in CPU time too, so that other work on the machine does not count.
    with mock.patch("time.perf_counter", time.process_time):
        pace = warm_up(0)
    until_quiet()
    print("\nTable | Job | Estimate, s | CPU, s | Real over estimated")
    for rows, columns in SIZES:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            write_tables(rows, columns)
            for name, cost, real in times(pool, only):
                said = pace * cost
                print(f"{rows} × {columns} | {name} | {said:.2f} | {real:.2f} | {real / said:.2f}")
    pool.close()


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "")

"""The time that the window would announce, beside the CPU time that one worker then takes."""

import contextlib
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pandas as pd
from speed_clock import timed, until_quiet, wanted
from speed_features import SIZES, write_tables
from speed_jobs import DATA

from clindesk.engine.analyses.registry import add_diagnostic, diagnostic_cost
from clindesk.engine.fitting.warm_up import warm_up
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.results.permutation import is_regression
from clindesk.engine.run import plan_cost, run, set_up
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.study.planning import TEST_WITHIN, first_plan, preview, with_outcome
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import read_sheet, sheet_from_text

# Each is the window's plan with its test against chance: the table, and any one classifier.
RUNS = {
    "The default comparison": ("yes_no", None),
    "Logistic regression": ("yes_no", "logistic"),
    "Cox regression": ("timed", "cox"),
    "Short model": ("yes_no", "short"),
    "Points": ("yes_no", "points"),
}
EXPLAINED = ("logistic", "forest")
WHOLE_FILES = (
    "heart_cleveland",
    "dermatology",
    "parkinsons_voice",
    "colon_alon",
    "wilms_tumour",
    "clinical/breast_gbsg",
    "clinical/mgus",
)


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


def public_tables():
    """Each real table's name, table and plan: a draw of each cohort, then whole files."""
    for path in sorted((DATA / "cohorts").glob("*.csv")):
        learnt = pd.read_csv(path.parent / "draws" / path.name).iloc[:, 0] == "L"
        rows = pd.read_csv(path, dtype=str, keep_default_na=False)[learnt]
        table = build_table(sheet_from_text(rows.to_csv(index=False), path.name))
        yield path.stem, table, with_outcome(table, None, "y")
    for name in WHOLE_FILES:
        table = build_table(read_sheet(DATA / f"{name}.csv"))
        yield name, table, first_plan(table)


def announced(pool, table, plan):
    """The pick, the estimate that applies to it, and the real seconds."""
    known = preview(table, plan, ())
    (_, seconds), result = timed(run, table, plan, Job(pool), (), TEST_WITHIN)
    cost = known.cost if is_regression(plan, result.pick) else known.cost + known.longer
    return result.pick, cost.seconds, seconds


def on_public_tables(pool, pace, only):
    print("\nTable | Classifiers | Pick | Estimate, s | CPU, s | Real over estimated")
    for name, table, plan in public_tables():
        others = tuple(s for s in plan.classifiers if not is_regression(plan, s.key))
        for kind, specs in (("default", plan.classifiers), ("no regression", others)):
            if wanted(f"public {name}", only):
                pick, cost, real = announced(pool, table, replace(plan, classifiers=specs))
                said = pace * cost
                print(f"{name} | {kind} | {pick} | {said:.2f} | {real:.2f} | {real / said:.2f}")


def main(only):
    pool = Pool(1, warm_up=warm_up)
    pool.start()
    CLASSIFIERS["cox"].warm_up()  # or else the first run with times would compile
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
    on_public_tables(pool, pace, only)
    pool.close()


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "")

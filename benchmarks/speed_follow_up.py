"""Cox cross-validation against lifelines, and the default comparison with and without times.

CLINDESK_DATA=FOLDER python benchmarks/speed_follow_up.py cox|default|horizons; cox needs lifelines
"""

import statistics
import sys
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
from speed_jobs import DATA
from threadpoolctl import threadpool_limits

from clindesk.engine.data.proposals.roles import propose_roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.fitting.warm_up import warm_up
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.engine.spec.plan import ClassifierSpec, Plan, default_classifiers
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.report.exports.prognosis import prognosis_json
from clindesk.report.exports.results import result_json
from clindesk.study.planning import TEST_WITHIN
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import read_sheet

TIMING = Timing("follow_up_days", 1826.25)
OUTCOME = "recurrence_or_death"


def cpu_seconds(work, *arguments, times=3):
    """The median, of this process and its worker together, which other programs hardly move."""

    def used():
        every = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return sum(sum(process.cpu_times()[:2]) for process in every)

    taken = []
    for _ in range(times):
        start, answer = used(), work(*arguments)
        taken.append(used() - start)
    return statistics.median(taken), answer


def ours(path, classifiers, timing, pool, test_within=0):
    """From the file to every figure with its interval, and the checks."""
    table = build_table(read_sheet(path))
    roles = propose_roles(table, OUTCOME)
    predictors = tuple(name for name in roles.predictors if name != TIMING.column)
    plan = Plan(replace(roles, predictors=predictors, timing=timing), classifiers)
    assessment = Assessment(run(table, plan, Job(pool), test_within=test_within))
    result_json(assessment)
    prognosis_json(assessment)
    return assessment.result


def theirs(cox, path, result):
    """The out-of-fold risks alone, from the same folds, terms and penalty."""
    frame, horizon = pd.read_csv(path), TIMING.horizon
    x = pd.get_dummies(frame[list(result.plan.roles.predictors)])
    numbers, time = list(x.select_dtypes("number")), frame[TIMING.column]
    ends = {
        "time": time.clip(upper=horizon),
        "event": (frame[OUTCOME] == "yes") & (time <= horizon),
    }
    risks = np.empty(result.splits.folds.shape)
    for repeat, number in result.splits.positions():
        fold = result.splits.fold(repeat, number, result.target.outcome)
        rows, learnt = x.astype(float), x[numbers].iloc[fold.train]
        rows[numbers] = (x[numbers] - learnt.mean()) / learnt.std(ddof=0)
        # lifelines penalises the mean log-likelihood, on columns that it standardises itself.
        penalty = 1 / len(fold.train) / rows.iloc[fold.train].var().to_numpy()
        model = cox(penalizer=penalty)
        model.fit(rows.assign(**ends).iloc[fold.train], "time", "event")
        survival = model.predict_survival_function(rows.iloc[fold.test], times=[horizon])
        risks[repeat, fold.test] = 1 - survival.to_numpy()[0]
    return risks


def against_lifelines(path, pool):
    from lifelines import CoxPHFitter

    job = path, (ClassifierSpec("cox", {"C": 1.0, "shapes": "straight"}),), TIMING, pool
    result = ours(*job)  # the worker starts
    fitting = cpu_seconds(run, result.table, result.plan, Job(pool), times=5)[0]
    whole = cpu_seconds(ours, *job, times=5)[0]
    other, risks = cpu_seconds(theirs, CoxPHFitter, path, result, times=1)
    apart = np.abs(risks - result.evaluations["cox"].risks[..., 1]).max()
    return (
        f"lifelines {other:.1f} s; cross-validation {fitting:.2f} s ({other / fitting:.0f}×); "
        f"whole job {whole:.2f} s ({other / whole:.0f}×); risks differ by up to {apart:.4f}"
    )


def against_yes_no(path, pool):
    ours(path, (ClassifierSpec("cox"),), TIMING, pool, TEST_WITHIN)  # the worker starts
    lines = []
    for name, within in (("without its test", 0), ("with it", TEST_WITHIN)):
        jobs = [(default_classifiers(bool(each)), each, pool, within) for each in (TIMING, None)]
        turns = [[cpu_seconds(ours, path, *job, times=1)[0] for job in jobs] for _ in range(3)]
        timed, plain = np.median(turns, axis=0)
        lines.append(
            f"{name}: times {timed:.2f} s; yes/no {plain:.2f} s; ratio {timed / plain:.2f}"
        )
    return "\n  ".join(["", *lines])


def against_one(path, pool):
    cox, three = (ClassifierSpec("cox"),), replace(TIMING, also_at=(365.25, 1095.75))
    ours(path, cox, TIMING, pool)  # the worker starts
    many, one = (cpu_seconds(ours, path, cox, each, pool, times=2)[0] for each in (three, TIMING))
    return f"three horizons {many:.2f} s; one {one:.2f} s; ratio {many / one:.2f}"


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    threadpool_limits(1)  # idle threads would count against lifelines
    workers = Pool(1, warm_up)
    try:
        measure = {"cox": against_lifelines, "default": against_yes_no, "horizons": against_one}[
            sys.argv[1]
        ]
        for name in ("breast_gbsg.csv", "breast_rotterdam.csv"):
            print(name, measure(DATA / "clinical" / name, workers), flush=True)
    finally:
        workers.close()

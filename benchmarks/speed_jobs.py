"""The product's whole job, as the speed benchmarks time it."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from clindesk.engine.data.proposals.roles import propose_roles
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.engine.spec.plan import Plan
from clindesk.jobs.job import Job
from clindesk.report.exports.results import result_json
from clindesk.study.planning import TEST_WITHIN, first_plan
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import read_sheet

DATA = Path(os.environ["CLINDESK_DATA"])
CLEVELAND = (DATA / "heart_cleveland.csv", "disease", ())
WILMS = (DATA / "wilms_tumour.csv", "rel", ("edrel",))
COLON = (DATA / "colon_alon.csv", "tissue", ())


def whole_job(source, settings, pool, default_test=False):
    """From the file to every figure with its interval, and the checks.

    With no `settings`, the plan is the one that the window proposes.
    """
    path, outcome, excluded = source
    table = build_table(read_sheet(path))
    if settings is None:
        plan = first_plan(table)
    else:
        roles = propose_roles(table, outcome)
        predictors = tuple(name for name in roles.predictors if name not in excluded)
        plan = Plan(replace(roles, predictors=predictors), **settings)
    assessment = Assessment(run(table, plan, Job(pool), test_within=TEST_WITHIN * default_test))
    result_json(assessment)
    return assessment


def registry(rows, folder):
    """Invented patients: 14 measurements, three with empty cells; four signs; two grades."""
    random = np.random.default_rng(0)
    z = random.normal(size=(20, rows)) + 0.5 * random.normal(size=rows)
    columns = {f"measure_{at}": (50 + 10 * z[at]).round(1) for at in range(14)}
    for values in list(columns.values())[:3]:
        values[random.random(rows) < 0.05] = np.nan
    columns |= {f"sign_{at}": np.where(z[at] > 0.5, "yes", "no") for at in range(14, 18)}
    grades = np.array(list("ABCD"))
    columns |= {f"grade_{at}": grades[np.digitize(z[at], (-1, 0, 1))] for at in (18, 19)}
    logit = -2 + 0.7 * z[0] + 0.5 * z[3] + 0.3 * z[4] ** 2 + 0.6 * (z[14] > 0.5) + 0.3 * z[18]
    columns["outcome"] = np.where(random.logistic(size=rows) < logit, "yes", "no")
    path = Path(folder) / f"registry_{rows}.csv"
    pd.DataFrame(columns).to_csv(path, index=False)
    return (path, "outcome", ())


def enlarged(source, times, folder):
    """Cleveland's rows again and again, their measurements jittered so that none is a copy."""
    frame = pd.concat([pd.read_csv(source[0])] * times, ignore_index=True)
    random = np.random.default_rng(0)
    for name in frame.select_dtypes("number"):
        if frame[name].nunique() > 10 and times > 1:
            noise = random.normal(0, frame[name].std() / 2, len(frame))
            frame[name] = (frame[name] + noise).round(1)
    path = Path(folder) / f"cleveland_{times}.csv"
    frame.to_csv(path, index=False)
    return (path, *source[1:])

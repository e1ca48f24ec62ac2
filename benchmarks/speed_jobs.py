"""The product's whole job, as the speed benchmarks time it."""

import os
import time
from dataclasses import replace
from pathlib import Path

from clindesk.engine.data.proposal import propose_roles
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.engine.spec.plan import Plan
from clindesk.jobs.job import Job
from clindesk.report.exports.results import result_json
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import read_sheet

DATA = Path(os.environ["CLINDESK_DATA"])
CLEVELAND = (DATA / "heart_cleveland.csv", "disease", ())
WILMS = (DATA / "wilms_tumour.csv", "rel", ("edrel",))
COLON = (DATA / "colon_alon.csv", "tissue", ())


def whole_job(source, settings, pool):
    """From the file to every figure with its interval, and the checks."""
    path, outcome, excluded = source
    table = build_table(read_sheet(path))
    roles = propose_roles(table, outcome)
    roles = replace(roles, predictors=tuple(p for p in roles.predictors if p not in excluded))
    assessment = Assessment(run(table, Plan(roles, **settings), Job(pool)))
    result_json(assessment)
    return assessment


def timed(work, *arguments):
    start = time.perf_counter()
    answer = work(*arguments)
    return time.perf_counter() - start, answer


def enlarged(source, times, folder):
    """Cleveland's rows again and again, their measurements jittered so that none is a copy."""
    import numpy as np
    import pandas as pd

    frame = pd.concat([pd.read_csv(source[0])] * times, ignore_index=True)
    random = np.random.default_rng(0)
    for name in frame.select_dtypes("number"):
        if frame[name].nunique() > 10 and times > 1:
            noise = random.normal(0, frame[name].std() / 2, len(frame))
            frame[name] = (frame[name] + noise).round(1)
    path = Path(folder) / f"cleveland_{times}.csv"
    frame.to_csv(path, index=False)
    return (path, *source[1:])

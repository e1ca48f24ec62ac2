"""Tests and markers against a known truth, and their speed.

python -m benchmarks.markers cutoffs|pairs|speed [TABLES]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import norm

from clindesk.engine.data.roles import ExistingScore, Roles
from clindesk.engine.results.result import Result
from clindesk.engine.run import run
from clindesk.engine.spec.plan import Plan
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.report.exports.run_json import run_json
from clindesk.report.view import View
from clindesk.study.sizing import suited
from clindesk.study.study import Run
from clindesk.tables.build import build_table
from clindesk.tables.cleaning.recipe import Recipe
from clindesk.tables.readers.read import read_sheet
from clindesk.tables.table import Column, Table

SHARES = ("sensitivity", "specificity")


def _run(table: Table, group: str | None = None) -> Result:
    names = tuple(column.name for column in table.columns if column.name.startswith("m"))
    roles = Roles("outcome", "1", names, group, tuple(map(ExistingScore, names)))
    return run(table, suited(table, Plan(roles, ())), Job(Pool(1)))


def _table(**columns: np.ndarray) -> Table:
    rows = np.arange(len(columns["outcome"])) + 1
    typed = (Column(name, "number", values.astype(float)) for name, values in columns.items())
    return Table("simulated", tuple(typed), rows + 1, rows, len(rows))


def cutoffs(tables: int) -> None:
    """A normal marker in 100 patients. The truth is what the picked cut-off gives in new ones."""
    print("cases AUC rule | bias in points: own, cross-validated | coverage, cross-validated")
    for cases, auc in ((20, 0.8), (30, 0.7), (30, 0.9), (50, 0.8)):
        random, shift = np.random.default_rng(cases), 2**0.5 * norm.ppf(auc)
        ill, found = np.arange(100) < cases, {}
        for _ in range(tables):
            marker = _run(_table(m=random.normal(shift * ill), outcome=ill)).panel.best
            for cutoff in (each for each in marker.picked if each.value is not None):
                truths = norm.sf(cutoff.value - shift), norm.cdf(cutoff.value)
                for metric, truth in zip(SHARES, truths, strict=True):
                    own = cutoff.cells.estimate(metric).value
                    tested = marker.validated[cutoff.rule].estimate(metric)
                    line = own - truth, tested.value - truth, tested.low <= truth <= tested.high
                    found.setdefault((cutoff.rule, metric), []).append(line)
        for (rule, metric), lines in found.items():
            own, tested, covered = 100 * np.mean(lines, axis=0)
            print(f"{cases} {auc} {rule} {metric} | {own:+.1f} {tested:+.1f} | {covered:.0f}%")


def pairs(tables: int) -> None:
    """Two equally good markers and two equally good yes/no tests: how often each pair differs."""
    print("patients rows each | DeLong McNemar | the AUC's coverage")
    for patients, each in ((40, 1), (100, 1), (60, 4)):
        random, found = np.random.default_rng(patients), []
        patient = np.arange(patients).repeat(each)
        ill = patient < 0.35 * patients
        for _ in range(tables):
            own = random.normal(size=(4, patients))[:, patient]
            a, b, c, d = ill + 0.8 * own + 0.6 * random.normal(size=own.shape)
            table = _table(ma=a, mb=b, mc=c > 0.5, md=d > 0.5, patient=patient, outcome=ill)
            panel = _run(table, "patient").panel
            auc, p = panel.markers[0].auc, panel.pairs[0].p_unadjusted
            covered = auc.low <= norm.cdf(0.5**0.5) <= auc.high
            found.append((p < 0.05, panel.yes_no_pairs[1].found.p < 0.05, covered))
        print(patients, each, "|", *(f"{share:.1%}" for share in np.mean(found, axis=0)))


def speed(tries: int) -> None:
    """20 markers: the run and all of its JSON, against reading the file. The best of some tries."""
    print("rows empty | seconds of CPU: reading, markers | ratio")
    for rows, empty in ((10_000, 0.0), (100_000, 0.0), (100_000, 0.05)):
        random = np.random.default_rng(0)
        ill = random.random(rows) < 0.3
        values = np.exp(random.normal(np.linspace(0.2, 1.2, 20) * ill[:, None])).round(2)
        values[random.random(values.shape) < empty] = np.nan
        frame = pd.DataFrame(values, columns=[f"m{at}" for at in range(20)])
        with tempfile.TemporaryDirectory() as folder:
            path, times = Path(folder) / "markers.csv", []
            frame.assign(outcome=ill.astype(int)).to_csv(path, index=False)
            for _ in range(tries):
                start, sheet = time.process_time(), read_sheet(path)
                table, read = build_table(sheet), time.process_time()
                run_json(View(Run(sheet, Recipe(), _run(table)), ()))
                times.append((read - start, time.process_time() - read))
        reading, judging = np.min(times, axis=0)
        print(f"{rows} {empty:.0%} | {reading:.2f} {judging:.2f} | {judging / reading:.1f}")


if __name__ == "__main__":
    part = {"cutoffs": cutoffs, "pairs": pairs, "speed": speed}[sys.argv[1]]
    part(int(sys.argv[2]) if sys.argv[2:] else 3 if part is speed else 1000)

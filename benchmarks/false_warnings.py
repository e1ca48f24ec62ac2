"""How often each check warns of a table that has nothing wrong with it.

Run: python benchmarks/false_warnings.py [--tables N]. Exits with 1 if a rate is over 5%.
"""

import argparse
import sys
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
from null_tables import table_of

from clindesk.engine.checks.after import findings
from clindesk.engine.data.roles import Roles
from clindesk.engine.resampling.holdout import Holdout
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import Reporting
from clindesk.engine.run import run
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.tables.table import Table

LIMIT = 0.05
CODES = (
    "outcome-leak",
    "informative-missing",
    "coded-category",
    "subgroup-difference",
    "weak-class",
    "threshold-unsuited",
    "small-holdout",
)
PREDICTORS = tuple(f"x{at}" for at in range(7))
SUBGROUPS = ("x6", "x7")  # a sex that is a predictor, and four centres that make no difference


@dataclass(frozen=True)
class Case:
    name: str
    patients: int
    shares: tuple[float, ...]  # of the classes
    apart: float = 1.2  # between two classes, in standard deviations; 1.2 is an AUC of 0.8
    visits: int = 1
    holdout: bool = False

    def draw(self, random: np.random.Generator) -> Table:
        """Three measurements with cells empty at random, two grades, a count, sex and centre."""
        count, classes = self.patients, len(self.shares)
        outcome = random.choice(classes, count, p=self.shares)
        x = random.normal(size=(count, 8))
        x[:, :classes] += np.eye(classes)[outcome] * self.apart / np.sqrt(2)
        x[:, 3:5] = (x[:, 3:5] + 0.4 * (outcome == 1)[:, None]).round().clip(-2, 2) + 3
        x[:, 5] = random.poisson(2 + 0.3 * (outcome == 1))
        x[:, 6], x[:, 7] = random.integers(2, size=count), random.integers(4, size=count)
        x[:, :3][random.random((count, 3)) < (0.05, 0.1, 0.3)] = np.nan
        patients = np.arange(count).repeat(self.visits)
        x = x[patients]
        x[:, :3] += 0.2 * random.normal(size=(len(x), 3))
        return table_of(x, outcome[patients], patients if self.visits > 1 else None)


CASES = (
    Case("100 patients, 40% events", 100, (0.6, 0.4)),
    Case("400 patients, 30% events", 400, (0.7, 0.3)),
    Case("400 patients, 5% events, AUC 0.9", 400, (0.95, 0.05), 1.8),
    Case("1,500 patients, 5% events", 1500, (0.95, 0.05)),
    Case("100 patients with 4 rows each", 100, (0.6, 0.4), visits=4),
    Case("150 patients in 3 classes", 150, (0.4, 0.35, 0.25), 2.2),
    Case("1,500 patients, 30% events, hold-out", 1500, (0.7, 0.3), holdout=True),
)


def warnings(case: Case, seed: int, job: Job) -> set[str]:
    table = case.draw(np.random.default_rng([CASES.index(case), seed]))
    roles = Roles("outcome", "1", PREDICTORS, "patient" if case.visits > 1 else None)
    validation = Validation(Holdout()) if case.holdout else Validation()
    plan = Plan(
        roles, (ClassifierSpec("logistic"),), replace(validation, seed=seed), propose_threshold=True
    )
    found = findings(Assessment(run(table, plan, job), Reporting(subgroups=SUBGROUPS)))
    return {finding.code for finding in found if finding.severity != "note"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200, help="for each case")
    tables, pool, highest = parser.parse_args().tables, Pool(1), 0.0
    print("| Clean tables |", " | ".join(f"`{code}`" for code in CODES), "|")
    print("|---|" + "--:|" * len(CODES))
    for case in CASES:
        fired = Counter(code for seed in range(tables) for code in warnings(case, seed, Job(pool)))
        rates = [fired[code] / tables for code in CODES]
        print(f"| {case.name} |", " | ".join(f"{rate:.1%}" for rate in rates), "|", flush=True)
        highest = max(highest, *rates)
    pool.close()
    return int(highest > LIMIT)


if __name__ == "__main__":
    sys.exit(main())

"""The default permutation test: its error rate, its power, and the wait for it.

Run: python benchmarks/default_test.py null|signal|cohorts [--tables N]. `cohorts` reads the folder
of that name in CLINDESK_DATA. For an earlier release's figures, run it with that release's Python.
"""

import argparse
import csv
import math
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
from null_tables import FIVE_FOLDS, table_of
from speed_clock import timed, until_quiet

from clindesk.engine.analyses.permutation.shuffles import Shuffler
from clindesk.engine.analyses.permutation.trials import BestOfAll
from clindesk.engine.data.proposals.roles import propose_roles
from clindesk.engine.data.roles import Roles
from clindesk.engine.fitting.warm_up import warm_up
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.permutation import Permutation
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import BEST_OF_ALL, ClassifierSpec, Plan, default_classifiers
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import sheet_from_text

ROWS, PREDICTORS = 80, 5
SMALL_PLAN = tuple(map(ClassifierSpec, ("logistic", "tree", "svm-rbf")))
TRUTHS = {
    "null": lambda x: 0 * x[:, 0],
    "straight": lambda x: 0.9 * x[:, 0] + 0.6 * x[:, 1],
    "bent": lambda x: 1.3 * (x[:, 0] ** 2 - 1),
    "product": lambda x: 2.2 * x[:, 0] * x[:, 1],
}


def drawn(truth: str, seed: int):
    random = np.random.RandomState([list(TRUTHS).index(truth), seed])
    x = random.randn(ROWS, PREDICTORS)
    table = table_of(x, random.logistic(size=ROWS) < TRUTHS[truth](x) - 0.4)
    roles = Roles("outcome", "1", tuple(f"x{at}" for at in range(PREDICTORS)))
    return table, Plan(roles, SMALL_PLAN, replace(FIVE_FOLDS, seed=seed))


def family_rejects(fitter, keys: tuple[str, ...]) -> bool:
    """Whether the family's best classifier would get p ≤ 0.05, were it the pick."""
    trial, scores = BestOfAll(keys, "auc", 0.5, new_folds=False), np.empty(0)
    shuffler = Shuffler(fitter.dataset, fitter.splits, fitter.plan.validation.seed, free=False)
    for stop in (12, 40, 100, 200):
        outcomes = shuffler.outcomes(len(scores), stop)
        scores = np.append(scores, trial.cross_validate(fitter, outcomes, False)[BEST_OF_ALL])
        test = Permutation("auc", 0.5, scores[0], scores[1:], 199, False, families=2).stopping_at(5)
        if test.finished:
            break
    return test.p <= 0.05


def null_tables(tables: int) -> None:
    """Both families are tested, so the last figure bounds the error rate under any rule."""
    fitters = (set_up(*drawn("null", seed)) for seed in range(tables))
    families = (("logistic",), ("tree", "svm-rbf"))
    found = np.array([[family_rejects(fitter, keys) for keys in families] for fitter in fitters])
    regression, others = found.mean(axis=0)
    print(
        f"Regression {regression:.1%}, others {others:.1%}, either {found.any(axis=1).mean():.1%}"
    )


def simulate(truth: str, tables: int, pool: Pool) -> None:
    rejected, regression = [], []
    for seed in range(tables):
        result = run(*drawn(truth, seed), Job(pool), test_within=math.inf)
        rejected.append(result.permutations[BEST_OF_ALL].p <= 0.05)
        regression.append(result.pick == "logistic")
    print(
        f"| {truth} | {tables} | {np.mean(regression):.0%} | {np.mean(rejected):.1%} |", flush=True
    )


def cohort(path: Path, whole: bool):
    """All its rows, or the learning rows of its largest draw."""
    header, *lines = path.read_text(encoding="utf-8").splitlines()
    if not whole:
        with (path.parent / "draws" / path.name).open() as file:
            draws = list(zip(*csv.reader(file), strict=True))
        _, *marks = max(draws, key=lambda draw: draw.count("L"))
        lines = [line for line, mark in zip(lines, marks, strict=True) if mark == "L"]
    return build_table(sheet_from_text("\n".join([header, *lines]), path.name))


def cohorts(pool: Pool, whole: bool, only: list[str]) -> None:
    print("| Table | Rows | Pick | p | CPU s | Of which the test |")
    spent = []
    for path in sorted(Path(os.environ["CLINDESK_DATA"], "cohorts").glob("*.csv")):
        if only and path.stem not in only:
            continue
        table = cohort(path, whole)
        plan = Plan(propose_roles(table, "y").detecting("yes"), default_classifiers())
        (_, comparing), compared = timed(run, table, plan, Job(pool))
        (_, testing), result = timed(run, table, plan, Job(pool), [compared], math.inf)
        spent.append(comparing + testing)
        p = result.permutations[Assessment(result).chance_test].p
        print(
            f"| {path.stem} | {len(table)} | {result.pick} | {p:.3f} | {spent[-1]:.1f} "
            f"| {testing:.1f} |",
            flush=True,
        )
    print(f"Geometric mean: {math.exp(np.log(spent).mean()):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("null", "signal", "cohorts"))
    parser.add_argument("--tables", type=int, default=2000)
    parser.add_argument("--whole", action="store_true", help="all of a cohort's rows")
    parser.add_argument("--only", nargs="*", default=[], help="names of cohorts")
    options, pool = parser.parse_args(), Pool(1, warm_up)
    if options.part == "null":
        null_tables(options.tables)
        return
    pool.start()
    until_quiet()
    if options.part == "cohorts":
        cohorts(pool, options.whole, options.only)
    else:
        print("| Truth | Tables | Regression picked | p ≤ 0.05 |")
        for truth in list(TRUTHS)[1:]:
            simulate(truth, options.tables, pool)
    pool.close()


if __name__ == "__main__":
    main()

"""Scores the model that is handed over against a known truth.

Run: python -m benchmarks.known_truth [rule] [null] [--tables N] [--jobs N] [--only TEXT]
"""

import argparse
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from benchmarks.null_tables import table_of
from clindesk.engine.checks.recommendation import recommended
from clindesk.engine.data.roles import Roles
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.engine.spec.plan import BEST_OF_ALL, ClassifierSpec, Plan, default_classifiers
from clindesk.engine.spec.search_kinds import GRID, NO_SEARCH, Search
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool

PREDICTORS, NEW_PATIENTS = 6, 5_000
TRUTHS: dict[str, Callable[[np.ndarray], np.ndarray]] = {  # log-odds, less the intercept
    "linear": lambda x: x[:, :3] @ (0.9, 0.7, 0.4),
    "curved": lambda x: 0.9 * x[:, 0] ** 2 + 0.7 * x[:, 1],
    "interacting": lambda x: 1.3 * x[:, 0] * x[:, 1] + 0.7 * x[:, 2],
    "null": lambda x: 0 * x[:, 0],
}
SIZES = ((100, 0.5), (150, 0.3), (400, 0.1), (1_000, 0.05))  # patients, and the share of events
SEARCHED = 0.4  # shuffling a search is slow, so its null cells get this share of the tables


@dataclass(frozen=True)
class Cell:
    truth: str
    patients: int
    share: float
    search: Search

    def __str__(self) -> str:
        return f"| {self.truth} | {self.patients:,} | {self.share:.0%} | {self.search.key}"

    @cached_property
    def intercept(self) -> float:
        odds = TRUTHS[self.truth](np.random.default_rng(0).normal(size=(100_000, PREDICTORS)))
        return brentq(lambda shift: expit(odds + shift).mean() - self.share, -20, 20)

    def draw(self, random: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
        x = random.normal(size=(rows, PREDICTORS))
        return x, random.random(rows) < expit(self.intercept + TRUTHS[self.truth](x))

    def runs(
        self, pool: Pool, tables: int, classifiers: tuple[ClassifierSpec, ...], tested: bool = False
    ) -> Iterator[tuple[Assessment, np.ndarray, np.ndarray]]:
        """Each table's run with the default validation, and new patients from the same truth."""
        roles = Roles("outcome", "1", tuple(f"x{at}" for at in range(PREDICTORS)))
        for seed in range(tables):
            random = np.random.default_rng([list(TRUTHS).index(self.truth), self.patients, seed])
            table = table_of(*self.draw(random, self.patients))
            plan = Plan(roles, classifiers, Validation(seed=seed), search=self.search)
            result = run(table, plan, Job(pool), test_within=math.inf if tested else 0)
            yield Assessment(result), *self.draw(random, NEW_PATIENTS)


def cells(
    truths: list[str], options: argparse.Namespace, searched: float = 1
) -> Iterator[tuple[Cell, int]]:
    tables = options.tables
    for search, count in ((NO_SEARCH, tables), (GRID, round(searched * tables))):
        for size in SIZES:
            each = (Cell(truth, *size, search) for truth in truths)
            yield from ((cell, count) for cell in each if options.only in str(cell))


def rule(pool: Pool, options: argparse.Namespace) -> None:
    """Over all of a cell's tables, those where no model is recommended too."""
    print("| Truth | Patients | Events | Search | Tables | Lost | Bias | Covered | Declined |")
    for cell, count in cells(["linear", "curved", "interacting"], options):
        figures = []
        for assessment, x, y in cell.runs(pool, count, default_classifiers()):
            finals = {key: each.final for key, each in assessment.result.evaluations.items()}
            aucs = {key: roc_auc_score(y, model.risks(x)[:, 1]) for key, model in finals.items()}
            true, quoted = (
                aucs[assessment.result.pick],
                assessment.estimate(assessment.quoted, "auc"),
            )
            covered, declined = quoted.low <= true <= quoted.high, not recommended(assessment)
            figures.append((max(aucs.values()) - true, quoted.value - true, covered, declined))
        lost, bias, covered, declined = np.mean(figures, axis=0)
        errors = np.std(figures, axis=0, ddof=1) / math.sqrt(count)
        print(
            f"{cell} | {count} | {lost:.3f} ± {errors[0]:.3f} | {bias:+.3f} ± {errors[1]:.3f} "
            f"| {covered:.0%} | {declined:.0%} |",
            flush=True,
        )


def null(pool: Pool, options: argparse.Namespace) -> None:
    print("| Truth | Patients | Events | Search | Tables | Recommended | p ≤ 0.05 |")
    for cell, count in cells(["null"], options, SEARCHED):
        found = [
            (bool(recommended(one)), one.result.permutations[BEST_OF_ALL].p <= 0.05)
            for one, _, _ in cell.runs(pool, count, default_classifiers(), tested=True)
        ]
        advised, significant = np.sum(found, axis=0)
        print(f"{cell} | {count} | {advised} | {significant} |", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (rule, null)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--tables", type=int, default=50, help="for each cell")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--only", default="", help="cells whose line holds this, such as grid")
    options = parser.parse_args()
    pool = Pool(options.jobs)
    try:
        for name in options.parts or parts:
            parts[name](pool, options)
    finally:
        pool.close()


if __name__ == "__main__":
    main()

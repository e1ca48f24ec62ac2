"""How often an odds ratio's 95% interval holds the truth: imputed, clustered and separated.

Run: python benchmarks/coverage_ratios.py [--tables N]. Exits with 1 if a figure is too low.
"""

import argparse
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.dataset import Dataset, Predictor
from clindesk.engine.data.target import Target
from clindesk.engine.regression.ratios import ratio_table

LEAST_COVERAGE = 0.92
PREDICTORS = (
    Predictor("age"),
    Predictor("marker"),
    Predictor("stage", ("I", "II", "III"), reference=0),
)
TRUTH = np.array([0.5, 0.7, 0.4, 0.9])  # age, marker, stage II, stage III

# Each row's chance that its marker is empty, and likewise its stage, from its age and outcome.
Loss = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Case:
    name: str
    patients: int
    loss: Loss
    rows_each: int = 1
    skewed: bool = False
    stage_shares: tuple[float, ...] = (0.45, 0.3, 0.25)
    intercept: float = -1.2

    def draw(self, random: np.random.Generator) -> Dataset:
        """A patient's rows share an age, a stage, and most of their marker and their luck."""
        patients = np.arange(self.patients).repeat(self.rows_each)

        def shared() -> np.ndarray:
            own = random.normal(size=self.patients)[patients]
            return 0.8 * own + 0.6 * random.normal(size=len(patients))

        age = random.normal(size=self.patients)[patients]
        stage = random.choice(3, self.patients, p=self.stage_shares)[patients]
        marker = 0.4 * age + 0.3 * stage + 0.85 * shared()
        marker = np.exp(0.6 * marker) - 1.4 if self.skewed else marker
        odds = np.exp(
            np.column_stack([age, marker, stage == 1, stage == 2]) @ TRUTH + self.intercept
        )
        luck = np.array([math.erfc(z / math.sqrt(2)) / 2 for z in shared()])
        is_case = luck < odds / (1 + odds)
        x = np.column_stack([age, marker, stage])
        x[:, 1:][random.random((len(x), 2)) < self.loss(age, is_case)[:, None]] = np.nan
        target = Target("outcome", ("no", "yes"), 1, is_case.astype(int))
        return Dataset(np.arange(len(x)), x, PREDICTORS, target, patients, self.rows_each > 1)


def evenly(share: float) -> Loss:
    return lambda age, is_case: np.full(len(age), share)


def older_cases(age: np.ndarray, is_case: np.ndarray) -> np.ndarray:
    return np.where(is_case & (age > 0), 0.5, 0.12)


CASES = (
    Case("100 patients, 15% lost by chance", 100, evenly(0.15)),
    Case("300 patients, 40% lost by chance", 300, evenly(0.4)),
    Case("300 patients, half of older cases lost", 300, older_cases),
    Case("1,000 patients, the same, skewed marker", 1000, older_cases, skewed=True),
    Case("80 patients × 4 rows, half of older cases lost", 80, older_cases, 4),
    Case("40 patients × 6 rows, none lost", 40, evenly(0), 6),
    Case("80 patients, a rare stage, none lost", 80, evenly(0), stage_shares=(0.6, 0.35, 0.05)),
)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200)
    tables = parser.parse_args().tables
    print("| Tables | Complete rows | Imputed | Worst term | Largest bias |\n|---|---|---|---|---|")
    passed = True
    for number, case in enumerate(CASES):
        found = [
            ratio_table(case.draw(np.random.default_rng([number, seed])), seed)
            for seed in range(tables)
        ]
        complete = _intervals([table.of_complete.adjusted for table in found])
        imputed = _intervals([table.of_imputed.adjusted for table in found])
        judged = imputed if len(imputed) else complete
        held = _held(judged)
        bias = np.abs(np.median(judged[..., 0], axis=0) - TRUTH).max()
        own = f"{held.mean():.1%}" if len(imputed) else ""
        worst = held.mean(axis=0).min()
        print(f"| {case.name} | {_held(complete).mean():.1%} | {own} | {worst:.1%} | {bias:.2f} |")
        passed &= bool(held.mean() >= LEAST_COVERAGE)
    return 0 if passed else 1


def _intervals(tables: list[dict]) -> np.ndarray:
    """Tables × terms × (value, low, high), of the tables that gave every ratio."""
    whole = (ratios.values() for ratios in tables if len(ratios) == len(TRUTH))
    return np.array([[(one.value, one.low, one.high) for one in ratios] for ratios in whole])


def _held(intervals: np.ndarray) -> np.ndarray:
    return (intervals[..., 1] <= TRUTH) & (intervals[..., 2] >= TRUTH)


if __name__ == "__main__":
    sys.exit(main())

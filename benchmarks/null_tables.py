"""How often the permutation test and nested validation find something where there is nothing.

Run: python benchmarks/null_tables.py [--tables N]. Exits with 1 if a figure is out of bounds.
"""

import argparse
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from clindesk.engine.analyses.permutation.shuffles import needs_new_folds
from clindesk.engine.analyses.permutation.trials import WholeProcedure, score_shuffles
from clindesk.engine.data.roles import Roles
from clindesk.engine.features.preparation import learn_preparation, strongest
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.permutation import Permutation
from clindesk.engine.run import set_up
from clindesk.engine.spec.plan import SELECTION, ClassifierSpec, Options, Plan
from clindesk.engine.spec.search_kinds import GRID, NO_SEARCH
from clindesk.tables.table import Column, Table

SHUFFLES = 99
LEVEL = 0.05
PREDICTORS = 5
LOGISTIC = (ClassifierSpec("logistic"),)
FIVE_FOLDS = Validation(StratifiedKFold(folds=5, repeats=1))

Draw = Callable[[np.random.RandomState], Table]


@dataclass(frozen=True)
class Case:
    name: str
    draw: Draw
    classifiers: tuple[ClassifierSpec, ...] = LOGISTIC
    validation: Validation = FIVE_FOLDS
    metric: str = "auc"

    def plan(self, table: Table, seed: int) -> Plan:
        names = tuple(column.name for column in table.columns if column.name.startswith("x"))
        roles = Roles("outcome", "1", names, "patient" if table.find("patient") else None)
        search = GRID if any(spec.space for spec in self.classifiers) else NO_SEARCH
        validation = replace(self.validation, seed=seed)
        return Plan(roles, self.classifiers, validation, search=search, metric=self.metric)


def table_of(x: np.ndarray, outcome: np.ndarray, patients: np.ndarray | None = None) -> Table:
    named = {f"x{at}": values for at, values in enumerate(x.T)} | {"outcome": outcome}
    if patients is not None:
        named["patient"] = patients
    columns = tuple(Column(name, "number", values.astype(float)) for name, values in named.items())
    rows = np.arange(1, len(x) + 1)
    return Table("simulated", columns, rows, rows, len(x))


def noise(rows: int, cases: int, columns: int = PREDICTORS) -> Draw:
    return lambda random: table_of(random.randn(rows, columns), random.permutation(rows) < cases)


def visits(signal: float = 0.0, changing: bool = False) -> Draw:
    """40 patients with 3 or 4 rows. A patient's rows are alike, in predictors and in outcome."""

    def draw(random: np.random.RandomState) -> Table:
        patients = np.arange(40).repeat(random.randint(3, 5, 40))
        x = random.randn(40, PREDICTORS)[patients] + 0.5 * random.randn(len(patients), PREDICTORS)
        outcome = (random.permutation(40) < 16)[patients]
        if changing:
            outcome = outcome ^ (random.rand(len(patients)) < 0.2)
        x[:, :2] += signal * outcome[:, None]
        return table_of(x, outcome, patients)

    return draw


NULL_CASES = (
    Case("60 patients", noise(60, 24)),
    Case("40 patients with several rows", visits()),
    Case("The same, outcome varying within patients", visits(changing=True)),
    Case("10 folds × 3 repeats", noise(60, 24), validation=Validation()),
    Case(
        "Grid search", noise(60, 24), (ClassifierSpec("logistic", space={"C": (0.01, 1.0, 100.0)}),)
    ),
    Case("Nested choice of logistic or tree", noise(60, 24), (*LOGISTIC, ClassifierSpec("tree"))),
    Case(
        "40 patients, C = 0.001, accuracy, 10 × 3",
        noise(40, 20),
        (ClassifierSpec("logistic", {"C": 0.001}),),
        Validation(),
        "accuracy",
    ),
    Case(
        "12 patients in 3 folds",
        noise(12, 6),
        validation=Validation(StratifiedKFold(folds=3, repeats=1)),
    ),
)
SIGNAL = Case("A real signal, 40 patients with several rows", visits(signal=1.5))
WIDE = Case("", noise(50, 25, 5_000), (*LOGISTIC, ClassifierSpec("svm-linear")), metric="accuracy")
KEPT = 100


def tested(table: Table, plan: Plan, shuffles: int) -> Permutation:
    """The product's own test, in this process: of the nested choice, if there is one.

    It stops once so many shuffles have scored as well that p cannot end at or below the level.
    """
    fitter, keys = set_up(table, plan), [spec.key for spec in plan.classifiers]
    redrawn = needs_new_folds(fitter.dataset, fitter.splits, shuffles)
    trial = WholeProcedure(tuple(keys), plan.metric, plan.threshold, redrawn, len(keys) > 1)
    scores = np.empty(0)
    for stop in sorted({min(stop, shuffles + 1) for stop in (10, 20, 45, shuffles + 1)}):
        batch = score_shuffles(fitter, trial, len(scores), stop)
        scores = np.append(scores, batch[SELECTION if keys[1:] else keys[0]])
        test = Permutation(
            plan.metric, plan.threshold, scores[0], scores[1:], shuffles, trial.new_folds
        )
        if (test.as_good + 1) / (shuffles + 1) > LEVEL:
            break
    return test


def rejection_rate(case: Case, tables: int, stream: int) -> float:
    started, tests = time.process_time(), []
    for seed in range(tables):
        table = case.draw(np.random.RandomState([stream, seed]))
        tests.append(tested(table, case.plan(table, seed), SHUFFLES))
    rate = float(np.mean([test.p <= LEVEL for test in tests]))
    redrawn = np.mean([test.new_folds for test in tests])
    seconds = time.process_time() - started
    print(f"{case.name:46}{rate:9.1%}{redrawn:15.0%}{seconds:7.0f}", flush=True)
    return rate


def wide_accuracies(seed: int) -> tuple[float, float]:
    """With the strongest columns picked inside each fold, and picked before splitting."""
    table = WIDE.draw(np.random.RandomState([len(NULL_CASES) + 1, seed]))
    plan = WIDE.plan(table, seed)
    dataset = set_up(table, plan).dataset
    preparation = learn_preparation(dataset.x, dataset.predictors)
    kept = strongest(preparation, preparation.apply(dataset.x), dataset.target.outcome, KEPT)
    picked = table_of(dataset.x[:, kept], dataset.target.outcome)
    inside = tested(table, replace(plan, options=Options(select=KEPT)), 0)
    return inside.observed, tested(picked, WIDE.plan(picked, seed), 0).observed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=400, help="for each case")
    tables = parser.parse_args().tables
    # The allowance for simulation error is shared among the cases: 2.5 standard errors each.
    limit = LEVEL + 2.5 * math.sqrt(LEVEL * (1 - LEVEL) / tables)
    print(f"{tables} tables a case, {SHUFFLES} shuffles each. Null cases may reach {limit:.1%}.")
    print(f"{'':46}{'p ≤ 0.05':>9}{'folds redrawn':>15}{'CPU s':>7}")
    rates = [rejection_rate(case, tables, at) for at, case in enumerate(NULL_CASES)]
    power = rejection_rate(SIGNAL, tables, len(NULL_CASES))

    wide = np.array([wide_accuracies(seed) for seed in range(max(2, tables // 5))])
    means, errors = wide.mean(axis=0), wide.std(axis=0, ddof=1) / math.sqrt(len(wide))
    print(
        f"\nNested accuracy on {len(wide)} tables of noise, 50 rows × 5,000 columns, {KEPT} kept:"
    )
    for at, name in enumerate(("Picked inside each fold (ClinDesk)", "Picked before splitting")):
        print(f"{name:46}{means[at]:9.1%} (standard error {errors[at]:.1%})")
    sound = max(rates) <= limit and power >= 0.9 and abs(means[0] - 0.5) <= 3 * errors[0]
    print("\nAll within bounds." if sound else "\nOUT OF BOUNDS.")
    return int(not sound)


if __name__ == "__main__":
    sys.exit(main())

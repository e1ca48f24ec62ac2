"""How often 95% intervals hold the truth, and how often equal classifiers are called different.

Prints the tables of benchmarks/coverage.md.
"""

import argparse
import math
import pickle
import zlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from coverage_tables import PREDICTORS, Population

from clindesk.engine.data.dataset import Dataset, Predictor
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.target import Target
from clindesk.engine.fitting.evaluation import by_row, fit_fold
from clindesk.engine.fitting.fitter import Fitter
from clindesk.engine.metrics.comparisons import compare
from clindesk.engine.metrics.estimates import Performance
from clindesk.engine.metrics.predictions import Predictions
from clindesk.engine.metrics.registry import score
from clindesk.engine.resampling.holdout import Holdout
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.leave_one_out import LeaveOneOut
from clindesk.engine.resampling.splits import Fold
from clindesk.engine.resampling.validation import Validation, draw_splits
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.engine.spec.search import candidates

MEASURED = ("auc", "sensitivity", "specificity")
THRESHOLD = 0.5
NEW_PATIENTS = 6_000
BATCH = 5  # tables that share outcomes and folds, so that each is its neighbour's twin
LEAST_COVERAGE, MOST_DIFFERENT, AIM = 0.92, 0.07, (0.93, 0.97)
SCHEMES = {
    "10-fold × 3": Validation(),
    "5-fold × 1": Validation(StratifiedKFold(folds=5, repeats=1)),
    "leave-one-out": Validation(LeaveOneOut()),
    "hold-out": Validation(Holdout()),
}


@dataclass(frozen=True)
class Setting:
    scheme: str
    population: Population
    classifiers: tuple[str, ...] = ("logistic", "tree")


WITH_FOREST = ("logistic", "tree", "forest")
SETTINGS = [
    Setting("10-fold × 3", Population(90, 1 / 3, 0.5), WITH_FOREST),
    Setting("10-fold × 3", Population(32, 0.3, 0.5, visits=6)),
    Setting("10-fold × 3", Population(150, 0.1, 0.6)),
    Setting("10-fold × 3", Population(400, 0.3, 0.75)),
    Setting("10-fold × 3", Population(40, 0.5, 0.92)),
    Setting("10-fold × 3", Population(40, 0.3, 0.85, visits=4, changing=True)),
    Setting("5-fold × 1", Population(60, 0.3, 0.5)),
    Setting("5-fold × 1", Population(200, 0.5, 0.5)),
    Setting("5-fold × 1", Population(32, 0.3, 0.75, visits=6)),
    Setting("5-fold × 1", Population(150, 0.1, 0.92), WITH_FOREST),
    Setting("leave-one-out", Population(30, 0.3, 0.5)),
    Setting("hold-out", Population(80, 0.3, 0.5)),
    Setting("hold-out", Population(200, 0.3, 0.75), WITH_FOREST),
    Setting("hold-out", Population(60, 0.3, 0.75, visits=4)),
    Setting("hold-out", Population(500, 0.3, 0.75)),
    Setting("hold-out", Population(500, 0.3, 0.92)),
]


@dataclass(frozen=True)
class Trial:
    """One classifier on one table."""

    predictions: Predictions
    twin: Predictions  # for the same outcomes and folds, from other, equally good, predictors
    truth: dict[str, float]


def fitter_for(setting: Setting, x, outcome, patients, seed: int) -> Fitter:
    predictors = tuple(Predictor(f"x{number}") for number in range(PREDICTORS))
    grouped = setting.population.visits > 1
    target = Target("outcome", ("no", "yes"), 1, outcome)
    dataset = Dataset(np.arange(len(x)), x, predictors, target, patients, grouped)
    validation = replace(SCHEMES[setting.scheme], seed=seed)
    roles = Roles("outcome", "yes", tuple(predictor.name for predictor in predictors))
    plan = Plan(roles, tuple(map(ClassifierSpec, setting.classifiers)), validation)
    return Fitter(dataset, plan, draw_splits(dataset, validation))


def risks_for(fitter: Fitter, key: str, fold: Fold) -> np.ndarray:
    outcomes = fitter.target.outcomes[None]
    return fitter.scores(key, candidates(fitter.plan, key), fold.train, fold.test, outcomes)[0, 0]


def cross_validate(fitter: Fitter, key: str, folds: list[Fold]) -> Predictions:
    dataset, splits = fitter.dataset, fitter.splits
    return Predictions(
        dataset.target.outcome[splits.tested],
        by_row(splits, [risks_for(fitter, key, fold) for fold in folds]),
        splits.folds[:, splits.tested],
        dataset.patients[splits.tested],
        positive=1,
        fixed=fitter.plan.validation.scheme.one_test_set,
        pooled=splits.pooled,
    )


def on_new_patients(fitter: Fitter, key: str, x, outcome) -> dict[str, float]:
    """Of the model fitted to the whole table or, for a hold-out, to its training part."""
    held_out = fitter.plan.validation.scheme.one_test_set
    fold = fitter.splits.fold(0, 0, fitter.target.outcome) if held_out else fitter.splits.whole()
    risks = fit_fold(fitter, key, candidates(fitter.plan, key), fold).model.risks(x)
    of = partial(score, positive=1, threshold=THRESHOLD, pooled=True)
    return {
        metric: float(of(metric, outcome, risks, np.zeros_like(outcome))) for metric in MEASURED
    }


def simulate(setting: Setting, tables: int, seed: int) -> dict[str, list[Trial]]:
    name = f"{setting.scheme} {setting.population}"
    random = np.random.RandomState(zlib.crc32(name.encode(), seed))
    new = setting.population.new_patients(random, NEW_PATIENTS)
    trials: dict[str, list[Trial]] = {key: [] for key in setting.classifiers}
    for start in range(0, tables, BATCH):
        sets, outcome, patients = setting.population.tables(random, BATCH)
        fitters = [fitter_for(setting, x, outcome, patients, seed=start) for x in sets]
        splits = fitters[0].splits
        folds = [splits.fold(*position, outcome) for position in splits.positions()]
        for key, done in trials.items():
            tested = [cross_validate(fitter, key, folds) for fitter in fitters]
            for at, fitter in enumerate(fitters[: tables - start]):
                done.append(Trial(tested[at], tested[at - 1], on_new_patients(fitter, key, *new)))
    return trials


@dataclass(frozen=True)
class Cell:
    name: str
    coverage: dict[str, float]
    width: dict[str, float]
    different: float
    verdict: bool


def judge(name: str, trials: list[Trial]) -> Cell:
    held, widths, pairs = [], [], []
    for trial in trials:
        evaluation = Performance.at(trial.predictions, THRESHOLD)
        found = [(evaluation.estimate(metric), trial.truth[metric]) for metric in MEASURED]
        held.append([e.low - 1e-9 <= truth <= e.high + 1e-9 for e, truth in found])
        widths.append([e.high - e.low for e, _ in found])
        twins = {"a": trial.predictions, "b": trial.twin}
        pairs += compare(twins, "auc", dict.fromkeys(twins, THRESHOLD))
    coverage, width = (dict(zip(MEASURED, np.mean(v, axis=0), strict=True)) for v in (held, widths))
    different = float(np.mean([pair.p <= 0.05 for pair in pairs]))
    return Cell(name, coverage, width, different, pairs[0].verdict)


def first_repeat(trial: Trial) -> Trial:
    predictions, twin = (
        replace(p, risks=p.risks[:1], folds=p.folds[:1]) for p in (trial.predictions, trial.twin)
    )
    return Trial(predictions, twin, trial.truth)


def cells_of(setting: Setting, tables: int, seed: int, cache: Path | None) -> list[Cell]:
    path = cache and cache / f"{zlib.crc32(repr(setting).encode())}-{tables}-{seed}.pickle"
    if path and path.exists():
        trials = pickle.loads(path.read_bytes())
    else:
        trials = simulate(setting, tables, seed)
        if path:
            path.write_bytes(pickle.dumps(trials))
    schemes = {setting.scheme: trials}
    if setting.scheme == "10-fold × 3":  # one more scheme, at no cost in fits
        schemes["10-fold × 1"] = {key: list(map(first_repeat, t)) for key, t in trials.items()}
    return [
        judge(f"{scheme} | {setting.population.description} | {key}", done)
        for scheme, by_classifier in schemes.items()
        for key, done in by_classifier.items()
    ]


def print_table(cells: list[Cell]) -> None:
    print(
        "| Scheme | Patients | Events | Best AUC | Classifier | AUC | Sensitivity | Specificity "
        "| Called different |\n" + "|---" * 9 + "|"
    )
    for cell in cells:
        figures = [f"{cell.coverage[m]:.1%} ({cell.width[m]:.2f})" for m in MEASURED]
        different = f"{cell.different:.1%}" if cell.verdict else f"[{cell.different:.1%}]"
        print(f"| {cell.name} | {' | '.join(figures)} | {different} |")


def print_misses(cells: list[Cell], tables: int) -> bool:
    """Whether every miss is within simulation error."""
    coverage = np.array([list(cell.coverage.values()) for cell in cells])
    for metric, column in zip(MEASURED, coverage.T, strict=True):
        print(
            f"{metric}: {column.min():.1%} to {column.max():.1%}; of {len(cells)} cells, "
            f"{(column < AIM[0]).sum()} are below the aim and {(column > AIM[1]).sum()} above it"
        )
    checks = [
        (f"{cell.name}: {metric} covered {share:.1%}", 1 - share, 1 - LEAST_COVERAGE)
        for cell in cells
        for metric, share in cell.coverage.items()
    ] + [
        (f"{cell.name}: called different {cell.different:.1%}", cell.different, MOST_DIFFERENT)
        for cell in cells
        if cell.verdict
    ]
    passed = True
    for text, rate, limit in checks:
        if rate > limit + 1e-9:
            by_chance = rate <= limit + 1.96 * math.sqrt(limit * (1 - limit) / tables)
            print(f"{text}, {'within' if by_chance else 'BEYOND'} simulation error")
            passed &= by_chance
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=500, help="simulated tables in each cell")
    parser.add_argument("--seed", type=int, default=2, help="the intervals were tuned on 0 and 1")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the fits between runs")
    options = parser.parse_args()
    if options.cache:
        options.cache.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(options.jobs) as pool:
        judged = partial(cells_of, tables=options.tables, seed=options.seed, cache=options.cache)
        cells = [cell for some in pool.map(judged, SETTINGS) for cell in some]
    print_table(cells)
    print()
    return 0 if print_misses(cells, options.tables) else 1


if __name__ == "__main__":
    raise SystemExit(main())

"""Risks after class weights and case-control sampling, against a simulated truth.

Run: python benchmarks/corrected_risks.py [--tables N]
"""

import argparse

import numpy as np

from clindesk.engine.data.roles import Roles
from clindesk.engine.metrics.plot_points import decision_curve
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.reporting import Answers, Reporting
from clindesk.engine.results.result import Result
from clindesk.engine.run import run
from clindesk.engine.spec.plan import ClassifierSpec, Options, Plan
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.tables.build import build_table
from clindesk.tables.export import csv_bytes
from clindesk.tables.readers.read import sheet_from_text

NAMES, WEIGHTS = ("a", "b", "c", "d"), np.array([1.0, 0.7, 0.4, 0.0])
POPULATION = 200_000


def population(random: np.random.RandomState, intercept: float) -> tuple[np.ndarray, np.ndarray]:
    x = random.normal(size=(POPULATION, len(NAMES))).round(3)
    return x, intercept + x @ WEIGHTS + random.logistic(size=POPULATION) > 0


def fitted(x: np.ndarray, y: np.ndarray, key: str, job: Job, balance: bool = False) -> Result:
    rows = ([*row, "yes" if case else "no"] for row, case in zip(x.tolist(), y, strict=True))
    table = build_table(sheet_from_text(csv_bytes([*NAMES, "y"], rows).decode(), "simulated"))
    folds = Validation(StratifiedKFold(folds=5, repeats=1))
    plan = Plan(Roles("y", "yes", NAMES), (ClassifierSpec(key),), folds, Options(balance=balance))
    return run(table, plan, job)


def class_weights(tables: int, job: Job) -> None:
    random = np.random.RandomState(0)
    x, y = population(random, -2.8)
    print(f"Class weights: {tables} tables of 600; true mean risk {y.mean():.1%}")
    for key in ("logistic", "forest", "boosting", "naive-bayes"):
        means = []
        for _ in range(tables):
            rows = random.choice(POPULATION, 600)
            final = fitted(x[rows], y[rows], key, job, balance=True).evaluations[key].final
            means.append(final.risks(x[:5000])[:, 1].mean())
        print(f"  {key}: mean risk in new patients {np.mean(means):.1%}")


def case_control(tables: int, job: Job) -> None:
    random = np.random.RandomState(1)
    x, y = population(random, -4.3)
    reporting = Reporting(prevalence=float(y.mean()), answers=Answers(sampled_separately=True))
    means, held = [], []
    for _ in range(tables):
        rows = np.concatenate([random.choice(np.flatnonzero(y == side), 200) for side in (0, 1)])
        assessment = Assessment(fitted(x[rows], y[rows], "logistic", job), reporting)
        risk = assessment.result.evaluations["logistic"].final.risks(x)[:, 1]
        threshold = assessment.cutoff("logistic").typical
        flagged, found = risk >= threshold, assessment.estimates("logistic")
        curve = decision_curve(assessment.predictions("logistic"), np.array([threshold])).model
        benefit = (flagged * np.where(y, 1, -threshold / (1 - threshold))).mean()
        truths = {
            "observed_expected": y.mean() / risk.mean(),
            "brier": ((y - risk) ** 2).mean(),
            "precision": y[flagged].mean(),
        }
        means.append(risk.mean())
        held.append(
            [found[name].low <= truth <= found[name].high for name, truth in truths.items()]
        )
        held[-1].append(curve.low[0] <= benefit <= curve.high[0])
    print(f"Case-control: {tables} tables of 200 + 200; prevalence {y.mean():.2%}")
    print(f"  mean risk in the population {np.mean(means):.2%}")
    for name, share in zip([*truths, "net benefit"], np.mean(held, axis=0), strict=True):
        print(f"  {name}: the interval held the truth in {share:.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200, help="a tenth as many with weights")
    count, pool = parser.parse_args().tables, Pool(1)
    case_control(count, Job(pool))
    class_weights(count // 10, Job(pool))
    pool.close()

"""Time to event against a known truth: mean risks, the AUC's interval and the permutation test.

python benchmarks/follow_up.py risks|coverage|null [TABLES]
"""

import sys
from dataclasses import replace

import numpy as np
from null_tables import tested
from scipy.optimize import brentq

from clindesk.engine.data.roles import Roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.fitting.warm_up import warm_up
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.engine.spec.plan import ClassifierSpec, Plan, default_classifiers
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import sheet_from_text

WEIGHTS, HORIZON, SHAPE, RISK = np.array([0.7, 0.5, 0.3, 0.0]), 5.0, 1.3, 0.3
NAMES = tuple("abcd")
POPULATION = np.random.default_rng(0).normal(size=(20_000, len(WEIGHTS)))


class World:
    """Weibull times with a mean risk of 30%, and so many censored before the horizon."""

    def __init__(self, censored, signal=1.0, leaving=0.0):
        """`leaving` is the log hazard ratio of the first predictor for being censored."""
        self.signal, self.leaving, self.hazard = signal, leaving, 1.0
        self.hazard = brentq(lambda h: self.risks(POPULATION, h).mean() - RISK, 1e-3, 10)

        def excess(rate):
            time, is_event = self._ends(np.random.default_rng(1), POPULATION, rate)
            return (~is_event & (time < HORIZON)).mean() - censored

        self.rate = brentq(excess, 1e-9, 10) if censored else 1e-9

    def risks(self, x, hazard=None):
        return -np.expm1(-(hazard or self.hazard) * np.exp(self.signal * x @ WEIGHTS))

    def _ends(self, random, x, rate):
        event, lost = random.exponential(size=(2, len(x)))
        event = HORIZON * (event / -np.log1p(-self.risks(x).clip(max=1 - 1e-15))) ** (1 / SHAPE)
        lost = np.minimum(lost / (rate * np.exp(self.leaving * x[:, 0])), 2 * HORIZON)
        return np.minimum(event, lost), event <= lost

    def draw(self, seed, rows):
        """A table, and its true risks."""
        random = np.random.default_rng([seed, rows, round(1e6 * self.rate)])
        x = random.normal(size=(rows, len(WEIGHTS)))
        cells = np.column_stack([x, *self._ends(random, x, self.rate)])
        lines = (",".join(f"{cell:.5f}" for cell in row[:-1]) + f",{row[-1]:.0f}" for row in cells)
        text = "\n".join([",".join([*NAMES, "years", "status"]), *lines])
        return build_table(sheet_from_text(text, "simulated")), self.risks(x)

    def auc(self, predicted):
        cases = self.risks(POPULATION)[np.argsort(predicted)]
        others = 1 - cases
        return cases @ (np.cumsum(others) - others / 2) / (cases.sum() * others.sum())


def plan_of(keys, seed, scheme):
    roles = Roles("status", "1", NAMES, timing=Timing("years", HORIZON))
    return Plan(roles, tuple(map(ClassifierSpec, keys)), Validation(scheme, seed=seed))


def line(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def risks(job, tables=40):
    """The out-of-fold mean risk less the true one, in points, with its simulation error."""
    keys = [spec.key for spec in default_classifiers(timed=True)] + ["lasso", "naive-bayes"]
    line("Censored", "Times ignored", *keys)
    for censored in (0, 0.25, 0.5):
        world, errors = World(censored), []
        for seed in range(tables):
            table, true = world.draw(seed, 500)
            result = run(table, plan_of(keys, seed, StratifiedKFold(3, repeats=1)), job)
            means = [result.evaluations[key].risks[..., 1].mean() for key in keys]
            errors.append(100 * (np.array([result.target.is_case.mean(), *means]) - true.mean()))
        both = zip(np.mean(errors, axis=0), np.std(errors, axis=0) / tables**0.5, strict=True)
        line(f"{censored:.0%}", *(f"{mean:+.1f} ± {error:.1f}" for mean, error in both))


def coverage(job, tables=250):
    """How often the interval holds the final model's AUC in the population; its width; the bias."""
    keys = ("cox", "logistic")
    line("Censored", *keys)
    for censored in (0, 0.25, 0.5):
        world, found = World(censored), {key: [] for key in keys}
        for seed in range(tables):
            table, truth = world.draw(seed, 300)
            for key in keys:  # apart, which spares the nested choice
                result = run(table, plan_of([key], seed, StratifiedKFold()), job)
                auc = Assessment(result).estimate(key, "auc")
                true = world.auc(result.evaluations[key].final.risks(POPULATION)[:, 1])
                bias = 100 * (result.evaluations[key].risks[..., 1].mean() - truth.mean())
                found[key].append((auc.low <= true <= auc.high, auc.high - auc.low, bias))
        cells = []
        for held, width, bias in (np.transpose(found[key]) for key in keys):
            error = f"{bias.mean():+.1f} ± {bias.std() / tables**0.5:.1f}"
            cells.append(f"{held.mean():.1%}, {width.mean():.2f}, {error}")
        line(f"{censored:.0%}", *cells)


def null(_, tables=500):
    """The share of tables with p ≤ 0.05, where no predictor bears on the event."""
    keys = ("cox", "logistic")
    line("Censored", *keys)
    for censored, leaving in ((0, 0), (0.25, 0), (0.5, 0), (0.5, 0.7)):
        world, found = World(censored, signal=0, leaving=leaving), []
        for seed in range(tables):
            table, plan = world.draw(seed, 120)[0], plan_of((), seed, StratifiedKFold(3, repeats=1))
            plans = (replace(plan, classifiers=(ClassifierSpec(key),)) for key in keys)
            found.append([tested(table, each, 19).p <= 0.05 for each in plans])
        name = f"{censored:.0%}" + (", by a predictor" if leaving else "")
        line(name, *(f"{share:.1%}" for share in np.mean(found, axis=0)))


if __name__ == "__main__":
    pool = Pool(1, warm_up)
    try:
        study = {"risks": risks, "coverage": coverage, "null": null}[sys.argv[1]]
        study(Job(pool), *map(int, sys.argv[2:]))
    finally:
        pool.close()

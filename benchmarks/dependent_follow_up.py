"""Censoring that depends on the predictors, against a known truth.

python benchmarks/dependent_follow_up.py truth|questions|abrupt|null [TABLES]
"""

import sys
from dataclasses import dataclass, replace

import numpy as np
from follow_up import line
from null_tables import tested

from clindesk.engine.checks.follow_up import follow_up_findings
from clindesk.engine.data.dataset import build_dataset
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.fitting.warm_up import warm_up
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.run import run
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.jobs.job import Job
from clindesk.jobs.pool import Pool
from clindesk.tables.table import Column, Table

HORIZON, NAMES = 5.0, ("marker", "age", "noise", "technique")
PLAIN = {"C": 1.0, "shapes": "straight"}


def patients(random, rows):
    return np.column_stack([random.normal(size=(rows, 3)), random.random(rows) < 0.5])


POPULATION = patients(np.random.default_rng(0), 20_000)


@dataclass(frozen=True)
class World:
    """Constant hazards. The technique has no bearing on the event."""

    name: str
    leaving: str
    death: float = 0.0  # its yearly hazard at the mean age
    signal: float = 1.0
    stop: tuple[int, float, float, float] | None = None  # a predictor, a range of it, and a share

    def hazards(self, x):
        relapse = 0.06 * np.exp(self.signal * (0.7 * x[:, 0] + 0.3 * x[:, 1]))
        return relapse, self.death * np.exp(self.signal * 0.5 * x[:, 1]) + 1e-12

    def risks(self, x, horizon=HORIZON):
        relapse, death = self.hazards(x)
        return relapse / (relapse + death) * -np.expm1(-horizon * (relapse + death))

    def last_seen(self, random, x):
        rows, new = len(x), x[:, 3] == 1
        if self.stop:  # that share of those in the range is followed for two years at most
            at, low, high, share = self.stop
            stopped = (low < x[:, at]) & (x[:, at] < high) & (random.random(rows) < share)
            return np.minimum(random.uniform(1, 15, rows), np.where(stopped, 2, np.inf))
        if self.leaving == "sicker":
            return random.exponential(size=rows) / (0.11 * np.exp(0.7 * x[:, 0]))
        if self.leaving == "unrelated":
            return random.uniform(1, 10, rows)
        longest = {"technique": 6, "unreached": 4}[self.leaving]
        return np.where(new, random.uniform(1, longest, rows), random.uniform(5, 12, rows))

    def draw(self, seed, rows):
        random = np.random.default_rng([seed, rows])
        x = patients(random, rows)
        times = np.array(
            [self.last_seen(random, x), *random.exponential(size=(2, rows)) / self.hazards(x)]
        )
        named = {**dict(zip(NAMES, x.T, strict=True)), "years": times.min(axis=0)}
        named["status"] = times.argmin(axis=0).astype(float)
        numbers = np.arange(1, rows + 1)
        columns = tuple(Column(name, "number", values) for name, values in named.items())
        return Table("simulated", columns, numbers, numbers, rows)

    def plan(self, keys, seed, folds, settings=None):
        timing = Timing("years", HORIZON, ("2",) if self.death else ())
        validation = Validation(StratifiedKFold(folds, repeats=1), seed=seed)
        roles = Roles("status", "1", NAMES, timing=timing)
        return Plan(roles, tuple(ClassifierSpec(key, settings or {}) for key in keys), validation)

    def auc(self, predicted):
        place = np.unique(predicted, return_inverse=True)[1]
        risks = self.risks(POPULATION)
        cases, others = np.bincount(place, risks), np.bincount(place, 1 - risks)
        return cases @ (np.cumsum(others) - others / 2) / (cases.sum() * others.sum())


WORLDS = (
    World("Unrelated", "unrelated"),
    World("Shorter with a new technique", "technique"),
    World("Shorter for the sicker", "sicker"),
    World("New technique, and death competes", "technique", death=0.04),
)
ABRUPT = (
    World("The highest half of the marker", "", stop=(0, 0, np.inf, 1)),
    World("Its highest fifth", "", stop=(0, 0.84, np.inf, 1)),
    World("Its highest tenth", "", stop=(0, 1.28, np.inf, 1)),
    World("Its middle fifth", "", stop=(0, -0.25, 0.25, 1)),
    World("The lowest fifth of the noise", "", stop=(2, -np.inf, -0.84, 1)),
    World("Three in four of the marker's highest fifth", "", stop=(0, 0.84, np.inf, 0.75)),
)


def truth(job, tables=100):
    """The recommended model's error in a risk, and its quoted AUC's bias and interval."""
    line("Follow-up", "Error of a risk", "… of logistic regression's", "Bias of the AUC", "Held")
    for world in WORLDS:
        found = []
        for seed in range(tables):
            plan = world.plan(("cox", "logistic", "tree", "forest"), seed, 5)
            assessment = Assessment(result := run(world.draw(seed, 1000), plan, job))
            picked, logistic = (
                result.evaluations[key].final.risks(POPULATION)[:, 1]
                for key in (result.pick, "logistic")
            )
            auc, true = assessment.estimate(assessment.quoted, "auc"), world.auc(picked)
            errors = (abs(each - world.risks(POPULATION)).mean() for each in (picked, logistic))
            found.append((*errors, auc.value - true, auc.low <= true <= auc.high))
        picked, logistic, bias, held = np.mean(found, axis=0)
        line(world.name, f"{picked:.3f}", f"{logistic:.3f}", f"{bias:+.3f}", f"{held:.1%}")


def questions(_, tables=200):
    """How often an earlier horizon is asked for."""
    line("Follow-up", "300 patients", "1,000")
    for world in (*WORLDS, World("Nobody with the new technique reaches it", "unreached"), *ABRUPT):
        shares = []
        for rows in (300, 1000):
            drawn, roles = (world.draw(seed, rows) for seed in range(tables)), world.plan((), 0, 5)
            each = (follow_up_findings(one, build_dataset(one, roles.roles)) for one in drawn)
            shares.append(np.mean([any(f.is_question for f in found) for found in each]))
        line(world.name, *(f"{share:.1%}" for share in shares))


def abrupt(job, tables=20):
    """The recommended model's errors in the range that stops short, at five years and at two."""
    line("Followed for two years", "Horizon", "True risk", "Logistic", "Recommended", "O/E")
    for world in ABRUPT:
        at, low, high, _ = world.stop
        inside = POPULATION[(low < POPULATION[:, at]) & (POPULATION[:, at] < high)]
        for horizon in (HORIZON, 2.0):
            found = []
            for seed in range(tables):
                plan = world.plan(("cox", "logistic", "tree"), seed, 5)
                plan = replace(plan, roles=replace(plan.roles, timing=Timing("years", horizon)))
                result = run(world.draw(seed, 1000), plan, job)
                models = (result.evaluations[key].final for key in ("logistic", result.pick))
                ratio = Assessment(result).estimate(result.pick, "observed_expected").value
                found.append((*(model.risks(inside)[:, 1].mean() for model in models), ratio))
            figures = (world.risks(inside, horizon).mean(), *np.mean(found, axis=0))
            line(world.name, f"{horizon:g}", *(f"{each:.2f}" for each in figures))


def null(_, tables=2000):
    """The share of tables with p ≤ 0.05, where no predictor bears on the event.

    The regressions have a fixed penalty, as they do in the default test.
    """
    line("Follow-up", "Cox", "Logistic")
    for world in (replace(each, signal=0) for each in WORLDS):
        found = [
            [
                tested(world.draw(seed, 150), world.plan([key], seed, 3, PLAIN), 19).p <= 0.05
                for key in ("cox", "logistic")
            ]
            for seed in range(tables)
        ]
        line(world.name, *(f"{share:.1%}" for share in np.mean(found, axis=0)))


if __name__ == "__main__":
    pool = Pool(1, warm_up)
    try:
        study = {each.__name__: each for each in (truth, questions, abrupt, null)}[sys.argv[1]]
        study(Job(pool), *map(int, sys.argv[2:]))
    finally:
        pool.close()

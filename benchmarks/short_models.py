"""How good short models and points scores are, on real cohorts and against a known truth.

Run: python -m benchmarks.short_models [cohorts] [truth] [--tables N]
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from benchmarks.cohorts import draws
from clindesk.engine.analyses import refits
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.fitting.evaluation import evaluate_fit
from clindesk.engine.resampling.k_fold import StratifiedKFold
from clindesk.engine.resampling.validation import Validation
from clindesk.engine.run import set_up
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.engine.spec.search import candidates
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import sheet_from_text

KEYS = ("short", "points")
NEW_PATIENTS = 10_000
# Rows, the predictors' weights, and the intercept.
DESIGNS = {
    "4 strong of 20": (300, [0.9, 0.7, 0.5, 0.4] + [0] * 16, -1.0),
    "30 equally weak": (500, [0.25] * 30, -2.9),
    "5 of 200": (150, [0.9] * 5 + [0] * 195, -0.5),
    "noise, 500 wide": (100, [0] * 500, 0.0),
    "4 of 20, follow-up": (400, [0.7, 0.5, 0.4, 0.3] + [0] * 16, -1.2),
}


def cohorts() -> None:
    judged = []
    for draw in draws(""):
        keys = (*KEYS, "logistic")
        plan = replace(draw.plan, classifiers=tuple(map(ClassifierSpec, keys)))
        fitter = set_up(draw.table("L"), plan)
        whole = fitter.splits.whole()
        for key in keys:
            model, _ = fitter.fit(key, candidates(fitter.plan, key)[0], whole.train, whole.test)
            judged.append({"model": key, **draw.judge(model)})
    found = pd.DataFrame(judged).assign(calibrated=lambda f: f.slope.between(0.67, 1.5))
    print(found.pivot_table("auc", "table", "model").round(3).to_string())
    print(found.groupby("model")[["auc", "calibrated", "brier"]].mean().round(4).to_string())


def one_table(design: str, seed: int) -> list[dict[str, object]]:
    """The quoted AUC and the final model's mean risk, with the truth in new patients."""
    (rows, weights, intercept), timed = DESIGNS[design], "follow-up" in design
    random = np.random.default_rng(seed)
    x, new = np.split(random.normal(size=(rows + NEW_PATIENTS, len(weights))), [rows])
    score, new_score = x @ weights + intercept, new @ weights + intercept
    frame = pd.DataFrame(x.round(3)).add_prefix("x")
    roles = Roles("y", "yes", tuple(frame.columns))
    frame["y"] = np.where(random.random(rows) < expit(score), "yes", "no")
    if timed:
        event, lost = random.exponential(size=(2, rows)) / [np.exp(score), np.full(rows, 0.4)]
        frame["y"], frame["t"] = np.where(event < lost, "yes", "no"), np.minimum(event, lost)
        roles = replace(roles, timing=Timing("t", 1.0))
    truth = -np.expm1(-np.exp(new_score)) if timed else expit(new_score)
    happened = random.random(NEW_PATIENTS) < truth
    table = build_table(sheet_from_text(frame.to_csv(index=False), "table.csv"))
    validation = Validation(StratifiedKFold(10, 1), seed=seed)
    fitter, found = set_up(table, Plan(roles, tuple(map(ClassifierSpec, KEYS)), validation)), []
    for key in KEYS:
        *folds, last = (evaluate_fit(fitter, key, number, False) for number in range(11))
        tested = refits.out_of_fold(fitter, [fold.risks for fold in folds])
        risks = last.final.risks(new)[:, 1]
        figures = {
            "quoted": refits.interval(fitter, "auc", tested)[0],
            "true": roc_auc_score(happened, risks),
            "mean risk": risks.mean(),
            "true risk": truth.mean(),
        }
        found.append({"design": design, "model": key, **figures})
    return found


def truth(tables: int) -> None:
    rows = [row for design in DESIGNS for seed in range(tables) for row in one_table(design, seed)]
    found = pd.DataFrame(rows).assign(bias=lambda f: f.quoted - f.true)
    groups = found.groupby(["design", "model"], sort=False)
    errors = groups[["bias", "mean risk"]].sem().add_suffix(" SE")
    print(groups.mean().join(errors).round(3).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="+", choices=("cohorts", "truth"))
    parser.add_argument("--tables", type=int, default=60)
    options = parser.parse_args()
    if "cohorts" in options.parts:
        cohorts()
    if "truth" in options.parts:
        truth(options.tables)

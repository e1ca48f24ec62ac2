"""Shapley values against the `shap` package's model-agnostic explainer: error and CPU time.

    CLINDESK_DATA=folder python benchmarks/explanations.py

Needs `shap`, which is no dependency of the product. Both are given the same model, scored by
ClinDesk's own code, and the same evenly weighted background. Errors are against every subset.
"""

import os
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from clindesk.engine.data.background import Background
from clindesk.engine.data.proposals.roles import propose_roles
from clindesk.engine.fitting.adjustment import Adjustment
from clindesk.engine.fitting.evaluation import evaluate_fit
from clindesk.engine.results.shapley.coalitions import coalitions
from clindesk.engine.results.shapley.explainer import Explainer
from clindesk.engine.results.shapley.games import Blends
from clindesk.engine.run import set_up
from clindesk.engine.spec.plan import ClassifierSpec, Plan
from clindesk.tables.build import build_table
from clindesk.tables.readers.read import sheet_from_text

PATIENTS, CHECKED = 300, 8


def fitted(path, outcome, key, rows=None):
    lines = path.read_text(encoding="utf-8").splitlines()[: rows and rows + 1]
    table = build_table(sheet_from_text("\n".join(lines), path.name))
    fitter = set_up(table, Plan(propose_roles(table, outcome), (ClassifierSpec(key),)))
    return evaluate_fit(fitter, key, len(fitter.splits.positions()), False).final, fitter.dataset.x


def timed(work, *arguments, **named):
    start = time.process_time()
    return work(*arguments, **named), time.process_time() - start


def error(found, truth):
    """The root mean square, in points of risk."""
    return 100 * float(np.sqrt(np.mean((found - truth) ** 2)))


def against_shap(model, x):
    import shap

    rows, count = model.background.x, x.shape[1]
    even = Background(rows, np.full(len(rows), 1 / len(rows)))
    every = Blends(model, even, np.arange(count))
    every._coalitions = coalitions(count, 2**count)
    truth = every.effects(x[:CHECKED], 1)
    found, seconds = timed(lambda: Explainer(model, even).explain(x[:PATIENTS], 1))
    own = error(found.effects[:CHECKED], truth[:, found.columns])
    print(f"{model.key}: {PATIENTS} patients in {seconds:.2f} s, error {own:.4f} points")
    masker = shap.maskers.Independent(rows, max_samples=len(rows))
    peer = shap.PermutationExplainer(lambda blends: model.risks(blends)[:, 1], masker, seed=0)
    peer(x[:1], silent=True)  # compiles
    for pairs in (4, 18, 32, 64, 128):  # 18 is its default for 13 columns
        values, taken = timed(peer, x[:CHECKED], max_evals=pairs * (2 * count + 1), silent=True)
        print(
            f"  shap, {pairs} pairs of orderings: error {error(values.values, truth):.4f}, "
            f"{taken * PATIENTS / CHECKED / seconds:.1f} times as long"
        )


def one_patient(model, x):
    explainer, first = timed(Explainer, model, model.background)
    first += timed(explainer.explain, x[:1], 1)[1]
    found, later = timed(explainer.explain, x[1:2], 1)
    _, many = timed(explainer.explain, x[:64], 1)
    print(
        f"  {model.key}: first {1000 * first:.0f} ms, later {1000 * later:.0f} ms, in a table "
        f"{1000 * many / 64:.1f} ms; {found.orderings} orderings"
    )


def against_the_patients(model, x):
    """What is lost by explaining against invented patients."""
    own = Explainer(model, model.background).explain(x[:30], 1)
    real = Explainer(model, Background(x, np.full(len(x), 1 / len(x))))
    if own.orderings:
        real._game._coalitions = coalitions(len(own.columns), own.orderings // 2)
    real = real.explain(x[:30], 1)
    print(
        f"  against all the real patients: {error(own.effects, real.effects):.2f} points, among "
        f"effects of {error(real.effects, 0):.2f}; baseline {own.baseline:.4f}, {real.baseline:.4f}"
    )


def main():
    data = Path(os.environ["CLINDESK_DATA"])
    for key in ("forest", "svm-rbf"):
        model, x = fitted(data / "heart_cleveland.csv", "disease", key)
        against_shap(model, x)
        against_the_patients(model, x)
    for rows in (300, 3000):
        print(f"One patient, {rows} rows × 51 columns")
        for key in ("logistic", "forest", "svm-rbf", "boosting", "mlp"):
            model, x = fitted(data / "cohorts" / "heart_catheter.csv", "y", key, rows)
            one_patient(model, x)
            if key == "forest":  # once recalibrated, it is no sum of leaves
                one_patient(replace(model, adjustment=Adjustment(0.1, 1, 0.001)), x)


if __name__ == "__main__":
    main()

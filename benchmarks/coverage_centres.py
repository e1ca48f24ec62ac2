"""How often the prediction interval holds a new centre's true AUC, slope and O/E.

python benchmarks/coverage_centres.py [TABLES]
"""

import sys

import numpy as np
from scipy.special import expit, logit

from clindesk.engine.data.centres import Centres
from clindesk.engine.metrics.by_centre import by_centre
from clindesk.engine.metrics.predictions import Predictions

WEIGHTS = np.array([0.8, 0.6, 0.4, 0.2])
# The sd between centres of the intercept, and of the logarithm of the predictors' strength.
SPREADS = {"not at all": (0, 0), "little": (0.15, 0.1), "much": (0.5, 0.35)}
METRICS = ("auc", "calibration_slope", "observed_expected")
NEW_CENTRES, NEW_PATIENTS = 8, 3000


def centre(random, patients, spread):
    """Its patients' predictors, after a column of ones, and their true risks."""
    shift, strength = random.normal(0, spread)
    x = random.normal(size=(patients, len(WEIGHTS)))
    risks = expit(-1.2 + shift + np.exp(strength) * x @ WEIGHTS)
    return np.column_stack([np.ones(patients), x]), risks


def logistic(x, y):
    weights = np.zeros(x.shape[1])
    for _ in range(7):
        risks = expit(x @ weights)
        weights += np.linalg.solve((x.T * risks * (1 - risks)) @ x, x.T @ (y - risks))
    return weights


def truths(predicted, true):
    cases = true[np.argsort(predicted)]
    others = 1 - cases
    auc = cases @ (np.cumsum(others) - others / 2) / (cases.sum() * others.sum())
    slope = logistic(np.column_stack([np.ones(len(true)), logit(predicted)]), true)[1]
    return auc, slope, true.mean() / predicted.mean()


def one_table(random, count, spread):
    """For each metric, the share of new centres that its interval holds."""
    sizes = random.integers(100, 500, count)
    x, true = map(np.concatenate, zip(*(centre(random, n, spread) for n in sizes), strict=True))
    outcome, own = (random.random(len(x)) < true).astype(int), np.repeat(np.arange(count), sizes)
    risk = np.empty(len(x))
    for out in (own == number for number in range(count)):
        risk[out] = expit(x[out] @ logistic(x[~out], outcome[~out]))
    risks = np.column_stack([1 - risk, risk])[None]
    predictions = Predictions(outcome, risks, own[None], np.arange(len(x)), 1)
    names = tuple(map(str, range(count)))
    pooled = by_centre(predictions, Centres("centre", names, own), 0.5, unseen=True).pooled
    final = logistic(x, outcome)
    new = (centre(random, NEW_PATIENTS, spread) for _ in range(NEW_CENTRES))
    true_values = np.array([truths(expit(rows @ final), risks) for rows, risks in new])
    low, high = np.array([(pooled[m].prediction_low, pooled[m].prediction_high) for m in METRICS]).T
    held = ((low <= true_values) & (true_values <= high)).mean(axis=0)
    return np.where(np.isnan(low), np.nan, held)


def main(tables):
    print("| Centres differ | Centres | AUC | Slope | O/E |\n|---|--:|--:|--:|--:|")
    for name, spread in SPREADS.items():
        for count in (5, 10, 20):
            random = np.random.default_rng(count)
            held = np.nanmean([one_table(random, count, spread) for _ in range(tables)], axis=0)
            print(f"| {name} | {count} | " + " | ".join(f"{each:.0%}" for each in held) + " |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)

"""How often net benefit is called clearly better, for models whose true net benefit is known.

Run: python benchmarks/net_benefit.py [--tables N] [--seed N]
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import expit
from scipy.stats import norm
from sklearn.naive_bayes import GaussianNB

from clindesk.engine.checks.verdicts import net_benefit
from clindesk.engine.metrics.predictions import Predictions

SIZES, FOLDS, REPEATS, PREDICTORS = (100, 400, 1500), 5, 3, 5
Random = np.random.Generator
Curve = Callable[[np.ndarray], np.ndarray]  # from a standard normal score to a risk


def line(intercept: float, slope: float) -> Curve:
    return lambda score: expit(intercept + slope * score)


def breaking_even(truth: Curve) -> Curve:
    """Risks at each of which the patients flagged have just that risk: the net benefit is 0."""
    scores = np.linspace(6, -6, 2001)
    above = (truth(scores) * norm.pdf(scores)).cumsum() / norm.pdf(scores).cumsum()
    return lambda score: np.interp(score, scores[::-1], above[::-1])


def fixed(truth: Curve, given: Curve, random: Random, count: int) -> Predictions:
    score, rows = random.normal(size=count), np.arange(count)
    outcome, risk = (random.random(count) < truth(score)).astype(int), given(score)
    risks = np.stack([1 - risk, risk], axis=-1)[None]
    return Predictions(outcome, risks, rows[None] * 0, rows, positive=1, fixed=True)


def refitted(truth: Curve, random: Random, count: int) -> Predictions:
    """Naive Bayes on the score and on noise, cross-validated."""
    x, rows = random.normal(size=(count, PREDICTORS)), np.arange(count)
    outcome = (random.random(count) < truth(x[:, 0])).astype(int)
    folds = np.array([random.permutation(count) % FOLDS for _ in range(REPEATS)])
    risks = np.empty((REPEATS, count, 2))
    for repeat, fold in np.ndindex(REPEATS, FOLDS):
        test = folds[repeat] == fold
        risks[repeat, test] = GaussianNB().fit(x[~test], outcome[~test]).predict_proba(x[test])
    return Predictions(outcome, risks, folds, rows, positive=1)


NOISE = line(-1.4, 0)
TRUTHS = {
    "AUC 0.65": line(-1.4, 0.55),
    "AUC 0.75": line(-1.6, 1.05),
    "AUC 0.85": line(-2.1, 1.85),
    "AUC 0.80, 5% cases": line(-3.6, 1.3),
}
MODELS = {
    "Useless: noise, fixed": partial(fixed, NOISE, line(-1.4, 1)),
    "Useless: noise, cross-validated": partial(refitted, NOISE),
    **{
        f"Useless: breaks even, {n}": partial(fixed, t, breaking_even(t)) for n, t in TRUTHS.items()
    },
    **{f"Useful: fixed, {name}": partial(fixed, truth, truth) for name, truth in TRUTHS.items()},
    "Useful: cross-validated, AUC 0.75": partial(refitted, TRUTHS["AUC 0.75"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    for name, draw in MODELS.items():
        claims = (
            [bool(net_benefit(draw(random, count)).clear_range) for _ in range(options.tables)]
            for count in SIZES
        )
        print(f"| {name} |", " | ".join(f"{np.mean(one):.1%}" for one in claims), "|", flush=True)


if __name__ == "__main__":
    main()

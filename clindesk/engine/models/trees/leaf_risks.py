"""Turns the shares that a tree counted into risks: never certain, and right on average."""

import numpy as np

from clindesk.engine.models.classifier import Training

_MOST_STEPS, _SETTLED = 30, 1e-9


def shrunk(
    shares: np.ndarray, rows: np.ndarray, left: np.ndarray, right: np.ndarray, prior: float
) -> np.ndarray:
    """Nodes × classes: each node's shares, as if it had `prior` more rows like its parent."""
    risks, parents = shares.copy(), np.zeros(1, int)
    while len(parents := parents[left[parents] >= 0]):
        children, above = np.append(left[parents], right[parents]), np.tile(parents, 2)
        trust = (rows[children] / (rows[children] + prior))[:, None]
        risks[children] = trust * shares[children] + (1 - trust) * risks[above]
        parents = children
    return risks


def is_censored(training: Training) -> bool:
    """Whether the first vector's weights are for modelled censoring, and for nothing else."""
    follow_up, weights = training.follow_up, training.weights
    if follow_up is None or weights is None or follow_up.covariates is None:
        return False
    return np.allclose(weights[0] / weights[0].mean(), follow_up.weights[0])


def odds_factors(training: Training, risks: np.ndarray) -> np.ndarray:
    """Classes: what to multiply the training rows' risks by, for their mean to be what happened.

    Under censoring the mean is over every row. A small leaf undoes its rows' weights, and the
    rows of known class hold too many cases.
    """
    weights = np.ones(len(risks)) if training.weights is None else training.weights[0]
    wanted = np.bincount(training.outcomes[0], weights, training.classes) / weights.sum()
    weights = np.ones(len(risks)) if is_censored(training) else weights
    weights, factors = weights / weights.sum(), np.ones(training.classes)
    for _ in range(_MOST_STEPS):
        moved = rescaled(risks, factors)
        gap = wanted - weights @ moved
        if abs(gap).max() < _SETTLED:
            break
        # Newton's step for each class alone, halved since they all move at once.
        step = gap / np.maximum(weights @ (moved * (1 - moved)), 1e-9) / 2
        factors *= np.exp(step.clip(-0.5, 0.5))
    return factors


def rescaled(risks: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Rows × classes, with each class's odds multiplied by its factor."""
    return np.asarray(risks * factors / (risks @ factors)[:, None])

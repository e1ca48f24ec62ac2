"""Offsets to the classes' log odds, which undo class weights or case-control sampling."""

from dataclasses import replace

import numpy as np

from clindesk.engine.fitting.adjustment import offset_risks
from clindesk.engine.fitting.model import Model

_MOST_STEPS, _SETTLED = 15, 1e-9  # a step moves the log odds by at most 1


def matching_offsets(
    risks: np.ndarray, classes: np.ndarray, weights: np.ndarray | None
) -> np.ndarray:
    """Classes: the intercepts of most likelihood, at which each mean risk is its class's share."""
    count = risks.shape[1]
    parts = np.ones(len(classes)) if weights is None else weights
    parts = parts / parts.sum()
    shares, offsets = np.bincount(classes, parts, count), np.zeros(count)
    for _ in range(_MOST_STEPS):
        moved = offset_risks(risks, offsets)
        mean = parts @ moved
        information = np.diag(mean + 1e-9) - (moved.T * parts) @ moved
        step = np.linalg.solve(information, shares - mean)
        step -= step.mean()
        offsets += step / max(1, abs(step).max())
        if abs(step).max() < _SETTLED:
            break
    return offsets


def with_offsets(model: Model, offsets: np.ndarray) -> Model:
    """The model with those added to its log odds: a regression's, in its equation's constant."""
    if not (model.has_equation and model.arrays and len(model.learnt) == len(offsets)):
        return replace(model, offsets=offsets + (0 if model.offsets is None else model.offsets))
    added = np.diff(offsets) if len(model.arrays["intercept"]) == 1 else offsets
    return replace(model, arrays={**model.arrays, "intercept": model.arrays["intercept"] + added})

"""Hyper-parameters and arithmetic that several classifiers share."""

from typing import Any

import numpy as np

from clindesk.engine.classifiers.base import (
    Arrays,
    Parameter,
)
from clindesk.text import mark

C = Parameter(
    "C",
    mark("Flexibility (C)"),
    mark("Higher values follow the training patients more closely. Lower ones are more cautious."),
    1.0,
    "number",
    low=1e-6,
    high=1e6,
    log=True,
)


def penalty(default: float, high: float) -> Parameter:
    return Parameter(
        "alpha",
        mark("Penalty (alpha)"),
        mark("Higher values keep the weights small, which guards against overfitting."),
        default,
        "number",
        low=1e-8,
        high=high,
        log=True,
    )


def passes(default: int) -> Parameter:
    return Parameter(
        "max_iter",
        mark("Most passes (epochs)"),
        mark("Training stops after this many passes over the patients, or once it stops gaining."),
        default,
        "integer",
        low=1,
        high=10_000,
        log=True,
    )


def convergence(fitted: Any) -> Arrays:
    return {"converged": np.array(np.max(fitted.n_iter_) < fitted.max_iter)}


def linear_arrays(fitted: Any) -> Arrays:
    return {"coef": fitted.coef_, "intercept": fitted.intercept_, **convergence(fitted)}


def linear_values(arrays: Arrays, x: np.ndarray) -> np.ndarray:
    return x @ arrays["coef"].T + arrays["intercept"]


def decisions(values: np.ndarray) -> np.ndarray:
    """One column for each class, where a model of two classes gives only the second's."""
    return np.concatenate([-values, values], axis=-1) if values.shape[-1] == 1 else values


def risks(logits: np.ndarray) -> np.ndarray:
    """Softmax over the last axis. A single column is the log odds of the second of two classes."""
    if logits.shape[-1] == 1:
        return 1 / (1 + np.exp(np.minimum(-decisions(logits), 700)))
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)

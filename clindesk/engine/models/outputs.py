"""Hyper-parameters and arithmetic that several classifiers share."""

from typing import Any

import numpy as np

from clindesk.engine.models.classifier import Arrays
from clindesk.engine.models.links import Logit, Softmax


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
    return (Logit() if logits.shape[-1] == 1 else Softmax()).risks(logits)

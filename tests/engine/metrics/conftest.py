import numpy as np
import pytest

from clindesk.engine.metrics.predictions import Predictions


def _binary(outcome, risk, *, folds=None, patients=None, **options):
    risk = np.atleast_2d(np.asarray(risk, dtype=float))
    return Predictions(
        np.asarray(outcome, dtype=int),
        np.stack([1 - risk, risk], axis=-1),
        np.zeros(risk.shape, dtype=int) if folds is None else np.atleast_2d(folds),
        np.arange(risk.shape[1]) if patients is None else np.asarray(patients),
        positive=1,
        **options,
    )


def _simulated(rows=120, classes=2, repeats=1, seed=0, ties=False, signal=1.0, **options):
    random = np.random.RandomState(seed)
    outcome = random.permutation(rows) % (classes + 1) % classes
    scores = random.randn(rows, classes) + signal * np.eye(classes)[outcome]
    scores = scores + 0.3 * random.randn(repeats, rows, classes)
    odds = np.exp(scores.round() if ties else scores)
    return Predictions(
        outcome,
        odds / odds.sum(-1, keepdims=True),
        np.array([random.permutation(rows) % 7 for _ in range(repeats)]),
        np.arange(rows),
        **{"positive": 1, **options},
    )


@pytest.fixture(scope="session")
def binary():
    """Makes two-class predictions from outcomes and the risks of class 1."""
    return _binary


@pytest.fixture(scope="session")
def simulated():
    """Makes random predictions in seven folds of unequal size."""
    return _simulated

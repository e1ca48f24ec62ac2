import numpy as np
import pytest

from clindesk.engine.models.classifier import Training


def _balanced(outcome, classes):
    return (len(outcome) / (classes * np.bincount(outcome)))[outcome]


def _make(seed=0, rows=120, features=6, classes=2, weighted=False, quirk=None, vectors=1):
    """Training rows, whose later outcome vectors are shuffles of the first, and new rows."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows + 40, features))
    x[:, 1::3] = x[:, 1::3] > 0.4
    if quirk == "repeated rows":
        x = np.sign(x.round())
    elif quirk == "idle columns":
        x[:, -1], x[:, -2] = x[:, 0], 1.0
    signal = x[:rows] @ random.normal(size=features) / np.sqrt(features)
    if quirk != "separable":
        signal += 0.6 * random.normal(size=rows)
    outcome = ((signal.argsort().argsort() / rows) ** 1.5 * classes).astype(int)
    outcomes = np.array([outcome, *(random.permutation(outcome) for _ in range(vectors - 1))])
    weights = np.array([_balanced(each, classes) for each in outcomes]) if weighted else None
    return Training(x[:rows], outcomes, classes, seed, weights), x[rows:]


def _reference(classifier, training, settings, x, **overrides):
    """scikit-learn's fitted estimator, and its scores in the shape of ours."""
    estimator = classifier.estimator(settings, training.seed).set_params(**overrides)
    weights = {} if training.weights is None else {"sample_weight": training.weights[0]}
    estimator.fit(training.x, training.outcomes[0], **weights)
    if classifier.traits.gives_risks:
        return estimator, estimator.predict_proba(x)
    values = estimator.decision_function(x)
    return estimator, np.column_stack([-values, values]) if values.ndim == 1 else values


@pytest.fixture(scope="session")
def make():
    return _make


@pytest.fixture(scope="session")
def reference():
    return _reference

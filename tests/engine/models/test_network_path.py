"""The compiled network draws scikit-learn's random numbers, so it must follow the same course."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from clindesk.engine.models.classifier import Training
from clindesk.engine.models.registry import CLASSIFIERS

MLP = CLASSIFIERS["mlp"]


@pytest.mark.parametrize(
    ("table", "changes"),
    [
        ({}, {}),
        ({"rows": 450, "weighted": True}, {"alpha": 10.0}),
        ({"rows": 201, "classes": 4, "weighted": True}, {"hidden_layer_sizes": 5}),
        ({"quirk": "separable"}, {"alpha": 1e-8}),
        ({"quirk": "idle columns"}, {"hidden_layer_sizes": 1}),
        ({"rows": 30, "features": 80, "classes": 3}, {"learning_rate_init": 0.003}),
    ],
)
def test_a_network_is_well_within_seed_to_seed_spread(table, changes, make, reference):
    training, x = make(**table)
    settings = MLP.defaults() | changes
    batches = {"batch_size": 101} if len(training.x) == 201 else {}
    fitted, expected = reference(MLP, training, settings, x, **batches)
    _, other_seed = reference(MLP, replace(training, seed=1), settings, x, **batches)
    arrays = MLP.fit(training, settings)
    np.testing.assert_allclose(arrays["loss"][:10], fitted.loss_curve_[:10], rtol=1e-4)
    assert len(arrays["loss"]) == pytest.approx(fitted.n_iter_, rel=0.1)
    assert np.abs(MLP.score(arrays, x) - expected).mean() < np.abs(other_seed - expected).mean() / 4


@pytest.mark.parametrize("rows", [201, 403, 1002])
def test_a_few_rows_beyond_a_full_batch_do_not_flatten_the_risks(rows):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows + 2000, 10))
    truth = expit(x[:, :3].sum(axis=1) - 1)
    outcomes = (random.random(len(x)) < truth).astype(int)[None, :rows]
    arrays = MLP.fit(Training(x[:rows], outcomes, 2, 0, None), MLP.defaults())
    assert np.abs(MLP.score(arrays, x[rows:])[:, 1] - truth[rows:]).mean() < 0.1

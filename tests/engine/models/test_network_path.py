"""The compiled network draws scikit-learn's random numbers, so it must follow the same course."""

from dataclasses import replace

import numpy as np
import pytest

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
    fitted, expected = reference(MLP, training, settings, x)
    _, other_seed = reference(MLP, replace(training, seed=1), settings, x)
    arrays = MLP.fit(training, settings)
    np.testing.assert_allclose(arrays["loss"][:10], fitted.loss_curve_[:10], rtol=1e-4)
    assert len(arrays["loss"]) == pytest.approx(fitted.n_iter_, rel=0.1)
    assert np.abs(MLP.score(arrays, x) - expected).mean() < np.abs(other_seed - expected).mean() / 4

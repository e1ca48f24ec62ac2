"""The compiled tree builder against scikit-learn's."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.models.trees import fast_path

TREE, FOREST = CLASSIFIERS["tree"], CLASSIFIERS["forest"]


def check_node(arrays, node, training, rows, settings, depth=0):
    """Each node must do as well as scikit-learn's best single split of its rows, ties or not."""
    x, outcome = training.x[rows], training.outcomes[0, rows]
    weights = None if training.weights is None else training.weights[0, rows]
    stump = DecisionTreeClassifier(**settings | {"max_depth": 1}).fit(x, outcome, weights).tree_
    mass = np.bincount(outcome, weights, training.classes)
    assert arrays["rows"][node] == len(rows)
    assert arrays["impurity"][node] == pytest.approx(stump.impurity[0], abs=1e-12)
    np.testing.assert_allclose(arrays["shares"][node], mass / mass.sum())
    is_leaf = stump.node_count == 1 or depth == settings["max_depth"] or len(set(outcome)) == 1
    assert (arrays["left"][node] == -1) == is_leaf
    if not is_leaf:
        left = x[:, arrays["feature"][node]].astype(np.float32) <= arrays["threshold"][node]
        remaining = sum(
            check_node(arrays, arrays[side][node], training, rows[chosen], settings, depth + 1)
            for side, chosen in (("left", left), ("right", ~left))
        )
        assert remaining == pytest.approx(stump.impurity[1:] @ stump.weighted_n_node_samples[1:])
    return mass.sum() * arrays["impurity"][node]


@given(
    seed=st.integers(0, 10_000),
    shape=st.sampled_from([(100, 6), (12, 4), (30, 80)]),
    classes=st.sampled_from([2, 4]),
    weighted=st.booleans(),
    quirk=st.sampled_from([None, "separable", "idle columns", "repeated rows"]),
    settings=st.fixed_dictionaries(
        {
            "criterion": st.sampled_from(["gini", "entropy"]),
            "max_depth": st.sampled_from([1, 4, None]),
            "min_samples_leaf": st.sampled_from([1, 5, 20]),
            "min_samples_split": st.sampled_from([2, 25]),
        }
    ),
)
def test_every_split_is_a_best_one(seed, shape, classes, weighted, quirk, settings, make):
    training, _ = make(seed, *shape, classes, weighted, quirk)
    check_node(TREE.fit(training, settings), 0, training, np.arange(shape[0]), settings)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_without_ties_it_is_the_same_tree(criterion, make, reference):
    training, x = make(rows=9000, classes=3)  # over 4,096 ranks, so both levels of bits are used
    settings = TREE.defaults() | {"criterion": criterion, "max_depth": 5, "min_samples_leaf": 40}
    settings["prior"] = 0
    fitted, expected = reference(TREE, training, settings, x)
    arrays = TREE.fit(training, settings)
    assert sorted(arrays["threshold"]) == sorted(TREE.extract(fitted)["threshold"])
    np.testing.assert_allclose(TREE.score(arrays, x), expected)


@pytest.mark.parametrize("classes", [2, 3])
def test_no_leaf_is_certain_and_the_mean_risk_is_what_happened(classes, make):
    training, x = make(rows=400, classes=classes)
    counted, arrays = (TREE.fit(training, TREE.defaults() | more) for more in ({"prior": 0}, {}))
    assert counted["shares"].min() == 0
    assert 0 < arrays["shares"].min() < arrays["shares"].max() < 0.995
    mean = TREE.score(arrays, training.x).mean(axis=0)
    assert mean == pytest.approx(np.bincount(training.outcomes[0]) / 400, abs=1e-4)
    batched = TREE.score_many(training, [TREE.defaults()], x)[0, 0]
    np.testing.assert_allclose(batched, TREE.score(arrays, x))


@pytest.mark.parametrize(
    ("table", "changes"),
    [
        ({}, {}),
        ({"classes": 3, "weighted": True}, {"min_samples_leaf": 1, "criterion": "entropy"}),
        ({"quirk": "repeated rows", "weighted": True}, {"max_features": 1}),
        ({"quirk": "idle columns"}, {"max_features": None, "max_depth": 3}),
        ({"quirk": "separable", "rows": 30, "features": 80}, {"max_features": "log2"}),
    ],
)
def test_a_forest_is_within_seed_to_seed_spread(table, changes, make, reference):
    training, x = make(**table)
    settings = FOREST.defaults() | changes | {"n_estimators": 300}
    fitted, expected = reference(FOREST, training, settings, x)
    arrays = FOREST.fit(training, settings | {"n_estimators": 2000})
    each = [(tree.predict_proba(x), tree.feature_importances_) for tree in fitted.estimators_]
    risks, importances = (np.array(part) for part in zip(*each, strict=True))
    for ours, theirs, by_tree in (
        (FOREST.score(arrays, x), expected, risks),
        (arrays["importance"], fitted.feature_importances_, importances),
    ):
        standard_error = np.sqrt(by_tree.var(axis=0).mean() * (1 / 300 + 1 / 2000))
        assert np.sqrt(((ours - theirs) ** 2).mean()) < 2 * standard_error
    leaves = [tree.get_n_leaves() for tree in fitted.estimators_]
    assert (arrays["left"] == -1).sum() / 2000 == pytest.approx(np.mean(leaves), rel=0.04)


def test_a_forest_depends_on_its_seed_and_not_on_how_it_is_batched(make, monkeypatch):
    training, x = make()

    def risks(seed):
        return FOREST.score(FOREST.fit(replace(training, seed=seed), FOREST.defaults()), x)

    whole = risks(0)
    monkeypatch.setattr(fast_path, "_ROWS_AT_ONCE", 1000)
    np.testing.assert_array_equal(risks(0), whole)
    assert np.abs(risks(1) - whole).max() > 0.01


def test_out_of_bag_risks_match_scikit_learn(make, reference):
    training, x = make()
    settings = FOREST.defaults() | {"n_estimators": 400}
    fitted, _ = reference(FOREST, training, settings, x, oob_score=True)
    first, many = FOREST.out_of_bag(training, settings, [1, 1000])
    assert np.isnan(first[:, 0]).mean() == pytest.approx(1 - 1 / np.e, abs=0.1)
    assert np.abs(many - fitted.oob_decision_function_).mean() < 0.025


@pytest.mark.parametrize("weighted", [False, True])
def test_patients_are_bagged_whole(weighted, make):
    """Outcomes are noise, so only a patient's own other visits could give them away."""
    training, _ = make(rows=100, weighted=weighted, vectors=2)
    noise, patients = training.only(1), np.arange(100).repeat(5)
    weights = noise.weights[:, patients] if weighted else None
    visits = replace(
        noise, x=noise.x[patients], outcomes=noise.outcomes[:, patients], weights=weights
    )
    settings = FOREST.defaults() | {"min_samples_leaf": 1}
    by_row = FOREST.out_of_bag(visits, settings, [100])[0]
    first, by_patient = FOREST.out_of_bag(replace(visits, patients=patients), settings, [1, 100])
    assert set(np.isnan(first[:, 0]).reshape(100, 5).sum(axis=1)) == {0, 5}
    assert (by_row.argmax(axis=1) == visits.outcomes[0]).mean() > 0.95
    assert (by_patient.argmax(axis=1) == visits.outcomes[0]).mean() < 0.7


@pytest.mark.parametrize("rows", [60, 9000])
def test_packed_tallies_grow_the_same_tree(rows, make):
    """Halved weights are not whole, so they take the general route, and change no purity's rank."""
    training, _ = make(rows=rows)
    halved = replace(training, weights=np.full((1, rows), 0.5))
    settings = TREE.defaults() | {"max_depth": None}
    np.testing.assert_equal(TREE.fit(training, settings), TREE.fit(halved, settings))

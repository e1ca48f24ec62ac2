import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from clindesk.engine.models.registry import CLASSIFIERS

every = pytest.mark.parametrize("classifier", CLASSIFIERS.values(), ids=CLASSIFIERS)
shapes = pytest.mark.parametrize(("classes", "weighted"), list(product([2, 4], [False, True])))


def quick(classifier):
    settings = classifier.defaults()
    return settings | {"n_estimators": 10} if "n_estimators" in settings else settings


def test_the_registry_runs_from_simplest_to_most_complex():
    assert [each.rank for each in CLASSIFIERS.values()] == list(range(len(CLASSIFIERS)))
    assert next(iter(CLASSIFIERS)) == "logistic"


@every
@shapes
def test_arrays_score_as_scikit_learn_does(classifier, classes, weighted, make, reference):
    training, x = make(classes=classes, weighted=weighted)
    fitted, expected = reference(classifier, training, quick(classifier), x)
    arrays = classifier.extract(fitted)
    np.testing.assert_allclose(classifier.score(arrays, x), expected, atol=1e-9)
    np.testing.assert_allclose(classifier.score(arrays, x[:1]), expected[:1], atol=1e-9)

    ours = classifier.fit(training, quick(classifier))
    assert {name: each.ndim for name, each in ours.items()} == {
        name: each.ndim for name, each in arrays.items()
    }
    assert all(each.dtype.kind in "bif" and np.isfinite(each).all() for each in ours.values())


@every
@shapes
def test_a_batch_scores_as_its_single_fits_do(classifier, classes, weighted, make):
    training, x = make(classes=classes, weighted=weighted, vectors=3)
    space = classifier.space(x.shape[1])
    candidates = [
        quick(classifier) | {name: values[end] for name, values in space.items()} for end in (-1, 0)
    ]
    singles = [
        [classifier.score(classifier.fit(training.only(vector), each), x) for vector in range(3)]
        for each in candidates
    ]
    np.testing.assert_allclose(classifier.score_many(training, candidates, x), singles, atol=2e-4)


@every
@pytest.mark.parametrize("features", [1, 25, 2000])
def test_defaults_spaces_and_curves_are_within_the_limits(classifier, features):
    defaults = {name: (value,) for name, value in classifier.defaults().items()}
    parameters = {parameter.name: parameter for parameter in classifier.parameters}
    for space in (defaults, classifier.space(features), classifier.complexity(features)):
        for name, values in space.items():
            limits = parameters[name]
            assert all(each in limits.named or limits.low <= each <= limits.high for each in values)


@every
def test_a_damaged_model_raises(classifier, make):
    training, x = make()
    arrays = classifier.fit(training, quick(classifier))
    for name in set(arrays) & {"left", "right", "feature", "roots"}:
        wrong = [np.full_like(arrays[name], value) for value in (10**6, -5)] + [arrays[name][:0]]
        if name in ("left", "right"):
            wrong.append(np.zeros_like(arrays[name]))
        for damaged, rows in product(wrong, (x, x[:1])):
            with pytest.raises(ValueError, match="tree"):
                classifier.score({**arrays, name: damaged}, rows)
    with pytest.raises(ValueError):
        classifier.score(arrays, x[:, :0])


@pytest.mark.parametrize("key", ["mlp", "perceptron"])
def test_non_convergence_is_recorded_in_silence(key, make, capfd):
    classifier, (training, _) = CLASSIFIERS[key], make()
    assert classifier.fit(training, classifier.defaults())["converged"]
    assert not classifier.fit(training, classifier.defaults() | {"max_iter": 2})["converged"]
    assert capfd.readouterr() == ("", "")


def test_one_patient_is_scored_with_numpy_alone(make, tmp_path):
    training, _ = make()
    for key, classifier in CLASSIFIERS.items():
        np.savez(tmp_path / key, **classifier.fit(training, quick(classifier)))
    script = """
import sys, numpy as np
from clindesk.engine.models.registry import CLASSIFIERS
for key, classifier in CLASSIFIERS.items():
    assert classifier.score(np.load(f"{sys.argv[1]}/{key}.npz"), np.ones((1, 6))).shape == (1, 2)
assert not {"sklearn", "scipy", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)

import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from sklearn.linear_model import SGDClassifier
from sklearn.utils.validation import has_fit_parameter

from clindesk.engine.models.classifier import Training
from clindesk.engine.models.linear.logistic import Logistic
from clindesk.engine.models.parameters import Parameter
from clindesk.engine.models.registry import CLASSIFIERS
from tests.engine.making import PLAIN, YES_NO_CLASSIFIERS

every = pytest.mark.parametrize("classifier", YES_NO_CLASSIFIERS.values(), ids=YES_NO_CLASSIFIERS)
shapes = pytest.mark.parametrize(("classes", "weighted"), list(product([2, 4], [False, True])))


def quick(classifier):
    settings = classifier.defaults()
    settings |= PLAIN if classifier.traits.tunes_itself else {}
    return settings | {"n_estimators": 10} if "n_estimators" in settings else settings


def test_the_simplest_comes_first_and_no_two_share_a_colour():
    colours = [each.colour for each in YES_NO_CLASSIFIERS.values() if each.colour is not None]
    assert len(set(colours)) == len(colours)
    assert list(CLASSIFIERS)[:4] == ["points", "short", "cox", "logistic"]


@every
def test_its_traits_are_true(classifier, make):
    (training, x), traits = make(), classifier.traits
    estimator = classifier.estimator(quick(classifier), 0)
    assert traits.takes_weights == has_fit_parameter(estimator, "sample_weight")
    arrays = classifier.fit(training, quick(classifier))
    own = {row.tobytes() for row in training.x}
    tables = [each for each in arrays.values() if each.shape[1:] == x.shape[1:]]
    assert traits.keeps_rows == any(row.tobytes() in own for each in tables for row in each)
    assert traits.keeps_rows == ("support" in arrays)
    scores = classifier.score(arrays, x)
    assert traits.gives_risks == bool(np.allclose(scores.sum(axis=1), 1) and scores.min() >= 0)
    if traits.has_equation:
        logits = x @ arrays["coef"][0] + arrays["intercept"][0]
        np.testing.assert_allclose(scores[:, 1], 1 / (1 + np.exp(-logits)))


def test_a_fast_path_serves_only_the_estimator_and_settings_that_it_declares(make, reference):
    class Sparse(Logistic):
        def estimator(self, settings, seed):
            return SGDClassifier("log_loss", penalty="l1", alpha=0.2, random_state=seed)

    class WithoutIntercept(Logistic):
        parameters = (*Logistic.parameters, Parameter("fit_intercept", "", "", 0, "integer"))
        fast_path = Logistic.fast_path

        def estimator(self, settings, seed):
            return super().estimator(settings, seed).set_params(fit_intercept=False)

    training, x = make()
    ridge = Logistic().score_many(training, [{"C": 1.0}], x)[0, 0]
    for other in (Sparse(), WithoutIntercept()):
        scores = other.score_many(training, [PLAIN], x)[0, 0]
        np.testing.assert_allclose(scores, reference(other, training, PLAIN, x)[1])
        assert np.abs(scores - ridge).max() > 0.01


def test_tied_neighbours_share_the_last_place_whatever_the_order_of_the_rows():
    x, outcome = np.repeat([[0.0], [1.0]], 10, axis=0), np.repeat([0, 1, 0, 1], [8, 2, 4, 6])
    knn, training = CLASSIFIERS["knn"], Training(x, outcome[None], 2, 0)
    risks = knn.score_many(training, [{"n_neighbors": k} for k in (3, 15, 99)], x[:1])
    np.testing.assert_allclose(risks[:, 0, 0, 1], [0.2, (2 + 5 * 0.6) / 15, 0.4])


@every
@shapes
def test_arrays_score_as_scikit_learn_does(classifier, classes, weighted, make, reference):
    training, x = make(classes=classes, weighted=weighted and classifier.traits.takes_weights)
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
    training, x = make(
        classes=classes, weighted=weighted and classifier.traits.takes_weights, vectors=3
    )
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
    for key, classifier in YES_NO_CLASSIFIERS.items():
        np.savez(tmp_path / key, **classifier.fit(training, quick(classifier)))
    script = """
import sys, numpy as np
from clindesk.engine.models.registry import CLASSIFIERS
for key in sys.argv[2:]:
    classifier = CLASSIFIERS[key]
    assert classifier.score(np.load(f"{sys.argv[1]}/{key}.npz"), np.ones((1, 6))).shape == (1, 2)
assert not {"sklearn", "scipy", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path, *YES_NO_CLASSIFIERS], check=True)

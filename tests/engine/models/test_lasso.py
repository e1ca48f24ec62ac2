import json
from dataclasses import replace

import numpy as np
import pytest

from clindesk.engine.equation import equation
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import ClassifierSpec
from tests.engine.making import heart, plan_of, table_of


def test_the_coefficients_equal_glmnets(real_tables, reference_values):
    from_r = json.loads((reference_values / "clinical/clinical.json").read_text())["heart"]
    table = table_of(heart(real_tables))
    levels = from_r["reference_levels"]
    columns = tuple(replace(c, reference=levels.get(c.name, c.reference)) for c in table.columns)
    fitter = set_up(replace(table, columns=columns), plan_of(table, "elastic-net"))
    whole = fitter.splits.whole()
    for fit in from_r["penalised"]["fits"]:
        settings = {"lambda": fit["lambda"], "l1_ratio": fit["alpha"], "select": None, "pca": None}
        model, _ = fitter.fit("elastic-net", settings, whole.train, whole.test)
        solved = equation(model)
        names = ("".join(t.describe(model.predictors[t.predictor])) for t in solved.terms)
        ours = dict(zip(names, solved.weights.flat, strict=True)) | {
            "(Intercept)": solved.constant[0]
        }
        terms = from_r["penalised"]["terms"]
        assert [ours.get(term, 0) for term in terms] == pytest.approx(fit["coef"], abs=1e-6)
        assert model.weighted.sum() == fit["nonzero"]


@pytest.mark.parametrize("key", ["lasso", "elastic-net"])
@pytest.mark.parametrize(("classes", "weighted"), [(2, False), (2, True), (4, True)])
def test_the_fast_path_scores_as_scikit_learn_does(key, classes, weighted, make, reference):
    classifier, (training, x) = CLASSIFIERS[key], make(classes=classes, weighted=weighted)
    arrays = classifier.fit(training, classifier.defaults())
    expected = reference(classifier, training, classifier.defaults(), x)[1]
    assert arrays["converged"]
    np.testing.assert_allclose(classifier.score(arrays, x), expected, atol=1e-6)


def few_that_matter():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 30))
    ill = 1.5 * x[:, 0] - 1.5 * x[:, 1] > random.logistic(size=200)
    return table_of({**{f"x{at}": x[:, at] for at in range(30)}, "outcome": ill * 1})


def test_it_is_tuned_with_no_search_and_keeps_what_matters_in_every_fold(job):
    table = few_that_matter()
    evaluation = run(table, plan_of(table, "lasso"), job).evaluations["lasso"]
    assert len(evaluation.candidates) > 1
    assert evaluation.kept.shape == (4, 30)
    assert evaluation.kept[:, :2].all()
    assert evaluation.kept[:, 2:].mean() < 0.35
    assert {0, 1} <= set(evaluation.final.used) < set(range(30))


def test_a_penalty_that_is_fixed_is_not_tuned(job):
    table = few_that_matter()
    result = run(table, plan_of(table, ClassifierSpec("lasso", {"lambda": 0.1})), job)
    assert [each["lambda"] for each in result.evaluations["lasso"].candidates] == [0.1]
    assert result.evaluations["lasso"].final.used == (0, 1)

import itertools
import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from clindesk.engine.analyses.registry import add_diagnostic
from clindesk.engine.data.background import background_of
from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.missing import MISSING_RULES
from clindesk.engine.fitting.adjustment import Adjustment
from clindesk.engine.fitting.evaluation import evaluate_fit
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.diagnostics import diagnostics_of
from clindesk.engine.results.shapley.explainer import Explainer, RiskEffects
from clindesk.engine.results.shapley.games import Blends, game_of
from clindesk.engine.results.shapley.summary import Explanation, summarise_effects
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import ClassifierSpec, Options
from clindesk.report.sections.model.explanation import run_explanation_json
from clindesk.store.files import save_model
from clindesk.study.study import shared_model
from tests.engine import making
from tests.engine.applying import clinic


def final_model(frame, key, timed=None, roles=None, **plan):
    table = making.table_of(frame)
    spec = ClassifierSpec(key, {"n_estimators": 8} if key in ("forest", "boosting") else {}, {})
    if timed is None:
        plan = making.plan_of(table, spec, **plan)
    else:
        plan = making.timed_plan(table, spec, competing=timed, **plan)
    fitter = set_up(table, making.with_roles(plan, **roles or {}))
    return evaluate_fit(fitter, key, fitter.splits.count, False).final, fitter.dataset


def by_definition(model, row, of):
    """Every subset of every predictor, scored by the model itself."""
    count, background = len(row), model.background
    subsets = list(itertools.product([False, True], repeat=count))
    blends = np.where(np.array(subsets)[:, None], row, background.x)
    risks = model.risks(blends.reshape(-1, count))[:, of].reshape(len(subsets), -1)
    worth = dict(zip(subsets, risks @ background.weights, strict=True))
    effects = np.zeros(count)
    for subset, at in itertools.product(subsets, range(count)):
        if not subset[at]:
            gain = worth[(*subset[:at], True, *subset[at + 1 :])] - worth[subset]
            effects[at] += gain / count / math.comb(count - 1, sum(subset))
    return effects


def assert_as_defined(model, x, tolerance=1e-9):
    of = len(model.classes) - 1
    found = Explainer(model, model.background).explain(x, of)
    effects = np.zeros(x.shape)
    effects[:, found.columns] = found.effects
    np.testing.assert_allclose(effects, [by_definition(model, r, of) for r in x], atol=tolerance)
    totals = found.baseline + found.effects.sum(axis=1)
    np.testing.assert_allclose(totals, model.risks(x)[:, of], atol=1e-9)
    assert abs(effects).max() > 0.01
    return found


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("key", [*making.YES_NO_CLASSIFIERS, "short"])
def test_every_classifier_gets_the_values_of_the_definition(key, classes):
    model, dataset = final_model(making.patients(90, classes), key)
    x = dataset.x[:4].copy()
    x[0, 1], x[1, 3] = np.nan, -1  # an empty cell, and an unseen category
    assert_as_defined(model, x)


@pytest.mark.parametrize("key", ["logistic", "forest", "svm-rbf"])
@pytest.mark.parametrize("step", ["pca", "select", "recalibrated", *MISSING_RULES])
def test_whatever_comes_before_or_after_the_classifier(key, step):
    options = Options(**{step: 2}) if step in ("pca", "select") else Options()
    roles = {"missing": MISSING_RULES[step]} if step in MISSING_RULES else {}
    model, dataset = final_model(making.patients(90), key, roles=roles, options=options)
    if step == "recalibrated":
        model = replace(model, adjustment=Adjustment(-1, 0.7, 0.01))
    x = dataset.x[:3].copy()
    x[0, 1] = np.nan
    found = assert_as_defined(model, x)
    assert len(found.columns) == (2 if step == "select" else 4)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("key", ["tree", "forest"])
@pytest.mark.parametrize("rows", [1, 3])
def test_trees_with_class_weights(key, classes, rows):
    model, dataset = final_model(making.patients(90, classes), key, options=Options(balance=True))
    assert_as_defined(model, dataset.x[:rows])


def test_a_weighted_forests_orderings_are_those_of_scoring_every_blend():
    frame = making.patients(90)
    noise = np.random.default_rng(0).normal(size=(10, len(frame)))
    frame = frame.assign(**{f"lab{at}": own for at, own in enumerate(noise)})
    model, dataset = final_model(frame, "forest", options=Options(balance=True))
    game = game_of(model, model.background)
    plain = Blends(model, model.background, game.players)
    plain._coalitions = game._coalitions
    assert game.orderings
    assert game.effects(dataset.x[:2], 1) == pytest.approx(
        plain.effects(dataset.x[:2], 1), abs=1e-9
    )


def test_an_interaction_is_shared_by_its_two_predictors():
    roles = {"interactions": (("age", "ward"),)}
    model, dataset = final_model(making.patients(200), "logistic", roles=roles)
    assert_as_defined(model, dataset.x[:3])


@pytest.mark.parametrize(
    ("key", "competing"), [("cox", ()), ("cox", ("death",)), ("forest", ()), ("points", ())]
)
def test_with_follow_up(key, competing):
    frame = making.followed(competing=0.1 * len(competing))
    model, dataset = final_model(frame, key, timed=competing)
    assert_as_defined(model, dataset.x[:3])


@pytest.mark.parametrize("key", ["logistic", "svm-rbf", "boosting", "forest"])
def test_sampled_values_are_close_and_do_not_depend_on_the_other_rows(key):
    frame = making.patients(150)
    for at, noise in enumerate(np.random.default_rng(1).normal(size=(7, 150))):
        frame[f"lab{at}"] = (noise + 0.8 * (frame["outcome"] == "yes")).round(3)
    model, dataset = final_model(frame, key)
    found = assert_as_defined(model, dataset.x[:1], tolerance=0.005)
    assert found.orderings or key in ("forest", "boosting")
    among_others = Explainer(model, model.background).explain(dataset.x[69::-1], 1)
    np.testing.assert_allclose(among_others.effects[-1], found.effects[0], atol=1e-12)


def test_the_background_has_the_mean_risk_and_no_patient():
    random = np.random.default_rng(0)
    x = np.repeat(random.normal(size=(60, 3)), 4, axis=0)
    x[:4, 0], x[:, 2] = 1000, np.arange(240) < 16  # an outlier, and a category of four patients
    predictors = [Predictor("a"), Predictor("b"), Predictor("c", ("usual", "rare"))]

    def risks(rows):
        risk = 1 / (1 + np.exp(1 - rows[:, 1] * np.tanh(rows[:, 0]) - rows[:, 1]))
        return np.column_stack([1 - risk, risk])

    found = background_of(x, np.arange(240) // 4, predictors, risks)
    assert found.weights @ risks(found.x) == pytest.approx(risks(x).mean(axis=0), abs=1e-3)
    assert not np.isin(found.x[:, :2], x).any() and not found.x[:, 2].any()
    assert found.x[:, 0].max() == pytest.approx(np.sort(x[::4, 0])[-5:].mean())


def test_no_bin_holds_fewer_than_five_patients():
    model, dataset = final_model(making.patients(90), "logistic")
    x, effects = np.repeat(dataset.x, 5, axis=0), np.zeros((450, 1))
    effects[:5] = 0.5  # one patient's five rows
    found = RiskEffects(np.array([0]), 0.3, effects, 0)
    (profile,) = summarise_effects(model, found, x, np.arange(450) // 5).profiles
    outermost = profile.density[:, -1].max()
    assert 0 < outermost < 5 / 450 and profile.density.sum() == pytest.approx(1)
    assert all(
        ((x[::5, 0] >= low) & (x[::5, 0] <= high)).sum() >= 10 for low, high in profile.stretches
    )


def test_a_run_finds_the_true_predictors_and_their_directions(job):
    random = np.random.default_rng(0)
    up, down, both, noise = random.normal(size=(4, 600)).round(3)
    ill = 2 * up - 1.2 * down + both**2 - 1 + random.logistic(size=600) > 0
    columns = {"noise": noise, "both": both, "down": down, "up": up, "outcome": 1 * ill}
    table = making.table_of(columns)
    result = run(table, making.plan_of(table, "boosting", folds=2), job)
    result = add_diagnostic(result, "explanation", "boosting", job)
    listed = run_explanation_json(Assessment(result))["explanation"]["predictors"]
    names = [each["column"] for each in listed]
    assert names[0] == "up" and set(names[1:3]) == {"down", "both"}
    part = diagnostics_of(result.diagnostics, Explanation, "boosting")[-1]
    trends = {name: profile.trend for name, profile in zip(names, part.profiles, strict=True)}
    assert (trends["up"], trends["down"], trends["both"]) == (1, -1, 0)
    assert part.baseline == pytest.approx(ill.mean(), abs=0.01)


def test_one_patient_is_explained_from_a_file_with_numpy_alone(shared_pool, tmp_path):
    finished = clinic.run_on(shared_pool, clinic.patients(), ("forest",))
    save_model(shared_model(finished, "forest"), tmp_path / "forest.clindesk-model")
    script = """
import sys, pathlib, dataclasses, numpy as np
from clindesk.engine.applying.explaining import explain_patient
from clindesk.store.files import load_model
shared, x = load_model(pathlib.Path(sys.argv[1])), np.array([80.0, 150, 2020, 1])
older = dataclasses.replace(shared, model=dataclasses.replace(shared.model, background=None))
new, old = (explain_patient(each, x, 1) for each in (shared, older))
assert abs(old.baseline + old.effects.sum() - shared.model.risks(x[None])[0, 1]) < 1e-9
assert abs(new.effects - old.effects).max() < 0.05 < new.effects[0, 0]
assert not {"sklearn", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "forest.clindesk-model"], check=True)

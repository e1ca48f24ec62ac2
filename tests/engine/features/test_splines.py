import json
from pathlib import Path

import numpy as np
import pytest

from clindesk.engine.analyses.interpretation import effects
from clindesk.engine.data.curves import Curve
from clindesk.engine.data.missing import MISSING_RULES
from clindesk.engine.equation import equation
from clindesk.engine.features.effects import Kind
from clindesk.engine.features.splines import basis_column, place_knots
from clindesk.engine.features.terms import Number, Spline
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.report.figures.effects import effect_name
from clindesk.text import InputError
from tests.engine.making import PLAIN_LOGISTIC, heart, patients, plan_of, table_of, with_roles

UNPENALISED = ClassifierSpec("logistic", {"C": 1e6, "shapes": "straight"})


@pytest.fixture
def from_r(reference_values):
    return json.loads((reference_values / "clinical/clinical.json").read_text())["heart"]["splines"]


def fitted(job, frame, *curves, classifiers=(PLAIN_LOGISTIC,)):
    table = table_of(frame)
    return run(table, with_roles(plan_of(table, *classifiers), curves=curves), job)


def u_shaped(rows=400, seed=0):
    random = np.random.default_rng(seed)
    sodium = random.normal(140, 4, rows).round(1)
    risk = 1 / (1 + np.exp(1.5 - ((sodium - 140) / 4) ** 2))
    outcome = np.where(random.random(rows) < risk, "yes", "no")
    return {"sodium": sodium, "noise": random.normal(size=rows), "outcome": outcome}


def test_knots_and_basis_equal_r(real_tables, from_r):
    frame = heart(real_tables)
    frame["cholesterol_first_60_rows"] = frame.cholesterol[:60]
    for name, by_count in from_r["knots"].items():
        for count, knots in by_count.items():
            assert place_knots(frame[name].dropna().values, int(count[1])) == pytest.approx(knots)
    ages, *bends = np.array(from_r["age_basis_4_knots"]).T
    for index, bend in enumerate(bends):
        assert basis_column(ages, (40, 51.6, 59, 68), index) == pytest.approx(bend, abs=1e-9)


def test_an_unpenalised_spline_model_equals_r(job, real_tables, from_r):
    frame = heart(real_tables)[["age", "cholesterol", "sex", "outcome"]]
    curves = Curve("age", knots=4), Curve("cholesterol", knots=3)
    result = fitted(job, frame, *curves, classifiers=[UNPENALISED])
    risks = result.evaluations["logistic"].final.risks(result.dataset.x[:10])[:, 1]
    assert risks == pytest.approx(from_r["risk_first_10"], abs=1e-6)


def test_the_plain_penalty_leaves_the_bends_standing(job):
    curve = Curve("sodium", knots=5)
    results = [
        fitted(job, u_shaped(), curve, classifiers=[one]) for one in (PLAIN_LOGISTIC, UNPENALISED)
    ]
    usual, free = (r.evaluations["logistic"].final.risks(r.dataset.x)[:, 1] for r in results)
    assert np.abs(usual - free).max() < 0.03


def test_knots_come_from_the_training_rows_and_only_regressions_get_them():
    table = table_of(u_shaped())
    plan = with_roles(plan_of(table, "logistic", "tree"), curves=(Curve("sodium", knots=3),))
    fitter, settings = set_up(table, plan), {"select": None, "pca": None}
    train, test = np.arange(150), np.arange(150, 400)
    logistic, tree = (
        fitter.prepared(key, train, test, fitter.target.outcomes, settings).preparation.terms
        for key in ("logistic", "tree")
    )
    (bend,) = (term for term in logistic if isinstance(term, Spline))
    assert bend.knots == pytest.approx(np.quantile(fitter.dataset.x[:150, 0], (0.1, 0.5, 0.9)))
    assert tree == (Number(0), Number(1))


@pytest.mark.parametrize("knots", [0, 4])
def test_a_logarithm_equals_a_column_of_logarithms(job, knots):
    frame = patients().dropna()
    asked = fitted(job, frame, Curve("marker", log=True, knots=knots))
    given = fitted(job, frame.assign(marker=np.log(frame.marker)), Curve("marker", knots=knots))
    models = [result.evaluations["logistic"].final for result in (asked, given)]
    assert models[0].risks(asked.dataset.x) == pytest.approx(models[1].risks(given.dataset.x))
    assert np.isfinite(models[0].risks(np.array([[60, 0, 0, 1.0]]))).all()


def test_a_curves_effect_compares_its_quartiles(job):
    result = fitted(job, patients(), Curve("age", knots=4))
    model = result.evaluations["logistic"].final
    (effect,) = (each for each in effects(model, result.dataset) if each.predictor == 0)
    risks = model.risks(np.array([[age, 1, 0, 1] for age in effect.between]))
    assert effect.log_odds[1] == pytest.approx(np.diff(np.log(risks[:, 1] / risks[:, 0]))[0])
    assert effect.between == pytest.approx(np.quantile(patients().age, (0.25, 0.75)), abs=0.5)
    assert all(f"{age:g}" in effect_name(model, effect) for age in effect.between)


def test_an_empty_cells_effect_is_not_named_like_the_slope(job):
    frame = patients()
    table = table_of(frame.assign(age=frame.age.mask(np.arange(len(frame)) % 4 == 0)))
    plan = with_roles(plan_of(table, PLAIN_LOGISTIC), missing=MISSING_RULES["indicator"])
    result = run(table, plan, job)
    model = result.evaluations["logistic"].final
    found = (each for each in effects(model, result.dataset) if each.predictor == 0)
    names = {each.empty: effect_name(model, each) for each in found}
    assert "not known" in names[True] and "per" not in names[True] and "per" in names[False]


@pytest.mark.parametrize(
    "curve", [Curve("ward", knots=4), Curve("noise", log=True), Curve("age", knots=9)]
)
def test_a_curve_that_cannot_be_had_is_refused(job, curve):
    with pytest.raises(InputError):
        fitted(job, patients(), curve)


TIED = json.loads((Path(__file__).parents[2] / "reference/knots.json").read_text())


@pytest.mark.parametrize("name", TIED)
def test_knots_among_tied_values_equal_r(name):
    values = np.array(TIED[name]["values"], float)
    for count, knots in enumerate(TIED[name]["knots"], 3):
        assert place_knots(values, count) == pytest.approx(knots, abs=1e-4)


@pytest.mark.parametrize("common", [0, 2, 4, 30])
def test_a_spline_that_was_asked_for_is_kept_however_tied_and_useless(job, common):
    frame = patients(200, signal=0).assign(noise=[common] * 190 + list(range(10)))
    result = fitted(job, frame, Curve("noise", knots=4), classifiers=["logistic"])
    found = equation(result.evaluations["logistic"].final).effects
    assert [each.kind for each in found if each.predictors == (2,)] == [Kind.CURVE]

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

from clindesk.engine.data.missing import MISSING_RULES
from clindesk.engine.fitting.evaluation import evaluate_fit, fit_number
from clindesk.engine.fitting.short.projection import fitted_to, forward_order
from clindesk.engine.results.assessment import Assessment
from clindesk.engine.results.near_copies import near_copies
from clindesk.engine.results.score_card import score_card, total_points
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import ClassifierSpec, Options, default_classifiers
from clindesk.engine.spec.search import candidates
from clindesk.study.sizing import suited
from clindesk.text import InputError
from tests.engine import making


def labs(rows=300, columns=12, seed=0, weights=(1.3, -1.0, 0.8)):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    ill = random.random(rows) < expit(x[:, : len(weights)] @ weights - 0.7)
    frame = pd.DataFrame((50 + 10 * x).round(2)).add_prefix("lab")
    return frame.assign(outcome=np.where(ill, "yes", "no"))


def final(frame, key, size=3, roles=None, timed=False, **plan):
    table, spec = making.table_of(frame), ClassifierSpec(key, {"predictors": size})
    plan = (making.timed_plan if timed else making.plan_of)(table, spec, **plan)
    fitter = set_up(table, making.with_roles(plan, **roles or {}))
    return evaluate_fit(fitter, key, fitter.splits.count, False).final, fitter.dataset


def names(model):
    return {model.predictors[at].name for at in model.used}


def test_each_step_adds_what_weighted_least_squares_would():
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 9)) @ random.normal(size=(9, 9))
    source, risk = np.array([0, 0, 1, 2, 2, 2, 3, 4, 5]), expit(x @ random.normal(size=9) / 6)

    def left(chosen):
        design = sm.add_constant(x[:, np.isin(source, chosen)])
        return sm.WLS(logit(risk), design, weights=risk * (1 - risk)).fit().ssr

    expected = [5]
    for _ in range(3):
        expected.append(min({0, 1, 2, 4} - {*expected}, key=lambda at: left([*expected, at])))
    risks = np.column_stack([1 - risk, risk])
    assert forward_order(x, source, risks, 4, [5], {3}) == expected

    reference = sm.GLM(risk, sm.add_constant(x[:, :3]), sm.families.Binomial()).fit().params
    arrays = fitted_to(risks, x[:, :3])
    np.testing.assert_allclose([*arrays["intercept"], *arrays["coef"][0]], reference, atol=1e-4)


@pytest.mark.parametrize("key", ["short", "points"])
def test_the_true_predictors_are_kept_and_the_mean_risk_is_right(key):
    frame = labs()
    frame.loc[::9, "lab1"] = np.nan
    model, dataset = final(frame, key, roles={"missing": MISSING_RULES["regression"]})
    assert names(model) == {"lab0", "lab1", "lab2"}
    assert model.risks(dataset.x)[:, 1].mean() == pytest.approx(dataset.target.shares[1], abs=1e-3)
    rules = Options(required=("lab7",), forbidden=("lab0",))
    assert names(final(frame, key, options=rules)[0]) == {"lab7", "lab1", "lab2"}


@pytest.mark.parametrize("key", ["short", "points"])
@pytest.mark.parametrize("competing", [0.0, 0.1])
def test_with_follow_up_the_mean_risk_is_the_true_one(key, competing):
    frame = making.followed(3000, competing=competing)
    model, dataset = final(frame, key, 2, timed=True, competing=("death",) * bool(competing))
    hazard = 0.08 * np.exp(0.8 * frame["marker"] + 0.5 * (frame["stage"] == "late"))
    truth = hazard / (hazard + competing) * -np.expm1(-5 * (hazard + competing))
    risks = model.risks(dataset.x)[:, 1]
    assert names(model) == {"marker", "stage"}
    assert risks.mean() == pytest.approx(truth.mean(), abs=0.025)
    assert np.corrcoef(risks, truth)[0, 1] > 0.9


def test_with_follow_up_the_risks_match_what_happened_however_they_are_shrunk():
    frame = making.followed(200, signal=1.5)
    for at, noise in enumerate(np.random.default_rng(1).normal(size=(30, 200))):
        frame[f"noise{at}"] = noise.round(3)
    model, dataset = final(frame, "short", 40, timed=True)
    outcomes = dataset.target.outcomes
    gaps = model.risks(dataset.x)[:, 1] - (outcomes.classes == 1)
    assert np.average(gaps, weights=outcomes.weights) == pytest.approx(0, abs=0.002)


def test_the_card_gives_the_models_own_risks():
    frame = making.patients(400)
    frame["smoker"] = ((frame["noise"] > 1) | (frame["age"] > 75)).astype(int)
    model, dataset = final(frame, "points", 5)
    card = score_card(model)

    def by_hand(item, value):
        if np.isnan(value):
            return item.if_empty
        (answer,) = (
            one
            for one in item.answers
            if (value in one.levels if one.levels else one.low <= value < one.high)
        )
        return answer.points

    x = np.repeat(dataset.x[:1], 3, axis=0)
    x[:, 0] = [each.low for item in card.items if item.predictor == 0 for each in item.answers][1]
    x = np.vstack([dataset.x, x])  # with values on a band's very edge
    totals = [sum(by_hand(item, row[item.predictor]) for item in card.items) for row in x]
    np.testing.assert_allclose([card.risks[n] for n in totals], model.risks(x)[:, 1], atol=1e-12)
    assert total_points(model, x).tolist() == totals
    assert min(card.risks) == 0 and 12 <= max(card.risks) <= 28
    for item in (item for item in card.items if not item.answers[0].levels):
        assert 2 <= len(item.answers) <= 4
        assert all(a.points != b.points for a, b in itertools.pairwise(item.answers))
        assert all(float(f"{each.low:.2g}") == each.low for each in item.answers[1:])


def test_the_choice_is_validated_so_wide_noise_stays_at_chance(job):
    table = making.table_of(labs(80, 150, weights=(0.0,)))
    plan = making.plan_of(table, "short", "points")
    assessment = Assessment(result := run(table, plan, job))
    for curve in result.size_curves:
        auc = assessment.estimate(curve.key, "auc")
        assert auc.value < 0.65 < 0.75 < result.evaluations[curve.key].training_auc.mean()
        assert curve.aucs[curve.sizes == 6][0, 0] == pytest.approx(auc.value)
        assert curve.loss[0] == pytest.approx(curve.full[0] - auc.value)
    assert run(table, plan, job, [result]).size_curves == result.size_curves


def test_any_classifier_continues_with_each_folds_own_selection():
    table = making.table_of(labs(120, weights=(0.6, 0.5, 0.4)))
    options = Options(select=3, select_as_short=True, required=("lab9",))
    fitter = set_up(table, making.plan_of(table, "short", "tree", options=options))
    kept = []
    for fold in (fit_number(fitter, number) for number in range(4)):
        short, tree = (
            names(fitter.fit(key, candidates(fitter.plan, key)[0], fold.train, fold.test)[0])
            for key in ("short", "tree")
        )
        assert short == tree and len(tree) == 3 and "lab9" in tree
        kept.append(frozenset(tree))
    assert len(set(kept)) > 1


def test_wide_tables_are_proposed_a_short_model_and_its_near_copies_are_named():
    frame = labs(200, 110)
    frame["lab109"] = (np.exp(-frame["lab0"] / 10) * np.exp(frame["lab50"] / 50)).round(7)
    for columns, proposed in ((frame.columns, True), (frame.columns[-30:], False)):
        table = making.table_of(frame[columns])
        plan = suited(table, making.plan_of(table, *default_classifiers()))
        assert ("short" in [spec.key for spec in plan.classifiers]) == proposed
    copies = near_copies(final(frame, "short")[1], [0, 1])
    expected = frame["lab0"].corr(frame["lab109"], method="spearman")
    assert copies == {0: {109: pytest.approx(expected)}, 1: {}}


@pytest.mark.parametrize(
    ("classes", "options"),
    [
        (3, Options()),
        (2, Options(pca=2)),
        (2, Options(required=("age",), forbidden=("age",))),
        (2, Options(required=("age", "marker", "noise", "ward"))),
        (2, Options(forbidden=("age", "marker", "noise", "ward"))),
    ],
)
def test_what_cannot_be_done_is_refused(classes, options):
    with pytest.raises(InputError):
        final(making.patients(classes=classes), "points", options=options)


@pytest.mark.parametrize("key", ["short", "points"])
def test_a_tiny_table_still_gives_risks(key):
    model, dataset = final(making.patients(9), key, folds=2)
    assert model.risks(dataset.x)[:, 1].mean() == pytest.approx(dataset.target.shares[1], abs=0.01)


def test_an_interaction_that_was_asked_for_is_in_the_short_model_if_there_is_room():
    roles = {"interactions": (("lab0", "lab7"),)}
    model = final(labs(), "short", roles=roles)[0]
    assert names(model) == {"lab0", "lab1", "lab7"}
    assert (0, 7) in [tuple(sorted(term.predictors)) for term in model.preparation.terms]
    assert names(final(labs(), "short", 1, roles=roles)[0]) == {"lab0"}
    assert "lab7" not in names(final(labs(), "points", roles=roles)[0])

"""The regressions that tune themselves, against simulated truths and against statsmodels."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.optimize import minimize_scalar
from scipy.special import expit, logit

from benchmarks.self_tuning import TRUTHS
from clindesk.engine.applying.apply import apply_model
from clindesk.engine.data.timing import Timing
from clindesk.engine.equation import equation
from clindesk.engine.features.effects import Kind, effects_of
from clindesk.engine.features.terms import Empty, Held, Spline, Term
from clindesk.engine.fitting.risk_limits import risk_limits
from clindesk.engine.models.classifier import TermGroups
from clindesk.engine.models.horizons import at_horizon
from clindesk.engine.models.linear import evidence
from clindesk.engine.models.registry import CLASSIFIERS
from clindesk.engine.run import run, set_up
from clindesk.engine.spec.plan import ClassifierSpec
from clindesk.engine.spec.search import candidates
from clindesk.engine.spec.search_kinds import GRID
from clindesk.report.applying.scored import ScoringOutputs
from clindesk.store.files import load_study
from clindesk.study.study import shared_model
from tests.engine.applying import clinic
from tests.engine.making import followed, patients, plan_of, table_of, timed_plan, with_roles

UNPENALISED = {"C": 1e6, "shapes": "straight"}


def final(frame, spec="logistic", plan=plan_of, group=None, **roles):
    """The model of all rows, and those rows."""
    table = table_of(frame)
    fitter = set_up(table, with_roles(plan(table, spec, group=group), **roles))
    key, whole = fitter.plan.classifiers[0].key, fitter.splits.whole()
    (settings,) = candidates(fitter.plan, key)
    return fitter.fit(key, settings, whole.train, whole.test)[0], fitter.dataset.x


@pytest.fixture(scope="module")
def cohort():
    """Sodium is a U, CRP acts by its logarithm, and lactate is measured in the sicker."""
    random, rows = np.random.default_rng(0), 2_000
    z, measured = random.normal(size=(4, rows)), random.random(rows) < 0.6
    risk = expit(0.6 * z[0] ** 2 + 0.8 * z[1] + 0.5 * z[2] + measured - 2)
    columns = {"sodium": 140 + 4 * z[0], "crp": np.exp(2 + z[1]), "age": 60 + 10 * z[2]}
    frame = pd.DataFrame(columns).assign(lactate=np.where(measured, 9 + z[3], np.nan))
    return frame.assign(outcome=np.where(random.random(rows) < risk, "yes", "no")), risk


def test_it_finds_the_true_shapes_and_risks(cohort):
    frame, truth = cohort
    model, x = final(frame)
    kinds = {(each.predictors[0], each.kind) for each in equation(model).effects}
    assert kinds >= {(0, Kind.CURVE), (3, Kind.EMPTY)}
    assert {term.predictor for term in model.preparation.terms if term.logged} == {1}
    assert abs(model.risks(x)[:, 1] - truth).mean() < 0.03


def test_bends_and_flags_that_the_truth_lacks_are_mostly_dropped():
    models = [final(patients(1_000, seed=seed))[0] for seed in range(5)]
    kinds = [each.kind for model in models for each in equation(model).effects]
    assert (
        kinds.count(Kind.CURVE) + kinds.count(Kind.EMPTY) <= 25 / 2
    )  # of 3 bends and 2 flags each


def test_a_stray_value_counts_as_the_limit_and_limits_and_knots_are_round(cohort):
    model, x = final(cohort[0])
    terms = model.preparation.terms
    age = next(term for term in terms if isinstance(term, Held) and term.predictor == 2)
    low, high = np.quantile(x[:, 2], [0.01, 0.99])
    assert (age.low, age.high) == (np.floor(low), np.ceil(high))
    assert (
        np.ptp(model.risks(np.array([[140, 7, years, 9] for years in (age.high, 999)]))[:, 1]) == 0
    )
    knots = np.array([term.knots for term in terms if isinstance(term, Spline)])
    assert (knots == knots.round(1)).all()


@pytest.mark.parametrize("unit", [1e-170, 1e-3, 18.0])
def test_any_unit_gives_much_the_same_risks(unit):
    frame = patients(300)
    model, x = final(frame)
    scaled, other = final(frame.assign(age=frame.age * unit, marker=frame.marker * unit))
    assert scaled.risks(other) == pytest.approx(model.risks(x), abs=0.05)


@pytest.mark.parametrize("terms", [30, 200])
def test_one_shared_penalty_is_at_the_top_of_the_marginal_likelihood(terms):
    """For a normal outcome that likelihood has a closed form. 200 terms outnumber the rows."""
    random, rows = np.random.default_rng(0), 120
    x = random.normal(size=(rows, terms))
    x -= x.mean(axis=0)
    y = x @ random.normal(0, 0.25, terms) + random.normal(size=rows)
    y -= y.mean()

    def at(scores):
        return evidence.Rows(-((y - scores) ** 2).sum() / 2, y - scores, np.ones((1, rows)))

    def minus_evidence(variance):
        covariance = variance * x @ x.T + np.eye(rows)
        return np.linalg.slogdet(covariance)[1] + y @ np.linalg.solve(covariance, y)

    groups = replace(TermGroups.apart(terms), effect=np.zeros(terms, int))
    prior = evidence.tuned_prior(x, evidence.Outcome(at, np.zeros(1), None, None), groups)
    best = minimize_scalar(minus_evidence, bounds=(1e-4, 1), method="bounded").x
    assert prior.deviations**2 == pytest.approx(best, rel=0.02)


@pytest.mark.parametrize("classes", [2, 3])
def test_copies_of_a_patients_row_add_nothing(classes):
    frame = patients(150, classes).dropna().assign(patient=lambda own: "P" + own.index.astype(str))
    spec = ClassifierSpec("logistic", {"shapes": "straight"})
    (once, x), (copied, _) = (
        final(pd.concat([frame] * copies), spec, group="patient") for copies in (1, 4)
    )
    assert copied.risks(x) == pytest.approx(once.risks(x), abs=1e-6)
    widths = [np.diff(risk_limits(model, x)).mean() for model in (once, copied)]
    assert widths[1] == pytest.approx(widths[0], rel=0.1)


@pytest.mark.parametrize(
    "truth", [each for each in TRUTHS if each.patients > 100], ids=lambda t: t.name
)
def test_slopes_are_near_one_and_intervals_hold_the_true_risk(truth):
    slopes, held, *_ = np.transpose([truth.judged(seed) for seed in range(9)])
    assert 0.8 < np.median(slopes) < 1.25
    assert held.mean() > 0.88


def test_unpenalised_risks_and_limits_with_interactions_are_statsmodels():
    frame = patients(400).dropna()
    pairs = (("age", "ward"), ("marker", "noise"))
    model, x = final(frame, ClassifierSpec("logistic", UNPENALISED), interactions=pairs)
    data = frame.assign(ill=(frame.outcome == "yes") * 1)
    fit = smf.glm("ill ~ age * ward + marker * noise", data, family=sm.families.Binomial()).fit()
    assert model.risks(x)[:, 1] == pytest.approx(fit.fittedvalues.to_numpy(), abs=1e-5)
    found, expected = logit(risk_limits(model, x)[:, 1]), logit(fit.get_prediction().conf_int())
    assert np.diff(found) == pytest.approx(np.diff(expected), rel=0.15)  # it rests on 400 draws


def test_an_unpenalised_cox_interaction_is_statsmodels():
    frame = followed()
    spec, pairs = ClassifierSpec("cox", UNPENALISED), (("marker", "stage"),)
    solved = equation(final(frame, spec, timed_plan, interactions=pairs)[0])
    (effect,) = (each for each in solved.effects if each.kind is Kind.INTERACTION)
    time, late = frame.follow_up_years, frame.stage == "late"
    x = np.column_stack([frame.marker, late, frame.noise, frame.marker * late])
    fit = sm.PHReg(time, x, (frame.outcome == "relapse") & (time <= 5), ties="efron").fit()
    early, later = solved.part(effect, np.array([[1, 1], [0, 1]]))[:, 0]
    assert later - early == pytest.approx(fit.params[-1], abs=1e-5)


def test_shuffles_get_every_candidate_term_and_none_depends_on_the_outcome_or_test_rows(cohort):
    frame = cohort[0][:300]
    other = frame.assign(outcome=frame.outcome.to_numpy()[::-1])
    other.loc[200:, "age"] += 30
    train, test, models = np.arange(200), np.arange(200, 300), []
    for table in map(table_of, (frame, other)):
        fitter = set_up(table, plan_of(table, "logistic"))
        settings = CLASSIFIERS["logistic"].for_shuffles(candidates(fitter.plan, "logistic")[0], 4)
        models.append(fitter.fit("logistic", settings, train, test)[0])
    terms = models[0].preparation.terms
    assert terms == models[1].preparation.terms
    assert [type(term) for term in terms] == [Held, Spline, Spline] * 4 + [Empty]
    assert all(model.arrays["coef"].all() for model in models)


def test_a_search_hands_over_the_same_regression(job):
    table = table_of(patients())
    quick, thorough = (
        run(table, plan_of(table, "logistic", **more), job) for more in ({}, {"search": GRID})
    )
    assert (quick.evaluations["logistic"].risks == thorough.evaluations["logistic"].risks).all()


@pytest.mark.parametrize(("name", "at"), [("version-1/study", 1), ("version-2/paper", 0)])
def test_an_older_study_runs_again_as_it_did(job, name, at):
    study = load_study(Path(__file__).parents[2] / f"store/samples/{name}.clindesk")
    result = study.runs[at].result
    again = run(result.table, result.plan, job).evaluations["logistic"]
    assert again.final.settings == result.evaluations["logistic"].final.settings
    assert again.risks == pytest.approx(result.evaluations["logistic"].risks, abs=1e-5)


def test_predictions_hold_each_risks_limits(shared_pool):
    shared = shared_model(clinic.run_on(shared_pool, clinic.patients(200)), "logistic")
    applied = apply_model(shared, clinic.sheet_of(clinic.patients(20, seed=1)))
    header, rows = ScoringOutputs(shared, applied).prediction_rows()
    found = pd.DataFrame(rows, columns=header)
    assert ((found.risk_low < found.risk) & (found.risk < found.risk_high)).all()


def test_a_term_of_no_known_kind_is_never_taken_for_one():
    class Novel(Term):
        predictors = (0,)
        at = label = in_sheet = None

    with pytest.raises(TypeError):
        effects_of([Novel()])


@pytest.mark.parametrize("competing", [(), ("death",)])
def test_shrinking_leaves_coxs_mean_risk_at_what_happened_by_each_horizon(competing):
    timing, gaps = Timing("follow_up_years", 5.0, competing, also_at=(2.0, 9.0)), []
    for seed in range(12):
        frame = followed(120, seed, signal=1.5, lost=0, competing=0.05 * len(competing))
        noise = pd.DataFrame(np.random.default_rng(99 + seed).normal(size=(120, 30)))
        model, x = final(frame.join(noise.add_prefix("noise")), "cox", timed_plan, timing=timing)
        for horizon in (2.0, 5.0, 9.0):
            happened = (frame.outcome == "relapse") & (frame.follow_up_years <= horizon)
            risks = replace(model, arrays=at_horizon(model.arrays, horizon)).risks(x)[:, 1]
            gaps.append(risks.mean() - happened.mean())
    assert np.reshape(gaps, (-1, 3)).mean(axis=0) == pytest.approx([0, 0, 0], abs=0.01)

import json
import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

from clindesk.engine.data.dataset import build_dataset
from clindesk.engine.data.roles import Roles
from clindesk.engine.regression.imputation import imputations
from clindesk.engine.regression.inference import RegressionFit
from clindesk.engine.regression.logistic import BinaryResponse
from clindesk.engine.regression.pooling import PooledFit, pool
from clindesk.engine.regression.ratios import CompleteCases, added_test, ratio_table
from clindesk.report.sections.ratios.notes import notes
from tests.engine.making import patients, table_of, visits


def dataset_of(frame, outcome="outcome", positive="yes", group=None):
    names = tuple(name for name in frame if name not in (outcome, group))
    return build_dataset(table_of(frame), Roles(outcome, positive, names, group))


def named(table, ratios):
    """By R's names for terms."""
    design = table.design
    return {
        "".join(design.terms[at].describe(design.predictors[design.source[at]])): ratio
        for at, ratio in ratios.items()
    }


@pytest.fixture(scope="module")
def r(reference_values):
    return json.loads((reference_values / "clinical" / "clinical.json").read_text())


@pytest.fixture(scope="module")
def heart(real_tables):
    return pd.read_csv(real_tables / "heart_cleveland.csv")


def with_references(dataset, references):
    predictors = tuple(
        replace(one, reference=one.levels.index(references[one.name])) if one.levels else one
        for one in dataset.predictors
    )
    return replace(dataset, predictors=predictors)


def test_adjusted_ratios_are_rs(r, heart):
    dataset = with_references(dataset_of(heart, "disease"), r["heart"]["reference_levels"])
    table = ratio_table(dataset, 0)
    found, expected = named(table, table.of_complete.adjusted), r["heart"]["logistic"]["terms"][1:]
    assert (table.complete.rows, table.complete.events, table.imputations) == (297, 137, 0)
    assert set(found) == {term["term"] for term in expected}
    for term in expected:
        own = found[term["term"]]
        wanted = [term[key] for key in ("odds_ratio", "wald_lower", "wald_upper", "p_wald")]
        assert [*own.ratio(), own.p] == pytest.approx(wanted, rel=1e-5)


def test_likelihood_ratio_tests_are_rs(r, heart):
    dataset = dataset_of(heart, "disease")
    for at, expected in enumerate(r["heart"]["logistic"]["drop_each_predictor"]):
        test, size = added_test(dataset, (at,))
        assert (test.method, test.freedom, size.rows) == ("likelihood-ratio", expected["df"], 297)
        assert (test.statistic, test.p) == pytest.approx((expected["chi2"], expected["p"]), 1e-6)


def assert_firth(found, expected):
    for term in expected:
        own = found[term["term"]]
        wanted = [term[key] for key in ("coef", "profile_lower", "profile_upper", "p_penalised_lr")]
        assert own.firth
        assert [own.value, own.low, own.high, own.p] == pytest.approx(wanted, rel=1e-4)


def test_firth_is_logistfs_under_quasi_separation(r, real_tables):
    frame = pd.read_csv(real_tables / "clinical" / "endometrial.csv")
    table = ratio_table(dataset_of(frame, "histology", "high grade"), 0)
    assert_firth(named(table, table.of_complete.adjusted), r["firth"]["endometrial"]["terms"][1:])
    assert [ratio.firth for ratio in table.of_complete.crude.values()] == [True, False, False]


def test_firth_is_logistfs_under_complete_separation():
    frame = {"x": np.arange(10) + 0.5, "outcome": ["no"] * 5 + ["yes"] * 5}
    table = ratio_table(dataset_of(frame), 0)
    expected = {"term": "x", "coef": 0.970649569, "p_penalised_lr": 0.005345285813}
    expected |= {"profile_lower": 0.196157993, "profile_upper": 5.564239021}
    assert_firth(named(table, table.of_complete.adjusted), [expected])


@given(st.integers(0, 10_000))
def test_firth_is_used_exactly_when_a_linear_programme_finds_separation(seed):
    random = np.random.default_rng(seed)
    x = np.column_stack([random.normal(size=(24, 2)), np.arange(24) < 3, np.arange(24) % 2])
    is_case = x @ [2, 1, 1, 0] + random.logistic(size=24) > 0
    signed = sm.add_constant(x) * np.where(is_case, 1, -1)[:, None]
    best = optimize.linprog(-signed.sum(0), -signed, np.zeros(24), bounds=(-1, 1))
    fit = RegressionFit(BinaryResponse(is_case), x, np.arange(24))
    assert fit.firth == (best.fun < -1e-6)
    for ratio in map(fit.contrast, np.eye(4)):
        assert -math.inf < ratio.low < ratio.value < ratio.high < math.inf
        assert 0 < ratio.p <= 1


def test_crude_and_adjusted_ratios_are_those_of_statsmodels_on_the_same_rows():
    frame = patients(300)
    table = ratio_table(dataset_of(frame), 0)
    complete = frame.dropna().assign(y=lambda rows: (rows.outcome == "yes") * 1)
    for formula, ratios in (
        ("age", table.of_complete.crude),
        ("age + marker + noise + ward", table.of_complete.adjusted),
    ):
        fit, own = smf.logit(f"y ~ {formula}", complete).fit(disp=0), named(table, ratios)["age"]
        expected = [fit.params["age"], *fit.conf_int().loc["age"], fit.pvalues["age"]]
        assert [own.value, own.low, own.high, own.p] == pytest.approx(expected, rel=1e-5)


def test_errors_are_clustered_by_patient():
    frame = visits(60, 4, signal=0.5)
    dataset = dataset_of(frame, group="patient")
    table = ratio_table(dataset, 0)
    model = sm.Logit(dataset.target.is_case * 1, sm.add_constant(dataset.x))
    clusters = {"groups": dataset.patients, "use_correction": False}
    fit = model.fit(disp=0, cov_type="cluster", cov_kwds=clusters)
    reach = stats.t.ppf(0.975, 59) * fit.bse[1:] * math.sqrt(60 / 59)
    assert [one.high - one.value for one in table.of_complete.adjusted.values()] == pytest.approx(
        reach, 1e-5
    )
    assert table.complete.events == 30
    test, _ = added_test(dataset, (0,))
    assert (test.method, test.p) == ("clustered", pytest.approx(table.of_complete.adjusted[0].p))


def test_copies_of_a_separated_patients_row_are_no_evidence():
    frame = pd.DataFrame({"x": np.arange(30) / 7, "outcome": ["no"] * 15 + ["yes"] * 15})
    once = ratio_table(dataset_of(frame), 0).of_complete.adjusted[0]
    copies = pd.concat([frame.assign(patient=[f"P{at}" for at in range(30)])] * 6)
    often = ratio_table(dataset_of(copies, group="patient"), 0).of_complete.adjusted[0]
    assert often.firth and often.value == pytest.approx(once.value, rel=1e-5)
    assert often.low <= once.low and often.high >= once.high and often.p >= once.p


@pytest.mark.parametrize(("events", "declined"), [(8, True), (9, False)])
def test_it_declines_under_three_events_for_each_parameter(events, declined):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=list("abc"))
    frame["outcome"] = np.where(np.arange(80) < events, "no", "yes")
    table = ratio_table(dataset_of(frame), 0)
    assert (table.declined, not table.of_complete.adjusted, not table.of_complete.crude) == (
        declined,
    ) * 3


def test_collinear_predictors_are_named_and_a_repeat_gets_no_adjusted_ratio():
    frame = patients(300).dropna()
    frame["months"] = 12 * frame.age
    frame["near"] = frame.noise + np.random.default_rng(1).normal(0, 0.2, len(frame))
    table = ratio_table(dataset_of(frame), 0)
    assert table.of_complete.redundant == ((0, 4),)
    assert set(named(table, table.of_complete.crude)) - set(
        named(table, table.of_complete.adjusted)
    ) == {"months"}
    x = sm.add_constant(pd.get_dummies(frame.drop(columns=["outcome", "months"]), drop_first=True))
    expected = variance_inflation_factor(x.to_numpy(float), x.columns.get_loc("near"))
    assert set(table.of_complete.inflated) == {2, 5} and table.of_complete.inflated[
        5
    ] == pytest.approx(expected)
    assert added_test(dataset_of(frame), (0,))[0] is None


def test_a_category_whose_reference_is_another_predictor_gets_no_misnamed_ratio():
    frame = patients(300)[["age", "outcome"]]
    frame["sex"] = np.where(np.arange(300) < 160, "male", "female")
    frame["parity"] = np.where(frame.sex == "male", "does not apply", ["none so far", "some"] * 150)
    table = ratio_table(dataset_of(frame), 0)
    assert not [
        name for name in named(table, table.of_complete.adjusted) if name.startswith("parity")
    ]


def test_a_basis_column_is_never_a_ratio():
    dataset = dataset_of(patients()[["age", "noise", "outcome"]])
    age, noise = dataset.predictors
    table = ratio_table(replace(dataset, predictors=(replace(age, knots=3), noise)), 0)
    assert (
        list(table.of_complete.crude),
        list(table.of_complete.adjusted),
        table.of_complete.curves[0].test.freedom,
    ) == ([2], [2], 2)


def test_imputation_uses_the_outcome_and_mends_what_complete_cases_get_wrong():
    random = np.random.default_rng(0)
    a, b = random.normal(size=(2, 3000))
    is_case = random.logistic(size=3000) < a + b
    lost = random.random(3000) < np.where(is_case & (b > 0), 0.75, 0.1)
    frame = {"a": np.where(lost, np.nan, a), "b": b, "outcome": np.where(is_case, "yes", "no")}
    table = ratio_table(dataset_of(frame), 0)
    assert table.of_complete.adjusted[1].high < 0.7
    assert [one.value for one in table.of_imputed.adjusted.values()] == pytest.approx(
        [1, 1], abs=0.13
    )
    assert table.of_imputed.adjusted == ratio_table(dataset_of(frame), 0).of_imputed.adjusted


def test_imputed_ratios_stand_alone_where_too_few_rows_are_complete():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(150, 6)), columns=list("abcdef"))
    frame = frame.mask(random.random(frame.shape) < 0.3).assign(outcome=["no", "yes"] * 75)
    table = ratio_table(dataset_of(frame), 0)
    assert (table.obstacle, table.declined, len(table.of_imputed.adjusted)) == (
        "few-events",
        False,
        6,
    )
    frame.loc[20:, "a"] = np.nan
    table = ratio_table(dataset_of(frame), 0)
    assert (table.declined, table.not_imputed) == (True, "mostly-empty")


def test_what_belongs_to_a_patient_is_imputed_once_for_that_patient():
    frame = visits(40, 3)
    frame["height"] = np.repeat(np.arange(150.0, 190), 3)
    frame.loc[[0, *range(30, 60)], "height"] = np.nan
    dataset = dataset_of(frame, group="patient")
    design, outcome = CompleteCases(dataset).design, dataset.target.outcome[:, None]
    first, second = imputations(design, dataset.x, outcome, dataset.patients, 2, 0)
    heights = first[:, 3].reshape(40, 3)
    assert heights[0, 0] == 150 and not np.ptp(heights, axis=1).any()
    assert (first != second).any()


def test_rubins_rules():
    """By hand: between 0.04, within 0.09, so 0.14333 in all; Barnard and Rubin give 11.70."""
    pooled = pool([0.8, 1.0, 1.2], np.sqrt([0.08, 0.09, 0.10]), 100, False)
    reach = stats.t.ppf(0.975, 11.7004) * math.sqrt(0.09 + 0.04 * 4 / 3)
    assert (pooled.value, pooled.high) == pytest.approx((1, 1 + reach), rel=1e-4)


def test_the_ratio_along_a_spline_is_rs(r, heart):
    dataset = dataset_of(heart.dropna()[["age", "cholesterol", "sex", "disease"]], "disease")
    age, cholesterol, sex = dataset.predictors
    predictors = (replace(age, knots=4), replace(cholesterol, knots=3), sex)
    curve, expected = (
        ratio_table(replace(dataset, predictors=predictors), 0).of_complete.curves[0],
        r["heart"],
    )
    wanted = expected["splines"]["age_nonlinear"]
    assert (curve.bend.freedom, curve.bend.p) == pytest.approx((wanted["df"], wanted["lr_p"]))
    at_65, at_50 = np.interp((65, 50), curve.values, np.log(curve.ratios[:, 0]))
    contrast = expected["splines"]["age_65_against_50"]["log_odds_ratio"]
    assert at_65 - at_50 == pytest.approx(contrast, abs=0.002)  # between the plotted points


def test_a_few_imputed_cells_leave_a_separated_ratio_its_profile_interval():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"rare": 1 * (np.arange(200) < 15), "noise": random.normal(size=200)})
    frame["outcome"] = np.where((frame.rare == 1) | (random.random(200) < 0.3), "yes", "no")
    full = ratio_table(dataset_of(frame), 0).leading.adjusted[0]
    frame.loc[::10, "noise"] = np.nan
    imputed = ratio_table(dataset_of(frame), 0).of_imputed.adjusted[0]
    assert full.high - full.value > 2 * (full.value - full.low)
    assert (imputed.low, imputed.high) == pytest.approx((full.low, full.high), abs=0.1)


def test_the_pooled_test_of_one_term_is_rubins():
    frame = patients(400)[["age", "marker", "outcome"]]
    frame.loc[::3, "marker"] = np.nan
    dataset = dataset_of(frame)
    design, response = CompleteCases(dataset).design, BinaryResponse(dataset.target.is_case)
    pooled = PooledFit(397)
    for x in imputations(design, dataset.x, response.for_imputation(), dataset.patients, 30, 0):
        pooled.add(RegressionFit(response, x, dataset.patients))
    ratio = pooled.wald(np.array([0, 1.0]))
    assert pooled.test(np.array([1])).statistic == pytest.approx((ratio.value / ratio.error) ** 2)


@pytest.mark.parametrize(("slope", "least", "most"), [(0.0, 0, 3), (0.25, 10, 20)])
def test_a_skewed_marker_that_its_straight_line_hides_is_named(slope, least, most):
    noted = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        logs, age = random.normal(0, 3, 300), random.normal(60, 10, 300)
        ill = random.random(300) < 1 / (1 + np.exp(1 - slope * logs))
        frame = pd.DataFrame({"age": age, "troponin": np.exp(logs), "outcome": ill * 1})
        table = ratio_table(dataset_of(frame, positive="1"), 0)
        fit = smf.logit("outcome ~ age + np.log(troponin)", frame).fit(disp=0)
        assert table.as_logarithms == pytest.approx({1: fit.pvalues.iloc[2]}, rel=1e-3)
        noted += "skewed" in {note.code for note in notes(table)}
    assert least <= noted <= most

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp

from clindesk.engine.data.dataset import build_dataset
from clindesk.engine.data.roles import Roles
from clindesk.engine.regression.conditional import ConditionalLikelihood
from clindesk.engine.regression.hazards import CoxLikelihood, HazardResponse
from clindesk.engine.regression.ratios import ratio_table
from clindesk.engine.survival.follow_up import FollowUp
from tests.engine.making import table_of


def hospitals(count, each, log_ratio, seed=0):
    """Trainees work where the risk is high."""
    random = np.random.default_rng(seed)
    level = random.normal(size=count).repeat(each)
    trainee = random.logistic(size=len(level)) < 1.5 * level
    is_case = random.logistic(size=len(level)) < level + log_ratio * trainee
    names = np.repeat([f"H{at}" for at in range(count)], each)
    return pd.DataFrame(
        {"trainee": 1.0 * trainee, "hospital": names, "y": np.where(is_case, "yes", "no")}
    )


def ratios(frame, centre="hospital", predictors=("trainee",)):
    return ratio_table(
        build_dataset(table_of(frame), Roles("y", "yes", predictors, centre=centre)), 0
    )


@pytest.mark.parametrize(("count", "each"), [(12, 400), (1500, 4)])
def test_the_adjusted_ratio_is_the_true_one_within_centres_of_any_size(count, each):
    found = ratios(hospitals(count, each, 1.1)).leading
    assert found.adjusted[0].low < 1.1 < found.adjusted[0].high < found.crude[0].low


def test_imputation_keeps_the_ratio_within_centres():
    for count, each in ((12, 400), (1000, 5)):
        frame = hospitals(count, each, 1.1)
        full = ratios(frame).leading.adjusted[0]
        frame.loc[np.random.default_rng(1).random(len(frame)) < 0.3, "trainee"] = np.nan
        table = ratios(frame)
        assert table.imputations
        assert table.leading.adjusted[0].value == pytest.approx(full.value, abs=0.15)


def test_a_centre_with_no_case_changes_nothing_and_calls_for_no_penalty():
    frame = hospitals(4, 100, 0.5)
    more = pd.concat([frame, frame[:60].assign(hospital="Quiet", y="no")])
    before, after = (ratios(each).leading.adjusted[0] for each in (frame, more))
    assert not after.firth and after.value == pytest.approx(before.value)


def test_what_never_differs_within_a_centre_has_only_a_crude_ratio():
    frame = hospitals(6, 80, 0.5)
    frame["beds"] = frame.hospital.str[1:].astype(int) * 70.1
    table = ratios(frame, predictors=("trainee", "beds"))
    assert (table.of_centres, list(table.leading.crude)) == ((1,), [0, 1])
    assert table.leading.adjusted == {0: ratios(frame).leading.adjusted[0]}
    assert not ratios(frame, predictors=("beds",)).leading.adjusted


def test_a_centre_that_is_also_a_predictor_is_adjusted_for_once():
    frame = hospitals(4, 100, 0.5)
    both = ratios(frame, predictors=("trainee", "hospital")).leading.adjusted
    assert len(both) == 4 and both[0].value == pytest.approx(
        ratios(frame).leading.adjusted[0].value
    )


@pytest.mark.parametrize("size", [1, 30])
def test_the_conditional_likelihood_is_the_sum_over_every_choice_of_cases(size):
    x, coefficients = np.random.default_rng(0).normal(size=(14, 2)), size * np.array([0.5, -1])
    centres, is_case = np.repeat([0, 1], [3, 11]), np.arange(14) % 3 == 0
    expected = 0
    for own in (centres == 0, centres == 1):
        linear = x[own] @ coefficients
        choices = itertools.combinations(linear, is_case[own].sum())
        expected += linear[is_case[own]].sum() - logsumexp([*map(sum, choices)])
    found = ConditionalLikelihood(x, is_case, centres).at(coefficients)
    assert found.value == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("timed", [False, True])
def test_firths_gradient_within_centres_is_that_of_its_value(timed):
    random = np.random.default_rng(0)
    x, centres = random.normal(size=(240, 3)), np.repeat([0, 1, 2], [6, 34, 200])
    is_case, at = np.arange(240) % 3 == 0, np.array([0.4, -0.8, 0.1])
    likelihood = ConditionalLikelihood(x, is_case, centres, firth=True)
    if timed:
        follow_up = FollowUp(random.integers(1, 20, 240) * 1.0, 1 * is_case, 10)
        likelihood = CoxLikelihood(x, HazardResponse(follow_up, centres), firth=True)
    rises = [
        likelihood.at(at + step).value - likelihood.at(at - step).value for step in 1e-5 * np.eye(3)
    ]
    assert likelihood.at(at).gradient == pytest.approx(np.array(rises) / 2e-5, rel=1e-6)

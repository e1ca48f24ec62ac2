"""Against the values that tests/reference/ratios.R wrote for its invented table."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from clindesk.engine.data.curves import Curve
from clindesk.engine.data.dataset import build_dataset
from clindesk.engine.data.roles import Roles
from clindesk.engine.data.timing import Timing
from clindesk.engine.metrics.random_effects import pool
from clindesk.engine.regression.ratios import ratio_table
from tests.engine.making import table_of

FOLDER = Path(__file__).parents[2] / "reference"
R = json.loads((FOLDER / "ratios.json").read_text())
PREDICTORS = ("age", "marker", "drug", "stage")
TIMED = {"outcome": "status", "positive": "died", "timing": Timing("months", 24)}
DESIGNS = {
    "logistic": ({}, None),
    "hospital_term": ({"centre": "hospital"}, "term"),
    "practice_conditional": ({"centre": "practice"}, "conditional"),
    "cox": (TIMED, None),
    "hospital_strata": ({**TIMED, "centre": "hospital"}, "strata"),
    "practice_strata": ({**TIMED, "centre": "practice"}, "strata"),
}


@pytest.fixture(scope="module")
def ratios():
    table = table_of(pd.read_csv(FOLDER / "ratios.csv"))

    def fitted(**roles):
        roles = {"outcome": "outcome", "positive": "yes", "predictors": PREDICTORS} | roles
        return ratio_table(build_dataset(table, Roles(**roles)), 0)

    return fitted


def assert_same(found, expected):
    assert np.array([(one.value, one.error) for one in found]) == pytest.approx(
        np.array(expected), rel=1e-5
    )


def within(strata):
    return [ratio for stratum in strata for ratio in stratum.ratios.values()]


@pytest.mark.parametrize("name", DESIGNS)
def test_coefficients_and_their_errors(ratios, name):
    roles, method = DESIGNS[name]
    table = ratios(**roles)
    assert table.centre_method == method
    assert_same(table.leading.adjusted.values(), R[name])


@pytest.mark.parametrize(("centre", "name"), [(None, "drift"), ("hospital", "drift_in_strata")])
def test_the_test_of_proportional_hazards(ratios, centre, name):
    found = ratios(**TIMED, centre=centre).proportionality
    assert [*found.by_predictor.values(), found.overall] == pytest.approx(R[name], rel=1e-5)


@pytest.mark.parametrize("count", [3, 4, 5])
def test_a_splines_knots(ratios, count):
    design = ratios(curves=(Curve("age", knots=count),)).design
    assert design.terms[1].knots == pytest.approx(R["knots"][count - 3], abs=1e-4)


def test_a_splines_tests(ratios):
    curve = ratios(curves=(Curve("age", knots=4),)).leading.curves[0]
    assert {"p": curve.test.p, "p_nonlinear": curve.bend.p} == pytest.approx(R["spline"], rel=1e-5)


@pytest.mark.parametrize("name", R["drug_by_stage"])
def test_an_interaction_of_categories(ratios, name):
    found = ratios(**DESIGNS[name][0], interactions=(("drug", "stage"),)).leading
    (interaction,), expected = found.interactions, R["drug_by_stage"][name]
    assert interaction.test.p == pytest.approx(expected["p"], rel=1e-5)
    assert_same(within(interaction.strata), expected["ratios"])
    assert list(found.adjusted) == [0, 1]  # neither of the two has a ratio of its own


def test_an_interaction_with_a_measurement(ratios):
    (found,), expected = (
        ratios(interactions=(("drug", "age"),)).leading.interactions,
        R["drug_by_age"],
    )
    assert found.test.p == pytest.approx(expected["p"], rel=1e-5)
    assert [stratum.value for stratum in found.strata] == expected["at"]
    assert_same(within(found.strata), expected["ratios"])
    assert_same(within(found.reverse), expected["reverse"])


def test_an_interaction_with_a_spline(ratios):
    table = ratios(interactions=(("age", "drug"),), curves=(Curve("age", knots=4),))
    (found,), expected = table.leading.interactions, R["spline_by_drug"]
    assert found.test.p == pytest.approx(expected["p"], rel=1e-5) and not table.leading.curves
    assert_same(within(found.strata), expected["ratios"])


def test_centres_that_agree_too_well_keep_the_plain_error():
    expected = R["pooled"]
    found = pool(np.array(expected["values"]), np.array(expected["variances"]))
    assert found.interval == pytest.approx(expected["interval"], rel=1e-6)

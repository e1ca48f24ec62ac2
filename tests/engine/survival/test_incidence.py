import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clindesk.engine.survival.concordance import Pairs
from clindesk.engine.survival.follow_up import COMPETING, FollowUp
from clindesk.engine.survival.incidence import (
    cumulative_incidence,
    lost_share,
    median_follow_up,
    numbers_at_risk,
)

SEEDS = st.integers(0, 10_000)


def drawn(seed, rows=40):
    random = np.random.default_rng(seed)
    follow_up = FollowUp(random.integers(0, 9, rows) * 1.0, random.integers(0, 3, rows), 5.0)
    return follow_up, random.integers(0, 12, rows) / 12


def of(rows, horizon):
    return FollowUp(rows["time"], rows["status"].astype(int), horizon)


@given(SEEDS, st.sampled_from([2.0, 5.0, 8.0, 20.0]))
def test_weights_average_one_and_give_the_observed_risk(seed, horizon):
    follow_up = drawn(seed)[0].at(horizon)
    assert follow_up.weights.mean() == pytest.approx(1)
    risk = cumulative_incidence(follow_up).at(horizon)
    assert (follow_up.weights * follow_up.is_case).mean() == pytest.approx(risk)


def test_each_shuffle_has_weights_of_its_own():
    follow_up = drawn(0)[0]
    rows = np.random.default_rng(1).integers(0, 40, (3, 25))
    assert np.allclose(follow_up[rows].weights, [follow_up[one].weights for one in rows])


@given(SEEDS)
def test_the_allowance_for_the_weights_is_their_derivative(seed):
    follow_up, values = drawn(seed, 24)
    parts = follow_up.allowing_for_weights(follow_up.weights * values)
    many, mean = np.arange(24).repeat(2000), (follow_up.weights * values).mean()
    for row in range(0, 24, 6):
        more = np.append(many, row)
        moved = ((follow_up[more].weights * values[more]).mean() - mean) * len(more)
        assert parts[row] - mean == pytest.approx(moved, abs=2e-3)


def test_median_follow_up_leaves_the_events_out():
    follow_up = FollowUp(np.arange(1.0, 8), np.array([1, 1, 1, 0, 0, 0, 0]), 5)
    assert median_follow_up(follow_up) == 5
    assert numbers_at_risk(follow_up, np.array([0, 3, 7.5])).tolist() == [7, 5, 0]
    assert not follow_up.at(7.5).reaches_horizon


@given(SEEDS, st.booleans())
def test_concordance_counts_every_pair(seed, uno):
    follow_up, risk = drawn(seed)
    time, case = follow_up.time, follow_up.is_case
    spared = follow_up.weights if uno else np.ones(40)
    later = (time > time[:, None]) | ((time == time[:, None]) & ~case)
    earlier = ~later & (follow_up.status_by_horizon == COMPETING)
    pairs = (case * spared)[:, None] * (later * spared[:, None] + earlier * spared)
    right = pairs * (np.sign(risk[:, None] - risk) + 1) / 2
    found = Pairs(follow_up, uno).as_case(risk, np.zeros(40, int))
    assert np.allclose(found, [right.sum(axis=1), pairs.sum(axis=1)])


@pytest.mark.parametrize("competing", [True, False])
def test_every_kind_of_tie_is_weighted_as_in_r(from_r, scored, competing):
    rows = scored("ties")
    expected = from_r["ties"][f"{'competing' if competing else 'any_event'}_controls_at_horizon"]
    status = rows["status"].astype(int).clip(max=2 if competing else 1)
    follow_up = FollowUp(rows["time"], status, 5)
    assert follow_up.weights == pytest.approx(expected["weights"])
    assert cumulative_incidence(follow_up).at(5) == pytest.approx(expected["observed"]["risk"])


@pytest.mark.parametrize(("name", "model"), [("gbsg", "rounded"), ("mgus", "cause_specific")])
def test_the_observed_risk_and_its_error_are_rs(from_r, scored, name, model):
    expected = from_r[name].get("validation", from_r[name])
    follow_up = of(scored(f"{name}_predictions"), expected["horizon"])
    parts = follow_up.allowing_for_weights(follow_up.weights * follow_up.is_case)
    assert parts.mean() == pytest.approx(expected["observed"]["risk"])
    assert parts.std() / len(parts) ** 0.5 == pytest.approx(expected["observed"]["se"])
    in_view = 1 - lost_share(follow_up).at(follow_up.horizon)
    assert in_view == pytest.approx(expected["censoring_survival_at_horizon"])


@pytest.mark.parametrize("model", ["published", "plain", "rounded"])
@pytest.mark.parametrize("kind", ["harrell", "uno"])
def test_concordance_is_rs(from_r, scored, model, kind):
    rows, expected = scored("gbsg_predictions"), from_r["gbsg"][model]
    pairs = Pairs(of(rows, 1826.25), uno=kind == "uno")
    concordant, total = pairs.as_case(rows[model], np.zeros(len(rows), int)).sum(axis=1)
    assert concordant / total == pytest.approx(expected[f"{kind}_c"])
    error = np.linalg.norm(pairs.influence(rows[model]))
    assert error == pytest.approx(expected[f"{kind}_c_se"], rel=1e-3)

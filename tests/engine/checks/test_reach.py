import numpy as np
import pytest

from clindesk.engine.checks.reach import out_of_reach
from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.timing import Timing
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.engine.survival.incidence import cumulative_incidence

PREDICTORS = [Predictor(name) for name in ("marker", "age", "noise", "unmeasured")]


def followed(seed, last_seen, rows=600):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4)) * [1, 1, 1, np.nan]
    hazard = 0.06 * np.exp(0.7 * x[:, 0])
    event, left = random.exponential(1 / hazard), last_seen(random.uniform(1, 15, rows), x)
    return FollowUp(np.minimum(event, left), (event <= left) * 1, 5.0).given(x, [0] * 4), x, hazard


def asked(follow_up, x):
    timing = Timing("years", follow_up.horizon)
    return list(out_of_reach(follow_up, timing, x, PREDICTORS, np.arange(len(x))))


@pytest.mark.parametrize(
    ("at", "low", "high", "group"),
    [(0, 0.84, 9, "high"), (0, 1.28, 9, "high"), (2, -9, -0.84, "low"), (1, -0.2, 0.2, "middle")],
)
def test_follow_up_that_stops_by_a_measurement_gets_a_horizon_with_true_risks(at, low, high, group):
    def stops(x):
        return (low < x[:, at]) & (x[:, at] < high)

    follow_up, x, hazard = followed(0, lambda usual, x: usual.clip(0, 15 - 13 * stops(x)))
    (question,) = asked(follow_up, x)
    assert question.is_question and question.columns == (PREDICTORS[at].name,)
    assert (question.details["group"], question.details["earlier"]) == (group, 2)
    earlier = follow_up.at(2)
    assert not asked(earlier, x)
    weighted = np.average(earlier.is_case, weights=earlier.weights)
    assert weighted == pytest.approx(cumulative_incidence(earlier).at(2), abs=0.005)
    assert weighted == pytest.approx(-np.expm1(-2 * hazard).mean(), abs=0.03)


@pytest.mark.parametrize(
    "last_seen",
    [
        lambda usual, _: usual / 2,
        lambda usual, x: usual * np.exp(-0.3 * x[:, 0]),
        lambda usual, x: np.where(x[:, 1] > 0, usual / 2.2, usual),
    ],
    ids=["unrelated", "shorter for the sicker", "shorter above a limit"],
)
def test_follow_up_that_can_reach_the_horizon_is_seldom_asked_about(last_seen):
    assert sum(bool(asked(*followed(seed, last_seen)[:2])) for seed in range(40)) <= 2

"""Shuffles that are solved together get the risks that each would get alone."""

import numpy as np
import pytest

from clindesk.engine.models.classifier import Training
from clindesk.engine.models.linear import cox, cox_together
from clindesk.engine.survival.follow_up import FollowUp
from clindesk.engine.survival.ordering import stable_order

CANDIDATES = [{"C": 5.0}, {"C": 0.05}]


def shuffles(features, tied, causes, also_at=()):
    random = np.random.default_rng(0)
    x = random.normal(size=(80, features)) + 1
    x[:, -1] = x[:, 0]
    time = random.exponential(10, (6, 80))
    time[0] /= np.exp(x[:, 0] - 1)
    status = random.integers(causes + 1, size=time.shape)
    status[1] %= 2  # a shuffle may leave a training set without a competing event
    follow_up = FollowUp(np.ceil(time) if tied else time, status, 8, also_at)
    return Training(x, follow_up.is_case.astype(int), 2, 0, follow_up=follow_up)


def one_by_one(training):
    model = cox.Cox()
    fits = ([model.fit(training.only(at), each) for at in range(6)] for each in CANDIDATES)
    return np.array([[model.score(fit, training.x) for fit in own] for own in fits])


@pytest.mark.parametrize("also_at", [(), (3, 12)])
@pytest.mark.parametrize("causes", [1, 2])
@pytest.mark.parametrize("tied", [True, False])
def test_together_they_get_newtons_risks(tied, causes, also_at):
    training = shuffles(5, tied, causes, also_at)
    risks = cox._risks_together(training, [5.0, 0.05], training.x)
    assert risks == pytest.approx(one_by_one(training)[..., 1], abs=1e-6)


@pytest.mark.parametrize(("features", "steps"), [(100, 60), (5, 2)])
def test_what_does_not_converge_goes_to_newton(monkeypatch, features, steps):
    monkeypatch.setattr(cox_together, "_STEPS", (0, steps))
    training = shuffles(features, True, 1)
    risks = cox.Cox().score_many(training, CANDIDATES, training.x)
    assert risks == pytest.approx(one_by_one(training), abs=1e-6)


@pytest.mark.parametrize("shape", [(0,), (20,), (512,), (3, 700)])
def test_the_order_is_numpys_stable_one(shape):
    random = np.random.default_rng(0)
    values, last = random.integers(30, size=shape) / 2, random.random(shape) < 0.5
    assert np.array_equal(stable_order(values), values.argsort(kind="stable"))
    assert np.array_equal(stable_order(values, last), np.lexsort((last, values)))

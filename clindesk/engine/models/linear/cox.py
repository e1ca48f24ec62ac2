"""Cox regression with an L2 penalty; one for each cause where events compete."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from clindesk.engine.models import outputs
from clindesk.engine.models.classifier import Arrays, Classifier, FastPath, Training, Traits
from clindesk.engine.models.distinct_rows import distinct
from clindesk.engine.models.linear.logistic import Logistic
from clindesk.engine.models.links import Hazards, Link
from clindesk.engine.models.parameters import C, Settings, Space
from clindesk.engine.survival.cox import RiskSets, absolute_risk, fit_ridge
from clindesk.engine.survival.follow_up import COMPETING, EVENT
from clindesk.text import mark

# Competing hazards are kept over this many spans of time, with as many events in each. More would
# hardly move a risk, and would tell the order of single patients' events.
_SPANS = 20


def _fits(training: Training, cs: Sequence[float]) -> Iterator[Arrays]:
    """Of the first outcome vector, with follow-up cut at the horizon, for each value of C."""
    assert training.follow_up is not None
    follow_up, x, axes = training.follow_up[0], training.x, None
    if x.shape[1] > len(x):  # the penalty gives no weight to a direction in which no row lies
        axes = np.linalg.qr(x.T)[0]
        x = x @ axes
    causes = (EVENT, COMPETING) if follow_up.competes else (EVENT,)
    sets = [RiskSets(x, follow_up.time, follow_up.status_by_horizon == each) for each in causes]
    ends = np.array([follow_up.horizon])
    if follow_up.competes:
        times = follow_up.time[np.isin(follow_up.status_by_horizon, causes)]
        ends = np.unique(np.quantile(times, np.arange(1, _SPANS + 1) / _SPANS, method="higher"))
    coef = np.zeros((len(sets), x.shape[1]))
    for c in cs:
        fits = [fit_ridge(one, 1 / c, start) for one, start in zip(sets, coef, strict=True)]
        coef = np.array([fit.coefficients for fit, _ in fits])
        rises = [
            np.bincount(ends.searchsorted(fit.sets.times), fit.baseline, len(ends))
            for fit, _ in fits
        ]
        yield {
            "coef": coef if axes is None else coef @ axes.T,
            "intercept": np.zeros(len(sets)),
            "baseline": np.array(rises),
            "converged": np.array(all(converged for _, converged in fits)),
        }


def _risks(arrays: Arrays, x: np.ndarray) -> np.ndarray:
    risk = absolute_risk(outputs.linear_values(arrays, x), arrays["baseline"])
    return np.column_stack([1 - risk, risk])


class _Newton(FastPath):
    """Each value of C starts where the last ended, on the same risk sets."""

    settings = ("C",)
    takes_censored_rows = True

    def fit(self, training: Training, settings: Any) -> Arrays:
        return next(_fits(training, [settings["C"]]))

    def score_many(
        self, training: Training, candidates: Sequence[Any], x: np.ndarray
    ) -> np.ndarray:
        cs = [settings["C"] for settings in candidates]
        rows, place = distinct(x)  # identical rows must tie exactly
        vectors = map(training.only, range(len(training.outcomes)))
        risks = np.array([[_risks(arrays, rows) for arrays in _fits(one, cs)] for one in vectors])
        return risks.swapaxes(0, 1).take(place, axis=2)


class Cox(Classifier):
    """`coef` is causes × features, and `baseline` causes × spans: the rises of the hazard."""

    key = "cox"
    name = mark("Cox regression")
    description = mark(
        "Gives each predictor a weight, learnt from when the events happened, and so uses the "
        "censored patients for as long as they were followed. It is the usual prognostic model."
    )
    colour = 0
    parameters = (C,)
    traits = Traits(
        takes_weights=False, has_equation=True, takes_curves=True, learns_from_times=True
    )
    fast_path = _Newton()

    def space(self, features: int) -> Space:
        return Logistic().space(features)

    def complexity(self, features: int) -> Space:
        return Logistic().complexity(features)

    def estimator(self, settings: Settings, seed: int) -> Any:
        raise TypeError("scikit-learn has no Cox regression")

    def extract(self, fitted: Any) -> Arrays:
        raise TypeError("scikit-learn has no Cox regression")

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        return _risks(arrays, x)

    def link(self, arrays: Arrays) -> Link:
        return Hazards(arrays["baseline"])

    def seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Any], vectors: int
    ) -> float:
        terms = min(rows, features)
        each = 5e-4 + rows * (3e-7 + 6e-8 * terms + 5e-10 * terms**2)
        return vectors * (0.4 + 0.6 * len(candidates)) * each

    def warm_up(self) -> None:
        """It is numpy alone."""

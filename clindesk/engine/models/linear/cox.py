"""Cox regression with an L2 penalty; one for each cause where events compete."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from clindesk.engine.models import outputs
from clindesk.engine.models.classifier import Arrays, FastPath, Training, Traits
from clindesk.engine.models.distinct_rows import distinct
from clindesk.engine.models.horizons import at_horizon
from clindesk.engine.models.linear.self_tuning import SelfTuning
from clindesk.engine.models.links import Hazards, Link
from clindesk.engine.models.parameters import AUTO, Settings
from clindesk.engine.survival.cox import PartialLikelihood, RiskSets, absolute_risk, fit_ridge
from clindesk.engine.survival.follow_up import COMPETING, EVENT, FollowUp
from clindesk.text import mark

if TYPE_CHECKING:
    from clindesk.engine.models.linear.evidence import Outcome

# Competing hazards are kept over this many spans of time, with as many events in each. More would
# hardly move a risk, and would tell the order of single patients' events.
_SPANS = 20
_SLOPE_PENALTY = 0.01  # only keeps the slope finite where the scores order the events perfectly
_MOST_STEPS, _CLOSE = 50, 1e-4  # in matching a mean risk
_FEW_VECTORS = 4  # below this, solving together gains nothing


def _events(follow_up: FollowUp) -> list[np.ndarray]:
    """For each cause, the rows that it ends by the last horizon."""
    follow_up = follow_up.at(follow_up.latest)
    causes = (EVENT, COMPETING) if follow_up.competes else (EVENT,)
    return [follow_up.status_by_horizon == cause for cause in causes]


def _outcomes(training: Training) -> list["Outcome"]:
    from clindesk.engine.models.linear.evidence import hazard_outcome

    assert training.follow_up is not None
    follow_up = training.follow_up[0]
    return [hazard_outcome(follow_up.time, own, training.patients) for own in _events(follow_up)]


class _Cause:
    """One cause's regression, on the features at `kept`, each multiplied by its factor."""

    def __init__(
        self, training: Training, is_event: np.ndarray, kept: np.ndarray, factors: np.ndarray
    ) -> None:
        assert training.follow_up is not None
        x, self._axes = training.x[:, kept] * factors, None
        if x.shape[1] > len(x):  # the penalty gives no weight to a direction in which no row lies
            self._axes = np.linalg.qr(x.T)[0]
            x = x @ self._axes
        self._sets = RiskSets(x, training.follow_up[0].time, is_event)
        self._kept, self._factors, self._features = kept, factors, training.x.shape[1]
        self._last: np.ndarray | None = None

    @classmethod
    def tuned(cls, training: Training, is_event: np.ndarray, outcome: "Outcome") -> Self:
        """The regression that, at C = 1, has the tuned penalty. It starts where tuning ended."""
        from clindesk.engine.models.linear.evidence import tuned_prior

        prior = tuned_prior(training.x, outcome, training.term_groups)
        factors = prior.deviations[prior.kept]
        cause = cls(training, is_event, np.flatnonzero(prior.kept), factors)
        start = prior.weights[0, prior.kept] / factors
        cause._last = start if cause._axes is None else start @ cause._axes
        return cause

    def fit(self, c: float, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
        """The features' weights, the hazard's rise in each span, and whether it converged."""
        fit, converged = fit_ridge(self._sets, 1 / c, self._last)
        self._last, coef = fit.coefficients, np.zeros(self._features)
        weights = fit.coefficients if self._axes is None else self._axes @ fit.coefficients
        coef[self._kept] = weights * self._factors
        return coef, _rises(fit, ends), converged


def _rises(fit: PartialLikelihood, ends: np.ndarray) -> np.ndarray:
    return np.bincount(ends.searchsorted(fit.sets.times), fit.baseline, len(ends))


def _levelled(
    linear: np.ndarray, rises: np.ndarray, follow_up: FollowUp, ends: np.ndarray, spans: np.ndarray
) -> np.ndarray:
    """The rises, with the first cause's scaled so that the mean risk by each horizon is right.

    Under shrunken scores (`linear`, rows × causes) the usual baseline gives too high a mean risk.
    The mean to match is that of the same scores at their own slope, which undoes the shrinking.
    """
    pairs = zip(linear.T, _events(follow_up), strict=True)
    sets = (RiskSets(own[:, None], follow_up.time, is_event) for own, is_event in pairs)
    fits = [fit_ridge(each, _SLOPE_PENALTY, np.ones(1))[0] for each in sets]
    stretched = linear * [fit.coefficients[0] for fit in fits]
    their_rises, rises, reached = np.array([_rises(fit, ends) for fit in fits]), rises.copy(), 0.0
    for start, stop in pairwise([0, *spans]):
        if not rises[0, start:stop].any():
            continue
        wanted = absolute_risk(stretched, their_rises[:, :stop]).mean()
        for _ in range(_MOST_STEPS):
            mean = absolute_risk(linear, rises[:, :stop]).mean()
            if abs(mean - wanted) < _CLOSE or min(mean, wanted) <= reached:
                break
            rises[0, start:stop] *= (wanted - reached) / (mean - reached)
        reached = mean
    return rises


def _fits(training: Training, cs: Sequence[Any]) -> Iterator[Arrays]:
    """For each C, the fit to the first outcome vector, with follow-up cut at the last horizon."""
    assert training.follow_up is not None
    follow_up, features = training.follow_up[0], training.x.shape[1]
    events, horizons = _events(follow_up), np.sort([follow_up.horizon, *follow_up.also_at])
    ends = _ends(follow_up, follow_up.time, events)
    spans = ends.searchsorted(horizons, "right")
    whole: list[_Cause] = []
    for c in cs:
        if c == AUTO:
            pairs = zip(events, _outcomes(training), strict=True)
            causes = [_Cause.tuned(training, *pair) for pair in pairs]
        else:
            every = np.arange(features), np.ones(features)
            causes = whole = whole or [_Cause(training, own, *every) for own in events]
        fits = (cause.fit(1 if c == AUTO else c, ends) for cause in causes)
        coef, rises, converged = map(np.array, zip(*fits, strict=True))
        if c == AUTO:
            rises = _levelled(training.x @ coef.T, rises, follow_up, ends, spans)
        arrays = {
            "coef": coef,
            "intercept": np.zeros(len(events)),
            "baseline": rises,
            "converged": np.array(converged.all()),
        }
        if follow_up.also_at:
            arrays |= {"horizons": horizons, "spans": spans, "whole_baseline": rises}
        yield at_horizon(arrays, follow_up.horizon)


def _ends(follow_up: FollowUp, time: np.ndarray, events: list[np.ndarray]) -> np.ndarray:
    """Where the spans of one vector's baseline end: at the horizons, unless events compete.

    Then, at times of events that cut them into even shares, and the last before each horizon.
    """
    horizons = np.sort([follow_up.horizon, *follow_up.also_at])
    if not np.any(events[1:]):
        return horizons
    times = time[np.any(events, axis=0)]
    even = np.quantile(times, np.arange(1, _SPANS + 1) / _SPANS, method="higher")
    last = (times[times <= horizon].max(initial=-1) for horizon in horizons)
    return np.unique([*even, *(time for time in last if time >= 0)])


def _risks(arrays: Arrays, x: np.ndarray) -> np.ndarray:
    risk = absolute_risk(outputs.linear_values(arrays, x), arrays["baseline"])
    return np.column_stack([1 - risk, risk])


def _risks_together(training: Training, cs: Sequence[float], x: np.ndarray) -> np.ndarray:
    """Values of C × vectors × rows of `x`: the risks under `_fits`, or NaN where not converged."""
    from clindesk.engine.models.linear import cox_together

    follow_up = training.follow_up
    assert follow_up is not None
    events = _events(follow_up)
    each = (cox_together.fits(training.x, follow_up.time, own, cs) for own in events)
    coef, rises, converged = map(np.array, zip(*each, strict=True))
    linear, risks = np.moveaxis(coef @ x.T, 0, -1), np.empty((*coef.shape[1:3], len(x)))
    for vector, time in enumerate(follow_up.time):
        ends = _ends(follow_up, time, [own[vector] for own in events])
        ends = ends[ends <= follow_up.horizon]
        span = ends.searchsorted(time)
        for at, own in enumerate(rises[:, :, vector].swapaxes(0, 1)):
            baseline = np.array([np.bincount(span, cause, len(ends) + 1)[:-1] for cause in own])
            risks[at, vector] = absolute_risk(linear[at, vector], baseline)
    return np.where(np.expand_dims(converged.all(axis=0), -1), risks, np.nan)


class _Newton(FastPath):
    """Cox's fast path, in which each value of C starts where the last ended, on the same sets."""

    settings = ("C", "shapes")  # shapes are in the features
    takes_censored_rows = True

    def fit(self, training: Training, settings: Any) -> Arrays:
        return next(_fits(training, [settings["C"]]))

    def score_many(
        self, training: Training, candidates: Sequence[Any], x: np.ndarray
    ) -> np.ndarray:
        cs = [settings["C"] for settings in candidates]
        rows, place = distinct(x)  # identical rows must tie exactly
        risks = np.full((len(cs), len(training.outcomes), len(rows)), np.nan)
        if AUTO not in cs and len(training.outcomes) >= _FEW_VECTORS:
            risks = _risks_together(training, cs, rows)
        for left in np.flatnonzero(np.isnan(risks).any(axis=(0, 2))).tolist():
            risks[:, left] = [_risks(each, rows)[:, 1] for each in _fits(training.only(left), cs)]
        return np.stack([1 - risks, risks], axis=-1).take(place, axis=2)


class Cox(SelfTuning):
    """Cox's model. `coef` is causes × features; `baseline`, causes × spans: the hazard's rises."""

    key = "cox"
    name = mark("Cox regression")
    description = mark(
        "Gives each predictor a weight, learnt from when the events happened, and so uses the "
        "censored patients for as long as they were followed. It is the usual prognostic model."
    )
    colour = 0
    traits = Traits(
        takes_weights=False,
        has_equation=True,
        takes_curves=True,
        learns_from_times=True,
        tunes_itself=True,
    )
    fast_path = _Newton()

    def outcomes(self, training: Training) -> list["Outcome"]:
        return _outcomes(training)

    def estimator(self, settings: Settings, seed: int) -> Any:
        raise TypeError("scikit-learn has no Cox regression")

    def extract(self, fitted: Any) -> Arrays:
        raise TypeError("scikit-learn has no Cox regression")

    def score(self, arrays: Arrays, x: np.ndarray) -> np.ndarray:
        return _risks(arrays, x)

    def link(self, arrays: Arrays) -> Link:
        return Hazards(arrays["baseline"])

    def plain_seconds(
        self, rows: int, features: int, classes: int, candidates: Sequence[Any], vectors: int
    ) -> float:
        terms = min(rows, features)
        each = 1.7e-3 + rows * (3e-7 + 6e-8 * terms + 1.5e-9 * terms**2)
        further = 1e-4 + rows * (2e-7 + 3e-9 * terms) if vectors >= _FEW_VECTORS else each
        return (0.4 + 0.6 * len(candidates)) * (each + (vectors - 1) * further)

    def warm_up(self) -> None:
        from clindesk.engine.models.linear import cox_together

        time = np.arange(8.0)[None]
        cox_together.fits(time.T % 3, time, time < 6, [1])

"""How long each row was followed and how that ended, and the weights that allow for censoring."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from clindesk.engine.survival.censoring import LEAST_CHANCE, Covariates, Leaving
from clindesk.engine.survival.ordering import stable_order

CENSORED, EVENT, COMPETING = range(3)

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Rows lie along the last axis. Leading axes, if any, are separate tables, such as shuffles."""

    time: np.ndarray
    status: np.ndarray  # `CENSORED`, `EVENT` or `COMPETING`
    horizon: float
    also_at: tuple[float, ...] = ()  # further horizons, at which Cox regression gives risks too
    covariates: Covariates | None = None  # without them, all rows share one censoring curve
    rows: np.ndarray | None = None  # shaped like `time`: each row's place in `covariates`

    def __getitem__(self, index: Any) -> "FollowUp":
        rows = None if self.rows is None else self.rows[index]
        time, status = self.time[index], self.status[index]
        return FollowUp(time, status, self.horizon, self.also_at, self.covariates, rows)

    def given(self, x: np.ndarray, levels: Sequence[int]) -> "FollowUp":
        """These rows, with censoring modelled on these predictors: see `Covariates.of`."""
        return replace(self, covariates=Covariates.of(x, levels), rows=np.arange(len(x)))

    @cached_property
    def pooled(self) -> "FollowUp":
        """These rows with one censoring curve, whose weights give the Kaplan–Meier risk."""
        return replace(self, covariates=None, rows=None) if self.covariates else self

    @property
    def latest(self) -> float:
        """The last of the horizons."""
        return max((self.horizon, *self.also_at))

    def at(self, horizon: float) -> "FollowUp":
        """These rows, with that horizon alone."""
        same = horizon == self.horizon and not self.also_at
        return self if same else replace(self, horizon=horizon, also_at=())

    @cached_property
    def status_by_horizon(self) -> np.ndarray:
        """Each row's status, with follow-up cut at the horizon."""
        return np.where(self.time <= self.horizon, self.status, CENSORED)

    @property
    def is_case(self) -> np.ndarray:
        return self.status_by_horizon == EVENT

    @property
    def is_censored(self) -> np.ndarray:
        """Whether each row was lost before the horizon. At the horizon, its outcome is known."""
        return (self.status == CENSORED) & (self.time < self.horizon)

    @property
    def is_event_free(self) -> np.ndarray:
        """Whether each row was followed to the horizon with no event of any kind."""
        return (self.status_by_horizon == CENSORED) & (self.time >= self.horizon)

    @property
    def competes(self) -> bool:
        return bool((self.status_by_horizon == COMPETING).any())

    @property
    def reaches_horizon(self) -> bool:
        """Whether the risk by the horizon can be estimated from these rows."""
        return not (self.is_censored & (self.time == self.time.max(initial=0))).any()

    @property
    def _lost(self) -> np.ndarray:
        """The censored rows, but for the last, which stand for a horizon that nobody reaches."""
        return self.is_censored & (self.time < self.time.max(-1, keepdims=True, initial=0))

    @cached_property
    def _departures(self) -> tuple[np.ndarray, np.ndarray]:
        """The order in which rows leave, events first at a tie, and which of those are lost."""
        order = stable_order(self.time, last=self.status == CENSORED)
        return order, np.take_along_axis(self._lost, order, -1)

    @cached_property
    def _digest(self) -> bytes:
        about = self.rows, self.time, self.status.astype(np.int8), np.float64(self.horizon)
        return hashlib.sha256(b"".join(np.asarray(each).tobytes() for each in about)).digest()

    def _remembered(self, work: Callable[[], T]) -> T:
        if self.covariates is None:
            return work()
        return self.covariates.remembered((work.__name__, self._digest), work)

    def _leaving(self) -> Leaving | None:
        if self.covariates is None or self.rows is None:
            return None
        return self.covariates.leaving(self.rows, self.time, self.is_censored)

    @cached_property
    def leaving(self) -> Leaving | None:
        """The model of censoring in one table's rows, or None if one curve serves them all."""
        return self._remembered(self._leaving)

    @cached_property
    def weights(self) -> np.ndarray:
        """One over the chance of having stayed in view, or 0 if censored. They average 1."""
        if self.covariates is None or self.time.ndim == 1:
            return self._remembered(self._weights)
        each = [self[table].weights for table in np.ndindex(self.time.shape[:-1])]
        return np.reshape(each, self.time.shape)

    def _weights(self) -> np.ndarray:
        if leaving := self.covariates and self.leaving:
            chance = leaving.in_view(np.minimum(self.time, self.horizon))
            modelled = ~self._lost / np.maximum(chance, LEAST_CHANCE)
            return np.asarray(modelled / modelled.mean())
        order, lost = self._departures
        # Each lost row hands its weight on, in equal shares, to the rows that leave after it.
        later = np.maximum(np.arange(order.shape[-1])[::-1], 1)
        weights = np.empty(order.shape)
        np.put_along_axis(weights, order, np.cumprod(1 + lost / later, axis=-1) * ~lost, -1)
        return weights

    @cached_property
    def weights_if_needed(self) -> np.ndarray | None:
        """The censoring weights, or None if nobody is censored before the horizon."""
        return self.weights if self.is_censored.any() else None

    @cached_property
    def _at_risk(self) -> tuple[np.ndarray, ...]:
        """As rows leave: the hazard, the tie's end, and the hazards at risk and taking a share."""
        order, lost = self._departures
        time = self.time[order]
        hazards = self.leaving.relative[order] if self.leaving else np.ones(len(order))
        remaining = np.append(hazards[::-1].cumsum()[::-1], 0)
        # Rows lost at one time share alike, whatever their order.
        first, ends = time.searchsorted(time), time.searchsorted(time, "right")
        outliving = np.maximum(remaining[ends], hazards.min())
        tied = np.append(0, (lost * hazards).cumsum())
        at_risk = outliving + tied[ends] - tied[first]
        return hazards, ends, at_risk, at_risk if self.leaving else outliving

    def allowing_for_weights(self, weighted: np.ndarray) -> np.ndarray:
        """Each row's part in a weighted mean, given that the weights come from these same rows.

        `weighted` is (…, rows): weight × value. The mean stays, and the variance is the mean's.
        A model's coefficients are taken as known, which errs on the wide side.
        """
        (order, lost), (hazards, ends, at_risk, sharing) = self._departures, self._at_risk
        ordered = weighted.take(order, axis=-1)
        raised = ordered * hazards
        expected = lost * (raised[..., ::-1].cumsum(-1)[..., ::-1] - raised) / sharing
        charged = (expected / at_risk).cumsum(-1)
        charges = hazards * np.where(lost, charged.take(ends - 1, axis=-1), charged)
        parts = np.empty(weighted.shape)
        parts[..., order] = ordered + expected - charges
        return parts

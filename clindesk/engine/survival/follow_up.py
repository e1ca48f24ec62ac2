"""How long each row was followed and how that ended, and the weights that allow for censoring."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

CENSORED, EVENT, COMPETING = range(3)


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Rows lie along the last axis. Leading axes, if any, are separate tables, such as shuffles."""

    time: np.ndarray
    status: np.ndarray  # `CENSORED`, `EVENT` or `COMPETING`
    horizon: float

    def __getitem__(self, index: Any) -> "FollowUp":
        return replace(self, time=self.time[index], status=self.status[index])

    def at(self, horizon: float) -> "FollowUp":
        return replace(self, horizon=horizon)

    @cached_property
    def status_by_horizon(self) -> np.ndarray:
        """With follow-up cut at the horizon."""
        return np.where(self.time <= self.horizon, self.status, CENSORED)

    @property
    def is_case(self) -> np.ndarray:
        return self.status_by_horizon == EVENT

    @property
    def is_censored(self) -> np.ndarray:
        """Before the horizon, so the outcome is unknown. At the horizon itself it is known."""
        return (self.status == CENSORED) & (self.time < self.horizon)

    @property
    def is_event_free(self) -> np.ndarray:
        """Followed to the horizon with no event of any kind."""
        return (self.status_by_horizon == CENSORED) & (self.time >= self.horizon)

    @property
    def competes(self) -> bool:
        return bool((self.status_by_horizon == COMPETING).any())

    @property
    def reaches_horizon(self) -> bool:
        """Whether the risk by the horizon can be estimated from these rows."""
        return not (self.is_censored & (self.time == self.time.max(initial=0))).any()

    @cached_property
    def _departures(self) -> tuple[np.ndarray, np.ndarray]:
        """The order in which rows leave, events first at a tie, and which of those are lost.

        Where nobody reaches the horizon the last rows stand for it, as in a Kaplan–Meier curve.
        """
        order = np.lexsort((self.status == CENSORED, self.time))
        lost = self.is_censored & (self.time < self.time.max(-1, keepdims=True, initial=0))
        return order, np.take_along_axis(lost, order, -1)

    @cached_property
    def weights(self) -> np.ndarray:
        """One over the chance of having stayed in view, or 0 if censored. They average 1."""
        order, lost = self._departures
        # Each lost row hands its weight on, in equal shares, to the rows that leave after it.
        later = np.maximum(np.arange(order.shape[-1])[::-1], 1)
        weights = np.empty(order.shape)
        np.put_along_axis(weights, order, np.cumprod(1 + lost / later, axis=-1) * ~lost, -1)
        return weights

    @property
    def weights_if_needed(self) -> np.ndarray | None:
        """None if nobody is censored before the horizon."""
        return self.weights if self.is_censored.any() else None

    def allowing_for_weights(self, weighted: np.ndarray) -> np.ndarray:
        """Each row's part in a weighted mean, given that the weights come from these same rows.

        `weighted` is (…, rows): weight × value. The mean stays, and the variance is the mean's.
        """
        order, lost = self._departures
        ordered = weighted[..., order]
        later = np.maximum(np.arange(len(order))[::-1], 1)
        handed_on = lost * (ordered.sum(-1, keepdims=True) - ordered.cumsum(-1))
        # Rows lost at one time share alike, whatever their order.
        ends = np.searchsorted(self.time[order], self.time[order], "right")
        outliving = np.maximum(len(order) - ends, 1)
        first = np.searchsorted(self.time[order], self.time[order], "left")
        tied = np.append(0, lost.cumsum())
        at_risk = np.where(lost, outliving + tied[ends] - tied[first], later + 1)
        expected = handed_on / outliving
        charged = (expected / at_risk).cumsum(-1)
        parts = np.empty(weighted.shape)
        parts[..., order] = ordered + expected - np.where(lost, charged[..., ends - 1], charged)
        return parts

"""The sets of predictors that take the patient's values, while the rest take the background's."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

ALWAYS_EXACT = 7  # predictors
_AT_ONCE = 32  # subsets


class Conditions(NamedTuple):
    """When each of some items counts. Every array is places × items."""

    players: np.ndarray
    inside: np.ndarray  # whether that player must be in the coalition
    outside: np.ndarray  # whether it must not


class Coalitions(ABC):
    """A batch of sets of players. The batches' effects add up to the Shapley values."""

    @abstractmethod
    def combined(self, how: np.ufunc, parts: np.ndarray, outside: bool = False) -> np.ndarray:
        """Coalitions × …: the sum or product of `parts` (players × …), inside each or outside."""

    @abstractmethod
    def totals(self, when: Conditions, bins: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Coalitions × bins × sums: the `values` (sums × items) of the items that count in each."""

    @abstractmethod
    def effects(self, worth: np.ndarray) -> np.ndarray:
        """Players × rows, from each coalition's mean risk (coalitions × rows)."""


@dataclass(frozen=True, eq=False)
class Subsets(Coalitions):
    """Some of all the subsets."""

    members: np.ndarray  # coalitions × players

    def combined(self, how: np.ufunc, parts: np.ndarray, outside: bool = False) -> np.ndarray:
        return np.array(
            [how.reduce(parts[own != outside], dtype=parts.dtype) for own in self.members]
        )

    def totals(self, when: Conditions, bins: np.ndarray, values: np.ndarray) -> np.ndarray:
        bits = 1 << np.arange(self.members.shape[1], dtype=np.int32)
        own, sets = bits.take(when.players), (self.members @ bits)[:, None]
        inside, outside = (np.bitwise_or.reduce(own * each) for each in (when.inside, when.outside))
        coalition, item = np.divmod(np.flatnonzero(sets & (inside | outside) == inside), len(bins))
        return _binned(coalition, len(sets), bins, values, item)

    def effects(self, worth: np.ndarray) -> np.ndarray:
        count, sizes = self.members.shape[1], self.members.sum(axis=1, keepdims=True)
        by_size = np.array([1 / (count * math.comb(count - 1, n)) for n in range(count)] + [0])
        return np.where(self.members, by_size[sizes - 1], -by_size[sizes]).T @ worth


@dataclass(frozen=True, eq=False)
class Ordering(Coalitions):
    """The players join one at a time, and each is credited with the change that it brings."""

    order: np.ndarray
    among: int  # how many orderings share the credit

    def combined(self, how: np.ufunc, parts: np.ndarray, outside: bool = False) -> np.ndarray:
        found = np.empty((len(parts) + 1, *parts.shape[1:]), parts.dtype)
        running, order = (found[::-1], self.order[::-1]) if outside else (found, self.order)
        running[0] = how.identity
        for at, player in enumerate(order.tolist()):  # `accumulate` is several times slower
            how(running[at], parts[player], out=running[at + 1])
        return found

    def totals(self, when: Conditions, bins: np.ndarray, values: np.ndarray) -> np.ndarray:
        # An item counts from when the last that it needs has joined, until the first that it bars.
        end = len(self.order) + 1
        joins = (self.order.argsort() + 1).astype(np.min_scalar_type(end)).take(when.players)
        first = (joins * when.inside).max(axis=0)
        stop = end - ((end - joins) * when.outside).max(axis=0)
        item = np.flatnonzero(first < stop)
        come, go = (_binned(each[item], end + 1, bins, values, item) for each in (first, stop))
        return np.cumsum(come[:-1] - go[:-1], axis=0)

    def effects(self, worth: np.ndarray) -> np.ndarray:
        return np.diff(worth, axis=0)[self.order.argsort()] / self.among


def _binned(
    coalition: np.ndarray, count: int, bins: np.ndarray, values: np.ndarray, item: np.ndarray
) -> np.ndarray:
    width = bins.max() + 1
    cells = coalition * width + bins[item]
    sums = [np.bincount(cells, each[item], count * width) for each in values]
    return np.stack(sums, axis=-1).reshape(count, width, -1)


def coalitions(players: int, pairs: int) -> list[Coalitions]:
    """Every subset if that costs no more than so many orderings with their reverses."""
    if players <= ALWAYS_EXACT or 2**players <= 2 * pairs * (players + 1):
        members = (np.arange(2**players)[:, None] >> np.arange(players) & 1).astype(bool)
        return [Subsets(members[at : at + _AT_ONCE]) for at in range(0, len(members), _AT_ONCE)]
    # Orderings that sort perpendicular directions are more unlike than independent ones.
    random, orders = np.random.RandomState(0), list[np.ndarray]()
    while len(orders) < pairs:
        draws = random.normal(size=(players, min(players - 1, pairs - len(orders))))
        orders += list(np.linalg.qr(draws - draws.mean(axis=0))[0].T.argsort(axis=1))
    return [Ordering(order[::way], 2 * pairs) for order in orders for way in (1, -1)]

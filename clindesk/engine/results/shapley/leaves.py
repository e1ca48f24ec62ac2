"""Which predictors keep a row from each leaf of a model's trees, and the exact values from that."""

import math

import numpy as np

from clindesk.engine.models.classifier import Arrays
from clindesk.engine.models.trees.nodes import single_precision
from clindesk.engine.results.shapley.coalitions import Conditions

MOST_ON_A_PATH = 64  # predictors: each is a bit of one word
_PAIRS_AT_ONCE = 100_000


class Leaves:
    """Trees' leaves, whose paths list each player once. `owners` gives each feature's player."""

    def __init__(self, arrays: Arrays, owners: np.ndarray) -> None:
        self._arrays, left, right = arrays, arrays["left"], arrays["right"]
        self._levels: list[np.ndarray] = []  # the nodes that split, by depth
        nodes = arrays.get("roots", np.zeros(1, dtype=int))
        while len(nodes := nodes[left[nodes] >= 0]):
            self._levels.append(nodes)
            nodes = np.concatenate([left[nodes], right[nodes]])
        paths = np.full((len(left), len(self._levels)), -1, dtype=np.int32)
        places = np.zeros(len(left), dtype=np.uint64)
        for nodes in self._levels:
            own, player = paths[nodes], owners[arrays["feature"][nodes]]
            place = ((own == player[:, None]) | (own < 0)).argmax(axis=1)
            own[np.arange(len(nodes)), place] = player
            paths[left[nodes]] = paths[right[nodes]] = own
            places[nodes] = place
        bits = np.uint64(1) << places
        self._bits = bits.astype(np.min_scalar_type(bits.max()))
        self.nodes = np.flatnonzero(left < 0)
        self.paths = paths[self.nodes, : int(places.max()) + 1]  # leaves × places; -1 is none

    def barred(self, features: np.ndarray) -> np.ndarray:
        """Leaves × rows: a bit for each place on the path whose player turns the row away."""
        arrays, columns = self._arrays, single_precision(features).T
        found = np.zeros((len(self._bits), len(features)), dtype=self._bits.dtype)
        for nodes in self._levels:
            goes_left = columns[arrays["feature"][nodes]] <= arrays["threshold"][nodes, None]
            before, bits = found.take(nodes, axis=0), self._bits[nodes, None]
            found[arrays["left"][nodes]] = before | bits * ~goes_left
            found[arrays["right"][nodes]] = before | bits * goes_left
        return found.take(self.nodes, axis=0)

    def admitted(self, features: np.ndarray, players: int) -> np.ndarray:
        """Players × leaves × rows: whether that player's answers all lead towards the leaf."""
        found = np.ones((players, len(self.nodes), len(features)), dtype=bool)
        barred = self._unpacked(self.barred(features))
        for place, owners in enumerate(self.paths.T):
            leaves = np.flatnonzero(owners >= 0)
            found[owners[leaves], leaves] = barred[leaves, :, place] == 0
        return found

    def met(self, own: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray, Conditions]:
        """Each leaf and background row whose blend with one patient can reach it, and when.

        `own` (leaves) and `others` (leaves × background) are `barred`.
        """
        leaf, other = np.divmod(np.flatnonzero(own[:, None] & others == 0), others.shape[1])
        columns = (
            self.paths[leaf].astype(np.intp),
            *map(self._unpacked, (others[leaf, other], own[leaf])),
        )
        return leaf, other, Conditions(*(np.ascontiguousarray(each.T) for each in columns))

    def exact_effects(
        self, values: np.ndarray, own: np.ndarray, others: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """Rows × players, up to the last one asked about, for the sum of the leaves' `values`.

        `own` and `others` are `barred` for the rows and the background. A blend of two rows reaches
        a leaf if it takes from the first all that bars the second, and the reverse. So one ordering
        in C(a + b, a) admits it, and its credit is shared by those a players, and its blame by b.
        """
        rows, size, players = own.shape[1], self.paths.shape[1] + 1, int(self.paths.max()) + 1
        shares = np.array([1 / math.comb(a + b, a) for a in range(size) for b in range(size)])
        totals = np.zeros((players + 1) * rows)
        step = max(1, _PAIRS_AT_ONCE // (rows * len(weights)))
        for start in range(0, len(own), step):
            part = slice(start, start + step)
            mine, theirs = own[part], others[part]
            b, a = np.bitwise_count(mine).astype(int), np.bitwise_count(theirs).astype(int)
            met = shares.take(b[:, :, None] * size + a[:, None])  # leaves × rows × background
            met *= mine[:, :, None] & theirs[:, None] == 0
            worth = values[part, None] * weights
            credit = met @ (self._unpacked(theirs) * (worth / a.clip(1))[..., None])
            credit -= self._unpacked(mine) * (met @ worth[..., None] / b.clip(1)[..., None])
            cells = (self.paths[part, None] + 1) * rows + np.arange(rows)[:, None]
            totals += np.bincount(cells.ravel(), credit.ravel(), len(totals))
        return totals.reshape(-1, rows)[1:].T

    def _unpacked(self, words: np.ndarray) -> np.ndarray:
        """The words' bits, with a last axis for the places on a path."""
        octets = words.astype(words.dtype.newbyteorder("<"))[..., None].view(np.uint8)
        return np.unpackbits(octets, axis=-1, count=self.paths.shape[1], bitorder="little")

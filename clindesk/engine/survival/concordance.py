"""The C index: how often, of two patients, the one whose event came first had the higher risk."""

import numpy as np

from clindesk.engine.survival.follow_up import COMPETING, FollowUp


def _later_in_group(groups: np.ndarray, turns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the weight of the rows of its own group whose turn comes strictly later."""
    span = turns.max() + 1
    keys = groups * span + turns
    order = keys.argsort()
    ordered, totals = keys[order], np.append(0, weights[order].cumsum())
    # Searching for the keys in order is several times quicker.
    last = ordered // span * span + span - 1
    ends, starts = (ordered.searchsorted(each, "right") for each in (last, ordered))
    later = np.empty(len(keys))
    later[order] = totals[ends] - totals[starts]
    return later


def _outranked(
    groups: np.ndarray, turns: np.ndarray, ranks: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """2 × rows: the weight of the later rows that rank lower, ties counting half, and of all.

    Two ranks first differ at one bit, so a pass for each bit meets every pair once.
    """
    bits = int(ranks.max()).bit_length()
    keys = groups << bits | ranks
    lower = _later_in_group(keys, turns, weights) / 2
    for bit in range(bits):
        high = keys >> bit & 1
        lower += high * _later_in_group(keys >> bit + 1, turns, weights * (1 - high))
    return np.array([lower, _later_in_group(groups, turns, weights)])


class Pairs:
    """Each case with every row known to have stayed free of the event for longer, to the horizon.

    After a competing event it never comes (Wolbers). Harrell's C weighs pairs alike, and Uno's by
    the chance that censoring spared them.
    """

    def __init__(self, follow_up: FollowUp, uno: bool = False) -> None:
        is_case, competing = follow_up.is_case, follow_up.status_by_horizon == COMPETING
        place = np.unique(follow_up.time, return_inverse=True)[1]
        turns = 2 * place + ~is_case
        spared = follow_up.pooled.weights if uno else np.ones(len(turns))
        # Each kind: the rows' turns, their weights as the case, and as the other of the pair.
        self._kinds = [(turns, is_case * spared**2, np.ones(len(turns)))]
        if competing.any():
            backwards = turns.max() - turns
            self._kinds.append((backwards, is_case * spared, competing * spared))

    def as_case(self, scores: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """2 × rows: each case's concordant pairs, and all its pairs, inside its own fold."""
        ranks = np.unique(scores, return_inverse=True)[1]
        groups = folds.astype(np.int64)
        return np.sum(
            [case * _outranked(groups, turns, ranks, other) for turns, case, other in self._kinds],
            axis=0,
        )

    def influence(self, scores: np.ndarray) -> np.ndarray:
        """Rows: each one's pull on the index of all rows together."""
        ranks, one = np.unique(-scores, return_inverse=True)[1], np.zeros(len(scores), np.int64)
        pairs = self.as_case(scores, one)
        for turns, case, other in self._kinds:
            pairs += other * _outranked(one, turns.max() - turns, ranks, case)
        concordant, total = pairs.sum(axis=1) / 2
        return (pairs[0] - concordant / total * pairs[1]) / total

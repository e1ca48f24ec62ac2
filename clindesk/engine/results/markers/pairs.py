"""Two markers on the rows that have both: DeLong's test, and McNemar's for yes/no tests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from clindesk.engine.metrics.comparisons import Comparison, holm, wald_comparison, with_holm
from clindesk.engine.metrics.mcnemar import Discordance, mcnemar
from clindesk.engine.results.markers.marker import Marker


class _Shared:
    """Some rows, with what DeLong's variances need of them whichever the marker."""

    def __init__(self, marker: Marker, rows: np.ndarray) -> None:
        self.rows = np.flatnonzero(rows)
        self._known: dict[Marker, tuple[float, np.ndarray]] = {}
        is_case, self.weights, self.patients = marker.setting.rows(self.rows)
        weighed = np.ones(len(is_case), bool) if self.weights is None else self.weights > 0
        sides = (weighed & is_case, weighed & ~is_case)
        patients = self.patients
        sizes = [s.sum() if patients is None else len(np.unique(patients[s])) for s in sides]
        self.has_both = min(sizes) > 0
        self.factors = [math.sqrt(size / max(size - 1, 1)) for size in sizes]

    def auc(self, marker: Marker) -> tuple[float, np.ndarray]:
        """The AUC and each row's influence. The marker's values come sorted, so this sorts none."""
        if marker not in self._known:
            cases, others = marker.tally(self.rows, self.weights)
            found, cleared = cases.sum(), others.sum()
            beaten = (others.cumsum() - others / 2) / cleared
            beating = 1 - (cases.cumsum() - cases / 2) / found
            auc = float(cases @ beaten / found)
            of_cases, of_others = self.factors
            by_code = np.append(
                (beating - auc) * (of_others / cleared), (beaten - auc) * (of_cases / found)
            )
            influence = by_code[marker.codes[self.rows]]
            self._known[marker] = (
                auc,
                influence if self.weights is None else influence * self.weights,
            )
        return self._known[marker]

    def variance(self, influence: np.ndarray) -> float:
        sums = influence if self.patients is None else np.bincount(self.patients, influence)
        return float(max(influence @ influence, sums @ sums))


def delong_pairs(markers: Sequence[Marker]) -> list[Comparison]:
    """Every pair's difference in AUC."""
    pairs, shared, rows = [], None, np.empty(0, bool)
    for first, second in combinations(markers, 2):
        both = first.judged & second.judged
        if shared is None or not np.array_equal(both, rows):
            shared, rows = _Shared(first, both), both
        difference = variance = math.nan
        if shared.has_both:
            (one, own), (other, its) = shared.auc(first), shared.auc(second)
            difference, variance = one - other, shared.variance(own - its)
            if variance < 1e-20:  # every row agrees, so it is taken about no difference
                variance = difference**2 / min(first.setting.class_sizes(both))
        pairs.append(wald_comparison(first.score.key, second.score.key, difference, variance))
    return with_holm(pairs)


@dataclass(frozen=True, eq=False)
class YesNoPair:
    """Two yes/no tests, compared on one measure."""

    first: Marker
    second: Marker
    metric: str  # sensitivity among the cases, or specificity among the others
    found: Discordance
    p: float  # adjusted by Holm's method, over all pairs and both measures


def yes_no_pairs(markers: Sequence[Marker]) -> list[YesNoPair]:
    """Comparisons of the markers that have two values or a usual cut-off."""
    cutoffs = {m: cutoff for m in markers if (cutoff := m.positive_from) is not None}
    right = {
        m: (m.values >= m.turned(cutoff)) == m.setting.is_case for m, cutoff in cutoffs.items()
    }
    decided = {marker: marker.decided(cutoff) for marker, cutoff in cutoffs.items()}
    found = []
    for first, second in combinations(right, 2):
        both = np.flatnonzero(decided[first] & decided[second])
        is_case, weights, patients = first.setting.rows(both)
        for metric, side in (("sensitivity", is_case), ("specificity", ~is_case)):
            own = (None if each is None else each[side] for each in (weights, patients))
            test = mcnemar(right[first][both[side]], right[second][both[side]], *own)
            found.append((first, second, metric, test))
    adjusted = holm([test.p for *_, test in found])
    return [YesNoPair(*each, p) for each, p in zip(found, adjusted, strict=True)]

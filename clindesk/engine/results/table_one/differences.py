"""How groups of patients differ in one characteristic: standardised differences, and tests.

`groups` numbers each row's group from 0, with none empty. A category is given as `members`:
rows × levels, true where the row has that level. NaN is undefined.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import scipy

from clindesk.text import mark

_LEAST_EXPECTED = 5  # in a cell, for the chi-squared test
_MOST_TABLES = 300_000  # that Fisher's test lists; beyond that it draws some
_DRAWN_TABLES = 20_000


@dataclass(frozen=True)
class GroupTest:
    name: str  # marked for translation
    p: float


def standardised_difference(columns: np.ndarray, groups: np.ndarray, shares: bool) -> float:
    """The standardised difference of a measurement (rows × 1), or of `shares` less the first.

    The second group minus the first. With more groups it is the largest of any pair; then, and
    with several columns (Yang and Dalton 2012), it has no sign.
    """
    parts = [columns[groups == group].astype(float) for group in range(groups.max() + 1)]
    if len(parts) < 2 or min(map(len, parts)) < 2 or not columns.shape[1]:
        return math.nan
    means = [part.mean(axis=0) for part in parts]
    spreads = [np.atleast_2d(np.cov(part, rowvar=False, bias=shares)) for part in parts]
    sizes = []
    for a, b in combinations(range(len(parts)), 2):
        gap, spread = means[b] - means[a], (spreads[a] + spreads[b]) / 2
        scaled = np.linalg.pinv(spread, 1e-12, hermitian=True) @ gap
        if not np.allclose(spread @ scaled, gap):  # the groups differ where neither varies
            return math.nan
        sizes.append(math.sqrt(max(gap @ scaled, 0)))
    return math.copysign(sizes[0], gap[0]) if len(sizes) == len(gap) == 1 else max(sizes)


def compare_means(values: np.ndarray, groups: np.ndarray) -> GroupTest:
    """Welch's analysis of variance, which for two groups is his t test."""
    parts = [values[groups == group] for group in range(groups.max() + 1)]
    count = len(parts)
    name = mark("Welch's t test") if count == 2 else mark("Welch's analysis of variance")
    if any(len(part) < 2 or not np.ptp(part) for part in parts):
        return GroupTest(name, math.nan)
    sizes, means, variances = np.array([(len(p), p.mean(), p.var(ddof=1)) for p in parts]).T
    weights = sizes / variances
    between = weights @ (means - np.average(means, weights=weights)) ** 2 / (count - 1)
    doubt = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (count**2 - 1)
    statistic = between / (1 + 2 * (count - 2) * doubt)
    return GroupTest(name, float(scipy.special.fdtrc(count - 1, 1 / (3 * doubt), statistic)))


def mid_ranks(values: np.ndarray) -> np.ndarray:
    """Ranks from 1, with equal values sharing the mean of their ranks."""
    _, positions, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[positions]


def compare_ranks(values: np.ndarray, groups: np.ndarray) -> GroupTest:
    """The rank test, by the normal approximation, with a continuity correction for two groups."""
    ranks, sizes = mid_ranks(values), np.bincount(groups)
    excess = np.abs(np.bincount(groups, ranks - ranks.mean()))
    name = mark("the Kruskal–Wallis test")
    if len(sizes) == 2:
        name, excess = mark("the Wilcoxon rank-sum test"), np.maximum(excess - 0.5, 0)
    statistic = (excess**2 / sizes).sum() / ranks.var(ddof=1)
    return GroupTest(name, float(scipy.special.chdtrc(len(sizes) - 1, statistic)))


def compare_shares(members: np.ndarray, groups: np.ndarray) -> GroupTest:
    """Chi-squared with no continuity correction, or Fisher's test where a cell expects few."""
    counts = members.T.astype(int) @ (groups[:, None] == np.arange(groups.max() + 1))
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    if expected.min() < _LEAST_EXPECTED:
        return fisher_test(counts)
    statistic = ((counts - expected) ** 2 / expected).sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return GroupTest(mark("the chi-squared test"), float(scipy.special.chdtrc(freedom, statistic)))


def fisher_test(counts: np.ndarray) -> GroupTest:
    """The chance, with the margins fixed, of a table that is no likelier than this one."""
    counts = counts if counts.shape[1] == 2 else counts.T
    totals = counts.sum(axis=1)
    seen = scipy.special.gammaln(counts + 1).sum() - 1e-7  # the larger, the less likely
    *smaller, largest = np.sort(totals).tolist()
    if counts.shape[1] == 2 and math.prod(total + 1 for total in smaller) <= _MOST_TABLES:
        firsts = np.indices([total + 1 for total in smaller]).reshape(len(smaller), -1)
        firsts = np.vstack([firsts, counts[:, 0].sum() - firsts.sum(axis=0)])
        firsts = firsts[:, (firsts[-1] >= 0) & (firsts[-1] <= largest)]
        rarity = scipy.special.gammaln([firsts + 1, np.sort(totals)[:, None] - firsts + 1]).sum(
            (0, 1)
        )
        chances = scipy.special.softmax(-rarity)
        return GroupTest(mark("Fisher's exact test"), min(float(chances[rarity >= seen].sum()), 1))

    drawn = scipy.stats.random_table(totals, counts.sum(axis=0), seed=0).rvs(_DRAWN_TABLES)
    as_rare = np.count_nonzero(scipy.special.gammaln(drawn + 1).sum(axis=(1, 2)) >= seen)
    return GroupTest(mark("Fisher's test by simulation"), (as_rare + 1) / (_DRAWN_TABLES + 1))


def compare_clustered(columns: np.ndarray, groups: np.ndarray, patients: np.ndarray) -> GroupTest:
    """The score test of no association, with each patient's rows summed first."""
    inside = groups[:, None] == np.arange(1, groups.max() + 1)
    products = (inside - inside.mean(axis=0))[:, :, None] * (columns - columns.mean(0))[:, None]
    _, numbers = np.unique(patients, return_inverse=True)
    scores = np.column_stack([np.bincount(numbers, c) for c in products.reshape(len(groups), -1).T])
    solution, _, freedom, _ = np.linalg.lstsq(scores, np.ones(len(scores)), rcond=1e-9)
    p = scipy.special.chdtrc(freedom, scores.sum(axis=0) @ solution) if freedom else math.nan
    return GroupTest(mark("a score test clustered by patient"), float(p))

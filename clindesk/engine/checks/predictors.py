"""Predictors that the models would misread: by their empty cells, or as numbers that are codes.

Both checks count patients: each row weighs one over its patient's rows.
"""

import math
from collections.abc import Collection, Iterable, Iterator
from itertools import combinations
from statistics import NormalDist

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.findings import Finding
from clindesk.findings.about_predictors import CODED_CATEGORY, INFORMATIVE_MISSING, POSSIBLE_CODES
from clindesk.tables.parsing.words import MEASURE_WORDS, name_words

_BY_CHANCE = 0.03  # of a check's firing on a table by luck, shared among all that it tries
_LEAST_ODDS_RATIO = 1.5
_ROWS_TO_ADJUST = 10  # for each feature
_MOST_CODES = 30
_MOST_WITHOUT_A_TURN = 7  # a number with more values may be a measurement with a U-shaped risk
_LEAST_AUC_GAIN = 0.02
_SCREENED_ROWS = 200
_KIND_WORDS = frozenset(
    "type subtype kind category histology histotype site location race ethnicity cause aetiology "
    "etiology diagnosis treatment arm procedure region occupation marital tipo istologia istotipo "
    "sede etnia causa eziologia diagnosi trattamento regione".split()
)
_AMOUNT_WORDS = MEASURE_WORDS | frozenset(
    "n no num number count numero grade cycles lines at".split()
)


def informative_missing(dataset: Dataset, skipped: Collection[str] = ()) -> Iterator[Finding]:
    """One finding for all such predictors, with the figures of the first, which is the clearest."""
    weights, empty = _weights(dataset), np.isnan(dataset.x)
    amounts = weights @ empty
    tried = np.flatnonzero(np.minimum(amounts, weights.sum() - amounts) >= FEWEST_PATIENTS).tolist()
    target, found = dataset.target, []
    classes = range(len(target.classes)) if target.is_multiclass else [target.positive]
    needed = _critical(1, len(tried) * len(classes))
    for at in (at for at in tried if dataset.predictors[at].name not in skipped):
        counts = _counts(empty[:, at].astype(int), dataset, weights)
        tables = [np.column_stack([counts.sum(1) - counts[:, k], counts[:, k]]) for k in classes]
        evidence, clearest = max((_association(two), k) for k, two in enumerate(tables))
        k = classes[clearest]
        if evidence > needed and _adds_to_the_others(dataset, at, target.outcome == k):
            found.append((evidence, at, k))
    if found:
        found.sort(reverse=True)
        _, at, k = found[0]
        details = {
            "name": target.classes[k],
            "when_empty": float((target.outcome[empty[:, at]] == k).mean()),
            "when_filled": float((target.outcome[~empty[:, at]] == k).mean()),
        }
        yield INFORMATIVE_MISSING.found((dataset.predictors[one[1]].name for one in found), details)


def possible_codes(dataset: Dataset, found: Iterable[Finding]) -> Iterator[Finding]:
    """Suggests that columns are codes by their looks alone: a few single digits, and no unit."""
    told = {name for finding in CODED_CATEGORY.among(found) for name in finding.columns}
    digits = np.isin(dataset.x[:_SCREENED_ROWS], range(10)) | np.isnan(dataset.x[:_SCREENED_ROWS])
    names = []
    for at in np.flatnonzero(digits.all(axis=0)):
        predictor, values = dataset.predictors[at], dataset.x[:, at]
        bare = not (predictor.levels or predictor.unit or predictor.name in told)
        if bare and 3 <= len(np.unique(values[~np.isnan(values)])) <= _MOST_WITHOUT_A_TURN:
            names.append(predictor.name)
    if names:
        yield POSSIBLE_CODES.found(names)


def _association(counts: np.ndarray) -> float:
    """The likelihood-ratio statistic of a 2 × 2 table, by Yates's rule; 0 for a slight effect."""
    excess = counts - np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
    counts = counts - excess.clip(-0.5, 0.5)
    low, high = sorted((counts[0, 0] * counts[1, 1], counts[0, 1] * counts[1, 0]))
    return _deviance(counts, _flat(counts)) if high > _LEAST_ODDS_RATIO * low else 0.0


def _adds_to_the_others(dataset: Dataset, at: int, is_case: np.ndarray) -> bool:
    """Whether its emptiness says anything new, by partial correlation: age may explain it."""
    if len(dataset) < _ROWS_TO_ADJUST * dataset.features:
        return True
    design = [np.ones((len(dataset), 1))]
    for other, predictor in enumerate(dataset.predictors):
        values = dataset.x[:, [other]]
        present = ~np.isnan(values[:, 0])
        if other != at and present.any():
            terms = values == np.arange(len(predictor.levels)) if predictor.levels else values
            known = terms[present].astype(float)
            scaled = (terms - known.mean(axis=0)) / (np.ptp(known) or 1)
            design.append(np.where(present[:, None], scaled, 0))
    x, both = np.hstack(design), np.column_stack([np.isnan(dataset.x[:, at]), is_case])
    left = both - x @ np.linalg.lstsq(x.T @ x, x.T @ both)[0]
    products = np.bincount(dataset.patients, left.prod(axis=1))
    spread = max(((products - products.mean()) ** 2).sum(), 1e-12)
    return bool(products.sum() ** 2 / spread > _critical(1, 3))


def coded_categories(dataset: Dataset) -> Iterator[Finding]:
    """Whole numbers whose values, taken one by one, fit the outcome better than any trend can.

    Those named like a kind of thing need no such evidence. Classes are taken in pairs:
    against the rest, a true score makes the middle class peak.
    """
    weights, target = _weights(dataset), dataset.target
    tried = [(at, codes) for at in range(dataset.x.shape[1]) if len(codes := _codes(dataset, at))]
    pairs = list(combinations(range(len(target.classes)), 2))
    # Codes are numbered from 1, where a count starts at 0 and a measurement anywhere. So those
    # columns do not share their allowance for luck with the others.
    numbered = [np.array_equal(dataset.x[c >= 0, at], c[c >= 0] + 1) for at, c in tried]
    for (at, codes), is_numbered in zip(tried, numbered, strict=True):
        counts = _counts(codes, dataset, weights)
        tests = (sum(numbered) if is_numbered else len(tried)) * len(pairs)
        may_turn = len(counts) > _MOST_WITHOUT_A_TURN and not is_numbered
        pair = next((one for one in pairs if _defies_order(counts[:, one], tests, may_turn)), None)
        words = name_words(dataset.predictors[at].name)
        if not pair and words & _KIND_WORDS and not words & _AMOUNT_WORDS:
            yield CODED_CATEGORY.found((dataset.predictors[at].name,), {"count": len(counts)})
        quoted = counts.sum(axis=1) >= FEWEST_PATIENTS
        if pair and quoted.sum() > 1:
            rows = _counts(codes, dataset, np.ones(len(dataset)))[quoted]
            shares = rows / rows.sum(axis=1, keepdims=True)
            k = target.positive if target.positive in pair else pair[1]
            details = {
                "count": len(counts),
                "name": target.classes[k],
                "low": float(shares[:, k].min()),
                "high": float(shares[:, k].max()),
            }
            yield CODED_CATEGORY.found((dataset.predictors[at].name,), details)


def _codes(dataset: Dataset, at: int) -> np.ndarray:
    """Each row's rank among the values, or -1 if empty. None at all if they cannot be codes."""
    predictor, column = dataset.predictors[at], dataset.x[:, at]
    present = ~np.isnan(column)
    if not (predictor.levels or predictor.unit or (column[present] % 1).any()):
        values = np.unique(column[present])
        if 3 <= len(values) <= min(_MOST_CODES, dataset.patient_count / FEWEST_PATIENTS):
            return np.where(present, np.searchsorted(values, column), -1)
    return np.empty(0, int)


def _defies_order(counts: np.ndarray, tests: int, may_turn: bool) -> bool:
    """Whether `counts` (values × 2 classes) fit clearly better value by value than by a trend."""
    counts = counts[counts.sum(axis=1) > 0]
    values = len(counts)
    if values < 3:
        return False
    if _deviance(counts, _flat(counts)) <= _critical(1, tests):
        return False
    turns = range(values + 1) if may_turn else (0, values)
    trends = [np.append(_rising(counts[:turn]), _falling(counts[turn:])) for turn in turns]
    trends += [np.append(_falling(counts[:turn]), _rising(counts[turn:])) for turn in turns]
    trend = min(trends, key=lambda shares: _deviance(counts, shares))
    gain = _auc(counts, counts[:, 1] / counts.sum(axis=1)) - _auc(counts, trend)
    # The trend has used up a degree of freedom for each of its steps.
    freedom = max(values - len(np.unique(trend)), (values - 1) // 2)
    return _deviance(counts, trend) > _critical(freedom, tests) and gain >= _LEAST_AUC_GAIN


def _rising(counts: np.ndarray) -> np.ndarray:
    """The best-fitting shares that never fall (isotonic regression, by pooling neighbours)."""
    pools: list[np.ndarray] = []  # cases, patients, values
    for others, cases in counts:
        pool = np.array([cases, cases + others, 1])
        while pools and pools[-1][0] * pool[1] >= pool[0] * pools[-1][1]:
            pool += pools.pop()
        pools.append(pool)
    return np.array([cases / size for cases, size, values in pools for _ in range(int(values))])


def _falling(counts: np.ndarray) -> np.ndarray:
    return _rising(counts[::-1])[::-1]


def _flat(counts: np.ndarray) -> np.ndarray:
    return np.full(len(counts), counts[:, 1].sum() / counts.sum())


def _auc(counts: np.ndarray, shares: np.ndarray) -> float:
    above = (1 + np.sign(shares[:, None] - shares)) / 2
    return float(counts[:, 1] @ above @ counts[:, 0] / counts.sum(axis=0).prod())


def _deviance(counts: np.ndarray, shares: np.ndarray) -> float:
    """The deviance of values × 2 classes, from the second class's fitted share at each value."""
    fitted = counts.sum(axis=1, keepdims=True) * np.column_stack([1 - shares, shares])
    held = counts > 0
    return float(2 * counts[held] @ np.log(counts[held] / fitted[held]))


def _critical(freedom: int, tests: int) -> float:
    """The χ² that one of so many tests must pass (Bonferroni; Wilson and Hilferty's formula)."""
    z, spread = -NormalDist().inv_cdf(_BY_CHANCE / max(tests, 1)), 2 / (9 * freedom)
    return freedom * (1 - spread + z * math.sqrt(spread)) ** 3


def _weights(dataset: Dataset) -> np.ndarray:
    return 1 / np.bincount(dataset.patients)[dataset.patients]


def _counts(codes: np.ndarray, dataset: Dataset, weights: np.ndarray) -> np.ndarray:
    """Weighted counts, codes × classes. Rows with the code -1 are left out."""
    classes, known = len(dataset.target.classes), codes >= 0
    cells = (codes * classes + dataset.target.outcome)[known]
    return np.bincount(cells, weights[known], (codes.max() + 1) * classes).reshape(-1, classes)

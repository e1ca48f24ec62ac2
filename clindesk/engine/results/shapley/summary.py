"""Many patients' effects in bins, none of which holds fewer than five patients."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.dataset import Predictor
from clindesk.engine.data.rounding import round_step
from clindesk.engine.data.small_counts import FEWEST_PATIENTS
from clindesk.engine.fitting.model import Model
from clindesk.engine.results.shapley.explainer import RiskEffects

MOST_PROFILES = 15
LOW, MIDDLE, HIGH, UNORDERED = range(4)  # a value's third; the last is empty, or one of 3 levels
_EFFECT_BINS, _VALUE_BINS, _MOST_STRETCHES = 50, 40, 12
_CLEAR_TREND = 0.6  # a correlation between a value and its effect


@dataclass(frozen=True, eq=False)
class Profile:
    """One predictor's effects among many patients."""

    density: np.ndarray  # 4 groups of values × bins of effect: the share of the rows
    trend: int  # 1 if higher values raise the risk, -1 if they lower it, and otherwise 0
    stretches: np.ndarray  # stretches × 2: the lowest and highest value, or a category twice
    effects: np.ndarray  # stretches × 3: the mean effect, then its quartiles


@dataclass(frozen=True, eq=False)
class Explanation:
    """What a final model's risks of one class depend on, in the rows of one table."""

    key: str
    rows: int
    baseline: float
    orderings: int  # how many were sampled; 0 if the effects are exact
    columns: np.ndarray  # positions of the predictors that the model reads, strongest first
    mean_effects: np.ndarray  # columns: the mean size of the effect
    edges: np.ndarray  # of the bins of effect
    profiles: tuple[Profile, ...]  # of the first columns
    by_row: np.ndarray | None = None  # rows × columns, kept for a second table's exported risks


def summarise_effects(
    model: Model, found: RiskEffects, x: np.ndarray, patients: np.ndarray, by_row: bool = False
) -> Explanation:
    order = np.argsort(-found.mean_effects, kind="stable")
    columns, effects = found.columns[order], found.effects[:, order]
    edges = _round_edges(np.append(effects[:, :MOST_PROFILES], 0), _EFFECT_BINS)
    profiles = tuple(
        _profile(model.predictors[at], x[:, at], own, patients, edges)
        for at, own in zip(columns[:MOST_PROFILES].tolist(), effects.T, strict=False)
    )
    return Explanation(
        model.key,
        len(x),
        found.baseline,
        found.orderings,
        columns,
        found.mean_effects[order],
        edges,
        profiles,
        effects if by_row else None,
    )


def _profile(
    predictor: Predictor,
    values: np.ndarray,
    effects: np.ndarray,
    patients: np.ndarray,
    edges: np.ndarray,
) -> Profile:
    known = ~np.isnan(values) & ~((values < 0) & bool(predictor.levels))  # or an unseen category
    groups = np.full(len(values), UNORDERED)
    if known.any() and len(predictor.levels) <= 2:
        groups[known] = _thirds(values[known], predictor)
    density = np.zeros((UNORDERED + 1, len(edges) - 1))
    for group, own in enumerate(density):
        rows = groups == group
        for first, last, held in _runs(
            _bins(effects[rows], edges), patients[rows], FEWEST_PATIENTS
        ):
            own[first : last + 1] = held.sum() / len(values) / (last + 1 - first)
    values, effects, patients = values[known], effects[known], patients[known]
    stretches = list(_stretches(predictor, values, patients))
    figures = [
        [effects[held].mean(), *np.quantile(effects[held], (0.25, 0.75))] for *_, held in stretches
    ]
    trend = 0.0
    if len(stretches) > 1 and len(predictor.levels) <= 2 and np.ptp(effects) > 0:
        trend = np.corrcoef(np.unique(values, return_inverse=True)[1], effects)[0, 1]
    return Profile(
        density,
        int(np.sign(trend)) * bool(abs(trend) >= _CLEAR_TREND),
        np.reshape([each[:2] for each in stretches], (-1, 2)).astype(float),
        np.reshape(figures, (-1, 3)),
    )


def _thirds(values: np.ndarray, predictor: Predictor) -> np.ndarray:
    if predictor.levels or predictor.two_values:
        return np.where(values > (predictor.two_values or (0,))[0], HIGH, LOW)
    ordered = np.sort(values)
    ranks = (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2
    return np.asarray(3 * ranks // len(values), dtype=int)


def _stretches(
    predictor: Predictor, values: np.ndarray, patients: np.ndarray
) -> Iterator[tuple[float, float, np.ndarray]]:
    """The ends and the rows of each. It has ten patients, since it is given quartiles."""
    fewest = 2 * FEWEST_PATIENTS
    if predictor.levels or predictor.two_values:
        for level in predictor.two_values or range(len(predictor.levels)):
            if len(np.unique(patients[values == level])) >= fewest:
                yield level, level, values == level
    elif len(values):
        edges = _round_edges(np.quantile(values, (0.025, 0.975)), _VALUE_BINS)
        bins = np.where((values >= edges[0]) & (values <= edges[-1]), _bins(values, edges), -1)
        if len(np.unique(bins)) > _MOST_STRETCHES:
            fewest = max(fewest, len(np.unique(patients)) // _MOST_STRETCHES)
        for first, last, held in _runs(bins, patients, fewest):
            only = np.ptp(values[held]) == 0  # a step of a scale, which all these patients share
            low, high = values[held][[0, 0]] if only else edges[[first, last + 1]]
            yield low, high, held


def _round_edges(values: Sequence[float] | np.ndarray, most: int) -> np.ndarray:
    """Round edges of at most about so many equal bins that hold these values."""
    low, high = float(np.min(values)), float(np.max(values))
    least = max(high - low, 1e-9 * abs(high)) / most or 1e-3
    step = round_step(least, (1, 2, 2.5, 5, 10))
    return np.arange(math.floor(low / step), math.floor(high / step) + 2) * step


def _bins(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    return (edges.searchsorted(values, "right") - 1).clip(0, len(edges) - 2)


def _runs(bins: np.ndarray, patients: np.ndarray, fewest: int) -> list[tuple[int, int, np.ndarray]]:
    """The first bin, last bin and rows of each run of bins that holds so many patients."""
    runs: list[tuple[int, int]] = []
    first = None
    for last in np.unique(bins[bins >= 0]).tolist():
        first = last if first is None else first
        if len(np.unique(patients[(bins >= first) & (bins <= last)])) >= fewest:
            runs.append((first, last))
            first = None
    if runs and first is not None:
        runs[-1] = runs[-1][0], int(bins.max())
    return [(first, last, (bins >= first) & (bins <= last)) for first, last in runs]

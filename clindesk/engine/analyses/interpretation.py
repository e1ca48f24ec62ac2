"""A fitted model's splits and weights, taken back to the table's own columns and units."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clindesk.engine.data.dataset import Dataset
from clindesk.engine.data.spread import deviation
from clindesk.engine.equation import in_own_units
from clindesk.engine.features.terms import Category, Empty, Number, Single
from clindesk.engine.fitting.model import Model
from clindesk.engine.models.trees.nodes import single_precision
from clindesk.engine.regression.interactions import quartiles


@dataclass(frozen=True)
class Split:
    """A tree's question. Yes is being in the category, or else lying below the threshold."""

    source: int  # a predictor's position, or a principal component's
    component: bool
    level: int  # the category; -1 for a number
    threshold: float
    inclusive: bool  # whether the threshold itself counts as below
    yes: int  # the nodes that the answers lead to
    no: int
    empty: bool = False  # the question is whether the cell is empty


@dataclass(frozen=True, eq=False)
class StepEffect:
    """What a logistic regression makes of a step up in a number, or of one category."""

    predictor: int
    level: int  # -1 for a number
    reference: int  # the category that the user chose, or else the commonest
    step: float  # in the predictor's own units
    log_odds: np.ndarray  # classes; only the differences between them mean anything
    spread: float  # of the predictor's term among the patients, which ranks it
    between: tuple[float, ...] = ()  # a curve has no one slope: the two values that are compared
    empty: bool = False  # it is the effect of an empty cell


def split_at(model: Model, node: int) -> Split | None:
    """A tree's question at that node, in the table's units. None at a leaf."""
    arrays, preparation = model.arrays, model.preparation
    if not arrays or arrays["left"][node] < 0:
        return None
    left, right, feature = (int(arrays[name][node]) for name in ("left", "right", "feature"))
    cut = float(arrays["threshold"][node])
    if preparation.components is not None:
        return Split(feature, True, -1, round(cut, 3), True, left, right)
    term = preparation.terms[feature]
    (source,) = term.predictors
    if isinstance(term, Category):
        return Split(source, False, term.level, math.nan, True, right, left)
    if isinstance(term, Empty):
        return Split(source, False, -1, math.nan, True, right, left, empty=True)
    assert isinstance(term, Number)
    centre, scale = float(preparation.centre[feature]), float(preparation.scale[feature])
    # Trees work in single precision, so 54.5 comes back as 54.4999998.
    threshold = _shortest(cut * scale + centre, 1e-6 * scale * (1 + abs(cut)))
    inclusive = float(single_precision(np.array([(threshold - centre) / scale]))[0]) <= cut
    return Split(source, False, -1, threshold, inclusive, left, right)


def _shortest(value: float, tolerance: float) -> float:
    rounded = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next(near for near in (0.0, *rounded) if abs(near - value) <= tolerance)


def rows_by_node(model: Model, x: np.ndarray) -> dict[int, np.ndarray]:
    """The positions in `x` of the rows that pass through each node of a tree."""
    reached = {0: np.arange(len(x))}
    if not model.arrays:
        return reached
    arrays, features = model.arrays, single_precision(model.preparation.apply(x))
    for node in np.flatnonzero(arrays["left"] >= 0).tolist():  # parents come first
        rows = reached[node]
        below = features[rows, arrays["feature"][node]].astype(float) <= arrays["threshold"][node]
        reached[int(arrays["left"][node])] = rows[below]
        reached[int(arrays["right"][node])] = rows[~below]
    return reached


def impurity_importance(model: Model) -> np.ndarray:
    """Each predictor's share. A component's is divided among predictors by squared loading."""
    preparation, shares = model.preparation, model.arrays["importance"]
    if preparation.components is not None:
        shares = shares @ preparation.components**2
    return np.bincount(preparation.source, shares, len(model.predictors))


def effects(model: Model, dataset: Dataset) -> list[StepEffect]:
    """A regression's effects, in the table's order; Cox's are on the event's own hazard."""
    preparation, weights = model.preparation, in_own_units(model)[1].T
    if model.classifier.traits.learns_from_times:
        weights = weights[:1]
    if len(weights) == 1:
        weights = np.vstack([np.zeros_like(weights), weights])
    columns = preparation.filled(dataset.x).T
    found: list[StepEffect] = []
    for source in np.unique(preparation.source[model.weighted]).tolist():
        own = {
            term: weights[:, at]
            for at, term in enumerate(preparation.terms)
            if isinstance(term, Single) and term.predictor == source
        }
        if (flagged := own.pop(Empty(source), None)) is not None:
            spread = float(np.ptp(flagged) * np.isnan(dataset.x[:, source]).std())
            found.append(StepEffect(source, -1, -1, 1.0, flagged, spread, empty=True))
        if np.ptp(columns[source]) > 0:
            kind = _of_categories if model.predictors[source].levels else _of_a_number
            found += kind(model, source, own, columns[source])
    return [effect for effect in found if effect.log_odds.any()]


def _of_a_number(
    model: Model, source: int, weights: dict[Single, np.ndarray], values: np.ndarray
) -> Iterator[StepEffect]:
    first, *bends = weights
    if not (first.logged or any(weights[bend].any() for bend in bends)):
        slope, ends = weights[first], model.predictors[source].two_values
        spread = float(deviation(values))
        step = ends[1] - ends[0] if ends else _step(values, spread)
        yield StepEffect(source, -1, -1, step, slope * step, float(np.ptp(slope) * spread))
        return

    def log_odds(at: np.ndarray) -> np.ndarray:
        return np.sum([np.outer(term.of(at), each) for term, each in weights.items()], axis=0)

    low, *_, high = quartiles(values)
    below, above = log_odds(np.array([low, high]))
    curves = log_odds(values)
    spread = float((curves - curves[:, :1]).std(axis=0).max())
    yield StepEffect(source, -1, -1, high - low, above - below, spread, between=(low, high))


def _of_categories(
    model: Model, source: int, weights: dict[Single, np.ndarray], values: np.ndarray
) -> Iterator[StepEffect]:
    nothing = np.zeros(len(model.classes))
    levels = np.unique(values).astype(int).tolist()
    by_level = {level: weights.get(Category(source, level), nothing) for level in levels}
    reference = model.reference(source)
    base = by_level.pop(reference)
    for level, weight in by_level.items():
        spread = float(np.ptp(weight - base) * (values == level).std())
        yield StepEffect(source, level, reference, 1.0, weight - base, spread)


def _step(values: np.ndarray, deviation: float) -> float:
    """A power of ten near the standard deviation: a whole unit can be absurdly large or small."""
    step = 10.0 ** round(math.log10(deviation))
    return max(step, 1.0) if (2 * values % 1 == 0).all() else step  # a median may be a half

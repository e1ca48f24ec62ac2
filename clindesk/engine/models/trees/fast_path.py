"""Decision trees and forests, from rows that are ranked once for every tree and outcome vector."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from clindesk.engine.models.classifier import Arrays, Training
from clindesk.engine.models.distinct_rows import distinct
from clindesk.engine.models.parameters import Settings
from clindesk.engine.models.trees import cart
from clindesk.engine.models.trees.leaf_risks import is_censored, odds_factors, rescaled, shrunk
from clindesk.engine.models.trees.nodes import features_per_split, leaf_sum, single_precision

_ROWS_AT_ONCE = 400_000  # trees × rows grown in one call, which bounds the memory


class _Nodes(NamedTuple):
    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    impurity: np.ndarray
    rows: np.ndarray
    mass: np.ndarray
    shares: np.ndarray


class _Grove(NamedTuple):
    """Some of a model's trees, with how often each drew each patient."""

    roots: np.ndarray
    nodes: _Nodes
    bags: np.ndarray

    def add_risks(self, x: np.ndarray, sums: np.ndarray, trees: slice = slice(None)) -> None:
        cart.add_leaves((self.roots[trees], *self.nodes[:4]), self.nodes.shares, x, sums)


def fit_tree(training: Training, settings: Settings) -> Arrays:
    one = training.only(0)
    grove = next(_Grower(_known_rows(one)).groves(0, settings))
    nodes = _with_risks(grove, one, settings).nodes
    return {name: each.copy() for name, each in nodes._asdict().items() if name != "mass"}


def fit_forest(training: Training, settings: Settings) -> Arrays:
    parts, importance, offset = [], np.zeros(training.x.shape[1]), 0
    for grove in _Grower(_known_rows(training)).groves(0, settings):
        nodes = grove.nodes
        shift = np.int32(offset) * (nodes.left >= 0)
        part = {name: getattr(nodes, name).copy() for name in ("feature", "threshold", "shares")}
        part |= {"left": nodes.left + shift, "right": nodes.right + shift}
        parts.append(part | {"roots": grove.roots + offset})
        importance += _importance(grove, len(importance))
        offset += len(shift)
    arrays = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    if is_censored(training):
        fitted = leaf_sum(arrays, arrays["shares"], training.x) / len(arrays["roots"])
        arrays["odds"] = odds_factors(training, fitted)
    return arrays | {"importance": importance / (importance.sum() or 1)}


def risks(training: Training, candidates: Sequence[Settings], x: np.ndarray) -> np.ndarray:
    """Risks, candidates × vectors × rows × classes. Settings with `n_estimators` mean a forest."""
    whole = training.weights is None or training.weights.all()
    shared = _Grower(training) if whole else None
    rows, place = distinct(x)
    rows = single_precision(rows)
    found = np.empty((len(candidates), len(training.outcomes), len(rows), training.classes))
    for vector in range(len(training.outcomes)):
        one = training.only(vector)
        grower = shared or _Grower(one.weighed_rows())
        for at, settings in enumerate(candidates):
            groves = grower.groves(vector if shared else 0, settings)
            found[at, vector] = _mean_risks(groves, one, settings, rows)
    return found.take(place, axis=2)


def _mean_risks(
    groves: Iterator[_Grove], one: Training, settings: Any, x: np.ndarray
) -> np.ndarray:
    rescales = "n_estimators" in settings and is_censored(one)
    walked = np.vstack([x, single_precision(one.x)]) if rescales else x
    means = np.zeros((len(walked), one.classes))
    for grove in groves:
        _with_risks(grove, one, settings).add_risks(walked, means)
    means /= settings.get("n_estimators", 1)
    return rescaled(means[: len(x)], odds_factors(one, means[len(x) :])) if rescales else means


def _with_risks(grove: _Grove, one: Training, settings: Any) -> _Grove:
    """A single tree with its shares drawn towards their parents', if the settings ask for that."""
    if not (prior := settings.get("prior")):
        return grove
    nodes, fitted = grove.nodes, np.zeros((len(one.x), one.classes))
    nodes = nodes._replace(shares=shrunk(nodes.shares, nodes.rows, nodes.left, nodes.right, prior))
    grove._replace(nodes=nodes).add_risks(single_precision(one.x), fitted)
    shares = rescaled(nodes.shares, odds_factors(one, fitted))
    shares[0] = nodes.shares[0]  # the root holds what happened
    return grove._replace(nodes=nodes._replace(shares=shares))


def _known_rows(training: Training) -> Training:
    whole = training.weights is None or training.weights[0].all()
    return training if whole else training.weighed_rows()


def out_of_bag(training: Training, settings: Settings, sizes: Sequence[int]) -> np.ndarray:
    grower, x = _Grower(training), single_precision(training.x)
    sums = np.zeros((len(x), training.classes))
    found = np.full((len(sizes), *sums.shape), np.nan)
    trees = 0
    for grove in grower.groves(0, {**settings, "n_estimators": max(sizes)}):
        for tree, bag in enumerate(grove.bags):
            out = bag[grower.patient_of] == 0
            added = sums[out]
            grove.add_risks(x[out], added, slice(tree, tree + 1))
            sums[out] = added
            trees += 1
            if trees in sizes:
                with np.errstate(invalid="ignore"):
                    found[np.equal(sizes, trees)] = sums / sums.sum(axis=1, keepdims=True)
    return found


class _Grower:
    def __init__(self, training: Training) -> None:
        self.training = training
        rows, place = distinct(training.x)
        self.table = ranked(single_precision(rows.T))
        patients = np.arange(len(place)) if training.patients is None else training.patients
        self.patient_of = patients.astype(np.uint32)
        self.visits = np.bincount(patients)
        self.first_item = (place * training.classes).astype(np.uint32)
        items = np.arange(len(rows) * training.classes, dtype=np.uint32)
        self.items = np.divmod(items, training.classes)

    def groves(self, vector: int, settings: Any) -> Iterator[_Grove]:
        training, trees = self.training, settings.get("n_estimators", 1)
        rows = len(training.x)
        weights = np.ones(rows) if training.weights is None else training.weights[vector]
        bagged = "n_estimators" in settings
        if bagged:
            # As in scikit-learn, weights set the chance of being drawn. What is left of them
            # weighs a patient's rows against each other.
            chance = np.bincount(self.patient_of, weights) / self.visits
            weights = weights / chance[self.patient_of]
            cumulative = np.cumsum(chance) * (len(chance) / chance.sum())
            cumulative[-1] = np.inf
            guide = cumulative.searchsorted(np.arange(len(chance) + 1), "right")
        item_of = self.first_item + training.outcomes[vector].astype(np.uint32)
        sample = (self.patient_of, item_of, weights.astype(np.float64), *self.items)
        rules = _rules(settings, training.x.shape[1])
        most_nodes = 2 * min(max(1, rows // settings["min_samples_leaf"]), 2 ** min(rules[1], 40))
        at_once = max(1, _ROWS_AT_ONCE // rows)
        for first in range(0, trees, at_once):
            seeds = _seeds(training.seed, trees)[first : first + at_once].copy()
            bags = np.full((len(seeds), len(self.visits)), not bagged, np.int32)
            if bagged:
                cart.draw(seeds, cumulative, guide, bags)
            nodes = _empty_nodes(len(seeds) * most_nodes, training.classes)
            roots = np.empty(len(seeds), np.int32)
            made = cart.grow(seeds, bags, sample, self.table, rules, nodes, roots)
            yield _Grove(roots, _Nodes(*(each[:made] for each in nodes)), bags)


@lru_cache(maxsize=16)
def _seeds(seed: int, trees: int) -> np.ndarray:
    return np.random.SeedSequence(seed).generate_state(trees, np.uint64)


def ranked(columns: np.ndarray) -> tuple:
    """Each value's rank in its column; all the columns' distinct values, and where each starts."""
    order = columns.argsort(axis=1)
    order += np.arange(0, columns.size, columns.shape[1])[:, None]
    ordered = columns.take(order)
    is_new = np.ones(columns.shape, bool)
    is_new[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    running = is_new.cumsum(axis=1, dtype=np.uint32)
    ranks = np.empty(columns.shape, np.uint32)
    ranks.ravel()[order] = running - 1
    counts = running[:, -1].astype(np.int64)
    first_level = np.concatenate([[0], counts.cumsum()])
    return ranks, ordered[is_new].astype(np.float64), first_level, int(counts.max())


def _rules(settings: Any, features: int) -> tuple[bool, int, float, float, int]:
    leaf = settings["min_samples_leaf"]
    return (
        settings["criterion"] == "entropy",
        int(settings["max_depth"] or 2**31),
        float(leaf),
        float(max(settings["min_samples_split"], 2 * leaf)),
        features_per_split(features, settings),
    )


def _empty_nodes(count: int, classes: int) -> tuple[np.ndarray, ...]:
    left, right, feature, rows = np.empty((4, count), np.int32)
    threshold, impurity, mass = np.empty((3, count))
    return left, right, feature, threshold, impurity, rows, mass, np.empty((count, classes))


def _importance(grove: _Grove, features: int) -> np.ndarray:
    """Each feature's share of the impurity that a tree removes, added over the trees."""
    nodes = grove.nodes
    splits = np.flatnonzero(nodes.left >= 0)
    mixed = nodes.mass * nodes.impurity
    removed = (mixed[splits] - mixed[nodes.left[splits]] - mixed[nodes.right[splits]]).clip(0)
    tree = grove.roots.searchsorted(splits, "right") - 1
    shares = removed / np.maximum(np.bincount(tree, removed)[tree], 1e-9)
    return np.bincount(nodes.feature[splits], shares, features)

"""Gradient boosting from rows that are ranked once. scikit-learn grows any tree with a tie.

Its choice between equally good splits rests on rounding, and every later tree follows from it.
"""

from typing import Any

import numpy as np
from scipy.special import logit

from clindesk.engine.models.classifier import Arrays, Training
from clindesk.engine.models.trees.boosting_kernels import boost
from clindesk.engine.models.trees.fast_path import ranked
from clindesk.engine.models.trees.nodes import single_precision

_SEEDS = 2**31 - 1  # each of scikit-learn's trees draws one number below this


def fit(training: Training, settings: Any) -> Arrays:
    x, outcome = single_precision(training.x), training.outcomes[0].astype(np.int64)
    weights = np.ones(len(x)) if training.weights is None else training.weights[0].astype(float)
    masses = np.bincount(outcome, weights)
    shares = masses / masses.sum()
    logits = np.repeat(_first_logits(shares)[:, None], len(x), axis=1)
    residuals, outputs = np.empty_like(logits), len(logits)
    depth, leaf = int(settings["max_depth"]), int(settings["min_samples_leaf"])

    shape = (settings["n_estimators"] * outputs, 2 ** (depth + 1) - 1)
    left, right, feature = np.full((3, *shape), -1, np.int32)
    threshold, steps = np.zeros((2, *shape))
    state = (
        (outcome, weights, logits, residuals),
        _table(x, training.mirrors),
        (depth, leaf, float(settings["learning_rate"])),
        (left, right, feature, threshold, steps),
    )
    random, drawn = np.random.RandomState(training.seed), 0
    tree = boost(0, False, *state)
    while tree < len(left):
        random.randint(0, _SEEDS, tree - drawn)
        grown = _settled(x, residuals[tree % outputs], weights, settings, random)
        right[tree] = -1
        _copy_splits(grown, feature[tree], threshold[tree])
        drawn, tree = tree + 1, boost(tree, True, *state)

    sizes = np.maximum(right.max(axis=1), 0) + 1
    roots, used = sizes.cumsum() - sizes, np.arange(shape[1]) < sizes[:, None]
    shift = roots[:, None] * (left >= 0)
    output = np.repeat(np.arange(len(left)) % outputs, sizes)
    return {
        "roots": roots.astype(np.int32),
        "left": (left + shift)[used].astype(np.int32),
        "right": (right + shift)[used].astype(np.int32),
        "feature": feature[used],
        "threshold": threshold[used],
        "steps": steps[used][:, None] * np.eye(outputs)[output],
        "baseline": np.diff(np.log(shares)) if outputs == 1 else np.log(shares),
    }


def _first_logits(shares: np.ndarray) -> np.ndarray:
    if len(shares) == 2:
        return np.asarray(logit(shares[1:]))
    return np.asarray(np.log(shares / np.exp(np.log(shares).mean())))


def _table(x: np.ndarray, mirrors: tuple[int, ...]) -> tuple:
    """The sorted columns, less mirrors, which would tie with their twins and change no risk."""
    columns, features = np.ascontiguousarray(x.T), np.delete(np.arange(x.shape[1]), mirrors)
    ranks, levels, first_level, _ = ranked(columns[features])
    cells = np.ascontiguousarray(ranks.T + first_level[:-1], np.uint32)
    return columns, cells, first_level, levels, features


def _settled(
    x: np.ndarray,
    residuals: np.ndarray,
    weights: np.ndarray,
    settings: Any,
    random: np.random.RandomState,
) -> Any:
    """scikit-learn's own tree. It is slow to load, and many fits never need it."""
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor

    rules = {name: settings[name] for name in ("max_depth", "min_samples_leaf")}
    with config_context(assume_finite=True, skip_parameter_validation=True):
        tree = DecisionTreeRegressor(**rules, random_state=random)
        return tree.fit(x, residuals, weights, check_input=False).tree_


def _copy_splits(grown: Any, feature: np.ndarray, threshold: np.ndarray) -> None:
    """Copies scikit-learn's splits, numbered depth first, into the kernel's order by level."""
    order, left, right = [0], grown.children_left, grown.children_right
    for node in order:
        if left[node] >= 0:
            order += [left[node], right[node]]
    splits = left[order] >= 0
    feature[:], threshold[:] = -1, 0
    feature[: len(order)] = np.where(splits, grown.feature[order], -1)
    threshold[: len(order)] = np.where(splits, grown.threshold[order], 0)

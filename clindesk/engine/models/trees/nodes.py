"""Trees as flat arrays of nodes, for the tree, the forest and boosting.

A node sends a row to `left` if its `feature`, in single precision, is at most `threshold`, and
otherwise to `right`. Both are -1 at a leaf. Children always come after their parent.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from clindesk.engine.models.classifier import Arrays
from clindesk.engine.models.distinct_rows import distinct
from clindesk.engine.models.parameters import Parameter
from clindesk.text import mark

_FEW_ROWS = 10  # scored without loading numba

CRITERION = Parameter(
    "criterion",
    mark("Impurity measure"),
    mark("How mixed a group of patients is judged to be. Each split makes the groups less mixed."),
    "gini",
    "choice",
    named={"gini": mark("Gini"), "entropy": mark("Entropy")},
)
MIN_SPLIT = Parameter(
    "min_samples_split",
    mark("Fewest patients to split"),
    mark("A group (node) with fewer rows than this is not split again."),
    2,
    "integer",
    low=2,
    high=10_000,
    log=True,
)


def max_depth(default: int | None) -> Parameter:
    return Parameter(
        "max_depth",
        mark("Greatest depth"),
        mark("The most questions that a tree may ask about one patient."),
        default,
        "integer",
        low=1,
        high=50,
        named={None: mark("No limit")},
    )


def min_leaf(default: int) -> Parameter:
    return Parameter(
        "min_samples_leaf",
        mark("Fewest patients in a leaf"),
        mark("No split may leave fewer rows than this in a final group (leaf)."),
        default,
        "integer",
        low=1,
        high=10_000,
        log=True,
    )


def tree_count(explanation: str) -> Parameter:
    return Parameter(
        "n_estimators", mark("Trees"), explanation, 100, "integer", low=1, high=2000, log=True
    )


def usual_depth(rows: int, settings: Any) -> float:
    """About how many splits a row passes through, for estimates of time."""
    return min(
        settings["max_depth"] or math.inf, math.log2(2 + rows / settings["min_samples_leaf"])
    )


def features_per_split(features: int, settings: Any) -> int:
    asked = settings.get("max_features")
    named = {None: features, "sqrt": math.sqrt(features), "log2": math.log2(features)}
    return min(features, max(1, int(named.get(asked, asked))))


def join(trees: Sequence[Any]) -> dict[str, np.ndarray]:
    """The splits of scikit-learn's `tree_` objects, end to end, with each one's first node."""
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    offset = np.repeat(roots, sizes)

    def joined(name: str) -> np.ndarray:
        return np.concatenate([getattr(tree, name) for tree in trees])

    splits = joined("children_left") >= 0
    return {
        "roots": roots.astype(np.int32),
        "left": np.where(splits, joined("children_left") + offset, -1).astype(np.int32),
        "right": np.where(splits, joined("children_right") + offset, -1).astype(np.int32),
        "feature": np.where(splits, joined("feature"), -1).astype(np.int32),
        "threshold": np.where(splits, joined("threshold"), 0.0),
    }


def single_precision(x: np.ndarray) -> np.ndarray:
    limit = np.finfo(np.float32).max
    return np.clip(x, -limit, limit).astype(np.float32, order="C")


def leaf_sum(arrays: Arrays, values: np.ndarray, x: np.ndarray) -> np.ndarray:
    """Rows × outputs: the `values` of the leaves that each row reaches, added over the trees."""
    values = np.array(values, np.float64, order="C")
    checked = _checked(arrays, values, x.shape[1])
    if len(x) <= _FEW_ROWS:
        return _walk(checked, values, single_precision(x))
    from clindesk.engine.models.trees.cart import add_leaves

    rows, place = distinct(x)
    sums = np.zeros((len(rows), values.shape[1]))
    add_leaves(checked, values, single_precision(rows), sums)
    return sums[place]


def _walk(checked: tuple[np.ndarray, ...], values: np.ndarray, x: np.ndarray) -> np.ndarray:
    roots, left, right, feature, threshold = checked
    at = np.tile(roots, (len(x), 1))
    rows = np.arange(len(x))[:, None]
    while (splits := left[at] >= 0).any():
        goes_left = x[rows, np.where(splits, feature[at], 0)] <= threshold[at]
        at = np.where(splits, np.where(goes_left, left[at], right[at]), at)
    return values[at].sum(axis=1)


def _checked(arrays: Arrays, values: np.ndarray, features: int) -> tuple[np.ndarray, ...]:
    """The nodes' arrays, checked: in a damaged file, a walk might never end or leave its bounds."""
    roots, left, right, feature = (
        np.array(arrays[name], np.int32) for name in ("roots", "left", "right", "feature")
    )
    threshold = np.array(arrays["threshold"], np.float64)
    count = len(values)
    shaped = all(each.shape == (count,) for each in (left, right, feature, threshold))
    if not (shaped and values.ndim == 2 and roots.ndim == 1 and len(roots)):
        raise ValueError("The arrays of a tree do not match.")
    forward = (np.minimum(left, right) > np.arange(count)) & (np.maximum(left, right) < count)
    sound = (left == -1) | (forward & (feature >= 0) & (feature < features))
    if not (sound.all() and roots.min() >= 0 and roots.max() < count):
        raise ValueError("The nodes do not form a tree.")
    return roots, left, right, feature, threshold

"""Compiled kernels that add boosting's trees, one after another.

Splits are found from tallies, whose rounding differs from scikit-learn's, so a tree is given up if
rounding could decide one. Residuals and steps are worked out in its very order, to the last bit.
"""

import math

import numpy as np
from numpy import uint64 as u64

from clindesk.engine.models.compiled import exact_kernel, kernel

Array = np.ndarray
_SUM, _MASS, _ROWS = 0, 1, 2  # in a tally: weighted residuals, weight, and rows
_NEAR_VALUES = 3e-7  # scikit-learn may take two values this close for one


@kernel
def boost(tree: int, given: bool, sample: tuple, table: tuple, rules: tuple, nodes: tuple) -> int:
    """Add trees from this number on. Returns the first that is in doubt, or else their count.

    If `given`, the first one's splits are in `nodes` already. Each node array is trees × nodes.
    """
    outcome, weights, logits, residuals = sample
    x, cells, first_level, _, _ = table
    left, right, feature, threshold, steps = nodes
    outputs, rows = logits.shape
    tally = np.zeros((first_level[-1], 3))
    members, spare = np.empty((2, rows), np.uint64)
    spans = np.empty((left.shape[1], 3), np.int64)  # each node's members, and its depth
    scratch = np.empty((3, rows)), np.empty((64, 2))
    rate, shrink = rules[2], (outputs - 1) / outputs if outputs > 1 else 1.0
    for number in range(tree, len(left)):
        output, known = number % outputs, given and number == tree
        if output == 0 and not known:
            _find_residuals(outcome, logits, residuals)
        own = residuals[output]
        doubt = _doubt(own, weights)
        for row in range(rows):
            members[row] = row
        spans[0, 0], spans[0, 1], spans[0, 2] = 0, rows, 0
        node, made = 0, 1
        while node < made:
            start, end, depth = spans[node]
            inside = members[start:end]
            if not known:
                column, cut = -1, 0.0
                if depth < rules[0] and len(inside) >= 2 * rules[1]:
                    _count(inside, cells, own, weights, tally)
                    column, cut, sure = _best_split(tally, table, len(inside), rules[1], doubt)
                    if not sure:
                        return number
                feature[number, node], threshold[number, node] = column, cut
            left[number, node] = right[number, node] = -1
            if feature[number, node] >= 0:
                values = x[feature[number, node]]
                middle = start + _partition(inside, spare, values, threshold[number, node])
                left[number, node], right[number, node] = made, made + 1
                spans[made, 0], spans[made, 1], spans[made, 2] = start, middle, depth + 1
                spans[made + 1, 0], spans[made + 1, 1], spans[made + 1, 2] = middle, end, depth + 1
                made += 2
            node += 1
        label = output if outputs > 1 else 1
        for node in range(made):
            if left[number, node] < 0:
                inside = members[spans[node, 0] : spans[node, 1]]
                step = rate * _newton_step(inside, outcome, label, own, weights, shrink, scratch)
                steps[number, node] = step
                for row in inside:
                    logits[output, row] += step
    return len(left)


@exact_kernel
def _find_residuals(outcome: Array, logits: Array, residuals: Array) -> None:
    """Outputs × rows: each outcome less its risk."""
    for row in range(len(outcome)):
        if len(logits) == 1:
            logit, case = logits[0, row], float(outcome[row])
            if logit > -37:
                odds = math.exp(-logit)
                residuals[0, row] = (case * odds - (1 - case)) / (1 + odds)
            else:
                residuals[0, row] = case - math.exp(logit)
            continue
        top, total = logits[0, row], 0.0
        for label in range(len(logits)):
            top = max(top, logits[label, row])
        for label in range(len(logits)):
            residuals[label, row] = math.exp(logits[label, row] - top)
            total += residuals[label, row]
        for label in range(len(logits)):
            residuals[label, row] = (outcome[row] == label) - residuals[label, row] / total


@exact_kernel
def _doubt(residuals: Array, weights: Array) -> float:
    """More than rounding can add to a split's merit, or leave of a pure node's impurity."""
    squares = mass = 0.0
    for row in range(len(weights)):
        squares += weights[row] * residuals[row] * residuals[row]
        mass += weights[row]
    return 1e-15 * ((len(weights) + 100) * squares + mass)


@exact_kernel
def _count(inside: Array, cells: Array, residuals: Array, weights: Array, tally: Array) -> None:
    for row in inside:
        weight = weights[row]
        weighted = weight * residuals[row]
        for column in range(cells.shape[1]):
            cell = u64(cells[row, column])
            tally[cell, _SUM] += weighted
            tally[cell, _MASS] += weight
            tally[cell, _ROWS] += 1


@exact_kernel
def _best_split(
    tally: Array, table: tuple, rows: int, min_leaf: int, doubt: float
) -> tuple[int, float, bool]:
    """Read and clear a tally: the feature (-1 if none), its threshold, and whether it is sure."""
    _, _, first_level, levels, features = table
    total = mass = 0.0
    for cell in range(first_level[1]):
        total += tally[cell, _SUM]
        mass += tally[cell, _MASS]
    # A split must stand clear of the next best, and of making none.
    best = second = total * total / mass
    chosen, low, high, allowed = -1, 0.0, 0.0, False
    for column in range(len(features)):
        below = mass_below = rows_below = last = 0.0
        for cell in range(u64(first_level[column]), u64(first_level[column + 1])):
            if not tally[cell, _ROWS]:
                continue
            if min_leaf <= rows_below <= rows - min_leaf:
                allowed, above = True, total - below
                merit = below * below / mass_below + above * above / (mass - mass_below)
                if merit > best:
                    second, best, chosen, low, high = best, merit, column, last, levels[cell]
                elif merit > second:
                    second = merit
            below += tally[cell, _SUM]
            mass_below += tally[cell, _MASS]
            rows_below += tally[cell, _ROWS]
            tally[cell, _SUM] = tally[cell, _MASS] = tally[cell, _ROWS] = 0
            last = levels[cell]
    if not allowed:
        return -1, 0.0, True
    sure = best - second > doubt and high - low > _NEAR_VALUES
    return features[chosen], low / 2 + high / 2, sure


@exact_kernel
def _partition(inside: Array, spare: Array, values: Array, threshold: float) -> int:
    """Put first the rows that go left, and count them. Each side keeps its order."""
    below = above = u64(0)
    for at in range(len(inside)):
        row = inside[below] = spare[above] = inside[at]
        goes_left = u64(values[row] <= threshold)
        below += goes_left
        above += u64(1) - goes_left
    for at in range(np.int64(above)):
        inside[below + u64(at)] = spare[at]
    return len(inside) - int(np.int64(above))


@exact_kernel
def _newton_step(
    inside: Array,
    outcome: Array,
    label: int,
    residuals: Array,
    weights: Array,
    shrink: float,
    scratch: tuple,
) -> float:
    """A leaf's mean residual, over its mean variance."""
    addends, halves = scratch
    for at, row in enumerate(inside):
        risk = (outcome[row] == label) - residuals[row]
        addends[0, at] = weights[row]
        addends[1, at] = residuals[row] * weights[row]
        addends[2, at] = risk * (1 - risk) * weights[row]
    mass = _pairwise_sum(addends[0], len(inside), halves)
    residual = _pairwise_sum(addends[1], len(inside), halves) / mass * shrink
    variance = _pairwise_sum(addends[2], len(inside), halves) / mass
    return residual / variance if abs(variance) >= 1e-150 else 0.0


@exact_kernel
def _pairwise_sum(values: Array, count: int, halves: Array) -> float:
    """The sum in numpy's order: by halves, down to blocks of 128.

    `halves` is a stack of unfinished spans: where each ends, and the sum of its first half.
    """
    start, end, top = 0, count, 0
    while True:
        while end - start > 128:
            halves[top, 0] = end
            end, top = start + (end - start) // 16 * 8, top + 1
        total = _block_sum(values, start, end)
        while top and halves[top - 1, 0] == end:
            top -= 1
            total += halves[top, 1]
        if not top:
            return total
        halves[top - 1, 1] = total
        start, end = end, int(halves[top - 1, 0])


@exact_kernel
def _block_sum(values: Array, start: int, end: int) -> float:
    whole = end - (end - start) % 8
    a = b = c = d = e = f = g = h = 0.0
    for at in range(start, whole, 8):
        a, b, c, d = a + values[at], b + values[at + 1], c + values[at + 2], d + values[at + 3]
        e, f, g, h = e + values[at + 4], f + values[at + 5], g + values[at + 6], h + values[at + 7]
    total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for at in range(whole, end):
        total += values[at]
    return total

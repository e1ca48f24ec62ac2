"""The dual problem of a two-class SVM, by sequential minimal optimisation, compiled.

Each distinct row has one coefficient, divided by C, from minus its weight in the first class to
its weight in the second. Up to the difference of those weights (the kink) the coefficient pulls
the row's decision value towards 1, and beyond it towards -1.
"""

from typing import Any

import numpy as np

from clindesk.engine.models.compiled import inner_kernel, vector_kernel

Array = np.ndarray
MOST_ROWS = 8000  # their kernel matrix takes 256 MB, and their numbers fit in `_INDEX`
_CACHED = 1 << 21  # kernel entries gathered for the rows in play
_BARRED = 1e30
_INDEX = (1 << 13) - 1  # the low bits of a score carry its row's number


@vector_kernel
def solve(
    gram: Array, limits: Array, c: float, coef: Array, sums: Array, tolerance: float, steps: int
) -> tuple[float, bool]:
    """Improve `coef`, and `sums` (gram · coef) with it. Return the intercept and convergence.

    `limits` is rows × (lowest, kink, highest). Each round works on the rows that could still move.
    """
    rows = len(coef)
    rise, fall, start = np.empty(rows), np.empty(rows), np.empty(rows)
    playing, slots = np.empty(rows, np.int64), np.empty(rows, np.int64)
    cache = np.empty(min(_CACHED, rows * (rows + 2)), np.float32)
    while True:
        # The intercept should be at least every `rise`, and at most every `fall`.
        floor, ceiling = -_BARRED, _BARRED
        for row in range(rows):
            up, down = _pulls(coef[row], limits[row, 0], limits[row, 1], limits[row, 2])
            rise[row], fall[row] = up - c * sums[row], down - c * sums[row]
            floor, ceiling = max(floor, rise[row]), min(ceiling, fall[row])
        gap = floor - ceiling
        if not gap > tolerance or steps <= 0:
            return (floor + ceiling) / 2, gap <= tolerance
        size = 0
        for row in range(rows):
            if rise[row] >= ceiling or fall[row] <= floor:
                playing[size], slots[size], start[size] = row, -1, coef[row]
                rise[size], fall[size] = rise[row], fall[row]
                size += 1
        goal = max(0.2 * gap, 0.9 * tolerance)
        most = min(steps, 1000 + 50 * size)
        steps -= _round(gram, limits, c, coef, playing[:size], rise, fall, slots, cache, goal, most)
        for at in range(size):
            row = playing[at]
            change = coef[row] - start[at]
            if change != 0:
                for other in range(rows):
                    sums[other] += change * gram[row, other]


@inner_kernel
def _pulls(coef: float, lowest: float, kink: float, highest: float) -> tuple[float, float]:
    """The decision value that a row aims for as its coefficient rises, and as it falls."""
    up = 1.0 if coef < kink else -1.0 if coef < highest else -_BARRED
    down = -1.0 if coef > kink else 1.0 if coef > lowest else _BARRED
    return up, down


@inner_kernel
def _round(
    gram: Array,
    limits: Array,
    c: float,
    coef: Array,
    playing: Array,
    rise: Array,
    fall: Array,
    slots: Array,
    cache: Array,
    goal: float,
    most: int,
) -> int:
    """Move pairs of coefficients until the gap is below `goal`. Return the steps taken.

    The best row is found as the greatest of integers, which compiles to vector instructions.
    """
    size = len(playing)
    used: Any = np.int64(0)
    first: Any = np.int64(0)
    for at in range(size):
        if rise[at] > rise[first]:
            first = at
    for step in range(1, most + 1):
        if used + 2 * size > len(cache):
            break
        used = _gather(gram, playing, first, slots, cache, used)
        first_row, floor = cache[slots[first] :], rise[first]
        best = widest = np.int32(0)
        for at in range(size):
            gap = max(np.float32(floor - fall[at]), np.float32(0))
            gain = gap * gap / max(np.float32(1) - first_row[at], np.float32(1e-7))
            best = max(best, np.int32(np.float32(gain).view(np.int32) & ~_INDEX | at))
            widest = max(widest, np.float32(gap).view(np.int32))
        if step > 1 and widest <= np.float32(goal).view(np.int32):
            break
        second = int(best & _INDEX)
        used = _gather(gram, playing, second, slots, cache, used)
        second_row = cache[slots[second] :]

        one, two = playing[first], playing[second]
        top = limits[one, 1] if coef[one] < limits[one, 1] else limits[one, 2]
        bottom = limits[two, 1] if coef[two] > limits[two, 1] else limits[two, 0]
        ideal = (floor - fall[second]) / (c * max(2.0 - 2.0 * first_row[second], 1e-12))
        move = min(ideal, min(top - coef[one], coef[two] - bottom))
        for at, limit, change in ((first, top, move), (second, bottom, -move)):
            row = playing[at]
            lowest, kink, highest = limits[row, 0], limits[row, 1], limits[row, 2]
            up, down = _pulls(coef[row], lowest, kink, highest)
            value = up - rise[at] if up > -_BARRED else down - fall[at]
            moved = coef[row] + change
            # Rounding must not leave a coefficient a hair's breadth from its limit.
            coef[row] = limit if abs(limit - moved) <= 1e-12 * (abs(limit) + move) else moved
            up, down = _pulls(coef[row], lowest, kink, highest)
            rise[at], fall[at] = up - value, down - value

        base = min(fall[second], floor) - goal
        best = np.int32(0)
        for at in range(size):
            shift = c * move * (np.float64(first_row[at]) - np.float64(second_row[at]))
            rise[at] -= shift
            fall[at] -= shift
            score = np.float32(rise[at] - base).view(np.int32)
            best = max(best, np.int32(score & ~_INDEX | at))
        first = best & _INDEX
    return step


@inner_kernel
def _gather(gram: Array, playing: Array, at: int, slots: Array, cache: Array, used: int) -> int:
    """Copy a row of the kernel matrix into the cache, if it is not there. Return the space used."""
    if slots[at] >= 0:
        return used
    slots[at] = used
    row = playing[at]
    for other in range(len(playing)):
        cache[np.uint64(used + other)] = gram[row, np.uint64(playing[other])]
    return used + len(playing)

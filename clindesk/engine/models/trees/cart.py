"""Compiled kernels that grow trees by scikit-learn's rules, and walk them.

Values come as ranks, so a node needs no sorting: its rows are tallied by rank, and a bit for each
rank that occurs lets the tallies be read in order. An item is a distinct row with one class.
In the usual case (two classes, Gini, whole weights) a tally is one packed word, with the same sums.
Indices are unsigned wherever it is hot, which spares numba's test for negative ones.
"""

import math

import numpy as np
from numpy import uint64 as u64

from clindesk.engine.models.compiled import inner_kernel, kernel, lowest_bit

Array = np.ndarray
_WALKED_AT_ONCE = 256  # rows
_ONE, _SIX, _LOW_SIX = u64(1), u64(6), u64(63)
# A packed word holds the rows, then each class's weight, in fields of this many bits.
_FIELD, _TWO_FIELDS, _MASK = u64(20), u64(40), u64(2**20 - 1)
_MOST_PACKED = 300_000  # weight and rows; above it, purities are no longer worked out exactly


@inner_kernel
def _random(state: Array) -> float:
    """Uniform from 0 to 1, from a linear congruential generator's best bits."""
    state[0] = state[0] * u64(6364136223846793005) + u64(1442695040888963407)
    return np.int64(state[0] >> u64(11)) * 2.0**-53


@kernel
def draw(seeds: Array, cumulative: Array, guide: Array, bags: Array) -> None:
    """Fill trees × patients with bootstrap counts. `guide` says where to enter `cumulative`."""
    for tree in range(len(bags)):
        state, bag = seeds[tree : tree + 1], bags[tree]
        for _ in range(len(bag)):
            point = _random(state) * len(bag)
            patient = u64(guide[u64(np.int64(point))])
            patient += u64(cumulative[patient] <= point)  # with no branch, this is usually all
            while cumulative[patient] <= point:
                patient += _ONE
            bag[patient] += 1


@kernel
def grow(
    seeds: Array, bags: Array, sample: tuple, table: tuple, rules: tuple, nodes: tuple, roots: Array
) -> int:
    """Grow a tree for each bag into `nodes`, and return how many nodes that took."""
    patient_of, item_of, weight_of, item_row, item_class = sample
    ranks, levels, first_level, most_levels = table
    entropy, max_depth, min_leaf, min_split, max_features = rules
    left, right, feature, threshold, impurity, rows, mass, shares = nodes
    classes, features, size = shares.shape[1], len(ranks), len(item_row)
    weight, count = np.zeros(size), np.zeros(size)
    items = (item_row, item_class, weight, count)
    members, spare = np.zeros(size, np.uint64), np.zeros(size, np.uint64)
    order, stack = np.zeros(features, np.uint64), np.zeros(5 * size + 5, np.uint64)
    totals, below = np.zeros(classes), np.zeros(classes)
    tally = (
        np.zeros(most_levels * (classes + 1)),
        np.zeros(most_levels // 64 + 1, np.uint64),
        np.zeros(most_levels // 4096 + 1, np.uint64),
    )
    packing = (np.zeros(size, np.uint64), np.zeros(size, np.uint64), np.zeros(size, np.uint64))
    words = (np.zeros(most_levels, np.uint64), tally[1], tally[2])
    made = 0
    for tree in range(len(bags)):
        state = seeds[tree : tree + 1]
        size = _fill_bag(bags[tree], patient_of, item_of, weight_of, weight, count, members)
        packed = classes == 2 and not entropy and _pack(items, members, size, packing[0])
        for column in range(features):
            order[column] = column
        roots[tree] = made
        stack[0], stack[1], stack[2], stack[3], stack[4] = made, 0, size, 0, 0
        made, top = made + 1, 5
        while top:
            top -= 5
            node, start, end, depth = stack[top], stack[top + 1], stack[top + 2], stack[top + 3]
            constant = stack[top + 4]  # a bit for each of the first 64 columns that cannot split
            if packed:
                whole = _gather(item_row, members, start, end, packing)
                node_rows, totals[0], totals[1] = _unpacked(whole)
            else:
                whole, node_rows = u64(0), _sum_up(items, members, start, end, totals)
            node_mass, mixed = _impurity(totals, entropy)
            for label in range(classes):
                shares[node, label] = totals[label] / node_mass
            left[node] = right[node] = feature[node] = -1
            threshold[node], impurity[node], rows[node], mass[node] = 0, mixed, node_rows, node_mass
            if depth >= max_depth or node_rows < min_split or mixed == 0:
                continue

            best, chosen, low, high, used_up = -np.inf, u64(0), u64(0), u64(0), u64(0)
            varied = False
            for tried in range(features):
                if tried >= max_features and varied:
                    break
                pick = tried + int(_random(state) * (features - tried))
                column = order[pick]
                order[pick], order[tried] = order[tried], column
                flag = _ONE << column if column <= _LOW_SIX else u64(0)
                if constant & flag:
                    continue
                span = first_level[column + _ONE] - first_level[column]
                if packed:
                    purity, under, over, found = _packed_cut(
                        packing, end - start, ranks[column], span, words, whole, min_leaf
                    )
                else:
                    _count(items, members, start, end, ranks[column], span, u64(classes), tally)
                    purity, under, over, found = _best_cut(
                        tally, span, totals, below, node_rows, node_mass, min_leaf, entropy
                    )
                varied |= found > 1
                constant |= flag if found == 1 else u64(0)
                if purity > best:
                    best, chosen, low, high = purity, column, under, over
                    used_up = flag if found == 2 else u64(0)
            if best == -np.inf:
                continue

            middle = _partition(members, spare, start, end, item_row, ranks[chosen], low)
            offset = u64(first_level[chosen])
            threshold[node] = levels[offset + low] / 2 + levels[offset + high] / 2
            left[node], right[node], feature[node] = made, made + 1, chosen
            for child, first, stop in ((made + 1, middle, end), (made, start, middle)):
                stack[top], stack[top + 1], stack[top + 2] = child, first, stop
                stack[top + 3], stack[top + 4] = depth + _ONE, constant | used_up
                top += 5
            made += 2
    return made


@inner_kernel
def _sum_up(items: tuple, members: Array, start: u64, end: u64, totals: Array) -> float:
    """A node's rows. Each class's weight goes into `totals`."""
    _, item_class, weight, count = items
    rows = 0.0
    for label in range(len(totals)):
        totals[label] = 0
    for at in range(start, end):
        totals[item_class[members[at]]] += weight[members[at]]
        rows += count[members[at]]
    return rows


@inner_kernel
def _impurity(totals: Array, entropy: bool) -> tuple[float, float]:
    """A node's weight and impurity."""
    mass = impurity = 0.0
    for label in range(len(totals)):
        mass += totals[label]
    for label in range(len(totals)):
        share = totals[label] / mass
        if share > 0:
            impurity += -share * math.log2(share) if entropy else share * (1 - share)
    return mass, impurity if impurity > 1e-13 else 0.0


@inner_kernel
def _count(
    items: tuple,
    members: Array,
    start: u64,
    end: u64,
    ranks: Array,
    span: int,
    classes: u64,
    tally: tuple,
) -> None:
    """Tally a node by rank: each class's weight, then the rows. Mark the ranks that occur."""
    item_row, item_class, weight, count = items
    cells, bits, busy_words = tally
    seen = u64(0)
    for at in range(start, end):
        item = members[at]
        rank = u64(ranks[item_row[item]])
        cell = rank * (classes + _ONE)
        cells[cell + item_class[item]] += weight[item]
        cells[cell + classes] += count[item]
        if span <= 64:
            seen |= _ONE << rank
        else:
            word = rank >> _SIX
            bits[word] |= _ONE << (rank & _LOW_SIX)
            busy_words[word >> _SIX] |= _ONE << (word & _LOW_SIX)
    if seen:
        bits[0], busy_words[0] = seen, 1


@inner_kernel
def _best_cut(
    tally: tuple,
    span: int,
    totals: Array,
    below: Array,
    rows: float,
    mass: float,
    min_leaf: float,
    entropy: bool,
) -> tuple[float, u64, u64, int]:
    """Read and clear a tally: the best purity, the ranks either side, and how many ranks occur."""
    cells, bits, busy_words = tally
    for label in range(len(below)):
        below[label] = 0
    rows_below = mass_below = 0.0
    best, low, high, last, found = -np.inf, u64(0), u64(0), u64(0), 0
    for group in range((span + 4095) // 4096):
        words, busy_words[group] = busy_words[group], 0
        while words:
            word = (u64(group) << _SIX) + lowest_bit(words)
            words &= words - _ONE
            present, bits[word] = bits[word], 0
            while present:
                rank = (word << _SIX) + lowest_bit(present)
                present &= present - _ONE
                if rows_below >= min_leaf and rows - rows_below >= min_leaf:
                    purity = _purity(below, totals, mass_below, mass, entropy)
                    if purity > best:
                        best, low, high = purity, last, rank
                cell = rank * u64(len(below) + 1)
                for label in range(len(below)):
                    below[label] += cells[cell]
                    mass_below += cells[cell]
                    cells[cell] = 0
                    cell += _ONE
                rows_below += cells[cell]
                cells[cell] = 0
                last, found = rank, found + 1
    return best, low, high, found


@inner_kernel
def _pack(items: tuple, members: Array, size: int, packs: Array) -> bool:
    """Give each item in the bag its word, unless the weights do not fit."""
    _, item_class, weight, count = items
    mass, whole = 0.0, True
    for item in members[:size]:
        times = np.int64(weight[item])
        mass += weight[item] + count[item]
        whole &= times == weight[item]
        shift = _TWO_FIELDS if item_class[item] else _FIELD
        packs[item] = u64(np.int64(count[item])) | u64(times) << shift
    return whole and mass < _MOST_PACKED


@inner_kernel
def _unpacked(word: u64) -> tuple[float, float, float]:
    rows, first, second = word & _MASK, (word >> _FIELD) & _MASK, word >> _TWO_FIELDS
    return float(np.int64(rows)), float(np.int64(first)), float(np.int64(second))


@inner_kernel
def _gather(item_row: Array, members: Array, start: u64, end: u64, packing: tuple) -> u64:
    """Lay out a node's rows and words side by side, and add up the words."""
    packs, node_rows, node_packs = packing
    whole = u64(0)
    for at in range(end - start):
        item = members[start + at]
        node_rows[at], node_packs[at] = item_row[item], packs[item]
        whole += packs[item]
    return whole


@inner_kernel
def _packed_cut(
    packing: tuple, size: u64, ranks: Array, span: int, words: tuple, whole: u64, min_leaf: float
) -> tuple[float, u64, u64, int]:
    """`_count` and `_best_cut` in one, for the node that was last gathered."""
    _, node_rows, node_packs = packing
    below = u64(0)
    if span == 2:  # one sum, which stays in a register
        for at in range(size):
            below += node_packs[at] & (u64(ranks[node_rows[at]]) - _ONE)
        if below == u64(0) or below == whole:
            return -np.inf, u64(0), u64(0), 1
        return _packed_purity(below, whole, min_leaf), u64(0), _ONE, 2

    cells, bits, busy_words = words
    seen = u64(0)
    for at in range(size):
        rank = u64(ranks[node_rows[at]])
        cells[rank] += node_packs[at]
        if span <= 64:
            seen |= _ONE << rank
        else:
            bits[rank >> _SIX] |= _ONE << (rank & _LOW_SIX)
            if span > 4096:
                busy_words[rank >> u64(12)] |= _ONE << ((rank >> _SIX) & _LOW_SIX)
    if span <= 4096:
        bits[0] |= seen
        busy_words[0] = ~u64(0) >> u64(63 - (span - 1) // 64)
    best, low, high, last, found = -np.inf, u64(0), u64(0), u64(0), 0
    for group in range((span + 4095) // 4096):
        busy, busy_words[group] = busy_words[group], 0
        while busy:
            word = (u64(group) << _SIX) + lowest_bit(busy)
            busy &= busy - _ONE
            present, bits[word] = bits[word], 0
            while present:
                rank = (word << _SIX) + lowest_bit(present)
                present &= present - _ONE
                purity = _packed_purity(below, whole, min_leaf)
                if purity > best:
                    best, low, high = purity, last, rank
                below += cells[rank]
                cells[rank] = 0
                last, found = rank, found + 1
    return best, low, high, found


@inner_kernel
def _packed_purity(below: u64, whole: u64, min_leaf: float) -> float:
    rows_below, a, b = _unpacked(below)
    rows_above, c, d = _unpacked(whole - below)
    purity = ((a * a + b * b) * (c + d) + (c * c + d * d) * (a + b)) / ((a + b) * (c + d))
    return purity if min(rows_below, rows_above) >= min_leaf else -np.inf


@inner_kernel
def _partition(
    members: Array, spare: Array, start: u64, end: u64, item_row: Array, ranks: Array, low: u64
) -> u64:
    """Put the members of rank up to `low` first, and return where the others start."""
    middle, above = start, u64(0)
    for at in range(start, end):  # without a branch, which would be unpredictable
        item = members[middle] = spare[above] = members[at]
        goes_left = u64(ranks[item_row[item]] <= low)
        middle += goes_left
        above += _ONE - goes_left
    for at in range(above):
        members[middle + at] = spare[at]
    return middle


@inner_kernel
def _fill_bag(
    bag: Array,
    patient_of: Array,
    item_of: Array,
    weight_of: Array,
    weight: Array,
    count: Array,
    members: Array,
) -> int:
    """Each item's weight and rows in this bag (a row drawn twice counts once), and those in it."""
    for item in range(len(weight)):
        weight[item] = count[item] = 0
    for row in range(len(item_of)):
        times = bag[patient_of[row]]
        weight[item_of[row]] += times * weight_of[row]
        count[item_of[row]] += times > 0
    size = 0
    for item in range(len(weight)):
        members[size] = item
        size += count[item] > 0
    return size


@inner_kernel
def _purity(below: Array, totals: Array, mass_below: float, mass: float, entropy: bool) -> float:
    """A figure that rises as the weighted impurity of a split's two sides falls."""
    mass_above = mass - mass_below
    low = high = 0.0
    for label in range(len(below)):
        under, over = below[label], totals[label] - below[label]
        if entropy:
            low += under * math.log(under / mass_below) if under > 0 else 0.0
            high += over * math.log(over / mass_above) if over > 0 else 0.0
        else:
            low += under * under
            high += over * over
    if entropy:
        return low + high
    return (low * mass_above + high * mass_below) / (mass_below * mass_above)


@kernel
def add_leaves(splits: tuple, values: Array, x: Array, sums: Array) -> None:
    """Add to `sums` the values of the leaves that each row reaches. Nothing is checked here.

    Rows go down a level together, so that the processor need not guess where each will stop.
    """
    roots, left, right, feature, threshold = splits
    nodes, going = np.empty(_WALKED_AT_ONCE, np.uint64), np.empty(_WALKED_AT_ONCE, np.uint64)
    sides = np.empty(2, np.int32)  # any arithmetic on the two is compiled to a branch
    for root in roots:
        for start in range(0, len(x), _WALKED_AT_ONCE):
            count = min(_WALKED_AT_ONCE, len(x) - start)
            for row in range(count):
                nodes[row], going[row] = root, row
            still = count * (left[root] >= 0)
            while still:
                before, still = still, 0
                for at in range(before):
                    own = going[at]
                    node = nodes[own]
                    goes_left = x[u64(start) + own, u64(feature[node])] <= threshold[node]
                    sides[0], sides[1] = right[node], left[node]
                    node = u64(sides[u64(goes_left)])
                    nodes[own], going[u64(still)] = node, own
                    still += left[node] >= 0
            for row in range(count):
                for output in range(values.shape[1]):
                    sums[u64(start + row), output] += values[nodes[row], output]

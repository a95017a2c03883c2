"""Grows one tree on binned columns, and passes rows down it.

All compiled code is in this file, since Numba's cache notices a change in no other.
A node is two integers: its first child, and its question. A leaf is its own first child.
A number, or one of two classes, is packed with its row's weight into one integer, so one addition
sums both, exactly, on any machine. With two classes the fall in variance ranks splits as Gini does.
"""

from typing import Any

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

compiled = njit(cache=True, nogil=True, error_model="numpy")
inlined = njit(inline="always", error_model="numpy")

EMPTY = 255
# No gain, the last bin of the left side, and whether empty cells go left too.
NO_SPLIT = (-1.0, 0, False)
Array = Any
Split = tuple[float, int, bool]
# From this many rows on, a node counts all columns in one pass, and its larger child is
# the difference of two histograms. Below, a column at a time touches only its occupied bins.
MANY_ROWS = 128
LANES = 8
COLUMN_SHIFT, TURN_SHIFT = 9, 8
LEAF = EMPTY


@inlined
def occupied(mask: Array, bins: Array) -> int:
    """Lists the bins whose bits are set, and clears them."""
    count = 0
    for word in range(4):
        bits, mask[word] = mask[word], 0
        while bits:
            bins[count] = 64 * word + trailing_zeros(bits)  # type: ignore[call-arg]
            bits &= bits - 1
            count += 1
    return count


@inlined
def _cut_after(at: int, bins: Array, filled: int) -> int:
    """Halfway to the next bin; after the last, only the empty cells are left."""
    return (bins[at] + bins[at + 1]) // 2 if at + 1 < filled else EMPTY - 1


@inlined
def best_for_numbers(
    sums: Array, bins: Array, count: int, total: int, shift: int, least: int, best: float
) -> Split:
    """`sums` has the packed sum of each of the `count` occupied `bins`. Only beats `best`."""
    low = (1 << shift) - 1
    weight, whole = float(total & low), float(total >> shift)
    filled, found = count - (bins[count - 1] == EMPTY), NO_SPLIT
    for empty_left in range(1 + count - filled):
        left = sums[filled] if empty_left else 0
        for at in range(count - 1 - empty_left):
            left += sums[at]
            ours = float(left & low)
            apart, sizes = (left >> shift) * weight - whole * ours, ours * (weight - ours)
            if apart * apart > best * sizes and least <= ours <= weight - least:
                best = apart * apart / sizes
                goes_left = empty_left == 1 if filled < count else 2 * ours > weight
                found = (best, _cut_after(at, bins, filled), goes_left)
    return found


@inlined
def best_for_classes(
    counts: Array, bins: Array, count: int, totals: Array, left: Array, least: int, best: float
) -> Split:
    """Clears `counts`, bins by classes. The gain is the fall in Gini's index, plus a constant."""
    classes, weight, squares = len(totals), 0, 0
    for label in range(classes):
        weight, squares = weight + totals[label], squares + totals[label] ** 2
    filled, found = count - (bins[count - 1] == EMPTY), NO_SPLIT
    for empty_left in range(1 + count - filled):
        for label in range(classes):
            left[label] = counts[EMPTY, label] * empty_left
        for at in range(count - 1 - empty_left):
            ours, on_left, shared = 0, 0, 0
            for label in range(classes):
                left[label] = here = left[label] + counts[bins[at], label]
                counts[bins[at], label] *= empty_left < count - filled
                ours, on_left, shared = (
                    ours + here,
                    on_left + here**2,
                    shared + here * totals[label],
                )
            theirs = weight - ours
            purity = float(on_left) * theirs + float(squares - 2 * shared + on_left) * ours
            if purity > best * (ours * theirs) and ours >= least and theirs >= least:
                best = purity / (ours * theirs)
                goes_left = empty_left == 1 if filled < count else ours > theirs
                found = (best, _cut_after(at, bins, filled), goes_left)
    for at in range(max(filled - 1, 0), count):
        for label in range(classes):
            counts[bins[at], label] = 0
    return found


@compiled
def find_bins(matrix: Array, edges: Array) -> Array:
    """`edges` is columns by 256, ascending and padded with infinity."""
    found = np.empty(matrix.shape, np.uint8)
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            value, at = matrix[row, column], 0
            for step in (128, 64, 32, 16, 8, 4, 2, 1):
                at += step * (edges[column, at + step - 1] < value)
            found[row, column] = at if value == value else EMPTY
    return found


@inlined
def goes_right(question: int, row: Array) -> int:
    """Where empty cells go left, every bin is turned one on, which brings theirs round to 0."""
    turned = (row[np.uint32(question >> COLUMN_SHIFT)] + (question >> TURN_SHIFT & 1)) & 255
    return turned > (question & 255)


@inlined
def _draw(order: Array, at: int, state: Array) -> int:
    """The next column of a shuffle, so that no column always wins a tie."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    other = at + np.int64(
        ((state[0] >> np.uint64(32)) * np.uint64(len(order) - at)) >> np.uint64(32)
    )
    order[at], order[other] = order[other], order[at]
    return order[at]


@compiled
def _count_all(X: Array, rows: Array, packed: Array, histogram: Array) -> None:
    histogram.fill(0)
    for at in range(len(rows)):
        cells, amount = X[rows[at]], packed[at]
        for column in range(len(cells)):
            histogram[column, cells[column]] += amount


@inlined
def _survey(
    y: Array, weights: Array, rows: Array, totals: Array
) -> tuple[float, float, int, float]:
    """The least and greatest target, the weight, and the mean. `totals` gets the classes'."""
    low, high, weight, whole = np.inf, -np.inf, 0, 0.0
    totals.fill(0)
    for row in rows:
        low, high = min(low, y[row]), max(high, y[row])
        weight, whole = weight + weights[row], whole + weights[row] * y[row]
        if len(totals):
            totals[np.uint32(y[row])] += weights[row]
    return low, high, weight, whole / weight


@inlined
def _partition(X: Array, question: int, rows: Array, packed: Array, spare: Array) -> int:
    """Keeps the order within each side, so that a node reads memory forwards."""
    left = right = 0
    for at in range(len(rows)):
        row, amount = rows[at], packed[at]
        rows[left], packed[left], spare[0, right], spare[1, right] = row, amount, row, amount
        side = goes_right(question, X[row])
        left, right = left + 1 - side, right + side
    for at in range(right):
        rows[left + at], packed[left + at] = spare[0, at], spare[1, at]
    return left


@compiled
def grow(
    X: Array, y: Array, drawn_rows: Array, classes: int, tried: int, least: int, seed: int
) -> tuple[Array, Array]:
    """The nodes, and their means or classes. `tried` columns are drawn for each split."""
    weights, all_rows = np.zeros(len(X), np.uint32), np.empty(len(X), np.uint32)
    for row in drawn_rows:
        weights[row] += 1
    size, shift, columns = 0, 1, X.shape[1]
    for row in range(len(X)):
        all_rows[size] = row
        size += weights[row] > 0
    while len(drawn_rows) >> shift:
        shift += 1
    nodes, values = np.empty((2 * size, 2), np.uint32), np.empty(2 * size)
    all_packed, spare = np.empty(size, np.int64), np.empty((2, size), np.int64)
    order, state = np.arange(columns), np.full(1, seed, np.uint64)
    totals, labels, present = np.zeros((3, classes), np.int64)
    by_class, left = np.zeros((256, classes), np.int64), np.zeros(classes, np.int64)
    one_column, sums, bins = np.zeros((3, 256), np.int64)
    mask = np.zeros(4, np.int64)
    # The smaller child goes first, so at most log2(size) larger ones wait with a histogram.
    histograms = np.empty((shift + 1 if tried == columns else 0, columns, 256), np.int64)
    # Node, first and last row, its histogram's slot, whether that is filled; and the range of
    # the target for which its rows were packed.
    waiting, used = [(0, 0, size, 0, False, 0.0)], 1
    while waiting:
        node, start, end, slot, is_counted, span = waiting.pop()
        rows, packed = all_rows[start:end], all_packed[start:end]
        low, high, weight, mean = _survey(y, weights, rows, totals)
        nodes[node, 0], nodes[node, 1] = node, LEAF
        kinds = winner = 0
        for label in range(classes):
            labels[label], present[kinds] = kinds, totals[label]
            kinds += totals[label] > 0
            winner = label if totals[label] > totals[winner] else winner
        values[node] = winner if classes else low if low == high else mean
        if low == high or weight < 2 * least:
            continue
        are_classes, total = kinds > 2, 0
        if are_classes:
            for at in range(len(rows)):
                packed[at] = labels[np.uint32(y[rows[at]])] << 32 | np.int64(weights[rows[at]])
        # Also where an outlier has left the other rows too few digits.
        elif not 0 < span < 1024 * (high - low):
            span, is_counted = high - low, False
            scale = (1 if classes else 1 << min(62 - 2 * shift, 30)) / span
            for at in range(len(rows)):
                whole = np.int64((y[rows[at]] - low) * scale + 0.5)
                packed[at] = (whole << shift | 1) * np.int64(weights[rows[at]])
        for amount in packed:
            total += amount
        has_histogram = len(rows) >= MANY_ROWS and tried == columns and not are_classes
        if has_histogram and not is_counted:
            _count_all(X, rows, packed, histograms[slot])

        # No split is better than one that leaves both sides pure.
        hits = total >> shift
        perfect = float(hits * (weight - hits)) if kinds == 2 else np.inf
        perfect = 0.0 if len(rows) == 2 else perfect
        best, question, varying = NO_SPLIT[0], 0, 0
        for drawn in range(columns):
            column, count = _draw(order, drawn, state), 0
            if has_histogram:
                for at in range(256):
                    sums[count], bins[count] = histograms[slot, column, at], at
                    count += sums[count] != 0
            else:
                for at in range(len(rows)):
                    cell = X[rows[at], np.uint32(column)]
                    mask[cell >> 6] |= 1 << (cell & 63)
                    if are_classes:
                        by_class[cell, np.uint32(packed[at] >> 32)] += packed[at] & 0xFFFFFFFF
                    else:
                        one_column[cell] += packed[at]
                count = occupied(mask, bins)
            if are_classes:
                split = best_for_classes(by_class, bins, count, present[:kinds], left, least, best)
            else:
                for at in range(0 if has_histogram else count):
                    sums[at], one_column[bins[at]] = one_column[bins[at]], 0
                split = best_for_numbers(sums, bins, count, total, shift, least, best)
            if split[0] > best:
                best, cut, turn = split
                question = column << COLUMN_SHIFT | turn << TURN_SHIFT | cut + turn
            varying += count > 1
            if varying == tried or best >= perfect:
                break
        if best < 0:
            continue

        middle = start + _partition(X, question, rows, packed, spare)
        nodes[node, 0], nodes[node, 1] = used, question
        small, large = (used, start, middle), (used + 1, middle, end)
        small, large = (small, large) if 2 * middle < start + end else (large, small)
        used, is_counted = used + 2, has_histogram and large[2] - large[1] >= MANY_ROWS
        if is_counted:
            first, last = small[1], small[2]
            _count_all(X, all_rows[first:last], all_packed[first:last], histograms[slot + 1])
            for column in range(columns):
                for at in range(256):
                    histograms[slot, column, at] -= histograms[slot + 1, column, at]
        span = 0.0 if are_classes else span
        waiting.append((large[0], large[1], large[2], slot, is_counted, span))
        waiting.append((small[0], small[1], small[2], slot + 1, is_counted, span))
    return nodes[:used], values[:used]


@compiled
def descend(nodes: Array, X: Array) -> Array:
    """Each row's leaf. Several rows go down side by side, so none waits for memory alone."""
    leaves = np.zeros(len(X), np.uint32)
    for start in range(0, len(X), LANES):
        is_moving = True
        while is_moving:
            is_moving = False
            for row in range(np.uint32(start), np.uint32(min(start + LANES, len(X)))):
                node = leaves[row]
                leaves[row] = nodes[node, 0] + goes_right(nodes[node, 1], X[row])
                is_moving |= leaves[row] != node
    return leaves

"""The best split of one column of bins. Compiled; all sums are integers, so exact on any machine.

A number, or one of two classes, is packed with its row's weight into one integer. Adding such
integers adds both at once. With two classes the fall in variance ranks splits as Gini's index does.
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
    """`counts` is bins by classes. The gain is the fall in Gini's index, plus a constant."""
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

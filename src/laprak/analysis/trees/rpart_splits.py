"""The search for one node's split and its surrogates, by the rules of Therneau and Atkinson."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from laprak.analysis.encoding import Matrix
from laprak.analysis.rng import Floats, Integers

LEFT, UNKNOWN, RIGHT = -1, 0, 1
MOST_SURROGATES = 5


@dataclass(frozen=True)
class Training:
    """The rows that all trees of an ensemble draw from."""

    # One row for each predictor.
    values: Floats
    y: Integers
    classes: int
    # The number of levels of each unordered predictor, and 0 for the others.
    levels: Integers
    is_ordinal: NDArray[np.bool_]

    @cached_property
    def ranks(self) -> Integers:
        """The values' places in order: small integers sort many times faster."""
        ranks = np.array([np.unique(row, return_inverse=True)[1] for row in self.values])
        return ranks.astype(np.min_scalar_type(max(ranks.max(), self.levels.max())))


@dataclass(frozen=True)
class Rule:
    column: int
    cut: float = 0.0
    side_below: int = LEFT
    # For an unordered predictor: each level's side, then UNKNOWN for an empty cell.
    level_sides: Integers | None = None

    def sides(self, values: Matrix) -> Integers:
        if self.level_sides is not None:
            return self.level_sides[np.fmax(values, -1).astype(np.intp)]
        return self.side_below * ((values < self.cut).astype(np.int64) - (values >= self.cut))


def _cut_between(data: Training, column: int, low: float, high: float) -> float:
    middle = (low + high) / 2
    # An ordered level that equals the midpoint goes with the lower ones.
    return middle + 0.25 if data.is_ordinal[column] else middle


def _running_sum(terms: Floats | list[Floats]) -> Floats:
    """Adds strictly from first to last, which NumPy's own sum does not."""
    return sum(terms[1:], terms[0])


def altered_priors(y: Integers, classes: int) -> Floats:
    """Each class's row weight. All are 1 but for rounding, which settles equal gains in R."""
    shares = np.bincount(y, minlength=classes) / len(y)
    losses = (1 - np.eye(classes)) * shares[:, None]
    return _running_sum(losses.T) / (losses.cumsum()[-1] * np.where(shares, shares, 1))


def _impurity(priors: Floats, *parts: tuple[Floats, Floats]) -> Floats:
    """Weight times Gini index, over parts given as (counts of each class, weight)."""
    terms = []
    for counts, weight in parts:
        share = priors[:, None] * counts / weight
        terms.append(weight * (share * (1 - share)))
    return _running_sum([term[at] for at in range(len(priors)) for term in terms])


def _side_of(part: Floats, total: Floats) -> int:
    """The part with the lower mean class code is the left one."""
    codes, rest = np.arange(len(total)), total - part
    return LEFT if (part / part.sum() * codes).sum() < (rest / rest.sum() * codes).sum() else RIGHT


def _level_counts(data: Training, codes: Integers, y: Integers) -> Integers:
    """Classes by columns by levels."""
    columns, width = len(codes), int(data.levels.max())
    cells = (y * columns + np.arange(columns)[:, None]) * width + codes
    return np.bincount(cells.ravel(), minlength=data.classes * columns * width).reshape(
        data.classes, columns, width
    )


def best_split(data: Training, rows: Integers, priors: Floats) -> Rule | None:
    """Among equal gains the first predictor and the first cut win."""
    keys, y = data.ranks[:, rows], data.y[rows]
    total = np.bincount(y, minlength=data.classes).astype(float)
    unordered = np.flatnonzero(data.levels)
    if len(unordered):
        codes = data.values[unordered[:, None], rows].astype(np.intp)
        counts = _level_counts(data, codes, y)
        level_rows = counts.sum(axis=0)
        # With two classes the best subset is a cut of the levels ordered by class share.
        ranks = (counts[0] / np.maximum(level_rows, 1)).argsort(kind="stable").argsort()
        keys[unordered] = ranks[np.arange(len(unordered))[:, None], codes]
    order = keys.argsort(axis=1, kind="stable")
    keys, y_in_order = keys[np.arange(len(keys))[:, None], order], y[order]
    cuts = np.nonzero(keys[:, 1:] != keys[:, :-1])
    below = (y_in_order == np.arange(data.classes)[:, None, None]).cumsum(axis=2)[:, *cuts]
    weights = priors[y_in_order]
    weight_below = weights.cumsum(axis=1)
    whole = weight_below[:, -1]
    weights[:, 0] = whole - weights[:, 0]
    weight_above = np.subtract.accumulate(weights, axis=1)
    impurity = _impurity(
        priors, (below, weight_below[cuts]), (total[:, None] - below, weight_above[cuts])
    )

    lowest = np.full(len(keys), np.inf)
    np.minimum.at(lowest, cuts[0], impurity)
    gains = _impurity(priors, (total[:, None], whole)) - lowest
    subsets = {}
    if data.classes > 2:
        for at, column in enumerate(unordered.tolist()):
            by_level = counts[:, at, : data.levels[column]]
            gains[column], subsets[column] = _best_subset(by_level, codes[at], priors[y], priors)
    column = int(gains.argmax())
    if gains[column] <= 1e-10:
        return None

    candidates = np.flatnonzero(cuts[0] == column)
    best = candidates[impurity[candidates].argmin()]
    last_below = cuts[1][best]
    if not data.levels[column]:
        low, high = data.values[column, rows[order[column, last_below : last_below + 2]]]
        return Rule(column, _cut_between(data, column, low, high), _side_of(below[:, best], total))
    at, size = int(np.searchsorted(unordered, column)), data.levels[column]
    chosen = subsets[column] if subsets else ranks[at, :size] <= keys[column, last_below]
    side = _side_of(counts[:, at, :size] @ chosen, total)
    sides = np.where(chosen, side, -side) * (level_rows[at, :size] > 0)
    return Rule(column, level_sides=np.append(sides, UNKNOWN))


@cache
def _gray_subsets(items: int) -> Floats:
    """Items by subsets, beginning with the empty one; one item moves at each step."""
    steps = np.arange(2**items)
    return ((steps ^ steps >> 1) >> np.arange(items)[:, None] & 1).astype(float)


def _best_subset(
    counts: Integers, codes: Integers, weights: Floats, priors: Floats
) -> tuple[float, NDArray[np.bool_]]:
    """The best gain over every subset of the levels but the last, and that subset."""
    chosen, present = np.zeros(counts.shape[1], dtype=bool), counts.sum(axis=0) > 0
    if present.sum() < 2:
        return 0.0, chosen
    movable = np.flatnonzero(present[:-1])
    subsets = _gray_subsets(len(movable))
    moved = np.bincount(codes, weights)[movable] @ np.diff(subsets)
    whole, total = weights.cumsum()[-1:], counts.sum(axis=1)[:, None]
    inside = counts[:, movable] @ subsets[:, 1:]
    divides = np.flatnonzero(inside.sum(axis=0) < len(codes))
    impurity = _impurity(
        priors,
        (inside[:, divides], moved.cumsum()[divides]),
        (total - inside[:, divides], np.append(whole, -moved).cumsum()[1:][divides]),
    )
    chosen[movable] = subsets[:, 1 + divides[impurity.argmin()]]
    return _impurity(priors, (total, whole))[0] - impurity.min(), chosen


def surrogates(data: Training, rows: Integers, primary: Rule) -> list[Rule]:
    """The splits that agree best with the primary one, of those that beat the majority side."""
    sides = primary.sides(data.values[primary.column, rows])
    weights = np.stack([sides == LEFT, sides == RIGHT]).astype(np.int64)
    left, right = weights.sum(axis=1)
    found = []
    for column, values in enumerate(data.values[:, rows]):
        if column == primary.column:
            continue
        if data.levels[column]:
            agreeing, rule = _subset_surrogate(column, values, weights, data.levels[column])
        else:
            agreeing, rule = _cut_surrogate(data, column, values, weights)
        if agreeing > max(left, right):
            found.append((agreeing, rule))
    found.sort(key=lambda pair: -pair[0])
    return [rule for _, rule in found[:MOST_SURROGATES]]


def _subset_surrogate(
    column: int, values: Floats, weights: Integers, levels: int
) -> tuple[float, Rule]:
    left, right = (np.bincount(values.astype(np.intp), side, levels) for side in weights)
    majority = LEFT if left.sum() > right.sum() else RIGHT
    sides = np.where(left == right, majority, np.sign(right - left)) * (left + right > 0)
    rule = Rule(column, level_sides=np.append(sides, UNKNOWN).astype(np.int64))
    # Odd, but seen in rpart 4.1.19: a subset that errs on fewer than two rows is discarded.
    return np.maximum(left, right).sum() if np.minimum(left, right).sum() >= 2 else 0, rule


def _cut_surrogate(
    data: Training, column: int, values: Floats, weights: Integers
) -> tuple[float, Rule]:
    order = values.argsort()
    values = values[order]
    left, right = weights[:, order].cumsum(axis=1)
    below, total = (left + right)[:-1], left[-1] + right[-1]
    allowed = (values[1:] != values[:-1]) & (below >= 2) & (total - below >= 2)
    if_below_left = (left + right[-1] - right)[:-1]
    agreeing = np.maximum(if_below_left, total - if_below_left) * allowed
    at = agreeing.argmax()
    side = LEFT if if_below_left[at] == agreeing[at] else RIGHT
    return agreeing[at], Rule(column, _cut_between(data, column, values[at], values[at + 1]), side)

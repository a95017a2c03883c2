"""The tree for large tables: it splits each column between at most 255 quantile bins.

The compiled code is imported on first use, so that a small table never waits for it.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from laprak.analysis.encoding import Encoder, Matrix
from laprak.analysis.rng import Integers
from laprak.analysis.trees.interface import Encoding, Grower, OwnTree

BINS = 255


class BinningEncoder(Encoder):
    def fit(self, X: pd.DataFrame, y: object = None) -> Self:
        super().fit(X)
        self.edges_ = np.full((len(self.sources_), BINS + 1), np.inf)
        for edges, column in zip(self.edges_, super().transform(X).T, strict=True):
            values = np.sort(column[~np.isnan(column)]).astype(float)
            # Each edge lies halfway between two neighbouring values.
            after = np.flatnonzero(values[1:] > values[:-1])
            if len(after) >= BINS:
                nearest = np.searchsorted(after, np.arange(1, BINS) * len(values) // BINS - 1)
                after = after[np.unique(nearest.clip(max=len(after) - 1))]
            edges[: len(after)] = (values[after] + values[after + 1]) / 2
        return self

    def transform(self, X: pd.DataFrame) -> Matrix:
        from laprak.analysis.trees.growing import find_bins

        return find_bins(super().transform(X), self.edges_)


@dataclass
class GrownTree:
    nodes: np.ndarray
    values: np.ndarray

    @property
    def leaves(self) -> int:
        return (len(self.nodes) + 1) // 2

    @property
    def root(self) -> int | None:
        from laprak.analysis.trees.growing import COLUMN_SHIFT

        return int(self.nodes[0, 1]) >> COLUMN_SHIFT if len(self.nodes) > 1 else None

    def predict(self, matrix: Matrix) -> np.ndarray:
        from laprak.analysis.trees.growing import descend

        return self.values.take(descend(self.nodes, np.ascontiguousarray(matrix)))

    def split_at(self, path: tuple[bool, ...], matrix: Matrix) -> tuple[int, np.ndarray] | None:
        from laprak.analysis.trees.growing import LEAF

        at = 0
        for left in path:
            at = self.nodes[at, 0] + (not left)
        if self.nodes[at, 0] == at:
            return None
        nodes = np.array([[1, self.nodes[at, 1]], [1, LEAF], [2, LEAF]], np.uint32)
        stump = GrownTree(nodes, np.array([False, True, False]))
        return stump.root or 0, stump.predict(matrix)


class BinnedTree(OwnTree):
    name = "binned"

    def __init__(self, min_samples_leaf: int = 1, max_features: str | float | None = None) -> None:
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features

    def encoding(self, X: pd.DataFrame) -> Encoding:
        return BinningEncoder().fit(X)

    def grower(self, encoding: Encoding, matrix: Matrix, y: np.ndarray, classes: int) -> Grower:
        from laprak.analysis.trees.growing import grow

        columns, share = matrix.shape[1], self.max_features or 1
        tried = max(int(columns**0.5 if share == "sqrt" else columns * float(share)), 1)
        target, kind = np.array(y, float), np.min_scalar_type(-classes) if classes else float

        def grow_one(drawn: Integers, seed: int) -> Any:
            nodes, values = grow(matrix, target, drawn, classes, tried, self.min_samples_leaf, seed)
            return GrownTree(nodes.copy(), values.astype(kind))

        return grow_one


class BinnedRegressionTree(RegressorMixin, BinnedTree):
    """For a numeric target."""

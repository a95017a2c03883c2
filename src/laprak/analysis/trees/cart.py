"""scikit-learn's tree, as a member of the ensemble."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from laprak.analysis.encoding import Encoder, Matrix
from laprak.analysis.preparation import changed_settings
from laprak.analysis.rng import Integers
from laprak.analysis.trees.interface import Encoding, Grower

IN_TARGET_UNITS = {"criterion", "ccp_alpha", "min_impurity_decrease"}


@dataclass
class CartTree:
    structure: Any
    node_values: np.ndarray
    leaves: int
    root: int | None
    estimator: BaseEstimator | None = None

    def predict(self, matrix: Matrix) -> np.ndarray:
        return self.node_values[self.structure.apply(matrix)]

    def split_at(self, path: tuple[bool, ...], matrix: Matrix) -> tuple[int, np.ndarray] | None:
        nodes, at = self.structure, 0
        for left in path:
            at = (nodes.children_left if left else nodes.children_right)[at]
        if nodes.children_left[at] < 0:
            return None
        values = matrix[:, nodes.feature[at]].astype(float)
        goes_left = np.where(
            np.isnan(values), nodes.missing_go_to_left[at], values <= nodes.threshold[at]
        )
        return int(nodes.feature[at]), goes_left.astype(bool)


class Cart:
    name: Any = "cart"
    needs_complete_rows = False

    def __init__(self, tree: BaseEstimator) -> None:
        self.tree = tree

    def encoding(self, X: pd.DataFrame) -> Encoding:
        return Encoder().fit(X)

    def grower(self, encoding: Encoding, matrix: Matrix, y: np.ndarray, classes: int) -> Grower:
        by_column = np.asfortranarray(matrix)
        # Only the checked path looks for empty cells.
        has_empty = bool(np.isnan(matrix).any())
        # The variance that a split removes is lost to rounding far from 0, or very near it.
        centre, scale = (0, 1)
        if not classes and not IN_TARGET_UNITS & changed_settings(self.tree).keys():
            centre, scale = y.mean(), y.std() or 1
        target = y if classes else (y - centre) / scale

        def grow(drawn: Integers, seed: int) -> CartTree:
            counts = np.bincount(drawn, minlength=len(y))
            tree = copy.copy(self.tree)
            tree.random_state = seed
            tree.fit(by_column, target, sample_weight=counts, check_input=has_empty)
            nodes = tree.tree_
            if classes:
                values = tree.classes_[nodes.value[:, 0].argmax(axis=1)]
            else:
                # In place, so that the tree is drawn in the target's own units.
                nodes.value[:] = nodes.value * scale + centre
                nodes.impurity[:] *= scale**2
                values = nodes.value[:, 0, 0].copy()
            root = int(nodes.feature[0]) if nodes.node_count > 1 else None
            return CartTree(nodes, values, (nodes.node_count + 1) // 2, root, tree)

        return grow

"""One LightGBM tree for each bootstrap sample: two classes or a numeric target, on many rows."""

import math
import threading
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from laprak.analysis.boosting_library import lightgbm
from laprak.analysis.encoding import Encoder, Matrix
from laprak.analysis.rng import Integers
from laprak.analysis.trees.cart import BINS
from laprak.analysis.trees.interface import Encoding, Grower

LIGHTGBM_MOST_LEAVES = 131_072

# One round of squared error at full rate is a regression tree; on 0/1 labels that is Gini.
ONE_FULL_TREE = {
    "objective": "l2",
    "learning_rate": 1,
    "boost_from_average": False,
    "min_data_in_leaf": 0,
    "min_gain_to_split": 1e-9,
    "max_bin": BINS,
    "min_data_in_bin": 1,
    "feature_pre_filter": False,
    "histogram_pool_size": 64,
    "metric": "none",
    # Trees run side by side on one thread each, so the core count cannot change a sum's order.
    "num_threads": 1,
    "force_row_wise": True,
    "deterministic": True,
    "verbosity": -1,
}


@dataclass
class HistogramFit:
    booster: Any
    # None for two classes.
    centre_and_scale: tuple[float, float] | None
    leaves: int
    root: int | None

    def predict(self, matrix: Matrix) -> np.ndarray:
        value = self.booster.predict(matrix, num_threads=1)
        if self.centre_and_scale is None:
            # As with equal counts in scikit-learn, an evenly mixed leaf is the first class.
            return (value > 0.5 + 1e-9).astype(np.int8)
        centre, scale = self.centre_and_scale
        return value * scale + centre


class HistogramTree(BaseEstimator):
    name = "histogram"
    needs_complete_rows = False

    def __init__(self, min_samples_leaf: int = 1, max_features: str | float | None = None) -> None:
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features

    def encoding(self, X: pd.DataFrame) -> Encoding:
        return Encoder().fit(X)

    def grower(self, encoding: Encoding, matrix: Matrix, y: np.ndarray, classes: int) -> Grower:
        if classes > 2:
            raise ValueError(f"HistogramTree takes two classes, not {classes}; use BinnedTree.")
        library, lock = lightgbm(), threading.Lock()
        scaling = None if classes else (float(y.mean()), float(y.std()) or 1.0)
        label = y if scaling is None else (y - scaling[0]) / scaling[1]
        share = matrix.shape[1] ** -0.5 if self.max_features == "sqrt" else self.max_features
        settings = ONE_FULL_TREE | {
            "min_sum_hessian_in_leaf": self.min_samples_leaf - 0.5,
            "feature_fraction_bynode": share or 1.0,
        }
        binned = library.Dataset(matrix, label, params=settings).construct()

        def grow(drawn: Integers, seed: int) -> HistogramFit:
            counts = np.bincount(drawn, minlength=len(y))
            rows = np.flatnonzero(counts)
            with lock:
                sample = binned.subset(rows[:1])
            # subset() would sort the rows as a Python list, which costs as much as the tree.
            sample.used_indices = rows
            sample.construct().set_weight(counts[rows])
            most_leaves = self._most_leaves(y[rows], classes)
            booster = library.Booster(
                settings | {"num_leaves": most_leaves, "feature_fraction_seed": seed}, sample
            )
            booster.update()
            text = booster.model_to_string()
            leaves = int(_field(text, "num_leaves"))
            root = int(_field(text, "split_feature").split()[0]) if leaves > 1 else None
            if leaves == 1:
                # LightGBM gives a tree without a split the value 0.
                booster.set_leaf_output(0, 0, np.average(label, weights=counts))
                text = booster.model_to_string()
            # Read back from text, the tree no longer holds its training buffers.
            return HistogramFit(library.Booster(model_str=text), scaling, leaves, root)

        return grow

    def _most_leaves(self, y: np.ndarray, classes: int) -> int:
        """A bound that no real tree reaches. LightGBM's work for each split grows with it."""
        most = math.ceil(len(y) * 1.6 / self.min_samples_leaf)
        if classes:
            most = min(len(y), 8 * int(min(y.sum(), len(y) - y.sum())) + 64)
        return int(np.clip(most, 2, LIGHTGBM_MOST_LEAVES))


def _field(model_text: str, key: str) -> str:
    start = model_text.index(f"\n{key}=") + len(key) + 2
    return model_text[start : model_text.index("\n", start)]

"""Seeded synthetic tables."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_regression


def _frame(X: np.ndarray, y: np.ndarray, empty: float, seed: int) -> pd.DataFrame:
    X = np.where(np.random.default_rng(seed).random(X.shape) < empty, np.nan, X.round(6))
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def classes(
    rows: int,
    columns: int,
    count: int = 2,
    rare: float | None = None,
    empty: float = 0,
    seed: int = 7,
) -> pd.DataFrame:
    X, y = make_classification(
        rows,
        columns,
        n_informative=10,
        n_redundant=5,
        n_classes=count,
        weights=[1 - rare] if rare else None,
        flip_y=rare / 10 if rare else 0.01,
        random_state=seed,
    )
    return _frame(X, y, empty, seed)


def numbers(rows: int, columns: int, seed: int = 7) -> pd.DataFrame:
    X, y = make_regression(rows, columns, n_informative=8, noise=20, random_state=seed)
    return _frame(X, y.round(4), 0, seed)

"""Partial dependence: the mean prediction when one predictor is set to each of some values."""

import numpy as np
import pandas as pd

from laprak.analysis.encoding import frequent_levels, is_nominal
from laprak.analysis.probing import Model, outputs
from laprak.results.reading import Dependence

MOST_ROWS, MOST_VALUES = 300, 10


def _values(column: pd.Series) -> list[object]:
    if is_nominal(column):
        return list(frequent_levels(column)[:MOST_VALUES])
    present = column.dropna().sort_values()
    if present.nunique() > MOST_VALUES:
        # Beyond these, too few rows say anything.
        spread = _inner_quantiles(present)
        # Where nearly all are one value, the rest would never be tried.
        present = spread if spread.nunique() > 1 else _inner_quantiles(present.drop_duplicates())
    return present.unique().tolist()


def _inner_quantiles(ordered: pd.Series) -> pd.Series:
    return ordered.iloc[(np.linspace(0.05, 0.95, MOST_VALUES) * (len(ordered) - 1)).astype(int)]


def partial_dependence(
    model: Model, X: pd.DataFrame, y: pd.Series, name: str, positive: object, seed: int
) -> Dependence:
    """Of the positive class's share; with more classes, of the one that changes most."""
    values = _values(X[name])
    rows = X if len(X) <= MOST_ROWS else X.sample(MOST_ROWS, random_state=seed)
    stacked = pd.concat([rows] * len(values), ignore_index=True)
    stacked[name] = pd.Series(np.repeat(np.array(values, dtype=object), len(rows))).astype(
        X[name].dtype
    )
    means = outputs(model, stacked).reshape(len(values), len(rows), -1).mean(axis=1)
    labels = y.cat.categories if y.dtype == "category" else pd.Index([])
    at = int(np.ptp(means, axis=0).argmax()) if positive is None else labels.get_loc(positive)
    return Dependence(
        predictor=name,
        is_ordered=not is_nominal(X[name]),
        of_class=str(labels[at]) if len(labels) else None,
        rows=len(rows),
        values=tuple(value if isinstance(value, int | float) else str(value) for value in values),
        means=means[:, at].tolist(),
    )

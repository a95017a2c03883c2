"""Whatever an estimator is given, as a table with the columns and types that it was fitted on."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from laprak.common.labels import label_of
from laprak.errors import listed


def training_table(estimator: BaseEstimator, X: Any) -> pd.DataFrame:
    """Also notes the columns' names and types on the estimator."""
    table = with_numbers(_as_frame(X))
    validate_data(estimator, table, skip_check_array=True)
    if not hasattr(estimator, "feature_names_in_"):
        table = table.set_axis([f"x{at}" for at in range(table.shape[1])], axis=1)
    estimator.dtypes_ = table.dtypes.to_dict()
    return table


def new_table(estimator: BaseEstimator, X: Any) -> pd.DataFrame:
    """Named columns may come in any order; a category may be typed as a number, or the reverse."""
    check_is_fitted(estimator)
    table, dtypes = _as_frame(X), estimator.dtypes_
    if hasattr(estimator, "feature_names_in_") and all(isinstance(n, str) for n in table):
        if lacking := [name for name in dtypes if name not in table]:
            raise ValueError(f"X lacks the column(s) {listed(lacking)}, which it was fitted with.")
        table = table[list(dtypes)]
    elif table.shape[1] != len(dtypes):
        raise ValueError(
            f"X has {table.shape[1]} features, but {type(estimator).__name__} is expecting "
            f"{len(dtypes)} features as input."
        )
    table = table.set_axis(list(dtypes), axis=1)
    for name, given in table.dtypes.items():
        if not _is_same(given, dtypes[name]):
            table[name] = _like(table[name], dtypes[name])
    return table


def _as_frame(X: Any) -> pd.DataFrame:
    if not isinstance(X, pd.DataFrame):
        # As objects, or one text in a list would turn its numbers into text.
        kind = object if isinstance(X, list | tuple) else None
        X = pd.DataFrame(check_array(X, dtype=kind, ensure_all_finite=False)).infer_objects()
    if X.empty:
        raise ValueError(f"X has {X.shape[0]} rows and {X.shape[1]} columns.")
    for name, column in X.items():
        if column.dtype.kind == "f" and np.isinf(column.array).any():
            raise ValueError(f"Column {name!r} holds infinity, as after a division by zero.")
    return X


def with_numbers(X: pd.DataFrame) -> pd.DataFrame:
    """Steps such as SimpleImputer hand on a mixed table's numbers as objects, or as text."""
    numbers = {}
    for name, dtype in X.dtypes.items():
        if pd.api.types.is_string_dtype(dtype):
            with suppress(ValueError, TypeError):
                numbers[name] = X[name].astype(float).dtype
    return X.astype(numbers) if numbers else X


def _is_same(given: Any, fitted: Any) -> bool:
    if isinstance(fitted, pd.CategoricalDtype):
        # pandas calls unordered categories equal in any order, but their codes differ.
        return given == fitted and given.categories.equals(fitted.categories)
    return pd.api.types.is_numeric_dtype(given) == pd.api.types.is_numeric_dtype(fitted)


def level_numbers(levels: pd.Index) -> np.ndarray:
    """NaN for a level that is no number."""
    return pd.to_numeric(levels.astype(str), errors="coerce").to_numpy(float)


def _like(column: pd.Series, dtype: Any) -> pd.Series:
    values = column.astype(object)
    if pd.api.types.is_numeric_dtype(dtype):
        numbers = pd.to_numeric(values, errors="coerce").astype(float)
        if len(words := values[numbers.isna() & values.notna()]):
            raise ValueError(
                f"Column {column.name!r} held numbers, not {listed(words.unique(), 3)}."
            )
        return numbers
    seen = pd.Index(values.dropna().unique(), dtype=object)
    if not isinstance(dtype, pd.CategoricalDtype):
        return values.map({value: label_of(value) for value in seen})
    known: dict[object, object] = dict(
        zip(level_numbers(dtype.categories), dtype.categories, strict=True)
    )
    known |= {str(level): level for level in dtype.categories}
    labels = {
        value: known.get(str(value), known.get(number, value))
        for value, number in zip(seen, level_numbers(seen), strict=True)
    }
    unseen = list(
        dict.fromkeys(label for label in labels.values() if label not in dtype.categories)
    )
    if unseen and dtype.ordered:
        raise ValueError(
            f"Column {column.name!r} has the levels {listed(dtype.categories, 12)}, not "
            f"{listed(unseen, 3)}."
        )
    levels = pd.CategoricalDtype([*dtype.categories, *unseen], dtype.ordered)
    return values.map(labels).astype(levels)

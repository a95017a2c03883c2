"""Follows what a student's cells did to X and y before the split."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from laprak.analysis.encoding import as_floats
from laprak.analysis.inputs import level_numbers
from laprak.common.labels import label_of
from laprak.data.dataset import Dataset
from laprak.data.target import is_few
from laprak.errors import EditError, listed
from laprak.notebook.history import History
from laprak.results.preparation import TableEdits
from laprak.workspace.cells import changed_names, syntax, used_names

# What makes one row's new value depend on the other rows.
SUMMARIES = {
    *("fit", "fit_transform", "fit_resample", "fit_predict", "scale", "minmax_scale"),
    *("robust_scale", "zscore", "winsorize", "mean", "nanmean", "median", "nanmedian", "mode"),
    *("std", "nanstd", "var", "min", "max", "quantile", "percentile", "qcut", "rank", "describe"),
    *("corr", "corrwith", "value_counts", "groupby", "interpolate", "ffill", "bfill"),
    *("mutual_info_classif", "mutual_info_regression", "f_classif", "f_regression", "chi2"),
}
RESAMPLE_LINE = "X_train, y_train = SMOTE(random_state=seed).fit_resample(X_train, y_train)"


def tidy_table(X: Any, y: Any, dataset: Dataset) -> tuple[pd.DataFrame, pd.Series]:
    """Floats and categories, as the reader gives them."""
    if not isinstance(y, pd.Series):
        y = pd.Series(y, X.index if isinstance(X, pd.DataFrame) else dataset.y.index[: len(y)])
    if not isinstance(X, pd.DataFrame):
        same_shape = np.shape(X)[1:] == dataset.X.shape[1:]
        X = pd.DataFrame(X, y.index[: len(X)], dataset.X.columns if same_shape else None)
    _check_rows(X, y, dataset)
    X = X.rename(columns=lambda name: name if isinstance(name, str) else f"x{name}")
    if X.empty or not X.columns.is_unique or y.name in X:
        raise EditError(
            f"X must hold predictors under distinct names, without the target {y.name!r}; write "
            "X = X.drop(columns=[...]) for the others."
        )
    X = pd.DataFrame({name: _tidy_column(column) for name, column in X.items()})
    return X, _tidy_target(y.rename(str(y.name or dataset.y.name)), dataset)


def _check_rows(X: pd.DataFrame, y: pd.Series, dataset: Dataset) -> None:
    rows = dataset.y.index
    if len(X) > len(rows) or not X.index.is_unique:
        raise EditError(
            "Rows were added before the split, so copies of test rows would train the model. "
            f"Resample below the split in 03_splitting instead: {RESAMPLE_LINE}"
        )
    renumbered = X.index.equals(pd.RangeIndex(len(X))) and not (
        X.index.equals(rows) or _same(dataset.y.reindex(X.index), y).all()
    )
    if renumbered or not X.index.isin(rows).all():
        raise EditError(
            "The rows have lost their numbers, by which the report names them. Remove reset_index, "
            "and build a new table as pd.DataFrame(values, index=X.index, columns=X.columns)."
        )
    if not X.index.equals(y.index):
        raise EditError("X and y no longer hold the same rows; write y = y.loc[X.index]")
    if y.isna().any():
        raise EditError(
            f"y is empty in {y.isna().sum()} row(s). With pd.cut, widen the outer bins; or else "
            "write X, y = X[y.notna()], y[y.notna()]"
        )


def _as_labels(column: pd.Series) -> pd.Series:
    column = column.astype("category")
    return column.cat.rename_categories(label_of)


def _tidy_column(column: pd.Series) -> pd.Series:
    column = column.infer_objects()
    if column.dtype.kind in "mM":
        raise EditError(
            f"Column {column.name!r} holds times; write X[{column.name!r}].dt.month, or the like."
        )
    if not pd.api.types.is_numeric_dtype(column):
        return _as_labels(column)
    if np.isinf(numbers := column.astype(float)).any():
        raise EditError(
            f"Column {column.name!r} holds infinity, as after a division by zero; write "
            "X = X.replace([np.inf, -np.inf], np.nan)"
        )
    return numbers


def _tidy_target(y: pd.Series, dataset: Dataset) -> pd.Series:
    if pd.api.types.is_numeric_dtype(y) and y.dtype != bool:
        stays = y.dtype == float and y.equals(dataset.y.reindex(y.index))
        recoded = y.name == dataset.y.name and dataset.task != "regression"
        if stays or not (is_few(y) or recoded):
            return _tidy_column(y)
    y = (
        (y if y.dtype == dataset.y.dtype == "category" else _as_labels(y))
        .cat.remove_unused_categories()
        .cat.as_unordered()
    )
    if len(y.cat.categories) < 2:
        raise EditError(f"y has one class left ({listed(y.cat.categories)}); it needs two or more.")
    return y


def positive_class(y: pd.Series, dataset: Dataset, asked: object) -> str | None:
    """As the notebook says; else the class that the positive one became; else the last."""
    if y.dtype != "category" or len(y.cat.categories) != 2:
        return None
    if str(asked) in map(str, y.cat.categories):
        return str(asked)
    if asked not in (None, dataset.positive):
        raise EditError(f"y has no class {asked!r}; write positive = {y.cat.categories[-1]!r}")
    became = y[dataset.y.reindex(y.index) == dataset.positive].unique()
    return str(became[0] if len(became) == 1 else y.cat.categories[-1])


def _same(before: pd.Series, after: pd.Series) -> np.ndarray:
    """Cell by cell; the score "3" equals the number 3."""

    def values(column: pd.Series) -> np.ndarray:
        if column.dtype != "category":
            return column.to_numpy()
        numbers, codes = level_numbers(column.cat.categories), column.cat.codes
        levels = column.cat.categories.to_numpy(object) if np.isnan(numbers).any() else numbers
        return np.append(levels, np.nan)[codes]

    return (
        np.asarray(values(before) == values(after))
        if len(before) == len(after)
        else np.zeros(1, bool)
    )


def describe_edits(
    X: pd.DataFrame, y: pd.Series, dataset: Dataset, learned_by: tuple[str, ...]
) -> TableEdits:
    before, kinds = dataset.X.loc[X.index], dict[str, list[str]]()
    for name in X.columns.intersection(before.columns, sort=False):
        was, is_now = (~np.isnan(as_floats(table[name])) for table in (before, X))
        differing = {
            "changed": was & is_now & ~_same(before[name], X[name]),
            "emptied": was & ~is_now,
            "filled": ~was & is_now,
        }
        for kind, cells in differing.items():
            kinds.setdefault(kind, []).extend([name] if cells.any() else [])
    edits = TableEdits(
        added=tuple(name for name in X if name not in before),
        removed=tuple(name for name in before if name not in X and name != y.name),
        removed_rows=len(dataset.y) - len(y),
        target_changed=y.dtype.kind != dataset.y.dtype.kind
        or not _same(dataset.y[y.index], y).all(),
        **{kind: tuple(names) for kind, names in kinds.items()},
    )
    return edits if edits == TableEdits() else edits.model_copy(update={"learned_by": learned_by})


def learning_calls(history: History) -> tuple[str, ...]:
    """The summaries of all rows that X was made from, directly or through other variables."""
    carried: dict[str | None, dict[str, None]] = {}
    for cell in history.cells:
        for statement in syntax(cell.source).body:
            calls = dict.fromkeys(_summaries(statement))
            for name in used_names(statement):
                calls |= carried.get(name, {})
            defined = [statement.name] if isinstance(statement, ast.FunctionDef) else []
            for changed in defined or changed_names(statement):
                carried[changed] = calls
    return tuple(carried.get("X", ()))


def _summaries(code: ast.AST) -> Iterator[str]:
    for node in ast.walk(code):
        if isinstance(node, ast.Call):
            name = getattr(node.func, "attr", getattr(node.func, "id", ""))
            across = {f"{k.arg}={ast.unparse(k.value)}" for k in node.keywords}
            is_builtin = isinstance(node.func, ast.Name) and name in ("min", "max")
            is_safe = across & {"axis=1", "axis='columns'"} or "baris_latih" in used_names(node)
            if name in SUMMARIES and not (is_builtin or is_safe):
                yield name

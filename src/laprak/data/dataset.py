"""The table that every analysis starts from."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from laprak.common.spreadsheet_text import csv_text
from laprak.results.data import DataSummary, Kind, Novelty, Task


@dataclass(frozen=True)
class Dataset:
    """X holds floats and categoricals (ordered ones are ordinal); y holds either.

    The index is the row's position in the table as read.
    """

    X: pd.DataFrame
    y: pd.Series
    time: pd.Series | None
    summary: DataSummary
    # The predictors of the rows to be predicted.
    new: pd.DataFrame | None = None

    @property
    def task(self) -> Task:
        return self.summary.task

    @property
    def positive(self) -> Any:
        return class_named(self.y, self.summary.positive)

    def in_file_order(self, X: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
        """Predictors and target as one table; columns that a notebook added come last."""
        frame = pd.concat([X, y], axis=1)
        in_file = [name for name in self.summary.columns if name in frame]
        return frame[list(dict.fromkeys([*in_file, *frame]))]

    @property
    def levels(self) -> dict[str, list[str]]:
        return levels_of(self.in_file_order(self.X, self.y))

    def as_csv(self) -> str:
        frame = self.in_file_order(self.X, self.y).astype(object)
        return csv_text([frame.columns, *frame.where(frame.notna(), None).to_numpy()])

    def summary_of(
        self, X: pd.DataFrame, y: pd.Series, task: Task, positive: str | None
    ) -> DataSummary:
        """The summary after a notebook has changed the rows, the predictors or the target."""
        target, before = str(y.name), self.summary
        gone = [name for name in (*self.X, before.target) if name not in (*X, target)]
        dropped = {name: why for name, why in before.dropped.items() if name not in X}
        changed: dict[str, Any] = {"task": task, "target": target, "positive": positive}
        changed["dropped"] = dropped | dict.fromkeys(gone, "requested")
        return before.model_copy(update=table_facts(X, y) | changed)


def kind_of(column: pd.Series) -> Kind:
    if pd.api.types.is_numeric_dtype(column):
        return "numeric"
    return "ordinal" if getattr(column.dtype, "ordered", False) else "nominal"


def levels_of(frame: pd.DataFrame) -> dict[str, list[Any]]:
    columns = frame.select_dtypes("category").items()
    return {name: column.cat.categories.tolist() for name, column in columns}


def class_named(y: pd.Series, name: str | None) -> Any:
    """Results name a class in text; in the table it may be a number."""
    return name and next(label for label in y.cat.categories.tolist() if str(label) == name)


def class_counts(y: pd.Series) -> dict[str, int]:
    return y.value_counts(sort=False).rename(str).to_dict() if y.dtype == "category" else {}


def novelty(new: pd.DataFrame, known: pd.DataFrame) -> Novelty:
    unseen, outside = {}, {}
    for name, column in new.items():
        seen = known[name].dropna()
        if column.dtype == "category":
            unseen[name] = (column.notna() & ~column.isin(seen.unique())).sum()
        else:
            outside[name] = ((column < seen.min()) | (column > seen.max())).sum()
    counts = {"unseen": unseen, "outside": outside, "missing": new.isna().sum().to_dict()}
    return Novelty(
        rows=len(new),
        **{key: {n: int(c) for n, c in found.items() if c} for key, found in counts.items()},
    )


def table_facts(X: pd.DataFrame, y: pd.Series) -> dict[str, Any]:
    empty, kinds = X.isna(), {name: kind_of(X[name]) for name in X}
    return {
        "rows": len(X),
        "classes": class_counts(y),
        "predictors": kinds,
        "levels": {name: X[name].nunique() for name in X if kinds[name] != "numeric"},
        "missing": {name: int(count) for name, count in empty.sum().items() if count},
        "incomplete_rows": int(empty.any(axis=1).sum()),
    }

"""The table as a plain scikit-learn script would have it, and as analisis.ipynb reads it."""

from dataclasses import replace

import pandas as pd

from laprak.common.spreadsheet_text import csv_text
from laprak.data.dataset import Dataset, table_facts
from laprak.results.data import Change


def _level_values(column: pd.Series) -> tuple[dict[str, float], bool]:
    """Scores keep their own numbers; other levels are counted from 1."""
    levels = column.cat.categories
    numbers = pd.to_numeric(levels, errors="coerce")
    are_scores = not numbers.hasnans and numbers.is_monotonic_increasing
    return dict(zip(levels, numbers if are_scores else range(1, len(levels) + 1), strict=True)), (
        are_scores
    )


def as_plain(dataset: Dataset) -> Dataset:
    """Ordinal columns become numbers, and so do classes that are whole numbers.

    scikit-learn sorts the classes, and its draws follow that order: 2 comes before 10.
    """
    X, y, new = dataset.X.copy(), dataset.y, None if dataset.new is None else dataset.new.copy()
    changes = list(dataset.summary.changes)
    for name, kind in dataset.summary.predictors.items():
        if kind != "ordinal":
            continue
        values, are_scores = _level_values(X[name])
        for table in (X, *([] if new is None else [new])):
            table[name] = table[name].map(values).astype(float)
        if not are_scores:
            levels = tuple((level, str(rank)) for level, rank in values.items())
            changes.append(Change(code="ranked", column=name, count=len(levels), examples=levels))
    if y.dtype == "category" and y.cat.categories.str.fullmatch(r"0|-?[1-9]\d{0,14}").all():
        y = y.cat.rename_categories(int)
    facts = table_facts(X, y) | {"changes": tuple(changes)}
    return replace(dataset, X=X, y=y, new=new, summary=dataset.summary.model_copy(update=facts))


def plain_csv(frame: pd.DataFrame) -> bytes:
    """The row numbers first, under no name."""
    cells = frame.astype(object).where(frame.notna(), None)
    return csv_text([("", *frame), *cells.itertuples(name=None)]).encode()

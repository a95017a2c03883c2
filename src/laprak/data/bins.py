"""Cuts numeric columns into bins, at bounds that the user gives."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from laprak.data.dataset import Dataset, table_facts
from laprak.data.labels import number_label
from laprak.data.names import find_name
from laprak.data.target import task_of
from laprak.errors import InputError
from laprak.results.data import Change


def _cut(column: pd.Series, bounds: tuple[float, ...]) -> pd.Series:
    shown = [number_label(bound).replace(".", ",") for bound in bounds]
    labels = [f"≤ {shown[0]}", *(f"({a}; {b}]" for a, b in pairwise(shown)), f"> {shown[-1]}"]
    return pd.cut(column, [-np.inf, *bounds, np.inf], labels=labels)


def binned(dataset: Dataset, bins: dict[str, tuple[float, ...]]) -> Dataset:
    if not bins:
        return dataset
    frame, summary = dataset.X.join(dataset.y), dataset.summary
    new, changes = None if dataset.new is None else dataset.new.copy(), list(summary.changes)
    for asked, bounds in bins.items():
        name = find_name(asked, list(frame), "predictor or target, for [data.bins],")
        if frame[name].dtype == "category":
            raise InputError(
                f"[data.bins]: {name!r} is read as categories; remove it there"
                + (", or add --task regression." if name == summary.target else ".")
            )
        frame[name] = _cut(frame[name], bounds)
        if frame[name].nunique() < 2:
            raise InputError(f"[data.bins]: all of {name!r} falls in one bin; move its bounds.")
        if new is not None and name in new:
            new[name] = _cut(new[name], bounds)
        levels = tuple((level, "") for level in frame[name].cat.categories)
        changes.append(Change(code="binned", column=name, count=len(levels), examples=levels))
    y, facts = frame.pop(summary.target), {}
    if y.dtype != dataset.y.dtype:
        y = y.cat.remove_unused_categories().cat.as_unordered()
        task = task_of(y, None)
        facts = {"task": task, "positive": y.cat.categories[-1] if task == "binary" else None}
    facts |= table_facts(frame, y) | {"changes": tuple(changes)}
    return replace(dataset, X=frame, y=y, new=new, summary=summary.model_copy(update=facts))

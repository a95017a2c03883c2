"""The data file, a file of test rows and a file of new rows, as one Dataset."""

from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from laprak.data.bins import binned
from laprak.data.dataset import Dataset, novelty, table_facts
from laprak.data.reader import Reading, read_file
from laprak.data.second_file import read_like
from laprak.errors import InputError, listed
from laprak.results.data import Change
from laprak.settings import DataOptions


@dataclass(frozen=True)
class AllFiles:
    dataset: Dataset
    # The new rows' own columns as typed. They may identify people, so no notebook gets them.
    new_text: dict[str, list[str]]


def read_all(path: Path, options: DataOptions, test: Path | None, new: Path | None) -> AllFiles:
    first = read_file(path, options)
    dataset, text = _with_test_rows(first, test) if test else first.dataset, {}
    if new:
        second = read_like(new, first, with_target=False)
        dataset, text = replace(dataset, new=second.values.reset_index(drop=True)), second.text
    return AllFiles(binned(dataset, options.bins), text)


def _with_test_rows(first: Reading, path: Path) -> Dataset:
    dataset, summary = first.dataset, first.dataset.summary
    test = read_like(path, first, with_target=True).values
    start = int(dataset.y.index.max()) + 1
    test = test.set_axis(pd.Index(range(start, start + len(test)), dtype="int64"))
    y, changes = test.pop(summary.target), list(summary.changes)
    if unanswered := int(y.isna().sum()):
        changes.append(Change(code="no_target", count=unanswered, column=summary.target))
    dropped = {label.casefold() for label in first.options.drop_class}
    y = y.dropna() if not dropped else y[~y.str.casefold().isin(dropped)].dropna()
    if summary.classes and (unseen := sorted(set(y) - set(summary.classes))):
        raise InputError(
            f"{path.name}: the training file has no row of class {listed(unseen)}; correct its "
            "spelling, or remove those rows."
        )
    test = test.loc[y.index]
    X = pd.concat([dataset.X.astype(test.dtypes.to_dict()), test])
    y = pd.concat([dataset.y, y.astype(object).astype(dataset.y.dtype)])
    facts = {"first_test_row": start, "test_file": novelty(test, dataset.X)}
    facts |= table_facts(X, y) | {"changes": tuple(changes)}
    return Dataset(X, y, None, summary.model_copy(update=facts))

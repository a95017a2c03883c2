"""Imputation, against miceforest's defaults with five data sets and five iterations."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import miceforest
import numpy as np
import pandas as pd
import tables
from measure import Row, speedup, timed
from sklearn.metrics import roc_auc_score

from laprak.analysis.bagging import Bagging
from laprak.analysis.mice import MiceImputer
from laprak.analysis.sampling import split_rows
from laprak.analysis.trees import base_tree

HOUSE_VOTES = Path(__file__).resolve().parents[1] / "tests/fixtures/house_votes.csv"


def _defaults(X_train: pd.DataFrame, X_test: pd.DataFrame) -> list[pd.DataFrame]:
    with warnings.catch_warnings(action="ignore"):
        kernel = miceforest.ImputationKernel(X_train.reset_index(drop=True), 5, random_state=234)
        kernel.mice(5)
        new = kernel.impute_new_data(X_test.reset_index(drop=True))
    # Without the iteration, miceforest would return its random starting values.
    return [kernel.complete_data(), new.complete_data(iteration=5)]


def _ours(X_train: pd.DataFrame, X_test: pd.DataFrame) -> list[pd.DataFrame]:
    imputer = MiceImputer().fit(X_train)
    return [imputer.transform(X_train), imputer.transform(X_test)]


def _compare(name: str, X: pd.DataFrame, y: pd.Series, splits: int) -> Iterator[Row]:
    seconds, aucs = np.zeros(2), np.zeros(2)
    for seed in range(splits):
        train, test = split_rows(y, 0.7, seed)
        for at, impute in enumerate((_ours, _defaults)):
            took, (X_train, X_test) = timed(lambda: impute(X.loc[train], X.loc[test]))  # noqa: B023
            model = Bagging(base_tree("binary", "standard", X_train), 100).fit(X_train, y[train])
            seconds[at] += took / splits
            aucs[at] += roc_auc_score(y[test], model.predict_proba(X_test)[:, 1]) / splits
    row = speedup(f"Imputing {name}", seconds[0], "miceforest", seconds[1])
    yield replace(row, result=f"{row.result}; AUC {aucs[0] - aucs[1]:+.4f}")


def imputation(_: Path) -> Iterator[Row]:
    votes = pd.read_csv(HOUSE_VOTES, dtype="category")
    yield from _compare("house_votes.csv", votes.drop(columns="Class"), votes["Class"], splits=5)
    table = tables.classes(20_000, 20, empty=0.1)
    X, y = table.drop(columns="y"), table["y"].astype("category")
    yield from _compare("20,000 x 20, 10% empty", X, y, splits=1)

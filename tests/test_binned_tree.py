"""With few distinct values the bins are exact, so each split must be as good as scikit-learn's."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from laprak.analysis.bagging import Bagging
from laprak.analysis.trees import BinnedRegressionTree, BinnedTree, base_tree


def table(seed, classes, empty, rows=400):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.integers(0, [3, 40, 200, 200], (rows, 4)).astype(float)).add_prefix("x")
    y = X["x0"] + X["x1"] / 10 + np.sin(X["x2"] / 30) + rng.normal(size=rows)
    if classes:
        y = pd.qcut(y, classes, labels=False)
    return X.mask(rng.random(X.shape) < empty), y


def impurity(y, weights, classes):
    values = np.eye(classes)[y] if classes else y[:, None]
    return (weights[:, None] * (values - np.average(values, 0, weights)) ** 2).sum()


@settings(max_examples=24, deadline=None)
@given(
    st.integers(0, 10**6), st.sampled_from([0, 2, 5]), st.sampled_from([0, 0.2]), st.integers(1, 4)
)
def test_every_split_lowers_impurity_as_much_as_scikit_learns(seed, classes, empty, leaf):
    X, y = table(seed, classes, empty)
    ours, peer = (
        (BinnedTree, DecisionTreeClassifier)
        if classes
        else (BinnedRegressionTree, DecisionTreeRegressor)
    )
    model = Bagging(ours(leaf), 1, seed).fit(X, y)
    (tree,), matrix = model.members_, model.encoding_.transform(X)
    drawn, target = next(model.samples())[0], y.to_numpy()
    waiting, compared = [((), drawn)], 0
    while waiting and compared < 25:
        path, rows = waiting.pop(0)
        stump = peer(max_depth=1, min_samples_leaf=leaf).fit(X.iloc[rows], target[rows])
        if (split := tree.split_at(path, matrix[rows])) is None:
            assert stump.get_n_leaves() == 1
            continue
        lost = [
            sum(impurity(target[rows][s], np.ones(s.sum()), classes) for s in (left, ~left))
            for left in (split[1], stump.apply(X.iloc[rows]) == 1)
        ]
        assert lost[0] == pytest.approx(lost[1], rel=1e-6, abs=1e-9)
        waiting += [((*path, True), rows[split[1]]), ((*path, False), rows[~split[1]])]
        compared += 1
    assert compared == 25


def test_an_outlier_does_not_blur_the_other_rows():
    X, y = table(0, 0, 0)
    y[0] = 1e15
    model = Bagging(BinnedRegressionTree(), 1, oob_score=False, bootstrap=False).fit(X, y)
    assert model.predict(X) == pytest.approx(y)
    plain = DecisionTreeRegressor(max_depth=1).fit(X[1:], y[1:]).tree_.feature[0]
    matrix, (tree,) = model.encoding_.transform(X), model.members_
    path, rows = (), np.arange(len(X))
    while rows[0] == 0:
        left = tree.split_at(path, matrix[rows])[1]
        path, rows = (*path, 2 * left.sum() > len(rows)), rows[left == (2 * left.sum() > len(rows))]
    assert tree.split_at(path, matrix[rows])[0] == plain


def test_a_forest_tries_only_some_columns_at_each_split():
    X, _ = table(0, 2, 0)
    y = X["x1"] > 20
    assert set(Bagging(BinnedTree(), 200).fit(X, y).roots_) == {"x1"}
    roots = Bagging(BinnedTree(max_features="sqrt"), 200).fit(X, y).roots_
    # Two of four columns hold x1 half of the time.
    assert 80 < roots.count("x1") < 120


def test_the_kernel_starts_at_2000_rows_and_a_small_table_never_loads_the_compiler():
    X, _ = table(0, 2, 0, rows=2000)
    assert isinstance(base_tree("binary", "standard", X), BinnedTree)
    assert isinstance(base_tree("binary", "standard", X[1:]), DecisionTreeClassifier)
    code = """
import sys
from sklearn.tree import DecisionTreeClassifier
from laprak.analysis.bagging import Bagging
Bagging(DecisionTreeClassifier(), 3).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
sys.exit("numba" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

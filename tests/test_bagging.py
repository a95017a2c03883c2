import numpy as np
import pandas as pd
import pytest
from helpers import dataset, signal_data
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets
from sklearn.ensemble import BaggingClassifier, BaggingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from laprak.analysis import bagging, threads
from laprak.analysis.bagging import Bagging
from laprak.analysis.baselines import baseline_models, fit_and_predict
from laprak.analysis.encoding import Encoder
from laprak.analysis.mice import MiceImputer
from laprak.analysis.sampling import is_classes, split_rows
from laprak.analysis.trees import BinnedTree, Rpart, base_tree

TREES = [DecisionTreeClassifier(), BinnedTree(), Rpart()]


def answers(model, X):
    matrix = model.encoding_.transform(X)
    return np.array([tree.predict(matrix) for tree in model.members_])


class CountingMemory:
    def __init__(self):
        self.lists, self.grown = {}, 0

    def recall(self, key, count):
        return self.lists.get(key, [])[:count]

    def remember(self, key, start, items):
        self.lists[key] = self.lists.get(key, [])[:start] + items
        self.grown += len(items)


@pytest.mark.parametrize("tree", TREES, ids=repr)
def test_small_ensembles_begin_large_ones_and_no_tree_grows_twice(tree):
    (X, y), memory = signal_data(), CountingMemory()
    fresh = Bagging(tree, 10).fit(X, y)
    for nbagg in (5, 10, 7):
        model = Bagging(tree, nbagg, memory=memory).fit(X, y)
        assert np.array_equal(answers(model, X), answers(fresh, X)[:nbagg])
        assert model.oob_error_ == fresh.oob_curve_[nbagg - 1]
    assert memory.grown == 10
    Bagging(tree, 3, memory=memory).fit(X.assign(x1=X["x1"] + 1), y)
    assert memory.grown == 13


@pytest.mark.parametrize("tree", TREES[:2], ids=repr)
def test_threads_change_nothing(tree, monkeypatch):
    X, y = signal_data(2000)
    monkeypatch.setattr(threads, "PARALLEL_CELLS", np.inf)
    alone = Bagging(tree, 6).fit(X, y)
    monkeypatch.setattr(threads, "PARALLEL_CELLS", 0)
    assert Bagging(tree, 6).fit(X, y).oob_votes_.equals(alone.oob_votes_)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(1, 9))
def test_oob_counts_follow_their_definition(seed, nbagg):
    X, y = signal_data(40, seed=seed)
    model = Bagging(DecisionTreeClassifier(), nbagg, seed).fit(X, y)
    left_out = np.array([~np.isin(np.arange(40), drawn) for drawn, _ in model.samples()])
    yes, voters = (answers(model, X) * left_out).sum(axis=0), left_out.sum(axis=0)
    tied = (voters > 0) & (2 * yes == voters)
    surely_wrong = ((2 * yes > voters) != (y == "yes"))[(voters > 0) & ~tied].sum()
    summary = model.summary()
    assert (summary.never_oob, summary.oob_ties) == ((voters == 0).sum(), tied.sum())
    assert summary.oob_rows == (voters > 0).sum()
    assert surely_wrong <= summary.oob_wrong <= surely_wrong + tied.sum()


def test_votes_are_hard_and_ties_are_seeded():
    X, y = signal_data(strength=0)
    model = Bagging(DecisionTreeClassifier(max_depth=4), 2).fit(X, y)
    prediction, tied = model.aggregate(X), answers(model, X).sum(axis=0) == 1
    assert set(prediction.shares["yes"]) == {0, 0.5, 1}
    assert prediction.ties == tied.sum()
    assert set(prediction.values[tied]) == {"yes", "no"}
    assert prediction.values.equals(model.aggregate(X).values)


def test_the_best_is_the_smallest_of_the_lowest():
    assert bagging.best_nbagg({}, pd.Series({100: 0.1, 25: 0.2, 50: 0.1, 1: None})) == 50


@pytest.mark.parametrize("tree", TREES[:2], ids=repr)
def test_a_full_tree_fits_its_sample_even_with_empty_cells(tree):
    X, y = signal_data(200)
    X.loc[::4, "x0"] = np.nan
    model = Bagging(tree, 1).fit(X, y)
    drawn, _ = next(model.samples())
    assert (model.predict(X) == y)[drawn].all()


def test_text_gets_no_order_and_unseen_categories_pass():
    X = pd.DataFrame({"c": list("abc") * 20}, dtype="category")
    y = pd.Series(np.where(X["c"] == "b", "yes", "no"), dtype="category")
    model = Bagging(DecisionTreeClassifier(max_depth=1), 5).fit(X, y)
    assert model.predict(pd.DataFrame({"c": list("abcz")})).tolist() == ["no", "yes", "no", "no"]


@pytest.mark.parametrize(("shift", "scale"), [(0, 1e-9), (1e12, 1), (0, 1e40)])
def test_extreme_scales_lose_nothing(shift, scale):
    X, y = signal_data(strength=6)
    assert Bagging(DecisionTreeClassifier(), 9).fit(X * scale + shift, y).oob_error_ < 0.03


def bundled(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    return X, y.astype(float if name == "diabetes" else "category")


def shipped(**flags):
    data = dataset(**flags)
    return data.X, data.y


@pytest.mark.parametrize(
    "load",
    [
        *(
            lambda n=name: bundled(n)
            for name in ("iris", "wine", "breast_cancer", "digits", "diabetes")
        ),
        *(lambda n=name: shipped(data=n) for name in ("breast_cancer", "penguins", "penguin_mass")),
        lambda: shipped(data="glass.csv", target="Type"),
        lambda: shipped(data="house_votes.csv", target="Class"),
    ],
)
def test_as_good_as_scikit_learn(load):
    X, y = load()
    train, test = split_rows(y, 0.7, 234)
    classes = is_classes(y)
    filled = MiceImputer().fit(X.loc[train]).transform(X)
    tree = DecisionTreeClassifier() if classes else DecisionTreeRegressor()
    ours = Bagging(tree, 50).fit(filled.loc[train], y[train]).predict(filled.loc[test])
    peer, matrix = (
        (BaggingClassifier if classes else BaggingRegressor),
        pd.get_dummies(X, dtype=float),
    )
    theirs = (
        peer(n_estimators=50, random_state=0)
        .fit(matrix.loc[train], y[train])
        .predict(matrix.loc[test])
    )
    actual = y[test].to_numpy()
    losses = [(p != actual) * 1.0 if classes else (p - actual) ** 2 for p in (ours, theirs)]
    excess = losses[0] - losses[1]
    assert excess.mean() <= 2.5 * excess.std() / np.sqrt(len(excess))


def test_large_data_take_binned_trees_and_lose_no_auc():
    X, y = signal_data(24_000, strength=1)
    train, test = slice(0, 20_000), slice(20_000, None)
    tree = base_tree("binary", "standard", X[train])
    assert isinstance(tree, BinnedTree)
    ours = Bagging(tree, 8, oob_score=False).fit(X[train], y[train]).predict_proba(X[test])
    peer = BaggingClassifier(n_estimators=8, random_state=0).fit(X[train], y[train])
    assert (
        roc_auc_score(y[test], ours[:, 1])
        > roc_auc_score(y[test], peer.predict_proba(X[test])[:, 1]) - 0.015
    )


def test_rare_categories_share_an_indicator():
    X = pd.DataFrame({"c": [f"k{at % 70}" for at in range(140)]})
    encoder = Encoder().fit(X)
    assert (encoder.transform(X).shape[1], encoder.pooled_) == (64, ["c"])


def test_class_weights_name_labels_in_the_ensemble_and_in_its_baseline():
    X, y = signal_data()
    y = y.cat.rename_categories({"no": "7", "yes": "3"})
    model = Bagging(LogisticRegression(class_weight={3: 1000, 7: 1}), 3).fit(X, y)
    (alone,) = baseline_models(model, X, y, ["base"], 0).values()
    for predicted in (model.predict(X), fit_and_predict(alone, X, y, X).values):
        assert (predicted == "3").mean() > 0.9

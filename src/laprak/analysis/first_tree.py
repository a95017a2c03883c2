"""The top of a tree, in the data's own terms."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from laprak.analysis.bagging import Bagging
from laprak.analysis.encoding import Matrix, as_floats, is_nominal
from laprak.analysis.indicators import Indicators
from laprak.analysis.inputs import new_table
from laprak.analysis.trees.cart import CartTree
from laprak.analysis.trees.interface import Tree
from laprak.results.reading import TreeNode

DEPTH = 2


def first_tree(model: Bagging, X_train: pd.DataFrame) -> TreeNode | None:
    tree, X = model.members_[0], new_table(model, X_train)
    if tree.leaves is None:
        return None
    if len(X) > len(model.y_):
        X = X.dropna()
    drawn = next(model.samples())[0]
    X, y = X.iloc[drawn], model.y_.iloc[drawn]
    return _top(tree, X, y, model.encoding_.transform(X), model.encoding_.sources_)


def tree_top(model: BaseEstimator, X: pd.DataFrame, y: pd.Series, ones: Indicators) -> TreeNode:
    """Of one of scikit-learn's trees. A one-hot column is read as a question about its category."""
    tree = CartTree(model.tree_, np.empty(0), model.get_n_leaves(), None)
    top = _top(tree, X, y, X.to_numpy(np.float32), list(X))

    def in_words(node: TreeNode) -> TreeNode:
        if not (node.yes and node.no):
            return node
        low, high = in_words(node.yes), in_words(node.no)
        if node.predictor not in ones:
            return node.model_copy(update={"yes": low, "no": high})
        name, level = ones[node.predictor]
        rule = {"predictor": name, "levels": (level,), "at_most": None}
        return node.model_copy(update=rule | {"yes": high, "no": low})

    return in_words(top)


def _top(
    tree: Tree, X: pd.DataFrame, y: pd.Series, matrix: Matrix, sources: Sequence[str]
) -> TreeNode:
    """The rules are read off the rows that go each way, so every kind of tree is read alike."""

    def node(path: tuple[bool, ...], rows: np.ndarray) -> TreeNode:
        split, own = tree.split_at(path, matrix[rows]), y.iloc[rows]
        about = TreeNode(rows=len(rows), is_leaf=split is None)
        if y.dtype == "category":
            counts = own.value_counts(sort=False).rename(str).to_dict()
            about = about.model_copy(update={"counts": counts})
        else:
            about = about.model_copy(
                update={"mean": float(own.mean()), "variance": float(own.var(ddof=0))}
            )
        if split is None or len(path) == DEPTH or split[1].all() or not split[1].any():
            return about
        name, goes_left = sources[split[0]], split[1]
        rule, left_is_yes = _rule(X[name].iloc[rows], goes_left)
        yes, no = (
            node((*path, side), rows[goes_left == side]) for side in (left_is_yes, not left_is_yes)
        )
        return about.model_copy(update=rule | {"predictor": name, "yes": yes, "no": no})

    return node((), np.arange(len(y)))


def _rule(column: pd.Series, goes_left: np.ndarray) -> tuple[dict[str, object], bool]:
    """The question at a split, and whether the left side answers yes."""
    left, right = column[goes_left].dropna(), column[~goes_left].dropna()
    if left.empty or right.empty:
        return {}, right.empty
    if is_nominal(column):
        left_is_yes = left.nunique() <= right.nunique()
        return {
            "levels": tuple(sorted(map(str, (left if left_is_yes else right).unique())))
        }, left_is_yes
    left_is_yes = bool(left.max() < right.min())
    low, high = (left, right) if left_is_yes else (right, left)
    if column.dtype == "category":
        return {"at_most": str(low.max())}, left_is_yes
    return {"at_most": float(as_floats(low).max() + as_floats(high).min()) / 2}, left_is_yes

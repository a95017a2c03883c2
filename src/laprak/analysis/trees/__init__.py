"""The base trees that the ensemble can grow."""

from typing import cast

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from laprak.analysis.encoding import Encoder
from laprak.analysis.preparation import changed_settings
from laprak.analysis.trees.any_estimator import AnyEstimator
from laprak.analysis.trees.binned import BinnedRegressionTree, BinnedTree
from laprak.analysis.trees.cart import Cart
from laprak.analysis.trees.interface import Learner, OwnTree
from laprak.analysis.trees.rpart import Rpart
from laprak.results.data import Task

# From here on, sorting every node's values costs far more than counting them in bins.
LARGE_ROWS = 2_000
LARGE_CELLS = 100_000
# A leaf for each of a million rows would not fit in memory.
HUGE_ROWS, HUGE_REGRESSION_LEAF = 100_000, 5


def base_tree(task: Task, protocol: str, X_train: pd.DataFrame) -> BaseEstimator:
    if protocol == "r":
        return Rpart()
    rows = len(X_train)
    if rows < LARGE_ROWS and rows * len(Encoder().fit(X_train).sources_) < LARGE_CELLS:
        return DecisionTreeRegressor() if task == "regression" else DecisionTreeClassifier()
    if task != "regression":
        return BinnedTree()
    return BinnedRegressionTree(HUGE_REGRESSION_LEAF if rows > HUGE_ROWS else 1)


def is_plain_tree(estimator: BaseEstimator) -> bool:
    is_tree = type(estimator) in (DecisionTreeClassifier, DecisionTreeRegressor)
    return is_tree and changed_settings(estimator).keys() <= {"random_state"}


def as_learner(estimator: BaseEstimator) -> Learner:
    if isinstance(estimator, DecisionTreeClassifier | DecisionTreeRegressor):
        return Cart(estimator)
    return cast(Learner, estimator) if isinstance(estimator, OwnTree) else AnyEstimator(estimator)

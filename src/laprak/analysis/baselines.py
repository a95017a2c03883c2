"""Simpler models, and Random Forest, for the chosen one to be measured against."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from laprak.analysis.bagging import Bagging, with_coded_weights
from laprak.analysis.encoding import Encoder
from laprak.analysis.predicting import predict
from laprak.analysis.sampling import is_classes, target_values, task_of
from laprak.analysis.trees import as_learner, base_tree
from laprak.analysis.voting import Prediction


def baseline_models(
    model: Any, X_train: pd.DataFrame, y: pd.Series, names: Sequence[str], seed: int
) -> dict[str, BaseEstimator]:
    """Their trees are the usual ones, whatever was bagged. `y` is from before resampling."""
    makers = {"dummy": _constant, "tree": _tree, "random_forest": _forest, "base": _base}
    return {name: makers[name](model, X_train, y, seed) for name in names}


def _constant(model: Any, X: pd.DataFrame, y: pd.Series, seed: int) -> BaseEstimator:
    if is_classes(y):
        return DummyClassifier(strategy="constant", constant=y.cat.codes.mode()[0])
    return DummyRegressor(strategy="constant", constant=y.mean())


def _tree(model: Any, X: pd.DataFrame, y: pd.Series, seed: int) -> BaseEstimator:
    if isinstance(model, Bagging):
        tree = base_tree(task_of(y), "standard", X)
        return Bagging(tree, 1, seed, oob_score=False, bootstrap=False)
    return (DecisionTreeClassifier if is_classes(y) else DecisionTreeRegressor)(random_state=seed)


def _base(model: Any, X: pd.DataFrame, y: pd.Series, seed: int) -> BaseEstimator:
    """What was bagged, on its own."""
    base = with_coded_weights(model.estimator, y.cat.categories if is_classes(y) else pd.Index([]))
    base.set_params(**{key: seed for key in base.get_params() if key.endswith("random_state")})
    return make_pipeline(Encoder(for_trees=False), base)


def _forest(model: Any, X: pd.DataFrame, y: pd.Series, seed: int) -> BaseEstimator:
    # Breiman's choices. scikit-learn's default for regression, all predictors, is bagging again.
    tried_per_split = "sqrt" if is_classes(y) else 1 / 3
    kind = RandomForestClassifier if is_classes(y) else RandomForestRegressor
    if not isinstance(model, Bagging):
        return kind(model.n_estimators, max_features=tried_per_split, random_state=seed)
    tree = base_tree(task_of(y), "standard", X)
    if as_learner(tree).name == "cart":
        forest = kind(model.nbagg, max_features=tried_per_split, random_state=seed)
        return make_pipeline(Encoder(), forest)
    thinned = clone(tree).set_params(max_features=tried_per_split)
    return Bagging(thinned, model.nbagg, seed, oob_score=False)


def fit_and_predict(
    model: BaseEstimator, X_train: pd.DataFrame, y_train: pd.Series, X_test: pd.DataFrame
) -> Prediction:
    if isinstance(model, Bagging):
        return model.fit(X_train, y_train).aggregate(X_test)
    model.fit(X_train, target_values(y_train))
    if not is_classes(y_train):
        return Prediction(pd.Series(model.predict(X_test), X_test.index))
    labels = y_train.cat.categories
    codes = pd.Series(pd.Categorical(range(len(labels))))
    found = predict(model, X_test, codes)
    assert found.shares is not None
    winners = pd.Categorical.from_codes(found.values.cat.codes, dtype=y_train.dtype)
    return Prediction(pd.Series(winners, X_test.index), found.shares.set_axis(labels, axis=1))

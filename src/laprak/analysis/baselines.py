"""Simpler models, and Random Forest, for bagging to be measured against."""

import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.pipeline import make_pipeline

from laprak.analysis.bagging import Bagging
from laprak.analysis.encoding import Encoder
from laprak.analysis.sampling import is_classes, target_values
from laprak.analysis.trees import as_learner
from laprak.analysis.validation import without_oob
from laprak.analysis.voting import Prediction


def baseline_models(model: Bagging) -> dict[str, BaseEstimator]:
    classes = len(model.classes_) > 0
    # Breiman's choices. scikit-learn's default for regression, all predictors, is bagging again.
    tried_per_split = "sqrt" if classes else 1 / 3
    if as_learner(model.estimator).name == "cart":
        forest = (RandomForestClassifier if classes else RandomForestRegressor)(
            model.nbagg, max_features=tried_per_split, random_state=model.random_state
        )
        forest = make_pipeline(Encoder(), forest)
    else:
        tree = clone(model.estimator).set_params(max_features=tried_per_split)
        forest = without_oob(model, estimator=tree)
    return {
        "dummy": DummyClassifier() if classes else DummyRegressor(),
        "tree": without_oob(model, nbagg=1, bootstrap=False),
        "random_forest": forest,
    }


def fit_and_predict(
    model: BaseEstimator, X_train: pd.DataFrame, y_train: pd.Series, X_test: pd.DataFrame
) -> Prediction:
    if isinstance(model, Bagging):
        return model.fit(X_train, y_train).aggregate(X_test)
    model.fit(X_train, target_values(y_train))
    if not is_classes(y_train):
        return Prediction(pd.Series(model.predict(X_test), X_test.index))
    labels = y_train.cat.categories
    shares = pd.DataFrame(model.predict_proba(X_test), X_test.index, labels[model.classes_])
    winners = shares.idxmax(axis=1).astype(y_train.dtype)
    return Prediction(winners, shares.reindex(columns=labels, fill_value=0.0))

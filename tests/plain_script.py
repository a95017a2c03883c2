"""What a Python lab module does with a CSV file. It uses nothing of laprak's."""

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, metrics, naive_bayes, neighbors, svm, tree
from sklearn.compose import ColumnTransformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

# A classifier, then a regressor.
ESTIMATORS = {
    "bagging": (ensemble.BaggingClassifier, ensemble.BaggingRegressor),
    "tree": (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor),
    "random_forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor),
    "boosting": (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor),
    "knn": (neighbors.KNeighborsClassifier, neighbors.KNeighborsRegressor),
    "naive_bayes": (naive_bayes.GaussianNB, None),
    "logistic": (lambda **more: linear_model.LogisticRegression(max_iter=1000, **more), None),
    "linear": (None, linear_model.LinearRegression),
    "svm": (svm.SVC, svm.SVR),
    "custom": (LinearDiscriminantAnalysis, linear_model.Ridge),
}


class Script:
    def __init__(self, path, target, seed=234, test_size=0.3, regression=False):
        table = pd.read_csv(path).dropna(subset=target)
        X, y = table.drop(columns=target), table[target]
        self.seed, self.regression = seed, regression
        self.X_train, self.X_test, self.y_train, self.y_test = train_test_split(
            X, y, test_size=test_size, random_state=seed, stratify=None if regression else y
        )

    def pipeline(self, method, params):
        numbers = list(self.X_train.select_dtypes("number"))
        words = [name for name in self.X_train if name not in numbers]
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        columns = ColumnTransformer(
            [
                ("numbers", SimpleImputer(strategy="median"), numbers),
                ("words", make_pipeline(SimpleImputer(strategy="most_frequent"), encoder), words),
            ]
        )
        model = ESTIMATORS[method][self.regression](**params)
        if "random_state" in model.get_params():
            model.set_params(random_state=self.seed)
        scaler = StandardScaler() if method in ("knn", "logistic", "svm") else "passthrough"
        return make_pipeline(columns, scaler, model)

    def cv_error(self, method, params):
        folds = (KFold if self.regression else StratifiedKFold)(
            5, shuffle=True, random_state=self.seed
        )
        scoring = "neg_root_mean_squared_error" if self.regression else "accuracy"
        model = self.pipeline(method, params)
        mean = cross_val_score(model, self.X_train, self.y_train, cv=folds, scoring=scoring).mean()
        return -mean if self.regression else 1 - mean

    def predict(self, method, params):
        return self.pipeline(method, params).fit(self.X_train, self.y_train).predict(self.X_test)

    def scores(self, method, params, positive=None):
        model = self.pipeline(method, params).fit(self.X_train, self.y_train)
        y, predicted = self.y_test, model.predict(self.X_test)
        if self.regression:
            return {
                "mae": metrics.mean_absolute_error(y, predicted),
                "rmse": metrics.root_mean_squared_error(y, predicted),
                "r2": metrics.r2_score(y, predicted),
            }
        ranks = getattr(model, "predict_proba", None) or model.decision_function
        scores = ranks(self.X_test)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        aucs = {
            c: metrics.roc_auc_score(y == c, scores[:, at]) for at, c in enumerate(model.classes_)
        }
        how = {"average": "macro"} if positive is None else {"pos_label": positive}
        return {
            "accuracy": metrics.accuracy_score(y, predicted),
            "recall": metrics.recall_score(y, predicted, **how),
            "f1": metrics.f1_score(y, predicted, **how),
            "auc": np.mean(list(aucs.values())) if positive is None else aucs[positive],
        }

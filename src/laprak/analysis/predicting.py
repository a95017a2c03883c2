"""The seam: any fitted estimator's predictions, in the one form that all scoring takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from laprak.analysis.preparation import Steps, transformed
from laprak.analysis.voting import Prediction
from laprak.results.model import ScoreKind


def score_kind(model: Any) -> ScoreKind:
    if hasattr(model, "predict_proba"):
        return "probability"
    return "decision" if hasattr(model, "decision_function") else "label"


def class_scores(model: Any, X: pd.DataFrame, labels: pd.Index) -> pd.DataFrame:
    """A column for each label; higher means likelier. A class never seen gets the lowest."""
    kind, lowest = score_kind(model), 0.0
    if kind == "probability":
        scores = model.predict_proba(X)
    elif kind == "label":
        scores = (np.ravel(model.predict(X))[:, None] == model.classes_).astype(float)
    else:
        scores = model.decision_function(X)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        lowest = scores.min()
    return pd.DataFrame(scores, X.index, model.classes_).reindex(columns=labels, fill_value=lowest)


def predict(model: Any, X: pd.DataFrame, y: pd.Series) -> Prediction:
    """`y` gives only the type of the answer."""
    if hasattr(model, "aggregate"):
        return model.aggregate(X)
    values = pd.Series(np.ravel(model.predict(X)), X.index).astype(y.dtype)
    is_classes = y.dtype == "category"
    return Prediction(values, class_scores(model, X, y.cat.categories) if is_classes else None)


@dataclass(frozen=True)
class Predictor:
    """A model behind the fitted steps that prepare its rows."""

    steps: Steps
    model: Any
    y: pd.Series

    def aggregate(self, X: pd.DataFrame) -> Prediction:
        return predict(self.model, transformed(self.steps, X), self.y)

    def outputs(self, X: pd.DataFrame) -> np.ndarray:
        """Rows by classes, or one column of numbers."""
        X = transformed(self.steps, X)
        if self.y.dtype == "category":
            return class_scores(self.model, X, self.y.cat.categories).to_numpy()
        return np.reshape(self.model.predict(X), (-1, 1))

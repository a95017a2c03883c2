"""The OOB error of one of scikit-learn's bootstrap ensembles, member by member."""

from typing import Any

import numpy as np
import pandas as pd

from laprak.analysis.predicting import score_kind


def oob_curve(model: Any, X: pd.DataFrame, y: pd.Series) -> list[float | None]:
    """Averaged as the ensemble averages. Rows that were never out of the bag are not scored."""
    matrix, classes = X.to_numpy(float), getattr(model, "classes_", ())
    totals, voters = np.zeros((len(X), max(len(classes), 1))), np.zeros(len(X))
    actual = pd.Index(classes).get_indexer(np.asarray(y)) if len(classes) else y.to_numpy()
    curve: list[float | None] = []
    for member, drawn in zip(model.estimators_, model.estimators_samples_, strict=True):
        rows = np.flatnonzero(np.bincount(drawn, minlength=len(X)) == 0)
        if not len(rows):
            pass
        elif not len(classes):
            totals[rows, 0] += member.predict(matrix[rows])
        elif score_kind(member) == "probability":
            totals[np.ix_(rows, member.classes_.astype(int))] += member.predict_proba(matrix[rows])
        else:
            totals[rows, member.predict(matrix[rows])] += 1
        voters[rows] += 1
        if not (scored := voters > 0).any():
            curve.append(None)
        elif len(classes):
            curve.append(float(np.mean(totals[scored].argmax(axis=1) != actual[scored])))
        else:
            missed = totals[scored, 0] / voters[scored] - actual[scored]
            curve.append(float(np.sqrt(np.mean(missed**2))))
    return curve
